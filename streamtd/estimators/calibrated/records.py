"""Leave-one-out trust: a source is judged by its record on every assertion but the one it is vouching for."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streamtd.core.compiled import compiled
from streamtd.estimators.calibrated.crowd import (
    DISPUTING,
    FIRST_HAND,
    IGNORED,
    QUOTER,
    SECOND_HAND,
    Crowd,
    Positions,
)
from streamtd.estimators.model import Floats

PRIOR_CLAIMS = 2.0  # Every record starts with this many average claims.
UNCHECKED = 0.7  # What the crowd's surest verdict is worth beside a fact-check.

WITNESSES, AUDIENCE, CRITICS = range(3)
_GROUPS = np.zeros((3, IGNORED))  # Groups × roles. Those who only comment or echo have no vote.
_GROUPS[WITNESSES, FIRST_HAND] = _GROUPS[AUDIENCE, SECOND_HAND] = _GROUPS[CRITICS, DISPUTING] = 1


def record_of(odds: Floats, labels: Floats | float) -> Floats:
    """Assertions × 2: true and false mass. An undecided assertion teaches nothing about its supporters."""
    sure = np.tanh(odds / 2)
    lean = np.where(np.isnan(labels), UNCHECKED * sure * np.abs(sure), 2 * labels - 1)
    return np.maximum(lean[:, None] * (1, -1), 0)


def true_share(true: float, false: float) -> float:
    """The average to judge records against. It is bounded, because fact-checkers pick what they check."""
    return min(max((true + 2) / (true + false + 4), 0.3), 0.7)


def votes(
    voter: Positions,
    assertion: Positions,
    backs: NDArray[np.bool_],
    mass: Floats,
    past: Floats,
    average: float,
) -> Floats:
    """For each link, the log-odds by which its voter's record elsewhere beats the average.

    A record is the voter's `past` and the `mass` of the assertions that it `backs`.
    """
    totals = past + PRIOR_CLAIMS * np.array([average, 1 - average])
    ratios = np.empty(len(voter))
    _leave_one_out(voter, assertion, backs, mass, totals, 1 / average - 1, ratios)
    return np.log(ratios, out=ratios)


@compiled
def _leave_one_out(
    voter: Positions,
    assertion: Positions,
    backs: NDArray[np.bool_],
    mass: Floats,
    totals: Floats,
    scale: float,
    ratios: Floats,
) -> None:
    for link in range(len(voter)):
        if backs[link]:
            totals[voter[link], 0] += mass[assertion[link], 0]
            totals[voter[link], 1] += mass[assertion[link], 1]
    for link in range(len(voter)):
        true = totals[voter[link], 0] - backs[link] * mass[assertion[link], 0]
        false = totals[voter[link], 1] - backs[link] * mass[assertion[link], 1]
        ratios[link] = scale * true / false


@dataclass(frozen=True)
class Trust:
    crowd: Crowd
    cast: Floats  # Per link.
    pooled: Floats  # Groups × assertions.

    def shares(self, group: int, assertion: int) -> tuple[Positions, Floats]:
        links = (self.crowd.assertion == assertion) & (_GROUPS[group, self.crowd.role] > 0)
        return self.crowd.source[links], self.cast[links]


def trust(crowd: Crowd, mass: Floats, average: float) -> Trust:
    """The regulars' votes, pooled for each assertion in three groups."""
    backs = crowd.role <= QUOTER
    cast = votes(crowd.source, crowd.assertion, backs, mass, crowd.past, average)
    by_role = np.zeros(crowd.regulars.shape)
    _pool(crowd.role, crowd.assertion, cast, by_role)
    # Those who flock together err together, so n of them count as about √n.
    return Trust(crowd, cast, _GROUPS @ by_role / np.sqrt(_GROUPS @ crowd.regulars + 1))


@compiled
def _pool(role: NDArray[np.uint8], assertion: Positions, cast: Floats, by_role: Floats) -> None:
    for link in range(len(cast)):
        # A good source's dispute counts against, but a bad source's dispute is no endorsement.
        if role[link] > QUOTER:
            cast[link] = -max(cast[link], 0.0)
        by_role[role[link], assertion[link]] += cast[link]
