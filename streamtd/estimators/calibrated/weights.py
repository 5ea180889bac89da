"""How much each signal counts: Bayesian logistic regression on the labelled assertions."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from streamtd.estimators.model import Floats, Options


class Prior(NamedTuple):
    """On one weight."""

    mean: float
    deviation: float
    least: float = -np.inf  # No run of labels makes a good record, or a dispute, count the wrong way.
    most: float = np.inf


class Posterior(NamedTuple):
    mode: Floats
    covariance: Floats


def learn(priors: list[Prior], values: Floats, labels: Floats, options: Options) -> Posterior:
    """Laplace's approximation. `values` are labelled assertions × signals, each made without its own label."""
    mean, deviation, least, most = np.array(priors).T
    weights, precision = mean, np.diag(deviation**-2)
    for _ in range(options.max_iterations):  # Newton's method, with weights that press on a bound held there.
        fitted = expit(values @ weights)
        slope = (labels - fitted) @ values - precision @ (weights - mean)
        curvature = (values.T * (fitted * (1 - fitted))) @ values + precision
        free = ((weights > least) | (slope > 0)) & ((weights < most) | (slope < 0))
        step = np.zeros(len(weights))
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        weights = np.clip(weights + step / max(np.abs(step).max(), 1), least, most)
        if np.abs(step).max() <= options.tolerance:
            break
    return Posterior(weights, np.linalg.inv(curvature))


def assurance(taught: Floats, values: Floats, posterior: Posterior, caution: float) -> Floats:
    """From 0 to 1: the share of what labels have `taught` of each assertion that is believed.

    Far from zero that takes off `caution` deviations, and near zero nearly all.
    """
    deviation = np.sqrt(((values @ posterior.covariance) * values).sum(axis=1))
    share: Floats = np.abs(taught) / (np.abs(taught) + caution * deviation)
    return share
