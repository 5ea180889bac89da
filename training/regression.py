"""Logistic regression on the reader's own features."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from streamtd.assertions.features import COLUMNS
from streamtd.assertions.reader import Inspection
from streamtd.estimators.model import Floats


def matrix_of(inspection: Inspection) -> sparse.csr_array:
    """Texts × columns."""
    (columns, values), ends = inspection.features, np.append(0, inspection.counts.cumsum())
    return sparse.csr_array((values.astype(np.float64), columns, ends), (len(ends) - 1, COLUMNS))


def fit(matrix: sparse.csr_array, classes: NDArray[np.intp], weights: Floats, penalty: float) -> Floats:
    """The log-odds of each class but the first against the first: a row of weights, then the intercept.

    The loss is convex and the search starts at zero, so the same data gives the same weights.
    A column that only one text has is left at zero, so that no weight stands for one post.
    """
    used = np.flatnonzero((matrix != 0).sum(axis=0) > 1)
    design = sparse.hstack([matrix[:, used], np.ones((len(classes), 1))], format="csr")
    targets = np.eye(classes.max() + 1)[classes]
    penalties = np.append(np.full(len(used), penalty), 0)[:, None]

    def loss(flat: Floats) -> tuple[float, Floats]:
        coefficients = flat.reshape(design.shape[1], -1)
        log_chance = log_softmax(design @ coefficients, axis=1)
        slope = design.T @ ((np.exp(log_chance) - targets) * weights[:, None]) + penalties * coefficients
        return (penalties * coefficients**2).sum() / 2 - weights @ (log_chance * targets).sum(
            axis=1
        ), slope.ravel()

    start = np.zeros(design.shape[1] * targets.shape[1])
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7}).x.reshape(
        design.shape[1], -1
    )
    rows = np.zeros((targets.shape[1] - 1, COLUMNS + 1))
    rows[:, np.append(used, COLUMNS)] = (best[:, 1:] - best[:, :1]).T
    return rows
