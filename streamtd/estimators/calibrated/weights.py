"""How much each signal counts: a logistic layer whose prior is the default, and which labels then refit."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from streamtd.estimators.model import Floats


class Signal(NamedTuple):
    part: str  # Of the explanation.
    weight: float  # Without labels.
    deviation: float  # Of the prior on the weight.
    least: float = -np.inf  # No run of labels makes a good record, or a dispute, count the wrong way.


SIGNALS = {
    "prior": Signal("prior", 0.1, 0.4),
    "witness_records": Signal("sources", 1.8, 1.0, 0.4),
    "audience_records": Signal("sources", 1.0, 0.6, 0.1),
    "critic_records": Signal("sources", 1.0, 0.5, 0.2),
    "shared_audience": Signal("sources", 1.0, 1.2, 0.1),
    "second_look": Signal("sources", 0.6, 1.0),  # Comes after the fit, so labels never move this weight.
    "panel_sources": Signal("sources", 0.8, 0.2, 0.1),
    "panel_numbers": Signal("corroboration", 0.8, 0.3),
    "panel_features": Signal("features", 0.8, 0.2),
    "witnesses": Signal("corroboration", 0.2, 0.5),
    "reach": Signal("corroboration", 0, 0.7),
    "disputes": Signal("disputes", 1.0, 0.3, 0.3),
    "hedging": Signal("features", -0.2, 0.4),
    "wording": Signal("wording", 0, 2.0, 0),
}
FEATURE = Signal("features", 0, 0.3)  # Each row of FC. Anyone can add a link, so it has to earn its weight.

# Fact-checkers pick what they check, so their labels are no fair sample. Only part of their lean towards
# true or false is believed, and even if they all agree, that alone decides no other assertion.
_BELIEVED_LEAN = 0.7
_STRONGEST_PRIOR = float(logit(0.7))
_TEMPERING = 0.15  # For the same reason, weights fit the labelled better than the rest, by about this share.


def fit_weights(signals: list[Signal], values: Floats, labels: Floats) -> tuple[Floats, Floats]:
    """From labelled assertions × signals, each computed without the assertion's own label: weights and origins.

    A signal that counts for nothing by default is measured from its mean among the labelled.
    """
    default, deviation, least = np.array([signal[1:] for signal in signals]).T
    if not len(labels):
        return default, np.zeros(len(signals))
    origins = np.where((default == 0) & (least < 0), values.mean(axis=0), 0)
    values, precision = values - origins, deviation**-2

    def loss(weights: Floats) -> float:
        misfit = np.logaddexp(0, (1 - 2 * labels) * (values @ weights)).sum()
        return float(misfit + precision @ (weights - default) ** 2 / 2)

    weights, current = default, loss(default)
    for _ in range(50):  # Newton's method, with weights that press against their bound held there.
        fitted = expit(values @ weights)
        slope = (labels - fitted) @ values - precision * (weights - default)
        free = (weights > least) | (slope > 0)
        curvature = (values.T * (fitted * (1 - fitted))) @ values * np.outer(free, free) + np.diag(precision)
        step = np.linalg.solve(curvature, slope * free)
        while np.abs(step).max() > 1e-4 and (lower := loss(np.maximum(weights + step, least))) > current:
            step /= 2
        weights = np.maximum(weights + step, least)
        if np.abs(step).max() <= 1e-4:
            break
        current = lower
    lean = logit((labels.sum() + 2) / (len(labels) + 4))
    weights[0] = np.clip(weights[0] - (1 - _BELIEVED_LEAN) * lean, -_STRONGEST_PRIOR, _STRONGEST_PRIOR)
    return weights * (1 - _TEMPERING * len(labels) / (len(labels) + 20)), origins
