"""`calibrated-multif`: a sum of log-odds from disputes, panels, sources' records and like wording.

docs/model.md states the model, `model` has its steps in order, and `parameters` has every number.
"""

from collections.abc import Collection

import numpy as np

from streamtd.estimators.calibrated import terms
from streamtd.estimators.calibrated.crowd import Positions
from streamtd.estimators.calibrated.interim import update
from streamtd.estimators.calibrated.model import estimate
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.calibrated.reliability import reliabilities, reliability_interval
from streamtd.estimators.model import Evidence, Floats, Options, Result

__all__ = ["fit", "reliabilities", "reliability_interval", "source_weights", "update"]

_DEFAULTS = Parameters()


def fit(
    evidence: Evidence,
    options: Options,
    warm_start: Result | None = None,
    parameters: Parameters = _DEFAULTS,
    without: Collection[str] = (),
) -> Result:
    found = estimate(evidence, warm_start.state if warm_start else {}, options, parameters, without)
    parts = terms.by_part(found.terms, len(evidence.labels))
    probability, parts = terms.with_labels(parts, evidence.labels, parameters)
    return Result(
        probability,
        reliabilities(evidence, probability) if evidence.rates_sources else np.zeros(0),
        found.panel.iterations if found.panel else 1,
        found.panel.converged if found.panel else True,
        state=found.state,
        parts=parts,
        thin=found.withheld,
        record=found.record,
        basis=found.basis,
    )


def source_weights(evidence: Evidence, result: Result, assertion: int) -> tuple[Positions, Floats]:
    """The sources behind an assertion's `sources` part, heaviest first, and the log-odds that each gave."""
    found = estimate(evidence, result.state, Options(), _DEFAULTS)
    links = np.flatnonzero(found.crowd.assertion == assertion)
    weights = np.zeros(len(links))
    for signal, weight, _ in found.terms.values():
        if signal.by_link is not None and not np.isclose(total := signal.by_link[links].sum(), 0):
            weights += weight[assertion] * signal.parts["sources"][assertion] * signal.by_link[links] / total
    heaviest = np.argsort(-np.abs(weights), kind="stable")[: np.count_nonzero(weights)]
    return found.crowd.positions[found.crowd.source[links[heaviest]]], weights[heaviest]
