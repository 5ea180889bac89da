"""What a panel says, with no labels and no outcry: MultiF (Shao et al., 2021) where its members only claim,
and the model of Dawid and Skene (1979) where they vote yes or no."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from streamtd.estimators.calibrated import vetting
from streamtd.estimators.calibrated.channels import Channel, Rates, e_step, leave_one_out, m_step
from streamtd.estimators.calibrated.crowd import DENIER, FIRST_HAND, HEDGER, QUOTER, Crowd, Flags
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.model import Evidence, Floats, Options


class Panel(NamedTuple):
    claims: float  # From 0 to 1: how far the sources are a panel that claims,
    votes: float  # or one that votes.
    parts: dict[str, Floats]  # Log-odds, by the part of the explanation.
    cast: Floats  # For each of the crowd's links: its share in `sources`.
    belief: Floats  # P(true), where the next fit starts.
    iterations: int
    converged: bool


class _Fit(NamedTuple):
    belief: Floats
    prior: float
    rates: list[Rates]
    odds: list[tuple[Floats, Floats]]
    iterations: int
    converged: bool


def consult(
    evidence: Evidence, crowd: Crowd, earlier: Floats, options: Options, parameters: Parameters
) -> Panel | None:
    """`earlier` is a belief to start from, or NaN."""
    if share := vetting.votes(crowd, parameters):
        return _by_votes(share, evidence, crowd, earlier, options, parameters)
    if share := vetting.claims(crowd, parameters):
        return _by_claims(share, evidence, crowd, earlier, options, parameters)
    return None


def _by_votes(
    share: float, evidence: Evidence, crowd: Crowd, earlier: Floats, options: Options, parameters: Parameters
) -> Panel:
    ayes, noes = crowd.role <= HEDGER, crowd.role == DENIER
    refusals = _links(crowd, noes)
    channel = Channel(_links(crowd, ayes), _links(crowd, ayes | noes), refusals=refusals)
    known = np.array([crowd.regulars[FIRST_HAND].sum(axis=0), crowd.regulars[DENIER]])
    # New accounts are free, so they may at most match the regulars.
    new = np.array([crowd.strangers[FIRST_HAND].sum(axis=0), crowd.strangers[DENIER]])
    counts = known + np.minimum(new, known.sum(axis=0) + 1)
    plain = np.log(counts + 1 / 2)  # The plain vote has a say too, so that a fit can't stray far from it.
    majority = expit(plain[0] - plain[1])
    fit = _em([channel], evidence, majority, parameters.anchor, earlier, options, parameters)

    (made, chances), cast = fit.rates[0], np.zeros(len(crowd.role))
    cast[ayes], for_it = _beyond_average(channel.reports, Rates(made, chances), fit.belief)
    cast[noes], against = _beyond_average(refusals, Rates(chances - made, chances), fit.belief)
    parts = {
        "prior": np.full(len(majority), fit.prior),
        "sources": np.bincount(crowd.assertion, cast, len(majority)),
        "corroboration": counts[0] * for_it + plain[0],
        "disputes": counts[1] * against - plain[1],
    }
    # The mean of the two. Voters err together on a hard question, so n of them count as √n.
    scale = share / 2 / np.sqrt(np.maximum(counts.sum(axis=0), 1))
    parts = {name: scale * odds for name, odds in parts.items()}
    return Panel(0, share, parts, cast, fit.belief, fit.iterations, fit.converged)


def _by_claims(
    share: float, evidence: Evidence, crowd: Crowd, earlier: Floats, options: Options, parameters: Parameters
) -> Panel:
    """The channels are features (p and q), independent claims (a and b) and dependent ones (f and g)."""
    # A feature that says "two independent sources" would count the same claims again.
    features = sparse.coo_array(
        evidence.features[(evidence.features != (crowd.witnesses > 1)).any(axis=1)] * 1.0
    )
    first_hand, relayed = crowd.role <= HEDGER, (crowd.role > HEDGER) & (crowd.role <= QUOTER)
    find_exposed = evidence.find_exposed if evidence.exposed is None else evidence.exposed.__getitem__
    prompted = _links(crowd, relayed)
    prompted = (prompted + find_exposed(crowd.positions)).tocoo() if find_exposed else prompted
    channels = [
        Channel(features, sparse.coo_array(features.shape), 1),
        Channel(_links(crowd, first_hand), -prompted, 1),
    ]
    if find_exposed:  # Without D, followers who only ever share together would pass for a camp.
        channels.append(Channel(_links(crowd, relayed), prompted))
    support = sum(channel.reports.sum(axis=0) for channel in channels)
    guess = expit((support - np.mean(support)) / (np.std(support) + 1))
    fit = _em(channels, evidence, guess, 0, earlier, options, parameters)

    cast = np.zeros(len(crowd.role))
    for channel, rates, links in zip(channels[1:], fit.rates[1:], (first_hand, relayed), strict=False):
        cast[links] = _beyond_average(channel.reports, rates, fit.belief)[0]
    odds, sources = fit.prior + np.sum(fit.odds, axis=(0, 1)), np.bincount(crowd.assertion, cast, len(guess))
    by_features = np.sum(fit.odds[0], axis=0)
    parts = {"sources": sources, "features": by_features, "corroboration": odds - sources - by_features}
    most = np.interp(vetting.proof(crowd, parameters), [0, 1], [parameters.lean, logit(parameters.labelled)])
    scale = share / np.maximum(np.abs(odds) / most, 1)
    parts = {name: scale * part for name, part in parts.items()}
    return Panel(share, 0, parts, cast, fit.belief, fit.iterations, fit.converged)


def _em(
    channels: list[Channel],
    evidence: Evidence,
    guess: Floats,
    anchor: float,
    earlier: Floats,
    options: Options,
    parameters: Parameters,
) -> _Fit:
    """The result holds the last belief that was stepped from, so a refit of the same evidence never drifts."""
    cold = np.isnan(earlier)
    tolerance = options.tolerance if cold.all() else max(options.tolerance, parameters.warm_step)
    following, iterations, converged = evidence.as_labelled(np.where(cold, guess, earlier)), 0, False
    while not converged and iterations < options.max_iterations:
        belief = following
        prior = np.log((belief.sum() + parameters.likeness) / ((1 - belief).sum() + parameters.likeness))
        rates = [m_step(channel, belief, parameters) for channel in channels]
        odds = [e_step(channel, own, belief) for channel, own in zip(channels, rates, strict=True)]
        posterior = expit(prior + np.sum(odds, axis=(0, 1)))
        following = evidence.as_labelled(anchor * guess + (1 - anchor) * posterior)
        iterations, converged = iterations + 1, bool(np.abs(following - belief).max() <= tolerance)
    return _Fit(belief, prior, rates, odds, iterations, converged)


def _links(crowd: Crowd, chosen: Flags) -> sparse.coo_array:
    cells = crowd.source[chosen], crowd.assertion[chosen]
    return sparse.coo_array((np.ones(len(cells[0])), cells), crowd.shape)


def _beyond_average(reports: sparse.coo_array, rates: Rates, belief: Floats) -> tuple[Floats, float]:
    """What each report says beyond the average one, and that average."""
    each = leave_one_out(reports.row, np.arange(reports.nnz, dtype=np.int32), rates, belief.take(reports.col))
    average = each.sum() / max(len(each), 1)
    return each - average, average
