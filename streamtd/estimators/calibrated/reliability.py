"""P(true | this source claims it)."""

import numpy as np
from scipy.special import betaincinv

from streamtd.estimators.calibrated.crowd import Positions
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.model import Evidence, Floats, Result

_PARAMETERS = Parameters()


def _past(evidence: Evidence) -> Floats:
    """Sources × 2: true and false mass from outside the evidence's assertions."""
    past = evidence.past
    if evidence.source_labels is not None:
        past = past + _PARAMETERS.source_label * (evidence.source_labels[:, None] == (1, 0))
    return past


def _claims(evidence: Evidence) -> tuple[Positions, Positions]:
    source, assertion = evidence.claims()
    counted = np.flatnonzero(~evidence.chatter.take(assertion))
    return source[counted], assertion[counted]


def reliabilities(evidence: Evidence, probability: Floats) -> Floats:
    """The expected share of true claims, past ones included, drawn towards that of the average claim."""
    (source, assertion), past = _claims(evidence), _past(evidence)
    beliefs = probability.take(assertion)
    average = (beliefs.sum() + 1) / (len(beliefs) + 2)
    true = np.bincount(source, beliefs, len(past)) + past[:, 0]
    claims = np.bincount(source, minlength=len(past)) + past[:, 0] + past[:, 1]
    shares: Floats = (true + _PARAMETERS.prior_claims * average) / (claims + _PARAMETERS.prior_claims)
    return shares


def reliability_interval(evidence: Evidence, result: Result, source: int) -> tuple[float, float]:
    """A 90% interval around a source's reliability. Claims that are still undecided don't narrow it."""
    sources, assertion = _claims(evidence)
    settled = ((2 * result.probability[assertion[sources == source]] - 1) ** 2).sum()
    strength, mean = (
        _PARAMETERS.prior_claims + settled + _past(evidence)[source].sum(),
        result.reliability[source],
    )
    low, high = betaincinv(strength * mean, strength * (1 - mean), [0.05, 0.95])
    return float(min(low, mean)), float(max(high, mean))
