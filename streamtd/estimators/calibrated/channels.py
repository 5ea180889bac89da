"""A panel's two steps of EM. Each source makes a kind of report at one rate on true assertions, and another on false.

Arrays with two columns hold a figure if the assertion is true, and if it is false.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from streamtd.core.compiled import compiled
from streamtd.estimators.calibrated.crowd import Positions
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.model import Floats


@dataclass(frozen=True)
class Channel:
    """Source i could have made the report on assertion j where `anywhere + chances[i, j]` is 1."""

    reports: sparse.coo_array
    chances: sparse.coo_array
    anywhere: int = 0
    refusals: sparse.coo_array | None = (
        None  # In a vote: the chances on which it said no. Else it was silent.
    )


class Rates(NamedTuple):
    """Sources × 2, each with its prior added."""

    made: Floats
    chances: Floats


def m_step(channel: Channel, belief: Floats, parameters: Parameters) -> Rates:
    """A source's prior is its own overall rate, moved as far by truth as that of the panel at large is."""
    mass = np.column_stack([belief, 1 - belief])
    made = channel.reports @ mass
    chances = np.maximum(channel.anywhere * mass.sum(axis=0) + channel.chances @ mass, made)
    usual = (made.sum() + 1) / (chances.sum() + 2)
    own = (made.sum(axis=1, keepdims=True) + usual) / (chances.sum(axis=1, keepdims=True) + 1)

    imagined = parameters.likeness / usual
    beforehand = expit(logit(usual) + np.array([1, -1]) * parameters.first_lift)
    seen, due = made.sum(axis=0) + imagined * beforehand, (own * chances).sum(axis=0) + imagined * usual
    lift = logit(seen / (chances.sum(axis=0) + imagined)) - logit(due / (chances.sum(axis=0) + imagined))
    prior = parameters.likeness / (own * (1 - own))
    return Rates(made + prior * expit(logit(own) + lift), chances + prior)


def e_step(channel: Channel, rates: Rates, belief: Floats) -> tuple[Floats, Floats]:
    """Each assertion's log-odds from the reports that it drew, and from the chances that were not taken."""
    made, chances = rates
    drawn = leave_one_out(channel.reports.row, channel.reports.col, rates, belief)
    if channel.refusals is not None:
        return drawn, leave_one_out(
            channel.refusals.row, channel.refusals.col, Rates(chances - made, chances), belief
        )
    silence = np.log1p(-made / chances) @ (1, -1)
    return drawn, channel.anywhere * silence.sum() + silence @ channel.chances - silence @ channel.reports


def leave_one_out(source: Positions, assertion: Positions, rates: Rates, belief: Floats) -> Floats:
    """Each assertion's sum of log rate ratios, with its own mass left out of every rate."""
    products, logs = np.ones(len(belief)), np.zeros(len(belief))
    source, assertion = (np.require(side, np.int32, ["C", "W"]) for side in (source, assertion))
    _multiply_ratios(source, assertion, belief, np.hstack(rates), products, logs)
    return logs + np.log(products)


@compiled
def _multiply_ratios(
    source: Positions, assertion: Positions, belief: Floats, rates: Floats, products: Floats, logs: Floats
) -> None:
    """A logarithm for every report would be most of the cost of a fit, so one is taken only before an overflow."""
    for report in range(len(source)):
        i, j = source[report], assertion[report]
        true, false = belief[j], 1 - belief[j]
        ratio = (rates[i, 0] - true) * (rates[i, 3] - false) / ((rates[i, 2] - true) * (rates[i, 1] - false))
        products[j] *= ratio
        if not 1e-200 < products[j] < 1e200:
            logs[j] += math.log(products[j])
            products[j] = 1.0
