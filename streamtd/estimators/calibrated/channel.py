"""One kind of claim in a panel: each source's rates for true and false assertions, and what they imply.

Arrays with two rows hold a figure if the assertion is true, and if it is false.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from streamtd.core.compiled import compiled
from streamtd.estimators.calibrated.crowd import Positions
from streamtd.estimators.model import Floats

PRIOR_CLAIMS = 4.0  # The whole panel starts with this many imagined claims on each side,
PRIOR_LIFT = np.array([1.2, 0.8])  # made at these multiples of its usual rate.

# Likeness is the number of claims that the prior on one source is worth.
_LIKENESSES = np.geomspace(1000, 1.5, 24)
_USUAL_LIKENESS, _USUAL_PAIRS = 15.0, 100.0  # Its own prior, and how many pairs of claims that is worth.


class Weighed(NamedTuple):
    numbers: Floats  # Per assertion: log-odds from how many claimed it and how many did not,
    sources: Floats  # and from who they were.
    voters: Floats  # Per source: true claims, false claims, and the factor that makes their ratio a vote.


class Channel:
    """Source i had the chance `anywhere + chances[i, j]` to claim assertion j: 0 or 1."""

    def __init__(
        self,
        source: Positions,
        assertion: Positions,
        strangers: Floats,
        anywhere: int,
        chances: sparse.coo_array,
    ) -> None:
        """`strangers` counts each assertion's further claims, by sources that are seen nowhere else."""
        self._source, self._assertion = source, assertion
        self._strangers, self._anywhere, self._chances = strangers, anywhere, chances
        self._matrix = sparse.coo_array((np.ones(len(source)), (source, assertion)), chances.shape)
        self._claims = np.bincount(source, minlength=chances.shape[0])
        self._regulars = np.bincount(assertion, minlength=len(strangers)).astype(np.float64)
        self.counts = self._regulars + strangers

    def weigh(self, belief: Floats) -> Weighed:
        """One M step and one E step, from each assertion's P(true)."""
        mass = np.array([belief, 1 - belief])
        claims, true = self._claims, np.atleast_1d(self._matrix @ belief)
        made = np.array([true, claims - true])
        everywhere = self._anywhere * mass.sum(axis=1)
        chances = np.maximum(everywhere[:, None] + (self._chances @ mass.T).T, made) + 1e-3

        # What each source would do if it were as discerning as the panel at large.
        usual = (claims.sum() + 0.5) / (chances.sum() + 1)
        passing_rate = self._strangers.sum() / max(everywhere.sum(), 1)
        due = usual * chances.sum(axis=1) + passing_rate * everywhere
        lift = (mass @ self.counts + PRIOR_CLAIMS * PRIOR_LIFT) / (due + PRIOR_CLAIMS)
        rate = (claims + usual) / (chances[0] + chances[1] + 1)
        odds = np.outer(lift * (1 - usual) / np.maximum(1 - usual * lift, 0.01), rate / (1 - rate))
        expected = chances * odds / (1 + odds)

        # Its own record moves it from there, as far as sources turn out to differ.
        worth = claims * (1 - rate)
        surplus = true - claims * expected[0] / (expected[0] + expected[1])
        imagined = self._likeness(belief, surplus, worth) / np.maximum(worth, 0.5)
        spoken, tries = made + imagined * expected, chances * (1 + imagined)
        against_silence = (tries[1] - spoken[1]) / (tries[0] - spoken[0])
        silence = np.log(tries[1] / tries[0] / against_silence)

        average = np.log(lift[0] / lift[1])
        voters = np.column_stack([*spoken, against_silence / np.exp(average)])
        all_silent = silence.sum() - passing_rate * (lift[0] - lift[1])
        numbers = self.counts * average + self._anywhere * all_silent + silence @ self._chances
        return Weighed(numbers, _pool(self._source, self._assertion, belief, voters), voters)

    def shares(self, belief: Floats, voters: Floats, assertion: int) -> tuple[Positions, Floats]:
        """Each claim's share in an assertion's `sources`."""
        sources = self._source[self._assertion == assertion]
        each = np.arange(len(sources), dtype=np.int32)
        return sources, _pool(sources, each, np.full(len(each), belief[assertion]), voters)

    def _likeness(self, belief: Floats, surplus: Floats, worth: Floats) -> float:
        """By moments: the more that sources' true claims vary beyond chance, the less alike they are."""
        claims = len(self._source) + 1
        mean = (self._regulars @ belief + 0.5) / claims
        variance, known = mean * (1 - mean), self._regulars @ (belief - mean) ** 2 / claims
        # Sources with as many claims as each other are taken together.
        sources = np.bincount(self._claims)
        sizes = np.flatnonzero(sources[2:]) + 2
        squares, worths = (np.bincount(self._claims, each)[sizes] for each in (surplus**2, worth))
        each = worths / sources[sizes]
        pairs = worths @ (each * (1 - 1 / sizes)) * known**2
        # A source's own vote has moved the beliefs that it is scored on. Left in, that echo would
        # find camps in pure noise, and so would an excess within one standard error.
        echo = (1 - known / variance) * each / (each + _LIKENESSES[:, None])
        excess = (1 - echo) ** 2 @ squares - worths.sum() * known - np.sqrt(2 * pairs)
        prior = _USUAL_PAIRS * variance**2
        correlation = (variance * excess + prior / (1 + _USUAL_LIKENESS)) / (pairs + prior)
        return float(np.interp(0, 1 / (1 + _LIKENESSES) - correlation, _LIKENESSES))


def _pool(source: Positions, assertion: Positions, belief: Floats, voters: Floats) -> Floats:
    """Each assertion's sum of votes, with its own mass left out of every voter's claims."""
    products, logs = np.ones(len(belief)), np.zeros(len(belief))
    _multiply_votes(source, assertion, belief, voters, products, logs)
    return logs + np.log(products)


@compiled
def _multiply_votes(
    source: Positions, assertion: Positions, belief: Floats, voters: Floats, products: Floats, logs: Floats
) -> None:
    """A logarithm for every claim would be most of the cost of a fit."""
    for claim in range(len(source)):
        i, j = source[claim], assertion[claim]
        product = products[j] * voters[i, 2] * (voters[i, 0] - belief[j]) / (voters[i, 1] - 1 + belief[j])
        if not 1e-200 < product < 1e200:
            logs[j] += math.log(product)
            product = 1.0
        products[j] = product
