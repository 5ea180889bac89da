"""PEM's penalty limit (Shao et al., section 4.6): a source can vouch for only so many dressed-up claims."""

import numpy as np
from numpy.typing import NDArray

from streamtd.core.compiled import compiled
from streamtd.core.marks import DEPENDENT
from streamtd.estimators.model import Evidence

Integers = NDArray[np.int64]


def penalised_features(evidence: Evidence, limit: int | None) -> Integers:
    """The exponent of α for each assertion: its number of features, or 0 where the limit withholds it."""
    features: Integers = evidence.features.sum(axis=0, dtype=np.int64)
    if limit is None:
        return features
    everyone = evidence.unfiltered or evidence
    sources, assertions = everyone.shape
    support = np.bincount(everyone.claims()[1], minlength=assertions)
    turn = np.argsort(np.argsort(-support, kind="stable"))
    source, assertion = everyone.claims(unless=DEPENDENT)
    order = np.argsort(turn[assertion])
    order = order[features[assertion[order]] > 0]  # With no features there is no penalty to pay for.
    paid = np.zeros(assertions, np.int64)
    _spend(source[order], assertion[order], np.full(sources, min(limit, assertions)), paid)
    return features * paid


@compiled
def _spend(source: NDArray[np.int32], assertion: NDArray[np.int32], budget: Integers, paid: Integers) -> None:
    for claim in range(len(source)):
        if budget[source[claim]] > 0:
            budget[source[claim]] -= 1
            paid[assertion[claim]] = 1
