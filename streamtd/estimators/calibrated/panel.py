"""What a panel says, with no labels and no outcry: MultiF (Shao et al., 2021) where its members only claim,
and the model of Dawid and Skene (1979) where they vote yes or no."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from streamtd.estimators.calibrated import vetting
from streamtd.estimators.calibrated.acceleration import FixedPoint, fixed_point
from streamtd.estimators.calibrated.channels import Channel, Contrast, Rates, Reports, leave_one_out
from streamtd.estimators.calibrated.crowd import DENIER, FIRST_HAND, HEDGER, QUOTER, Crowd, Flags
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.model import Evidence, Floats, Options


class Panel(NamedTuple):
    claims: float  # From 0 to 1: how far the sources are a panel that claims,
    votes: float  # or one that votes.
    shown: float  # From 0 to 1: how far its fit may go beyond a lean, having found two kinds of assertion.
    parts: dict[str, Floats]  # Log-odds, by the part of the explanation.
    by_link: Floats  # For each of the crowd's links: its share in `sources`.
    iterations: int
    converged: bool


def consult(evidence: Evidence, crowd: Crowd, options: Options, parameters: Parameters) -> Panel | None:
    """EM always starts from the evidence itself, so the result does not depend on when earlier fits ran."""
    if share := vetting.votes(crowd, parameters):
        return _by_votes(share, evidence, crowd, options, parameters)
    if share := vetting.claims(crowd, parameters):
        return _by_claims(share, evidence, crowd, options, parameters)
    return None


class _Voting:
    """One channel: a source says yes at some rate, out of the assertions that it votes on."""

    def __init__(self, crowd: Crowd, parameters: Parameters) -> None:
        self.ayes, self.noes = crowd.role <= HEDGER, crowd.role == DENIER
        self.for_it, self.against = _reports(crowd, self.ayes), _reports(crowd, self.noes)
        votes = np.bincount(crowd.source[self.ayes | self.noes], minlength=crowd.shape[0]).astype(np.float64)
        self._channel = Channel(self.for_it, votes, parameters)

    def m_step(self, belief: Floats) -> Rates:
        return self._channel.m_step(*self._masses(belief))

    def contrast(self, belief: Floats) -> Contrast:
        return self._channel.contrast(*self._masses(belief))

    def e_step(self, rates: Rates, belief: Floats) -> Floats:
        return leave_one_out(self.for_it, rates, belief) + leave_one_out(self.against, rates.refusals, belief)

    def _masses(self, belief: Floats) -> tuple[Floats, Floats]:
        made = self.for_it.sum_by_source(belief)
        return made, made + self.against.sum_by_source(belief)


def _by_votes(
    share: float, evidence: Evidence, crowd: Crowd, options: Options, parameters: Parameters
) -> Panel:
    known = np.array([crowd.regulars[FIRST_HAND].sum(axis=0), crowd.regulars[DENIER]])
    # New accounts are free, so they may at most match the regulars.
    new = np.array([crowd.strangers[FIRST_HAND].sum(axis=0), crowd.strangers[DENIER]])
    counts = known + np.minimum(new, known.sum(axis=0) + 1)
    plain = np.log(counts + 1 / 2)  # The plain vote has a say too, so that a fit can't stray far from it.
    majority = expit(plain[0] - plain[1])
    voting = _Voting(crowd, parameters)

    def step(belief: Floats) -> Floats:
        posterior = expit(_prior(belief, parameters) + voting.e_step(voting.m_step(belief), belief))
        return evidence.as_labelled((majority + posterior) / 2)

    fit = _em(step, evidence.as_labelled(majority), options, parameters)
    rates, by_link = voting.m_step(fit.belief), np.zeros(len(crowd.role))
    by_link[voting.ayes], for_it = _beyond_average(voting.for_it, rates, fit.belief)
    by_link[voting.noes], against = _beyond_average(voting.against, rates.refusals, fit.belief)
    parts = {
        "prior": np.full(len(majority), _prior(fit.belief, parameters)),
        "sources": np.bincount(crowd.assertion, by_link, len(majority)),
        "corroboration": counts[0] * for_it + plain[0],
        "disputes": counts[1] * against - plain[1],
    }
    # The mean of the two. Voters err together on a hard question, so n of them count as √n.
    scale = 1 / 2 / np.sqrt(np.maximum(counts.sum(axis=0), 1))
    parts = {name: scale * odds for name, odds in parts.items()}
    # Without the plain vote's share, which would pass for a poor fit.
    belief = evidence.as_labelled(expit(_prior(fit.belief, parameters) + voting.e_step(rates, fit.belief)))
    shown = vetting.two_kinds([voting.contrast(belief)], belief, evidence.labels, parameters)
    parts = _held_back(parts, share, shown, np.inf, parameters)
    return Panel(0, share, shown, parts, by_link, fit.iterations, fit.converged)


class _Claiming:
    """The channels are features (p and q), independent claims (a and b) and dependent ones (f and g).

    A source was *prompted* on the assertions that it passed on, or heard of and did not claim. Those are its
    chances of a dependent claim, and all others are its chances of an independent one.
    """

    def __init__(self, evidence: Evidence, crowd: Crowd, parameters: Parameters) -> None:
        # A feature that says "two independent sources" would count the same claims again.
        features = evidence.features[(evidence.features != (crowd.witnesses > 1)).any(axis=1)]
        feature, featured = np.array(np.nonzero(features), np.uint32, order="C")
        self.first_hand, self.relayed = crowd.role <= HEDGER, (crowd.role > HEDGER) & (crowd.role <= QUOTER)
        find_exposed = evidence.find_exposed if evidence.exposed is None else evidence.exposed.rows
        self._exposed = find_exposed(crowd.positions) if find_exposed else None
        self._relays, assertions = _reports(crowd, self.relayed), crowd.shape[1]
        prompted = self._prompted(np.ones(assertions))[1]
        self._anyone_prompted = bool(prompted.any())
        self.channels = [
            Channel(
                Reports(feature, featured, len(features)), np.full(len(features), assertions), parameters
            ),
            Channel(_reports(crowd, self.first_hand), assertions - prompted, parameters),
        ]
        # Without D, followers who only ever share together would pass for a camp.
        if find_exposed and self._anyone_prompted:
            self.channels.append(Channel(self._relays, prompted, parameters))

    def m_step(self, belief: Floats) -> list[Rates]:
        return [own.m_step(*mass) for own, mass in zip(self.channels, self._masses(belief), strict=False)]

    def contrasts(self, belief: Floats) -> list[Contrast]:
        return [own.contrast(*mass) for own, mass in zip(self.channels, self._masses(belief), strict=False)]

    def e_step(self, rates: list[Rates], belief: Floats) -> tuple[Floats, Floats]:
        """Each assertion's log-odds from its features, and from sources.

        Both start from everyone being silent unprompted, and are put right for each prompt and each report.
        """
        silences = [own.silence for own in rates]
        by_features, *by_claims = (
            leave_one_out(channel.reports, own, belief, instead_of=silence)
            for channel, own, silence in zip(self.channels, rates, silences, strict=True)
        )
        of_features, unprompted, *prompted = map(np.log, silences)
        by_sources = sum(by_claims) + unprompted.sum()
        if self._anyone_prompted:
            by_sources += self._over_prompted(sum(prompted) - unprompted, len(belief))
        return by_features + of_features.sum(), by_sources

    def _masses(self, belief: Floats) -> list[tuple[Floats, Floats]]:
        """For each channel, the true mass of each source's reports and of its chances."""
        features, independent = (channel.reports.sum_by_source(belief) for channel in self.channels[:2])
        (dependent, prompted), true = self._prompted(belief), belief.sum()
        return [
            (features, np.full(len(features), true)),
            (independent, true - prompted),
            (dependent, prompted),
        ]

    def _prompted(self, of_assertions: Floats) -> tuple[Floats, Floats]:
        """Each source's sum over what it passed on, and over all that it was prompted on."""
        relayed = self._relays.sum_by_source(of_assertions)
        return relayed, relayed + self._exposed.sum_by_source(of_assertions) if self._exposed else relayed

    def _over_prompted(self, of_sources: Floats, assertions: int) -> Floats:
        """Each assertion's sum over the sources that were prompted on it."""
        relayed = Reports(self._relays.assertion, self._relays.source, assertions).sum_by_source(of_sources)
        return relayed + self._exposed.sum_by_assertion(of_sources) if self._exposed else relayed


