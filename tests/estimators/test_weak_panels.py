"""A panel gives verdicts only as far as it shows that there are two kinds of assertion."""

import numpy as np
import pytest
from scipy import sparse

from streamtd import estimate

DEFAULT = "calibrated-multif"
SHAPES = [(50, 40), (80, 400), (500, 150), (2500, 1000)]  # Sources × assertions.


def claimed(seed, shape, if_false, if_true, topics=False):
    """An assertion draws so many claims, on average. With `topics`, each kind has half of the sources to itself."""
    rng, (sources, assertions) = np.random.default_rng(seed), shape
    truth = rng.random(assertions) < 0.6
    assertion = np.repeat(np.arange(assertions), rng.poisson(np.where(truth, if_true, if_false)))
    source = rng.integers(sources, size=len(assertion))
    if topics:
        source = source // 2 * 2 + truth[assertion]
    return truth, sparse.coo_array((np.ones(len(source)), (source, assertion)), shape)


def by_claims(sc, labels=None):
    return estimate(sc, algorithm=DEFAULT, labels=labels).probability


def decided(probability):
    return np.abs(probability - 0.5) >= 0.3


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("claims", [7, 18])
def test_claims_at_random_decide_nothing(shape, claims):
    for seed in range(100, 103):
        assert not decided(by_claims(claimed(seed, shape, claims, claims)[1])).any()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("votes", "yes"), [(3, 0.5), (7, 0.9), (25, 0.3)])
def test_votes_at_random_decide_nothing(shape, votes, yes):
    rng, (voters, items) = np.random.default_rng(100), shape
    voter = np.concatenate([rng.choice(voters, votes, replace=False) for _ in range(items)])
    item, says = np.repeat(np.arange(items), votes), rng.random(len(voter)) < yes
    ayes, noes = (sparse.coo_array((each * 1, (voter, item)), shape) for each in (says, ~says))
    assert not decided(estimate(ayes, denials=noes, algorithm=DEFAULT).probability).any()


@pytest.mark.parametrize("shape", SHAPES)
def test_the_verdicts_of_weak_panels_are_mostly_right(shape):
    seeds = range(100, 100 + 2000 // shape[1])  # One small panel is too few verdicts to take a share of.
    panels = [claimed(seed, shape, if_false, 22) for seed in seeds for if_false in range(12, 21, 2)]
    truth = np.concatenate([truth for truth, _ in panels])
    probability = np.concatenate([by_claims(sc) for _, sc in panels])
    assert np.mean(((probability > 0.5) == truth)[decided(probability)]) >= 0.85


@pytest.mark.parametrize("shape", SHAPES[1:])
def test_a_clear_panel_still_decides(shape):
    truth, sc = claimed(100, shape, 10, 24)
    probability = by_claims(sc)
    assert np.mean(decided(probability) & ((probability > 0.5) == truth)) > 0.8


def test_a_panel_too_weak_for_verdicts_still_leans():
    truth, sc = claimed(100, (2500, 1000), 16, 24)
    probability = by_claims(sc)
    assert not decided(probability).any()
    assert np.mean((probability > 0.5) == truth) > 0.6


def test_labels_do_not_make_verdicts_of_a_weak_panels_lean():
    for seed in range(100, 110):
        truth, sc = claimed(seed, (1500, 800), 16, 18)
        checked = np.arange(800) % 10 == 0
        assert decided(by_claims(sc, np.where(checked, truth, np.nan))[~checked]).mean() < 0.01


def test_two_topics_decide_nothing_until_labels_say_which_is_true():
    truth, sc = claimed(100, (500, 400), 15, 15, topics=True)
    assert not decided(by_claims(sc)).any()
    probability = by_claims(sc, np.where(np.arange(400) % 10 == 0, truth, np.nan))
    assert np.mean(decided(probability) & ((probability > 0.5) == truth)) > 0.95
