"""Merging established assertions that say one thing in different words, by sentence embeddings."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.reader import Reader
from streamtd.assertions.readings import MAX_TOKENS, NEGATED, Rows
from streamtd.assertions.rules import stance_towards, swaps_a_word
from streamtd.assertions.settings import AssertionSettings
from streamtd.assertions.similarity import COSINE, overlap
from streamtd.core.marks import DENY, SUPPORT

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]

MOST_COMPARED = 20_000  # A new assertion is compared with this many of those met last.
_BLOCK = 256
_MOST_CANDIDATES = 5
_MARKUP = re.compile(
    r"https?://\S+|\b(?:RT|via) @\w+:?|@\w+|#|^\W*(?:breaking|update|just in)(?: news)?\b\W*", re.I
)
_WORD_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


def plain(text: str) -> str:
    """A text as the model should see it."""
    text = text.encode(errors="ignore").decode()
    return " ".join(_WORD_JOINT.sub(" ", _MARKUP.sub(" ", html.unescape(text))).split())


@dataclass(frozen=True)
class _Claim:
    key: int
    tokens: Rows
    refutes: bool


class SemanticMerger:
    """Holds only a cache: after a restart, the active assertions are embedded again."""

    def __init__(self, settings: AssertionSettings, reader: Reader, embed: Embed) -> None:
        self._threshold = settings.semantic_threshold
        self._reader = reader
        self._embed = embed
        self._seen: set[int] = set()
        self._claims: list[_Claim] = []  # Those that others may merge with, parallel to the vectors.
        self._vectors: Vectors = np.zeros((0, 0), np.float32)

    def propose(
        self, keys: list[int], texts: list[str], budget: int | None = None
    ) -> list[tuple[int, int, bool]]:
        """Merges among all these assertions, which come oldest first: the absorbed key, the older key that
        survives, and whether one denies the other. No key is both absorbed and surviving.

        With a `budget`, only that many unseen assertions are taken up, and the rest wait for the next call.
        """
        ages = {key: age for age, key in enumerate(keys)}
        self._seen &= ages.keys()
        unseen = [age for age, key in enumerate(keys) if key not in self._seen][:budget]
        merges: dict[int, tuple[int, bool]] = {}
        for start in range(0, len(unseen), _BLOCK):
            self._retain(ages)
            block = unseen[start : start + _BLOCK]
            for new in self._add([keys[age] for age in block], [texts[age] for age in block]):
                self._merge(*new, ages, merges)
        self._retain(ages)
        return [(key, *_final(key, merges)) for key in merges]

    def _retain(self, ages: dict[int, int]) -> None:
        kept = [at for at, claim in enumerate(self._claims) if claim.key in ages][-MOST_COMPARED:]
        if len(kept) < len(self._claims):
            self._claims, self._vectors = [self._claims[at] for at in kept], self._vectors[kept]

    def _add(self, keys: list[int], texts: list[str]) -> Iterator[tuple[_Claim, Vectors]]:
        """Each new claim, with its similarity to all that were met before it."""
        self._seen.update(keys)
        readings = self._reader.read_texts(texts)
        comparable = np.flatnonzero(readings.rows["comparable"]).tolist()
        if not comparable:
            return
        vectors = self._embed([plain(texts[at]) for at in comparable])
        self._vectors = np.concatenate([self._vectors.reshape(-1, vectors.shape[1]), vectors])
        for at, scores in zip(comparable, vectors @ self._vectors.T, strict=True):
            row = readings.rows[at]
            tokens = readings.tokens[row["start"] :][: row["count"]].copy()
            self._claims.append(_Claim(keys[at], tokens, bool(row["refutes"])))
            yield self._claims[-1], scores[: len(self._claims) - 1]

    def _merge(
        self, claim: _Claim, scores: Vectors, ages: dict[int, int], merges: dict[int, tuple[int, bool]]
    ) -> None:
        near = np.flatnonzero(scores >= self._threshold)
        others = [self._claims[at] for at in near[np.argsort(-scores[near], kind="stable")].tolist()]
        for other in [other for other in others if other.key in ages][:_MOST_CANDIDATES]:
            older, younger = sorted((claim, other), key=lambda each: ages[each.key])
            if (opposite := _opposition(older, younger)) is not None:
                merges[younger.key] = older.key, opposite
                del ages[younger.key]
                return


def _opposition(older: _Claim, younger: _Claim) -> bool | None:
    """Whether two claims that mean much the same deny each other; None if the rules keep them apart."""
    shared = np.empty((2, MAX_TOKENS), np.bool_)
    overlap(older.tokens, younger.tokens, shared, COSINE)
    stance = stance_towards(older.tokens, older.refutes, younger.tokens, younger.refutes, shared)
    if stance not in (SUPPORT, DENY) or swaps_a_word(older.tokens, younger.tokens, shared):
        return None
    # Embeddings all but ignore negation, so one that the shared words don't account for is a risk.
    negative = [claim.refutes or (claim.tokens["flags"] & NEGATED).any() for claim in (older, younger)]
    return None if (negative[0] != negative[1]) != (stance == DENY) else stance == DENY


def _final(key: int, merges: dict[int, tuple[int, bool]]) -> tuple[int, bool]:
    opposite = False
    while key in merges:
        key, flips = merges[key]
        opposite ^= flips
    return key, opposite