def _by_claims(
    share: float, evidence: Evidence, crowd: Crowd, options: Options, parameters: Parameters
) -> Panel:
    claiming, assertions = _Claiming(evidence, crowd, parameters), crowd.shape[1]

    def step(belief: Floats) -> Floats:
        by_features, by_sources = claiming.e_step(claiming.m_step(belief), belief)
        return evidence.as_labelled(expit(_prior(belief, parameters) + by_features + by_sources))

    support = sum(
        np.bincount(channel.reports.assertion, minlength=assertions) for channel in claiming.channels
    )
    guess = expit((support - np.mean(support)) / (np.std(support) + 1))
    fit = _em(step, evidence.as_labelled(guess), options, parameters)

    rates, by_link = claiming.m_step(fit.belief), np.zeros(len(crowd.role))
    kinds = claiming.first_hand, claiming.relayed
    for channel, own, links in zip(claiming.channels[1:], rates[1:], kinds, strict=False):
        by_link[links] = _beyond_average(channel.reports, own, fit.belief)[0]
    by_features, by_sources = claiming.e_step(rates, fit.belief)
    odds = _prior(fit.belief, parameters) + by_features + by_sources
    sources = np.asarray(np.bincount(crowd.assertion, by_link, assertions), np.float64)
    parts = {"sources": sources, "features": by_features, "corroboration": odds - sources - by_features}
    most = np.interp(vetting.proof(crowd, parameters), [0, 1], [parameters.lean, logit(parameters.labelled)])
    contrasts = claiming.contrasts(fit.belief)
    shown = vetting.two_kinds(contrasts, fit.belief, evidence.labels, parameters)
    shown *= vetting.right_way_up(contrasts[1:], odds, evidence.labels)
    parts = _held_back(parts, share, shown, float(most), parameters)
    return Panel(share, 0, shown, parts, by_link, fit.iterations, fit.converged)


