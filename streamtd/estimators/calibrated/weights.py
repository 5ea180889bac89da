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


class Weights(NamedTuple):
    """What a scope's labels have taught. The arrays have a figure for each signal."""

    names: tuple[str, ...]
    defaults: Floats
    origins: Floats  # What a signal is measured from.
    posterior: Posterior | None  # None without labels.
    caution: float

    @property
    def moves(self) -> Floats:
        """How far labels have moved each weight from its default."""
        return np.zeros(len(self.names)) if self.posterior is None else self.posterior.mode - self.defaults

    def for_assertions(self, values: Floats) -> Floats:
        """Equation 7. Both `values` and the weights are assertions × signals.

        Of what labels have taught of an assertion, that takes off `caution` deviations far from zero, and
        nearly all near zero.
        """
        if self.posterior is None:
            return np.broadcast_to(self.defaults, values.shape)
        values = values - self.origins
        taught = np.abs(values @ self.moves)
        deviation = np.sqrt(((values @ self.posterior.covariance) * values).sum(axis=1))
        believed = taught / (taught + self.caution * deviation)
        weights: Floats = self.defaults + np.outer(believed, self.moves)
        return weights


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
