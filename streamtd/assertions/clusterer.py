"""Grouping one scope's posts into assertions, one post at a time."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.index import capacity, new_index
from streamtd.assertions.matching import (
    NEXT_SERIAL,
    NEXT_TOKEN,
    State,
    assign_posts,
    index_claims,
    new_scratch,
)
from streamtd.assertions.readings import ASIDE, DETAIL, NEGATED, TOKEN, Readings, Rows
from streamtd.assertions.settings import AssertionSettings
from streamtd.assertions.similarity import MEASURES
from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.marks import DETAIL_WORD
from streamtd.core.table import NONE, Changes, Slots, Table

_CLAIMS, _TOKENS, _WORDINGS = "text-claims", "text-tokens", "text-wordings"


class Clusterer:
    """An assertion is known by its founder's signature, which never changes, so clusters cannot drift."""

    def __init__(self, settings: AssertionSettings) -> None:
        self._measure = MEASURES[settings.similarity]
        self._threshold = settings.word_threshold
        self._claims = Table(
            stored=[("serial", "<i8"), ("count", "u1"), ("refutes", "u1")],
            derived=[("start", "<i8"), ("wordings", "<i4")],
            page_bits=6,
        )
        self._wordings = Table([("claim", "<i8"), ("stance", "u1")])
        self._tokens = np.zeros(0, TOKEN)
        self._entries = new_index(0)
        self._counters = np.zeros(2, np.int64)

    def __len__(self) -> int:
        return len(self._claims)

    def assign(self, readings: Readings, positions: Slots, proposed: Keys) -> tuple[Keys, NDArray[np.uint8]]:
        """Each post's assertion and its stance towards it, or 0 and 0.

        A post that is like no assertion founds one under its proposed key. Where that is NO_KEY, the post
        is only looked up.
        """
        keys, stances = np.zeros(len(positions), np.int64), np.zeros(len(positions), np.uint8)
        if len(positions):
            positions, proposed = np.array(positions, np.int32), np.array(proposed, np.int64)
            # Unpacked arrays are read-only, and numba would compile everything again for those.
            rows, tokens = (
                np.require(array, requirements=["C", "W"]) for array in (readings.rows, readings.tokens)
            )
            state = self._reserve(rows["count"][positions[proposed != NO_KEY]])
            measure, threshold = self._measure, self._threshold
            assign_posts(
                state, new_scratch(), measure, threshold, rows, tokens, positions, proposed, keys, stances
            )
        return keys, stances

    def words(self, keys: Keys) -> tuple[Slots, NDArray[np.uint32]]:
        """An entry for each term of these assertions' signatures: a position in `keys`, and the term.

        A text that negates or refutes gets other terms, so that a debunk is not like the rumour that it answers.
        """
        slots = self._claims.find(keys)
        known = np.flatnonzero(slots != NONE).astype(np.int32)
        claims = self._claims.rows[slots[known]]
        tokens = self._signatures(claims)
        details = (tokens["flags"] & (DETAIL | ASIDE) == DETAIL) * np.uint32(DETAIL_WORD)
        owners = np.repeat(np.arange(len(known)), claims["count"])
        negative = (claims["refutes"] != 0) | (np.bincount(owners, tokens["flags"] & NEGATED, len(known)) > 0)
        return known[owners], (tokens["term"] ^ negative[owners]).astype(np.uint32) | details

    def forget(self, keys: Keys) -> None:
        """Drop these assertions, if known. Takes time in proportion to all assertions."""
        slots = self._claims.find(keys)
        slots = slots[slots != NONE]
        if len(slots):
            wordings = self._wordings.rows
            self._wordings.drop(
                np.flatnonzero(np.isin(wordings["claim"], slots) & (wordings["key"] != NO_KEY))
            )
            self._claims.drop(slots)
            self._adopt(self._signatures(self._claims.rows))

    def changes(self) -> dict[str, Changes]:
        """What changed since the last call. Signatures are stored in the same pages as their claims."""
        claims, rows = self._claims.changes(), self._claims.rows
        tokens = {
            page: content and self._signatures(rows[self._claims.page_slots(int(page))]).tobytes()
            for page, content in claims.items()
        }
        return {_CLAIMS: claims, _TOKENS: tokens, _WORDINGS: self._wordings.changes()}

    def restore(self, sections: Mapping[str, Mapping[str, bytes]]) -> None:
        self._claims.restore(sections.get(_CLAIMS, {}))
        self._wordings.restore(sections.get(_WORDINGS, {}))
        claims, wordings, pages = self._claims.rows, self._wordings.rows, sections.get(_TOKENS, {})
        claims["wordings"] = np.bincount(wordings["claim"][wordings["key"] != NO_KEY], minlength=len(claims))
        self._adopt(np.frombuffer(bytearray().join(pages[page] for page in sorted(pages, key=int)), TOKEN))

    def _signatures(self, claims: Rows) -> Rows:
        """These claims' tokens, end to end."""
        counts = claims["count"].astype(np.int64)
        shifts = np.repeat(claims["start"] - (counts.cumsum() - counts), counts)
        tokens: Rows = self._tokens.take(shifts + np.arange(len(shifts)))
        return tokens

    def _adopt(self, tokens: Rows) -> None:
        """Take `tokens` as every claim's signature, in slot order."""
        claims = self._claims.rows
        claims["start"] = claims["count"].cumsum(dtype=np.int64) - claims["count"]
        self._tokens = tokens
        self._counters[NEXT_TOKEN] = len(tokens)
        self._counters[NEXT_SERIAL] = claims["serial"].max(initial=-1) + 1
        self._reindex(len(self))

    def _reserve(self, counts: NDArray[np.uint8]) -> State:
        """Make room for as many new assertions, with signatures of these lengths."""
        used = self._counters[NEXT_TOKEN]
        if (needed := used + int(counts.sum())) > len(self._tokens):
            tokens = np.zeros(needed * 2, TOKEN)
            tokens.view(np.int64)[:used] = self._tokens.view(np.int64)[:used]
            self._tokens = tokens
        if len(self) + len(counts) > capacity(self._entries):
            self._reindex(len(self) + len(counts))
        claims, wordings = self._claims.reserve(len(counts)), self._wordings.reserve(len(counts))
        return State(claims, wordings, self._tokens, self._entries, self._counters)

    def _reindex(self, room: int) -> None:
        self._entries = new_index(room)
        claims = self._claims.rows
        live = np.flatnonzero(claims["key"])
        oldest_first = live[np.argsort(claims["serial"][live], kind="stable")]
        index_claims(claims, self._tokens, oldest_first, self._entries, new_scratch())
