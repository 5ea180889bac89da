"""How alike two signatures are. A measure sees only three weights: each side's, and what they share."""

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.readings import ASIDE, Rows
from streamtd.core.compiled import compiled

COSINE, JACCARD = range(2)
MEASURES = {"cosine": COSINE, "jaccard": JACCARD, "semantic": COSINE}

Shared = NDArray[np.bool_]  # Two rows: which tokens of each signature the other has too.

_ASIDE_WEIGHT = 0.5


@compiled
def overlap(left: Rows, right: Rows, shared: Shared, measure: int) -> tuple[float, int]:
    """Mark the tokens in common. Returns the similarity, and their number."""
    left_weight = right_weight = common_weight = 0.0
    common = 0
    for j in range(len(right)):
        shared[1, j] = False
    for i in range(len(left)):
        shared[0, i] = False
        flags, term = left[i]["flags"], left[i]["term"]
        for j in range(len(right)):
            if term == right[j]["term"]:
                shared[0, i] = shared[1, j] = True
                common_weight += _ASIDE_WEIGHT if flags & right[j]["flags"] & ASIDE else 1.0
                common += 1
                break
        if not shared[0, i]:
            left_weight += _ASIDE_WEIGHT if flags & ASIDE else 1.0
    for j in range(len(right)):
        if not shared[1, j]:
            right_weight += _ASIDE_WEIGHT if right[j]["flags"] & ASIDE else 1.0
    if measure == JACCARD:
        return common_weight / (common_weight + left_weight + right_weight), common
    return common_weight / np.sqrt((common_weight + left_weight) * (common_weight + right_weight)), common
