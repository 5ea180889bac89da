"""From a probability to a verdict, and whether a change is worth telling."""

import numpy as np
from numpy.typing import NDArray

from streamtd.verdicts.model import Judgement
from streamtd.verdicts.settings import VerdictSettings

UNVERIFIED, LIKELY_TRUE, LIKELY_FALSE = range(3)
JUDGEMENTS: tuple[Judgement, ...] = ("unverified", "likely_true", "likely_false")

_COUNT_CHANGE = 0.1  # A count that is still moving is published each time it has moved by this share.


def judge(
    probability: NDArray[np.float64],
    withheld: NDArray[np.bool_],
    previous: NDArray[np.uint8],
    rules: VerdictSettings,
) -> NDArray[np.uint8]:
    """A verdict takes more to reach than to keep, so it does not flap around the threshold."""
    holding = max(rules.confidence - rules.hysteresis, np.nextafter(0.5, 1))
    verdicts = np.full(len(probability), UNVERIFIED, np.uint8)
    for verdict, support in ((LIKELY_TRUE, probability), (LIKELY_FALSE, 1 - probability)):
        verdicts[~withheld & (support >= np.where(previous == verdict, holding, rules.confidence))] = verdict
    return verdicts


def scores_moved(now: NDArray[np.float64], published: NDArray[np.float64], least: float) -> NDArray[np.bool_]:
    """Per assertion, over all estimators. NaN stands for no score yet."""
    moved = (np.abs(now - published) >= least) & (now != published)
    return np.asarray((moved | (np.isnan(published) & ~np.isnan(now))).any(axis=1))


def counts_moved(now: NDArray[np.int32], published: NDArray[np.int32]) -> NDArray[np.bool_]:
    return np.asarray((np.abs(now - published) > _COUNT_CHANGE * published).any(axis=1))
