"""Panels, warm starts, and what outlives the window."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.lib.recfunctions import drop_fields
from scipy import sparse
from scipy.special import expit

from streamtd import estimate
from streamtd.core.marks import COMMENT, SUPPORT
from streamtd.estimators.calibrated.acceleration import fixed_point
from tests.estimators.synthetic import draw
from tests.estimators.test_calibrated import REPOST, fit, policed

DEFAULT = "calibrated-multif"


def every_tenth(truth):
    return np.where(np.arange(len(truth)) % 10 == 0, truth, np.nan)


@pytest.mark.parametrize(("sources", "assertions"), [(25, 600), (40, 200), (100, 100)])
def test_it_matches_em_multif_on_the_papers_model(sources, assertions):
    samples = [draw(seed, sources, assertions) for seed in range(5)]
    truth = np.concatenate([sample.truth for sample in samples])
    ours, theirs = (
        np.concatenate([estimate(sample.sc, sample.fc, sample.d, name).probability for sample in samples])
        for name in (DEFAULT, "em-multif")
    )
    right = (ours > 0.5) == truth
    assert right.mean() >= np.mean((theirs > 0.5) == truth) - 0.02
    decided = np.abs(ours - 0.5) >= 0.3
    assert decided.mean() > 0.5
    assert right[decided].mean() > 0.9


def test_a_panel_with_few_witnesses_leans_the_right_way_but_gives_no_verdicts():
    sample = draw(0, 12, 1000)
    ours, theirs = (
        estimate(sample.sc, sample.fc, sample.d, name).probability for name in (DEFAULT, "em-multif")
    )
    assert np.mean((ours > 0.5) == sample.truth) >= np.mean((theirs > 0.5) == sample.truth) - 0.02
    assert np.abs(ours - 0.5).max() < 0.3


@pytest.mark.parametrize("mean", [2, 5, 50])
def test_popularity_alone_decides_nothing(mean):
    rng = np.random.default_rng(mean)
    assertion = np.repeat(np.arange(400), rng.geometric(1 / mean, 400))
    source = rng.integers(len(assertion) // 4, size=len(assertion))
    sc = sparse.coo_array((np.ones(len(source)), (source, assertion)))
    assert np.abs(estimate(sc, algorithm=DEFAULT).probability - 0.5).max() < 0.3


def test_a_flood_of_new_witnesses_does_not_sway_a_panel():
    sample = draw(0, 100, 100)
    target = np.flatnonzero(~sample.truth)[0]
    flood = np.tile(np.arange(100) == target, (200, 1))
    result = estimate(np.vstack([sample.sc, flood]), sample.fc, np.vstack([sample.d, 0 * flood]), DEFAULT)
    assert result.probability[target] < 0.2
    assert np.mean((result.probability > 0.5) == sample.truth) > 0.95


@pytest.mark.parametrize("labelled", [False, True])
def test_a_panels_fit_does_not_depend_on_the_rounds_before_it(labelled):
    sample = draw(1, 30, 600)
    arrival = np.random.default_rng(1).random(sample.sc.shape)
    given = {"fc": sample.fc, "d": sample.d, "algorithm": DEFAULT}
    given["labels"] = every_tenth(sample.truth) if labelled else None
    warm = None
    for share in np.linspace(0.9, 1, 11):
        warm = estimate(sample.sc & (arrival <= share), warm_start=warm, **given)
    cold = estimate(sample.sc, **given)
    assert cold.converged
    np.testing.assert_array_equal(warm.probability, cold.probability)


def test_a_stored_start_that_holds_a_panels_beliefs_is_still_read():
    sample = draw(1, 30, 600)
    cold = estimate(sample.sc, algorithm=DEFAULT)
    stored = replace(cold, state=cold.state | {"ids": np.arange(600), "belief": 1 - cold.probability})
    warm = estimate(sample.sc, algorithm=DEFAULT, warm_start=stored)
    np.testing.assert_array_equal(warm.probability, cold.probability)


def test_leaps_reach_the_fixed_point_that_plain_steps_do_in_far_fewer():
    def step(belief):  # It leaves 1/2 slowly, for one of two other fixed points.
        return expit(4.2 * (belief - 1 / 2))

    start = plain = np.array([0.49, 0.52, 0.99])
    for _ in range(400):
        plain = step(plain)
    found = fixed_point(step, start, 80, 1e-9)
    assert found.converged
    np.testing.assert_allclose(found.belief, plain, atol=1e-7)


def test_dispute_rates_outlive_the_window():
    result = None
    for number, story in enumerate(policed(60)):
        result = fit([story], result, ids=[number])
    quiet = [{SUPPORT: 1, REPOST: 40, COMMENT: 40}]
    later = fit(quiet, result, ids=[99])
    assert later.probability[0] > 0.8 > 0.7 > fit(quiet).probability[0]
    assert fit(quiet, later, ids=[99]).probability[0] == later.probability[0]


def test_weights_outlive_the_window_and_a_withdrawal_undoes_them():
    def round_of(ids, labels, earlier):
        stories = [{SUPPORT: 1, REPOST: 3 if number % 2 else 60} for number in ids]
        return fit(stories, earlier, labels=labels, ids=ids)

    checked = list(range(100))
    taught = round_of(checked, {number: 1 - number % 2 for number in checked}, None)
    wide, narrow = round_of([100, 101], {}, taught).probability
    assert wide > 0.75 > 0.25 > narrow
    withdrawn = round_of([100, 101], {}, round_of(checked, {}, taught))
    np.testing.assert_array_equal(withdrawn.probability, round_of([100, 101], {}, None).probability)


def test_remembered_labels_outlive_a_change_of_signals():
    labels = {number: number % 2 for number in range(20)}
    taught = fit([{SUPPORT: 1, REPOST: 5}] * 20, labels=labels)
    taught.state["examples"] = drop_fields(taught.state["examples"], "witnesses")
    later = fit([{SUPPORT: 1, REPOST: 5}], taught, ids=[99])
    assert later.state["examples"]["label"].tolist() == list(labels.values())


def voted(seed, voters, votes_each, true_share, careless):
    """Yes and no votes on 600 items. A `careless` share of the voters say yes at a rate of their own."""
    rng = np.random.default_rng(seed)
    truth, activity = rng.random(600) < true_share, rng.pareto(1.5, voters) + 0.1
    rates = np.array([rng.beta(2, 6, voters), rng.beta(6, 2, voters)])
    rates[:, : int(careless * voters)] = rng.random(int(careless * voters))
    item = np.repeat(np.arange(600), votes_each)
    voter = np.concatenate([rng.choice(voters, votes_each, False, activity / activity.sum()) for _ in truth])
    yes = rng.random(len(item)) < rates[truth[item].astype(int), voter]
    ayes, noes = (sparse.coo_array((each * 1, (voter, item)), (voters, 600)) for each in (yes, ~yes))
    return truth, ayes, noes


@pytest.mark.parametrize("careless", [0, 0.5])
@pytest.mark.parametrize("true_share", [0.1, 0.5, 0.9])
@pytest.mark.parametrize(("voters", "votes_each"), [(10, 5), (150, 3), (1500, 7)])
def test_on_votes_it_is_never_far_behind_the_majority(voters, votes_each, true_share, careless):
    truth, ayes, noes = voted(0, voters, votes_each, true_share, careless)
    ours = estimate(ayes, denials=noes, algorithm=DEFAULT).probability > 0.5
    majority = ayes.sum(axis=0) > noes.sum(axis=0)
    assert np.mean(ours == truth) >= np.mean(majority == truth) - 0.03


def test_the_state_is_bounded():
    sizes, result = [], None
    for start in range(0, 2400, 400):
        labels = {column: column % 2 for column in range(400)}
        result = fit([{SUPPORT: 1, COMMENT: 2}] * 400, result, labels=labels, ids=range(start, start + 400))
        sizes.append(sum(values.nbytes for values in result.state.values()))
    assert sizes[-1] == sizes[-2] < 200_000
