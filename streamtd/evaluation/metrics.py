"""How well probabilities and verdicts match known answers. "True" is the positive class."""

from collections.abc import Sequence
from typing import NamedTuple, SupportsFloat

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


class Outcomes(NamedTuple):
    """One entry per answer that is scored."""

    truth: Flags
    probability: Floats  # 0.5 where there is no verdict.
    decided: Flags  # The verdict is `likely_true` or `likely_false`.

    @property
    def right(self) -> Flags:
        return np.equal(self.probability >= 0.5, self.truth)


class Metrics(NamedTuple):
    """A figure that is undefined, such as the AUC of a single class, is NaN."""

    scored: float
    accuracy: float
    precision: float
    recall: float
    f1: float
    macro_f1: float
    auc: float
    brier: float
    decided: float  # The share of answers that got a verdict other than `unverified`.
    decided_right: float  # The accuracy of those.


def measure(outcomes: Outcomes) -> Metrics:
    truth, probability, decided = outcomes
    right, count = outcomes.right, len(truth)
    true_found, false_found, wrong = (right & truth).sum(), (right & ~truth).sum(), (~right).sum()
    f1, f1_of_false = (_ratio(2 * found, 2 * found + wrong) for found in (true_found, false_found))
    return Metrics(
        scored=count,
        accuracy=_ratio(right.sum(), count),
        precision=_ratio(true_found, (probability >= 0.5).sum()),
        recall=_ratio(true_found, truth.sum()),
        f1=f1,
        macro_f1=_mean_of_defined([f1, f1_of_false]),
        auc=_auc(probability[truth], probability[~truth]),
        brier=_ratio(np.sum((probability - truth) ** 2), count),
        decided=_ratio(decided.sum(), count),
        decided_right=_ratio((right & decided).sum(), decided.sum()),
    )


def mean_metrics(draws: Sequence[Outcomes]) -> Metrics:
    return Metrics(*map(_mean_of_defined, zip(*map(measure, draws), strict=True)))


def pooled(parts: Sequence[Outcomes]) -> Outcomes:
    return Outcomes(*map(np.concatenate, zip(*parts, strict=True)))


def always_true(outcomes: Outcomes) -> Outcomes:
    """What calling everything true makes of the same answers."""
    return Outcomes(outcomes.truth, np.ones(len(outcomes.truth)), np.ones_like(outcomes.truth))


def calibration(outcomes: Outcomes, bins: int = 10) -> tuple[Floats, Floats, NDArray[np.intp]]:
    """For each bin of probability that is not empty: its mean, the share that is true, and its size."""
    binned = np.minimum((outcomes.probability * bins).astype(np.intp), bins - 1)
    _, binned, sizes = np.unique(binned, return_inverse=True, return_counts=True)
    return (
        np.bincount(binned, outcomes.probability) / sizes,
        np.bincount(binned, outcomes.truth) / sizes,
        sizes,
    )


def _auc(of_true: Floats, of_false: Floats) -> float:
    """The chance that a true answer outranks a false one. A tie counts half."""
    ranked = np.sort(of_false)
    wins = np.searchsorted(ranked, of_true, "left").sum() + np.searchsorted(ranked, of_true, "right").sum()
    return _ratio(wins, 2 * len(of_true) * len(of_false))


def _ratio(part: SupportsFloat, whole: SupportsFloat) -> float:
    return float(part) / float(whole) if whole else np.nan


def _mean_of_defined(values: Sequence[float]) -> float:
    return _ratio(np.nansum(values), np.count_nonzero(~np.isnan(values)))
