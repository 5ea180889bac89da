"""Merging established assertions that say one thing in different words, by sentence embeddings."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.reader import Reader
from streamtd.assertions.readings import NEGATED, REFUTES, Rows
from streamtd.assertions.rules import UNRELATED, stance_towards, swaps_a_word
from streamtd.assertions.settings import AssertionSettings
from streamtd.assertions.similarity import COSINE, Shared, new_shared, overlap
from streamtd.core.compiled import compiled
from streamtd.core.marks import DENY, SUPPORT

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]

MOST_COMPARED = 20_000  # A new assertion is compared with this many of those met last.
_BLOCK = 256
_MOST_CANDIDATES = 8
_WORDS_SHARE = 0.15  # Of a pair's score, earned in full by this many words in common:
_ENOUGH_WORDS = 4
_SAME_SENTENCE = 0.6  # Word similarity above which a swapped word is a deliberate difference.
_MARKUP = re.compile(
    r"https?://\S+|\b(?:RT|via) @\w+:?|@\w+|#|^\W*(?:breaking|update|just in)(?: news)?\b\W*", re.I
)
_WORD_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


def plain(text: str) -> str:
    """A text as the model should see it."""
    text = text.encode(errors="ignore").decode()
    return " ".join(_WORD_JOINT.sub(" ", _MARKUP.sub(" ", html.unescape(text))).split())


def pair_score(cosine: float, left: Rows, right: Rows) -> float:
    """How alike two texts are, from their embeddings' cosine and their signatures. At most 1."""
    common = len(set(left["term"].tolist()).intersection(right["term"].tolist()))
    return (1 - _WORDS_SHARE) * cosine + _WORDS_SHARE * min(common / _ENOUGH_WORDS, 1)


@dataclass(frozen=True)
class _Claim:
    key: int
    tokens: Rows
    refutes: int


class SemanticMerger:
    """Holds only a cache: after a restart, the active assertions are embedded again."""

    def __init__(self, settings: AssertionSettings, reader: Reader, embed: Embed) -> None:
        self._threshold = settings.semantic_threshold
        self._reader = reader
        self._embed = embed
        self._seen: set[int] = set()
        self.behind = False  # The last call's budget left some assertions unseen.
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
        waiting = [age for age, key in enumerate(keys) if key not in self._seen]
        unseen = waiting[:budget]
        self.behind = len(unseen) < len(waiting)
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
        for at, cosines in zip(comparable, vectors @ self._vectors.T, strict=True):
            self._claims.append(
                _Claim(keys[at], readings.signature(at).copy(), int(readings.rows[at]["refutes"]))
            )
            yield self._claims[-1], cosines[: len(self._claims) - 1]

    def _merge(
        self, claim: _Claim, cosines: Vectors, ages: dict[int, int], merges: dict[int, tuple[int, bool]]
    ) -> None:
        near = np.flatnonzero(cosines >= (self._threshold - _WORDS_SHARE) / (1 - _WORDS_SHARE))
        nearest = near[np.argsort(-cosines[near], kind="stable")].tolist()
        candidates = islice((at for at in nearest if self._claims[at].key in ages), _MOST_CANDIDATES)
        scores = {
            at: pair_score(float(cosines[at]), claim.tokens, self._claims[at].tokens) for at in candidates
        }
        for at in sorted(scores, key=scores.__getitem__, reverse=True):
            older, younger = sorted((claim, self._claims[at]), key=lambda each: ages[each.key])
            stance = _stance(older, younger)
            # A loosely related text that happens to negate a shared word is no denial.
            needed = (1 + self._threshold) / 2 if stance == DENY else self._threshold
            if stance in (SUPPORT, DENY) and scores[at] >= needed:
                merges[younger.key] = older.key, stance == DENY
                del ages[younger.key]
                return


@compiled
def _apply_rules(claim: Rows, claim_refutes: int, post: Rows, post_refutes: int, shared: Shared) -> int:
    if overlap(claim, post, shared, COSINE)[0] >= _SAME_SENTENCE and swaps_a_word(claim, post, shared):
        return UNRELATED
    return stance_towards(claim, claim_refutes, post, post_refutes, shared)


def _stance(older: _Claim, younger: _Claim) -> int:
    """How the younger claim stands towards the older, by the rules on their words."""
    stance = _apply_rules(older.tokens, older.refutes, younger.tokens, younger.refutes, new_shared())
    # Embeddings all but ignore negation, so one that the shared words don't account for is a risk.
    negative = [
        claim.refutes == REFUTES or (claim.tokens["flags"] & NEGATED).any() for claim in (older, younger)
    ]
    return stance if (negative[0] != negative[1]) == (stance == DENY) else UNRELATED


def _final(key: int, merges: dict[int, tuple[int, bool]]) -> tuple[int, bool]:
    opposite = False
    while key in merges:
        key, flips = merges[key]
        opposite ^= flips
    return key, opposite