def _held_back(
    parts: dict[str, Floats], share: float, shown: float, most: float, parameters: Parameters
) -> dict[str, Floats]:
    """The panel's `share` of these log-odds, whose sum goes beyond a lean, up to `most`, as far as is `shown`.

    A mixture and not a lower limit, so that on the ramp the surest verdicts come first.
    """
    size = np.abs(sum(parts.values()))
    scale = shown / np.maximum(size / most, 1) + (1 - shown) / np.maximum(size / parameters.lean, 1)
    return {name: share * scale * part for name, part in parts.items()}


def _em(
    step: Callable[[Floats], Floats], start: Floats, options: Options, parameters: Parameters
) -> FixedPoint:
    return fixed_point(step, start, min(options.max_iterations, parameters.most_steps), options.tolerance)


def _prior(belief: Floats, parameters: Parameters) -> float:
    """The log-odds that an assertion is true, before any report."""
    true = belief.sum()
    return float(np.log((true + parameters.prior_reports) / (len(belief) - true + parameters.prior_reports)))


def _reports(crowd: Crowd, chosen: Flags) -> Reports:
    return Reports(
        crowd.source[chosen].view(np.uint32), crowd.assertion[chosen].view(np.uint32), crowd.shape[0]
    )


def _beyond_average(reports: Reports, rates: Rates, belief: Floats) -> tuple[Floats, float]:
    """What each report says beyond the average one, and that average."""
    apart = reports._replace(assertion=np.arange(len(reports.source), dtype=np.uint32))
    each = leave_one_out(apart, rates, belief.take(reports.assertion))
    average = each.sum() / max(len(each), 1)
    return each - average, average
