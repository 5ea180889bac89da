"""Whether the sources behave as a panel, and how far to believe a fit that assumes so.

In MultiF, how often an assertion is claimed depends on its truth alone. On most real streams it depends far
more on attention, and a fit then calls the popular assertions true and the rest false, with great confidence.
Every test here is a ramp, so that verdicts don't jump as a stream passes one.
"""

import numpy as np

from streamtd.estimators.calibrated.crowd import FIRST_HAND, Crowd
from streamtd.estimators.calibrated.panel import Panel
from streamtd.estimators.model import Floats

UNPROVEN, PROVEN = 0.9, 12.0  # The most log-odds from a panel. The first is too little for a verdict.


def presence(crowd: Crowd, knows_exposure: bool) -> float:
    """From 0 to 1: many assertions, with several witnesses each, who recur and spread themselves evenly."""
    witnesses = crowd.witnesses
    if not (share := _ramp(len(witnesses), 8, 16)):
        return 0
    regular = crowd.regulars[FIRST_HAND].sum(axis=0) / np.maximum(witnesses, 1)
    share *= _ramp(np.mean(witnesses > 1), 0.3, 0.5)
    share *= _ramp(regular.sum() / max(np.count_nonzero(witnesses), 1), 0.35, 0.55)
    if not share:
        return 0
    if not knows_exposure:  # With few witnesses, uneven attention shows only in the reactions.
        share *= max(_plenty(witnesses), _evenness(crowd.everyone.sum(axis=0)))
    return share * _evenness(witnesses)


def strongest_odds(witnesses: Floats, panel: Panel) -> float:
    """Any assertions can be cut in two. The cut is proven if the counts fall apart there by themselves, or
    if two of counts, sources and features agree on it; and only if the true side is more than a popular few.
    """
    mass, roots = np.array([panel.belief, 1 - panel.belief]), _roots(witnesses)
    true, false = mass @ roots / (mass.sum(axis=1) + 1e-9)
    # The sources' votes are taken beyond the average vote, or their sum would only repeat the count.
    views = np.array(
        [roots, (panel.sources - witnesses * panel.sources.sum() / witnesses.sum()) / roots, panel.features]
    )
    views -= views.mean(axis=1, keepdims=True)
    views /= np.linalg.norm(views, axis=1, keepdims=True) + 1e-9
    # Both are in standard deviations.
    apart, agreement = 2 * abs(true - false), np.triu(views @ views.T, 1).max() * np.sqrt(len(roots))
    proof = max(_ramp(apart, 4, 5), _ramp(agreement, 2.5, 4.5))
    proof *= _plenty(witnesses) * _ramp(panel.belief.mean(), 0.15, 0.3)
    return float(UNPROVEN * (PROVEN / UNPROVEN) ** proof)


def _plenty(witnesses: Floats) -> float:
    """Low counts fit nearly any model."""
    return _ramp(np.mean(witnesses > 2), 0.4, 0.65)


def _evenness(counts: Floats) -> float:
    """1 if two Poisson rates might explain these counts, falling to 0 as they show a heavy tail."""
    # A few viral stories, or a flood of new accounts, don't undo a panel.
    roots = _roots(np.sort(counts)[: -1 - len(counts) // 100])
    below = np.arange(1, len(roots))
    between = np.cumsum(roots - roots.mean())[:-1] ** 2 / (below * below[::-1])
    return _ramp(4 * max(side.var() for side in np.split(roots, [1 + between.argmax()])), 2.5, 1.3)


def _roots(counts: Floats) -> Floats:
    """Anscombe's transform: a Poisson count then has a variance of 1/4, whatever its rate."""
    return np.sqrt(counts + 0.375)


def _ramp(value: float | np.floating, none: float, full: float) -> float:
    return min(max((float(value) - none) / (full - none), 0), 1)
