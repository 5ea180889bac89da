"""The two linear models, and how their scores and the lists' cues give a post's `claim` and its cue."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions import readings
from streamtd.assertions.cues import (
    AGREES,
    ANSWERS_CRITICS,
    ASKS_FOR_MORE,
    CALLS_FAKE,
    CHALLENGES,
    DENIES,
    DISPUTES,
    DOUBTS,
    NEGATES,
    OBJECTS,
    RETORTS,
    VOUCHES,
    WORRIES,
)
from streamtd.assertions.features import COLUMNS, Features
from streamtd.assertions.words import QUERIED
from streamtd.core.compiled import inner

Weights = NDArray[np.float32]

LEARNED_STANCES = (
    "support",
    "deny",
    "doubt",
)  # The rows of `Models.stance`. Each is scored against a comment.
_LEARNED_CUES = (readings.AGREES, readings.DENIES, readings.DOUBTS)


class Models(NamedTuple):
    """As `training/` writes them. The last weight of each row is its intercept."""

    claim: Weights
    stance: Weights
    english: NDArray[np.int64]  # Hashes of everyday English words, by which the language is known.


def untrained() -> Models:
    """Everything is a claim, and only the lists give cues."""
    claim, stance = (
        np.zeros(COLUMNS + 1, np.float32),
        np.zeros((len(LEARNED_STANCES), COLUMNS + 1), np.float32),
    )
    claim[-1], stance[:, -1] = 10, -1
    return Models(claim, stance, np.zeros(0, np.int64))


@inner
def score(weights: Weights, features: Features, count: int) -> float:
    total: float = weights[COLUMNS]
    for at in range(count):
        total += weights[features.columns[at]] * features.values[at]
    return total


@inner
def listed_cue(found: int) -> int:
    """A reaction's cue by the lists alone."""
    if found & OBJECTS:
        return readings.OBJECTS if not found & ANSWERS_CRITICS else readings.NO_CUE
    if found & RETORTS and found & VOUCHES:  # "No, it is real".
        return readings.VOUCHES
    if found & (DENIES | CALLS_FAKE) or (found & RETORTS and not found & WORRIES):
        return readings.DENIES
    if found & DOUBTS:
        return readings.DOUBTS
    return readings.VOUCHES if found & VOUCHES else readings.AGREES if found & AGREES else readings.NO_CUE


@inner
def learned_cue(found: int, stance: Weights, features: Features, count: int) -> int:
    """The model's cue, among those that the lists leave open."""
    best, cue = 0.0, readings.NO_CUE
    may_dispute = not found & (WORRIES | ANSWERS_CRITICS)
    may_doubt = may_dispute and found & (QUERIED | CHALLENGES | ASKS_FOR_MORE) == QUERIED | CHALLENGES
    allowed = (not found & (DISPUTES | QUERIED | NEGATES | WORRIES), may_dispute, may_doubt)
    for row in range(len(_LEARNED_CUES)):
        odds = score(stance[row], features, count) if allowed[row] else 0.0
        if odds > best:
            best, cue = odds, _LEARNED_CUES[row]
    return cue
