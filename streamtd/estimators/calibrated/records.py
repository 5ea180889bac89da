"""Trust that leaves one out: a source is judged by its record on every assertion but the one it vouches for."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from streamtd.core.compiled import compiled
from streamtd.estimators.calibrated.crowd import COMMENTER, DOUBTER, QUOTER, Crowd, Flags, Positions
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.model import Floats


class Votes(NamedTuple):
    """A signal that sources make: its value for each assertion, and the vote of each of the crowd's links."""

    values: Floats
    by_link: Floats


def saturated(signal: Floats, parameters: Parameters) -> Floats:
    return parameters.strongest * np.tanh(signal / parameters.strongest)


def settled(odds: Floats, labels: Floats | float) -> Floats:
    """Assertions × 2: the true and false mass that each adds to a record. An undecided one adds next to none."""
    sure = np.tanh(odds / 2)
    lean = np.where(np.isnan(labels), sure * np.abs(sure), 2 * labels - 1)
    return np.maximum(lean[:, None] * (1, -1), 0)


def count_settled(odds: Floats, parameters: Parameters) -> float:
    """About how many of these assertions are settled. Any number of faint leans settle none."""
    return float(np.tanh(np.maximum(np.abs(odds) - parameters.lean / 2, 0)).sum())


def bounded_share(true: float, false: float, prior: float, parameters: Parameters) -> float:
    """A share of true claims to judge against. It is bounded, because fact-checkers pick what they check."""
    return float(
        np.clip((true + prior) / (true + false + 2 * prior), *expit([-parameters.lean, parameters.lean]))
    )


def votes(crowd: Crowd, mass: Floats, past: Floats, cases: float, parameters: Parameters) -> Floats:
    """For each link: the log-odds by which its source's record on other assertions beats the average record.

    A record is the regular's `past` and the `mass` of what it backs. All records rest on so many `cases`.
    """
    true, false = past.sum(axis=0) + crowd.regulars[: QUOTER + 1].sum(axis=0) @ mass
    average = bounded_share(
        true, false, (true + false + 1) / (cases + 1) * parameters.prior_claims, parameters
    )
    totals, ratios = (
        past + parameters.prior_claims * np.array([average, 1 - average]),
        np.empty(len(crowd.role)),
    )
    _leave_one_out(crowd.source, crowd.assertion, crowd.role, mass, totals, ratios)
    ratios *= 1 / average - 1
    return np.log(ratios, out=ratios)


def pool(crowd: Crowd, by_link: Floats, voting: Flags, cases: float, parameters: Parameters) -> Votes:
    """Those who flock together err together, so n votes count as √n. Nor are there more than `cases` to go by:
    ten newsrooms that all ran one false report are one case, not ten."""
    by_link, assertions = by_link * voting, crowd.shape[1]
    voters = np.bincount(crowd.assertion, voting, assertions) + 1
    mean = np.bincount(crowd.assertion, by_link, assertions) / voters
    return Votes(saturated(mean * np.sqrt(np.minimum(voters, max(cases, 1))), parameters), by_link)


def by_source_labels(crowd: Crowd, labels: Floats, parameters: Parameters) -> Votes:
    """`labels` are the regulars'. A reliable source's dispute counts against; an unreliable one's says nothing."""
    worth = np.log1p(2 * parameters.source_label / parameters.prior_claims)
    own = np.nan_to_num(2 * labels - 1).take(crowd.source)
    by_link = worth * np.select([crowd.role < COMMENTER, crowd.role >= DOUBTER], [own, -np.maximum(own, 0)])
    voters = np.bincount(crowd.assertion, by_link != 0, crowd.shape[1])
    return Votes(
        np.bincount(crowd.assertion, by_link, crowd.shape[1]) / np.sqrt(np.maximum(voters, 1)), by_link
    )


@compiled
def _leave_one_out(
    source: Positions,
    assertion: Positions,
    role: NDArray[np.uint8],
    mass: Floats,
    totals: Floats,
    ratios: Floats,
) -> None:
    """Add to `totals` the mass of what each source backs. Each link's ratio is of those, less its own mass."""
    for link in range(len(source)):
        if role[link] <= QUOTER:
            totals[source[link], 0] += mass[assertion[link], 0]
            totals[source[link], 1] += mass[assertion[link], 1]
    for link in range(len(source)):
        backs = role[link] <= QUOTER
        true = totals[source[link], 0] - backs * mass[assertion[link], 0]
        false = totals[source[link], 1] - backs * mass[assertion[link], 1]
        ratios[link] = true / false
