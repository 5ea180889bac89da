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
)
from streamtd.assertions.readings import ASIDE, DETAIL, NEGATED, TOKEN, Readings, Rows
from streamtd.assertions.settings import AssertionSettings
from streamtd.assertions.similarity import MEASURES
from streamtd.core.compression import as_bytes, pack_rows, unpack_rows
from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.marks import DETAIL_WORD
from streamtd.core.table import NONE, Changes, Slots, Table, renumbering

_CLAIMS, _TOKENS, _WORDINGS = "text-claims", "text-tokens", "text-wordings"

SIGNED = (("serial", "<i8"), ("count", "u1"), ("refutes", "u1"), ("rank", "u1"))
WORDING = (("claim", "<i4"), ("stance", "u1"))


class Clusterer:
    """An assertion is known by its founder's signature, which never changes, so clusters cannot drift."""

    def __init__(self, settings: AssertionSettings) -> None:
        self._measure = MEASURES[settings.similarity]
        self._threshold = settings.word_threshold
        self._claims = Table(
            stored=SIGNED,
            derived=[("start", "<u4"), ("wordings", "<u2")],
            page_bits=6,
        )
        self._wordings = Table(WORDING)
        self._tokens = np.zeros(0, TOKEN)
        self._entries = new_index(0)
        self._counters = np.zeros(2, np.int64)

    def __len__(self) -> int:
        return len(self._claims)

    @property
    def nbytes(self) -> int:
        tokens = int(self._counters[NEXT_TOKEN]) * TOKEN.itemsize
        return self._claims.nbytes + self._wordings.nbytes + tokens + self._entries.nbytes

    def knows(self, keys: Keys) -> NDArray[np.bool_]:
        return np.asarray(self._claims.find(keys) != NONE)

    def ranks(self) -> tuple[Keys, NDArray[np.uint8]]:
        """Every assertion, oldest first, and how much its owner last said that it is worth keeping: 0 at first."""
        slots = self._oldest_first()
        return self._claims.rows["key"][slots], self._claims.rows["rank"][slots]

    def rank(self, keys: Keys, ranks: NDArray[np.uint8]) -> None:
        slots = self._claims.find(keys)
        self._claims.touch(slots[self._claims.rows["rank"][slots] != ranks])
        self._claims.rows["rank"][slots] = ranks

    def assign(self, readings: Readings, positions: Slots, proposed: Keys) -> tuple[Keys, NDArray[np.uint8]]:
        """Each post's assertion and its stance towards it, or 0 and 0.

        A post that is like no assertion founds one under its proposed key. Where that is NO_KEY, the post
        is only looked up.
        """
        if len(positions):
            positions, proposed = np.array(positions, np.int32), np.array(proposed, np.int64)
            # Unpacked arrays are read-only, and numba would compile everything again for those.
            rows, tokens = (
                np.require(array, requirements=["C", "W"]) for array in (readings.rows, readings.tokens)
            )
            state = self._reserve(rows["count"][positions[proposed != NO_KEY]])
            return assign_posts(
                state, self._measure, self._threshold, Readings(rows, tokens), positions, proposed
            )
        return np.zeros(0, np.int64), np.zeros(0, np.uint8)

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
            if len(self) < len(self._claims.rows) // 2:
                self._compact()
            self._entries, claims = new_index(0), self._claims.rows
            parts = np.array_split(
                claims, len(claims) // 50_000 + 1
            )  # Or their positions would take thrice the room.
            self._adopt(np.concatenate([self._signatures(part).view(np.int64) for part in parts]).view(TOKEN))

    def changes(self) -> dict[str, Changes]:
        """What changed since the last call. Signatures are stored in the same pages as their claims."""
        claims, rows = self._claims.changes(), self._claims.rows
        tokens = {
            page: content and pack_rows(as_bytes(self._signatures(rows[self._claims.page_slots(int(page))])))
            for page, content in claims.items()
        }
        return {_CLAIMS: claims, _TOKENS: tokens, _WORDINGS: self._wordings.changes()}

    def restore(self, sections: Mapping[str, Mapping[str, bytes]]) -> None:
        self._claims.restore(sections.get(_CLAIMS, {}))
        self._wordings.restore(sections.get(_WORDINGS, {}))
        claims, wordings, pages = self._claims.rows, self._wordings.rows, sections.get(_TOKENS, {})
        claims["wordings"] = np.bincount(wordings["claim"][wordings["key"] != NO_KEY], minlength=len(claims))
        content = (unpack_rows(pages[page], TOKEN.itemsize).tobytes() for page in sorted(pages, key=int))
        self._adopt(np.frombuffer(bytearray().join(content), TOKEN))

    def _compact(self) -> None:
        slots = len(self._claims.rows)
        numbers = renumbering(*self._claims.compact(), slots)
        self._wordings.compact()
        self._wordings.rows["claim"] = numbers[self._wordings.rows["claim"]]
        self._wordings.touch(self._wordings.used())

    def _oldest_first(self) -> NDArray[np.intp]:
        slots = self._claims.used()
        return slots[np.argsort(self._claims.rows["serial"][slots], kind="stable")]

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
            tokens = np.zeros(needed * 2 + 1, TOKEN)
            tokens.view(np.int64)[:used] = self._tokens.view(np.int64)[:used]
            self._tokens = tokens
        if len(self) + len(counts) > capacity(self._entries):
            self._reindex(len(self) + len(counts))
        claims, wordings = self._claims.reserve(len(counts)), self._wordings.reserve(len(counts))
        return State(claims, wordings, self._tokens, self._entries, self._counters)

    def _reindex(self, room: int) -> None:
        self._entries = new_index(0)  # First, or both would be in memory at once.
        self._entries = new_index(room)
        index_claims(self._claims.rows, self._tokens, self._oldest_first(), self._entries)
