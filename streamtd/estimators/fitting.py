"""Running any estimator by name."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from streamtd.estimators.catalogue import algorithm_named
from streamtd.estimators.model import Evidence, Options, Result

_FITTED_BY = "fitted_by"  # In the state, because that is all that is stored of a result.


def fit(name: str, evidence: Evidence, options: Options, warm_start: Result | None = None) -> Result:
    """Labelled assertions come out as labelled. A warm start from another algorithm is ignored."""
    signature = np.frombuffer(name.encode(), np.uint8)
    if warm_start is not None and not np.array_equal(warm_start.state.get(_FITTED_BY, ()), signature):
        warm_start = None
    result = algorithm_named(name).load()(evidence, options, warm_start)
    return replace(result, algorithm=name, state={**result.state, _FITTED_BY: signature})


def without_rare_sources(evidence: Evidence, min_claims: int) -> tuple[Evidence, NDArray[np.intp]]:
    """Leave out sources with fewer claims, and give the positions of the rest. Assertions and FC stay."""
    frequent = np.bincount(evidence.claims()[0], minlength=evidence.shape[0]) >= min_claims
    kept = np.flatnonzero(frequent)
    if frequent.all():
        return evidence, kept
    renumbered = np.cumsum(frequent, dtype=np.int32) - 1
    reports = np.flatnonzero(frequent.take(evidence.source))
    filtered = replace(
        evidence,
        source=renumbered.take(evidence.source[reports]),
        assertion=evidence.assertion[reports],
        marks=evidence.marks[reports],
        source_ids=evidence.source_ids[kept],
        source_labels=None if evidence.source_labels is None else evidence.source_labels[kept],
        exposed=None if evidence.exposed is None else evidence.exposed.rows(kept),
        history=None if evidence.history is None else evidence.history[kept],
        unfiltered=evidence.unfiltered or evidence,
    )
    return filtered, kept
