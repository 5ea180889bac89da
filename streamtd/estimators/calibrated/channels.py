"""A panel's two steps of EM. Each source makes a kind of report at one rate on true assertions, and another on false.

Arrays with two rows hold a figure if the assertion is true, and if it is false.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from streamtd.core.compiled import compiled
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.model import Floats

Indices = NDArray[np.uint32]  # Unsigned, so that compiled code need not check for negative ones.


class Reports(NamedTuple):
    """An entry for each report of one kind."""

    source: Indices
    assertion: Indices
    sources: int

    def sum_by_source(self, of_assertions: Floats) -> Floats:
        """Each source's sum over the assertions that it reported on."""
        sums = np.zeros(self.sources)
        _add_by_source(self.source, self.assertion, of_assertions, sums)
        return sums


class Rates(NamedTuple):
    """2 × sources, each with its prior added."""

    made: Floats
    chances: Floats

    @property
    def refusals(self) -> "Rates":
        return Rates(self.chances - self.made, self.chances)

    @property
    def silence(self) -> Floats:
        """Each source's likelihood ratio for a chance that it did not take."""
        true, false = 1 - self.made / self.chances
        ratio: Floats = true / false
        return ratio


class Contrast(NamedTuple):
    """Each source's reports on true assertions beyond what one rate would give, and the variance of that."""

    excess: Floats
    variance: Floats

    def gain(self, variety: float) -> float:
        """The log-likelihood by which two rates for each source beat one, to second order.

        A source's *lift* is the gap in log-odds between its rates. Lifts are normal about a common one, with
        the variance `variety`. They are integrated out, so a source pays for having one of its own.
        """
        shrunk = 1 / (1 + variety * self.variance)
        common = (self.excess * shrunk).sum() ** 2 / ((self.variance * shrunk).sum() or 1)
        return float(common + (variety * self.excess**2 * shrunk + np.log(shrunk)).sum()) / 2


class Channel:
    """One kind of report, and what is known of its rates whatever is true."""

    def __init__(self, reports: Reports, chances: Floats, parameters: Parameters) -> None:
        """`chances` is the number of assertions on which each source could have made the report."""
        self.reports, self._parameters = reports, parameters
        self._made = np.bincount(reports.source, minlength=reports.sources).astype(np.float64)
        self._chances = np.maximum(chances, self._made)
        self._usual = (self._made.sum() + 1) / (self._chances.sum() + 2)
        self._own = (self._made + self._usual) / (self._chances + 1)
        self._prior = parameters.prior_reports / (self._own * (1 - self._own))

    def m_step(self, made: Floats, chances: Floats) -> Rates:
        """The rates, from the true mass of each source's reports and of its chances.

        A source's prior is its own overall rate, moved as far by truth as that of the panel at large is.
        """
        rates = Rates(np.empty((2, len(made))), np.empty((2, len(made))))
        _split(made, chances, self._made, self._chances, *rates)
        pseudocount = self._parameters.prior_reports / self._usual
        beforehand = expit(logit(self._usual) + np.array([1, -1]) * self._parameters.first_lift)
        seen = rates.made.sum(axis=1) + pseudocount * beforehand
        expected = rates.chances @ self._own + pseudocount * self._usual
        trials = rates.chances.sum(axis=1) + pseudocount
        _add_priors(self._own, self._prior, np.exp(logit(seen / trials) - logit(expected / trials)), *rates)
        return rates

    def contrast(self, made: Floats, chances: Floats) -> Contrast:
        """From the same masses as `m_step`, with no prior."""
        all_chances = np.maximum(self._chances, 1)
        rate, true = self._made / all_chances, np.clip(chances, 0, self._chances)
        return Contrast(made - rate * true, rate * (1 - rate) * true * (1 - true / all_chances))


def leave_one_out(reports: Reports, rates: Rates, belief: Floats, instead_of: Floats | None = None) -> Floats:
    """The E-step: each assertion's sum of log rate ratios, with its own mass left out of every rate.

    Each ratio is taken relative to its source's in `instead_of`.
    """
    products, logs = np.ones(len(belief)), np.zeros(len(belief))
    relative_to = np.ones(reports.sources) if instead_of is None else instead_of
    _multiply_ratios(reports.source, reports.assertion, belief, *rates, relative_to, products, logs)
    return logs + np.log(products)


@compiled
def _add_by_source(source: Indices, assertion: Indices, values: Floats, sums: Floats) -> None:
    for report in range(len(source)):
        sums[source[report]] += values[assertion[report]]


@compiled
def _split(
    true_made: Floats,
    true_chances: Floats,
    all_made: Floats,
    all_chances: Floats,
    made: Floats,
    chances: Floats,
) -> None:
    for i in range(len(true_made)):
        made[0, i], made[1, i] = true_made[i], all_made[i] - true_made[i]
        chances[0, i] = max(true_chances[i], made[0, i])
        chances[1, i] = max(all_chances[i] - true_chances[i], made[1, i])


@compiled
def _add_priors(own: Floats, prior: Floats, lift: Floats, made: Floats, chances: Floats) -> None:
    for side in range(2):
        factor = lift[side]
        for i in range(len(own)):
            made[side, i] += prior[i] * own[i] * factor / (own[i] * factor + 1 - own[i])
            chances[side, i] += prior[i]


@compiled
def _multiply_ratios(
    source: Indices,
    assertion: Indices,
    belief: Floats,
    made: Floats,
    chances: Floats,
    relative_to: Floats,
    products: Floats,
    logs: Floats,
) -> None:
    """A logarithm for every report would be most of the cost of a fit, so one is taken only before an overflow."""
    for report in range(len(source)):
        i, j = source[report], assertion[report]
        true, false = belief[j], 1 - belief[j]
        above = (made[0, i] - true) * (chances[1, i] - false)
        product = products[j] * above / ((chances[0, i] - true) * (made[1, i] - false) * relative_to[i])
        if not 1e-200 < product < 1e200:
            logs[j] += math.log(product)
            product = 1.0
        products[j] = product
