"""The MultiF model proper, with priors: true and false assertions draw claims and features at their own rates.

It needs no labels and no disputes, but it holds only for a panel: sources that report again and again, on
assertions that all get about the same attention. Elsewhere it mistakes popularity for truth, so `vetting`
tests for a panel first.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from streamtd.estimators.calibrated.channel import Channel
from streamtd.estimators.calibrated.crowd import FIRST_HAND, HEDGER, QUOTER, Crowd, Positions
from streamtd.estimators.calibrated.settling import Settler
from streamtd.estimators.model import Evidence, Floats

PRIOR_ASSERTIONS = 8.0  # Imagined on each side, for the share that is true and for the rates of features.
WARM_STEP = 0.02  # In P(true).
FEATURE_PRIOR = 0.3  # In them, a feature's log-odds are this much above usual if true, and below if false.


@dataclass(frozen=True)
class Panel:
    belief: Floats  # P(true), where the next fit starts.
    numbers: Floats  # Log-odds from how many claimed it,
    sources: Floats  # from who did,
    features: Floats  # and from FC.
    voters: list[tuple[Channel, Floats]]

    def shares(self, assertion: int) -> tuple[Positions, Floats]:
        found = [channel.shares(self.belief, voters, assertion) for channel, voters in self.voters]
        regulars, shares = map(np.concatenate, zip(*found, strict=True))
        return regulars, shares


def consult(evidence: Evidence, crowd: Crowd, outside: Floats, earlier: Floats, settler: Settler) -> Panel:
    """Fit by EM. `outside` is log-odds from other evidence, and `earlier` a belief to start from, or NaN."""
    channels = _channels(evidence, crowd)
    # A feature that says "two independent sources" would count the same claims again.
    repeats = np.mean(evidence.features == (crowd.witnesses > 1), axis=1) > 0.95
    features = evidence.features[~repeats].astype(np.float64)
    latest: list[Panel] = []

    def step(belief: Floats) -> Floats:
        weighed = [channel.weigh(belief) for channel in channels]
        true, false = belief.sum() + PRIOR_ASSERTIONS, (1 - belief).sum() + PRIOR_ASSERTIONS
        numbers = np.log(true / false) + np.sum([each.numbers for each in weighed], axis=0)
        sources = np.sum([each.sources for each in weighed], axis=0)
        by_features = _by_features(features, belief)
        voters = [(channel, each.voters) for channel, each in zip(channels, weighed, strict=True)]
        latest[:] = [Panel(belief, numbers, sources, by_features, voters)]
        return evidence.as_labelled(expit(outside + numbers + sources + by_features))

    support = sum(channel.counts for channel in channels) + features.sum(axis=0)
    guess = expit(outside + (support - support.mean()) / (support.std() + 1))
    settler.settle(step, evidence.as_labelled(np.where(np.isnan(earlier), guess, earlier)), WARM_STEP)
    return latest[0]


def _channels(evidence: Evidence, crowd: Crowd) -> list[Channel]:
    """Independent claims (a and b) and, if D is known, dependent ones (f and g)."""
    shape = len(crowd.positions), len(evidence.labels)
    direct = crowd.role <= HEDGER
    first_hand, relays = (
        (crowd.source[links], crowd.assertion[links]) for links in (direct, ~direct & (crowd.role <= QUOTER))
    )
    find_exposed = evidence.find_exposed if evidence.exposed is None else evidence.exposed.__getitem__
    exposed = find_exposed(crowd.positions) if find_exposed else None
    prompts = [relays] if exposed is None else [relays, exposed.tocoo().coords]
    cells = np.concatenate(prompts, axis=1)
    prompted = sparse.coo_array((np.ones(cells.shape[1]), tuple(cells)), shape)
    # New accounts are free, so no assertion gains from having more of them than nearly any other.
    strangers = crowd.strangers[FIRST_HAND].sum(axis=0)
    strangers = np.minimum(strangers, np.sort(strangers)[len(strangers) * 9 // 10] * 1.5 + 1)
    independent = Channel(*first_hand, strangers, 1, -prompted)
    # Without D, followers who only ever share together would pass for a camp.
    if exposed is None or not len(relays[0]):
        return [independent]
    return [independent, Channel(*relays, np.zeros(shape[1]), 0, prompted)]


def _by_features(features: Floats, belief: Floats) -> Floats:
    mass = np.array([belief, 1 - belief])
    usual = (features.sum(axis=1, keepdims=True) + 1) / (len(belief) + 2)
    imagined = PRIOR_ASSERTIONS * expit(logit(usual) + np.array([FEATURE_PRIOR, -FEATURE_PRIOR]))
    p, q = ((features @ mass.T + imagined) / (mass.sum(axis=1) + PRIOR_ASSERTIONS)).T
    odds: Floats = (logit(p) - logit(q)) @ features + np.log((1 - p) / (1 - q)).sum()
    return odds
