"""The MultiF model proper, with priors: true and false assertions draw claims and features at their own rates.

It needs no labels and no disputes, but it holds only for a panel: sources that report again and again, on
assertions that all get about the same attention. Elsewhere it mistakes popularity for truth, so `presence`
tests for a panel first.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from streamtd.estimators.calibrated.channel import Channel
from streamtd.estimators.calibrated.crowd import FIRST_HAND, HEDGER, RELAY, Crowd, Positions
from streamtd.estimators.calibrated.disputes import FALSE_SHARE
from streamtd.estimators.calibrated.settling import Settler
from streamtd.estimators.model import Evidence, Floats

PRIOR_ASSERTIONS = 8.0  # Imagined on each side, for the share that is true and for the rates of features.
FEATURE_PRIOR = 0.3  # In them, a feature's log-odds are this much above usual if true, and below if false.


def _ramp(value: float, none: float, full: float) -> float:
    return min(max((value - none) / (full - none), 0), 1)


def _evenness(counts: Floats) -> float:
    """1 if two Poisson rates can explain these counts, falling to 0 as they show a heavy tail."""
    # A square root gives any Poisson count a variance of 1/4. A few viral stories are forgiven.
    roots = np.sqrt(np.sort(counts)[: -1 - len(counts) // 100] + 0.375)
    below = np.arange(1, len(roots))
    between = np.cumsum(roots - roots.mean())[:-1] ** 2 / (below * below[::-1])
    return _ramp(4 * max(side.var() for side in np.split(roots, [1 + between.argmax()])), 3, 1.5)


def presence(crowd: Crowd) -> float:
    """From 0 to 1: how much the witnesses look like a panel."""
    witnesses = crowd.witnesses
    if not (share := _ramp(len(witnesses), 8, 16)):
        return 0
    regular = crowd.regulars[FIRST_HAND].sum(axis=0) / np.maximum(witnesses, 1)
    share *= _ramp(np.mean(witnesses > 1).item(), 0.3, 0.5)
    share *= _ramp(regular.sum() / max(np.count_nonzero(witnesses), 1), 0.35, 0.55)
    return share and share * _evenness(witnesses)


@dataclass(frozen=True)
class Panel:
    belief: Floats  # P(true), where the next fit starts.
    numbers: Floats  # Log-odds from how many claimed it,
    sources: Floats  # from who did,
    features: Floats  # and from FC.
    votes: list[tuple[Channel, float, Floats]]  # Each channel, its weight, and what each claim cast.

    def shares(self, assertion: int) -> tuple[Positions, Floats]:
        regulars, shares = [], []
        for channel, weight, cast in self.votes:
            regulars.append(channel.source[channel.assertion == assertion])
            shares.append(weight * cast[channel.assertion == assertion])
        return np.concatenate(regulars), np.concatenate(shares)


def consult(evidence: Evidence, crowd: Crowd, outside: Floats, earlier: Floats, settler: Settler) -> Panel:
    """Fit by EM. `outside` is log-odds from other evidence, and `earlier` a belief to start from, or NaN."""
    channels = _channels(evidence, crowd)
    # A feature that says "two independent sources" would count the same claims again.
    repeats = np.mean(evidence.features == (crowd.witnesses > 1), axis=1) > 0.95
    features = evidence.features[~repeats].astype(np.float64)
    latest: list[Panel] = []

    def step(belief: Floats) -> Floats:
        mass = np.column_stack([belief, 1 - belief])
        true, false = mass.sum(axis=0) + 2 * PRIOR_ASSERTIONS * np.array([1 - FALSE_SHARE, FALSE_SHARE])
        numbers, sources = np.full(len(belief), np.log(true / false)), np.zeros(len(belief))
        votes = []
        for channel, weight in channels:
            weighed = channel.weigh(mass)
            numbers += weight * weighed.numbers
            sources += weight * weighed.sources
            votes.append((channel, weight, weighed.cast))
        by_features = _by_features(features, mass)
        latest[:] = [Panel(belief, numbers + logit(FALSE_SHARE), sources, by_features, votes)]
        return evidence.as_labelled(expit(outside + numbers + sources + by_features))

    support = sum(channel.counts for channel, _ in channels) + features.sum(axis=0)
    guess = expit(outside + (support - support.mean()) / (support.std() + 1))
    settler.settle(step, evidence.as_labelled(np.where(np.isnan(earlier), guess, earlier)))
    return latest[0]


def _channels(evidence: Evidence, crowd: Crowd) -> list[tuple[Channel, float]]:
    """Independent claims (a and b) and, if their counts allow, dependent ones (f and g), with weights."""
    shape = len(crowd.positions), len(evidence.labels)
    first_hand, relays = (
        (crowd.source[links], crowd.assertion[links]) for links in (crowd.role <= HEDGER, crowd.role == RELAY)
    )
    prompts = (
        [relays] if evidence.exposed is None else [relays, evidence.exposed[crowd.positions].tocoo().coords]
    )
    cells = np.concatenate(prompts, axis=1)
    prompted = sparse.coo_array((np.ones(cells.shape[1]), tuple(cells)), shape)
    # New accounts are free, so no assertion gains from having more of them than nearly any other.
    strangers, none = crowd.strangers[FIRST_HAND].sum(axis=0), np.zeros(shape[1])
    strangers = np.minimum(strangers, np.sort(strangers)[len(strangers) * 9 // 10] * 1.5 + 1)
    independent = Channel(*first_hand, strangers, none + 1, -prompted)
    if not len(relays[0]) or not (weight := _evenness(crowd.everyone[RELAY])):
        return [(independent, 1)]
    if evidence.exposed is not None:
        return [(independent, 1), (Channel(*relays, none, none, prompted), weight)]
    reach = independent.counts + 0.5  # Without D, each witness is taken to reach as many as any other.
    return [(independent, 1), (Channel(*relays, none, reach / reach.mean(), sparse.coo_array(shape)), weight)]


def _by_features(features: Floats, mass: Floats) -> Floats:
    usual = (features.sum(axis=1, keepdims=True) + 1) / (len(mass) + 2)
    imagined = PRIOR_ASSERTIONS * expit(logit(usual) + np.array([FEATURE_PRIOR, -FEATURE_PRIOR]))
    p, q = ((features @ mass + imagined) / (mass.sum(axis=0) + PRIOR_ASSERTIONS)).T
    odds: Floats = (logit(p) - logit(q)) @ features + np.log((1 - p) / (1 - q)).sum()
    return odds
