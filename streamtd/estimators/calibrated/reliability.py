"""P(true | this source claims it)."""

import numpy as np
from scipy.special import betaincinv

from streamtd.estimators.calibrated.crowd import past_of
from streamtd.estimators.calibrated.records import PRIOR_CLAIMS
from streamtd.estimators.model import Evidence, Floats, Result


def reliabilities(evidence: Evidence, past: Floats, probability: Floats) -> Floats:
    """The expected share of true claims, past ones included, drawn towards that of the average claim."""
    source, assertion = evidence.claims()
    beliefs = probability.take(assertion)
    average = (beliefs.sum() + 1) / (len(beliefs) + 2)
    true = np.bincount(source, beliefs, len(past)) + past[:, 0]
    claims = np.bincount(source, minlength=len(past)) + past[:, 0] + past[:, 1]
    shares: Floats = (true + PRIOR_CLAIMS * average) / (claims + PRIOR_CLAIMS)
    return shares


def reliability_interval(evidence: Evidence, result: Result, source: int) -> tuple[float, float]:
    """A 90% interval around a source's reliability. Claims that are still undecided don't narrow it."""
    sources, assertion = evidence.claims()
    settled = ((2 * result.probability[assertion[sources == source]] - 1) ** 2).sum()
    strength, mean = PRIOR_CLAIMS + settled + past_of(evidence)[source].sum(), result.reliability[source]
    low, high = betaincinv(strength * mean, strength * (1 - mean), [0.05, 0.95])
    return float(min(low, mean)), float(max(high, mean))
