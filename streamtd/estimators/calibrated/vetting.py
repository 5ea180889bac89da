"""Whether the sources behave as a panel: the same ones report again and again, on whatever comes up.

In MultiF, how often an assertion is claimed depends on its truth alone. On most streams it depends far more on
attention, and a fit then calls the popular assertions true and the rest false, with great confidence.
Every test is a ramp, so that verdicts don't jump as a stream passes one.
"""

import numpy as np
from scipy.special import rel_entr

from streamtd.estimators.calibrated.channels import Contrast
from streamtd.estimators.calibrated.crowd import DENIER, FIRST_HAND, Crowd
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.model import Floats


def passes(value: float | np.floating, full: float) -> float:
    """0 up to half of `full`, and 1 from `full` on."""
    return float(np.clip(2 * value / full - 1, 0, 1))


def votes(crowd: Crowd, parameters: Parameters) -> float:
    """From 0 to 1: regulars say yes and no, and few do anything else."""
    reports, yes, no = (
        crowd.everyone.sum() + 1,
        crowd.regulars[FIRST_HAND].sum(),
        crowd.regulars[DENIER].sum(),
    )
    return (
        passes(crowd.shape[1], parameters.fewest_assertions)
        * passes((yes + no) / reports, parameters.recurring)
        * passes(no / reports, parameters.fewest_denials)
    )


def claims(crowd: Crowd, parameters: Parameters) -> float:
    """From 0 to 1: assertions have several witnesses each, who recur and spread themselves evenly."""
    witnesses = crowd.witnesses
    share = passes(len(witnesses), parameters.fewest_assertions)
    share = share and share * passes(np.mean(witnesses > 1), parameters.plenty)
    if not share:
        return 0
    reports = crowd.everyone.sum(axis=0)
    recurring = crowd.regulars.sum(axis=0)[reports > 0] / reports[reports > 0]
    share *= passes(recurring.mean(), parameters.recurring) * _evenness(witnesses, parameters)
    # With few witnesses, uneven attention shows only in the reactions.
    return share * max(_plenty(crowd, parameters), _evenness(reports, parameters))


def proof(crowd: Crowd, parameters: Parameters) -> float:
    """From 0 to 1: how far a fit to claims may go beyond a lean. Popularity has a long upper tail; a panel has none."""
    lower, upper = _two_groups(crowd.witnesses)
    skew = min(_skew(np.append(lower, upper)), _skew(upper))
    many = passes(crowd.shape[1], parameters.telling_assertions)
    return many * _plenty(crowd, parameters) ** 2 * (1 - passes(skew, parameters.skew))


def two_kinds(contrasts: list[Contrast], belief: Floats, labels: Floats, parameters: Parameters) -> float:
    """From 0 to 1: how far a fit shows that there are two kinds of assertion at all.

    EM finds camps even in noise, and they gain likelihood over one kind. But they gain less than it costs to
    say which assertion is in which. A label was not chosen to fit, so it costs nothing.
    """
    # Sources are all alike, or differ about as much as the priors on their two rates allow.
    gain = sum(max(own.gain(0), own.gain(2 / parameters.prior_reports)) for own in contrasts)
    chosen, tiny = belief[np.isnan(labels)], np.finfo(float).eps
    true = np.clip(belief.mean(), tiny, 1 - tiny)  # A mean rounded to 0 or 1 would make the cost infinite.
    cost = np.sum(rel_entr(chosen, true) + rel_entr(1 - chosen, 1 - true))
    luck = np.sqrt(len(belief))  # About how far a sum over the assertions strays by chance.
    return passes(gain - cost, parameters.surplus * cost + luck)


def right_way_up(claims: list[Contrast], odds: Floats, labels: Floats) -> float:
    """From 0 to 1: the kind that is taken for true draws clearly more claims, or labels bear it out.

    Two circles of sources with a topic each make two kinds as well, and nothing says that either is false.
    """
    excess, variance = sum(own.excess.sum() for own in claims), sum(own.variance.sum() for own in claims)
    agreement = np.nansum((2 * labels - 1) * np.tanh(odds / 2))
    return passes(max(excess, 0) ** 2 / (2 * variance or 1) + agreement, np.sqrt(len(odds)))


def _plenty(crowd: Crowd, parameters: Parameters) -> float:
    """Low counts fit nearly any model."""
    return passes(np.mean(crowd.witnesses >= parameters.enough_witnesses), parameters.plenty)


def _evenness(counts: Floats, parameters: Parameters) -> float:
    """1 if two Poisson rates might explain these counts, falling to 0 as they vary more."""
    variance = max(group.var() for group in _two_groups(counts))
    return passes(1 / max(4 * variance, parameters.evenness), parameters.evenness)


def _two_groups(counts: Floats) -> list[Floats]:
    """The low and the high counts, after Anscombe's transform, which gives any Poisson count a variance of 1/4.

    The top percentile is left out: a few viral stories, or a flood of new accounts, don't undo a panel.
    """
    roots = np.sqrt(np.sort(counts)[: -1 - len(counts) // 100] + 3 / 8)
    below = np.arange(1, len(roots))
    between = np.cumsum(roots - roots.mean())[:-1] ** 2 / (below * below[::-1])
    return np.split(roots, [1 + between.argmax()])


def _skew(values: Floats) -> float:
    return float(np.mean((values - values.mean()) ** 3) / (values.std() ** 3 or 1))
