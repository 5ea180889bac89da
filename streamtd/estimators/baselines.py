"""The fact-finders that the papers compare with, and the plain share of disputes.

Their scores rank assertions, but are not calibrated.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from xxhash import xxh3_64_intdigest

from streamtd.core.marks import DENY, DOUBT
from streamtd.estimators.alignment import carried_over
from streamtd.estimators.model import Evidence, Floats, Options, Result

Step = Callable[[Floats], Floats]

# TruthFinder's values are those of Yin, Han and Yu (2008).
_FIRST_TRUST = 0.9
_DAMPING = 0.3


def truthfinder(evidence: Evidence, options: Options, warm_start: Result | None) -> Result:
    sc, claims = _claims(evidence)
    cs = sc.T

    def believe(trust: Floats) -> Floats:
        # Trust can round to 1, whose score is infinite.
        score: Floats = cs @ -np.log1p(-np.minimum(trust, np.nextafter(1, 0)))
        belief: Floats = 1 / (1 + np.exp(-_DAMPING * score))
        return belief

    def mean_belief(belief: Floats) -> Floats:
        total: Floats = sc @ belief
        return total / np.maximum(claims, 1)

    first = np.full(len(claims), _FIRST_TRUST)
    return _alternate(evidence, options, warm_start, first, believe, mean_belief)


def sums(evidence: Evidence, options: Options, warm_start: Result | None) -> Result:
    return _hubs(evidence, options, warm_start, np.ones_like)


def average_log(evidence: Evidence, options: Options, warm_start: Result | None) -> Result:
    return _hubs(evidence, options, warm_start, lambda claims: np.log(claims) / claims)


def voting(evidence: Evidence, options: Options, warm_start: Result | None) -> Result:
    votes = np.bincount(evidence.claims()[1], minlength=evidence.shape[1])
    return _at_once(evidence, _relative(votes.astype(np.float64)))


def dispute_share(evidence: Evidence, options: Options, warm_start: Result | None) -> Result:
    """An assertion at the median share of disputing accounts gets 1/2, and one at three times that 1/4."""
    reports = np.bincount(evidence.assertion, minlength=evidence.shape[1])
    disputes = np.bincount(evidence.assertion, evidence.marks & (DENY | DOUBT) != 0, evidence.shape[1])
    share = disputes / np.maximum(reports, 1)
    usual = np.median(share) if len(share) else 0
    belief = np.divide(usual, usual + share, out=np.full(len(share), 0.5), where=usual + share > 0)
    return _at_once(evidence, belief)


def random(evidence: Evidence, options: Options, warm_start: Result | None) -> Result:
    """The guess is a hash of the id, so that it stays the same from round to round."""
    ids = evidence.assertion_ids.tolist()
    draws = (xxh3_64_intdigest(repr((options.seed, identifier)).encode()) for identifier in ids)
    return _at_once(evidence, np.fromiter(draws, np.float64, len(ids)) / 2.0**64)


def _at_once(evidence: Evidence, belief: Floats) -> Result:
    belief = evidence.as_labelled(belief)
    return Result(belief, evidence.reliability(belief), 1, True)


def _claims(evidence: Evidence) -> tuple[sparse.coo_array, Floats]:
    """SC, and the number of claims of each source."""
    source, assertion = evidence.claims()
    sc = sparse.coo_array((np.ones(len(source)), (source, assertion)), evidence.shape)
    return sc, np.bincount(source, minlength=evidence.shape[0]).astype(np.float64)


def _relative(scores: Floats) -> Floats:
    return scores / (scores.max(initial=0) or 1)


def _hubs(evidence: Evidence, options: Options, warm_start: Result | None, weigh: Step) -> Result:
    """Sums and Average-Log (Pasternack and Roth, 2010) differ in how a source's claims are weighted."""
    sc, claims = _claims(evidence)
    cs, weight = sc.T, weigh(np.maximum(claims, 1))
    return _alternate(
        evidence,
        options,
        # These find an eigenvector. Trust that has faded to nothing would hold a warm start at an old one.
        None,
        _relative(weight * claims),
        lambda trust: _relative(cs @ trust),
        lambda belief: _relative(weight * (sc @ belief)),
    )


def _alternate(
    evidence: Evidence, options: Options, warm_start: Result | None, trust: Floats, believe: Step, judge: Step
) -> Result:
    """Beliefs from trust, then trust from beliefs, until trust settles."""
    if warm_start is not None:
        trust = carried_over(
            warm_start.state["source_ids"], warm_start.state["trust"], evidence.source_ids, trust
        )
    iterations, converged = 0, False
    while not converged and iterations < options.max_iterations:
        belief = evidence.as_labelled(believe(trust))
        before, trust = trust, judge(belief)
        converged = bool(np.abs(trust - before).max(initial=0) < options.tolerance)
        iterations += 1
    state = {"source_ids": evidence.source_ids, "trust": trust}
    return Result(belief, evidence.reliability(belief), iterations, converged, state=state)
