"""How alike two signatures are. A measure sees only three weights: what they share, and each side's rest."""

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.readings import ASIDE, MAX_TOKENS, PAIR, Rows
from streamtd.core.compiled import inner

COSINE, JACCARD = range(2)
MEASURES = {"cosine": COSINE, "jaccard": JACCARD, "semantic": COSINE}

# A row for each signature: 0 where the other lacks a token, else the flags of its match with MATCHED set.
Shared = NDArray[np.int16]
MATCHED = 1 << 14

_ASIDE_WEIGHT = 0.5
_WORDS_IN_A_PAIR = 0.5


def new_shared() -> Shared:
    return np.empty((2, MAX_TOKENS), np.int16)


@inner
def overlap(left: Rows, right: Rows, shared: Shared, measure: int) -> tuple[float, float, bool]:
    """Mark the tokens in common. Returns the similarity, about how many words they share, and whether
    one has nothing else."""
    both = left_rest = right_rest = words = 0.0
    for j in range(len(right)):
        shared[1, j] = 0
    for i in range(len(left)):
        flags, term, j = left[i]["flags"], left[i]["term"], 0
        while j < len(right) and (term != right[j]["term"] or shared[1, j]):
            j += 1
        if j < len(right):
            shared[0, i], shared[1, j] = right[j]["flags"] | MATCHED, flags | MATCHED
            weight = _ASIDE_WEIGHT if flags & right[j]["flags"] & ASIDE else 1.0
            both += weight
            words += _WORDS_IN_A_PAIR if flags & PAIR else weight
        else:
            shared[0, i] = 0
            left_rest += _ASIDE_WEIGHT if flags & ASIDE else 1.0
    for j in range(len(right)):
        if not shared[1, j]:
            right_rest += _ASIDE_WEIGHT if right[j]["flags"] & ASIDE else 1.0
    contained = left_rest == 0 or right_rest == 0
    if measure == JACCARD:
        return both / (both + left_rest + right_rest), words, contained
    return both / np.sqrt((both + left_rest) * (both + right_rest)), words, contained


@inner
def needed(measure: int, threshold: float, words: float) -> float:
    """The similarity that a match needs. Few words in common are often chance, so then it is higher."""
    share = min(14 / (words * words * words), 0.75)  # Of the way from the threshold to 1, in terms of cosine.
    if measure == JACCARD:
        cosine = 2 * threshold / (1 + threshold)  # The two measures relate so for texts of one length.
        cosine += (1 - cosine) * share
        return cosine / (2 - cosine)
    return threshold + (1 - threshold) * share
