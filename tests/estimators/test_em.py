from itertools import islice

import numpy as np
import pytest

from streamtd import estimate
from tests.estimators import dense
from tests.estimators.synthetic import draw


def run(sample, algorithm, **keywords):
    return estimate(
        sample.sc, sample.fc, sample.d, algorithm, denials=sample.denials, hedges=sample.hedges, **keywords
    )


def reference(sample, algorithm, **keywords):
    if algorithm == "conflict-em":
        return dense.two_kind_steps(sample.sc, sample.denials, second_opposes=True)
    if algorithm == "confidence-em":
        return dense.two_kind_steps(sample.sc & ~sample.hedges, sample.hedges, second_opposes=False)
    return dense.multif_steps(algorithm, sample.sc, sample.fc, sample.d, **keywords)


def assert_same_steps(sample, algorithm, **keywords):
    for steps, expected in enumerate(islice(reference(sample, algorithm, **keywords), 8), 1):
        result = run(sample, algorithm, max_iterations=steps, tolerance=0, **keywords)
        assert result.iterations == steps
        np.testing.assert_allclose(result.probability, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("algorithm", dense.EM_FAMILY)
def test_every_step_agrees_with_the_equations(algorithm, seed):
    assert_same_steps(draw(seed), algorithm)


@pytest.mark.parametrize("algorithm", dense.EM_FAMILY)
def test_sources_at_the_bounds_agree_with_the_equations(algorithm):
    sample = draw(3)
    sample.d[0], sample.d[1] = True, False  # Always and never exposed: Eq. 11 is 0/0.
    sample.sc[2], sample.denials[2] = True, False
    sample.sc[3], sample.hedges[3] = False, False
    sample.d[4] = sample.sc[4]  # Reposts all that it sees.
    sample.fc[0] = False
    assert_same_steps(sample, algorithm)


@pytest.mark.parametrize(
    ("algorithm", "keywords"),
    [
        ("pem-multif", {"alpha": 0.3}),
        ("pem-multif", {"penalty_limit": 0}),
        ("pem-multif", {"penalty_limit": 1}),
        ("pem-multif", {"penalty_limit": 3}),
        ("cem-multif", {"lam": 0.1}),
        ("cem", {"lam": 0.9}),
        ("cem-multif", {"labels": np.resize([0, 1, np.nan, np.nan, np.nan], 40)}),
    ],
)
def test_options_agree_with_the_equations(algorithm, keywords):
    assert_same_steps(draw(4), algorithm, **keywords)


def test_odds_beyond_the_range_of_a_float_cancel_exactly():
    sample = draw(5, sources=6000, assertions=8)
    expected = next(reference(sample, "em-regular"))
    result = run(sample, "em-regular", max_iterations=1)
    np.testing.assert_allclose(np.log(result.probability), np.log(expected), rtol=1e-9, atol=1e-9)
    # 3,000 silences against 3,000 claims: each alone is far out of range.
    sc = np.zeros((6000, 2), bool)
    sc[:2214, 0], sc[2214:, 1] = True, True
    log_odds = 2214 * np.log(2) + 3786 * np.log(0.5 / 0.75)
    first = estimate(sc, algorithm="em-regular", max_iterations=1).probability[0]
    assert first == pytest.approx(1 / (1 + np.exp(-log_odds)), abs=1e-9)


@pytest.mark.parametrize("algorithm", dense.EM_FAMILY)
def test_chained_single_iterations_equal_one_run(algorithm):
    sample, chained = draw(6), None
    for _ in range(6):
        chained = run(sample, algorithm, warm_start=chained, max_iterations=1)
    whole = run(sample, algorithm, max_iterations=6, tolerance=0)
    np.testing.assert_array_equal(chained.probability, whole.probability)


@pytest.mark.parametrize("algorithm", dense.EM_FAMILY)
def test_a_converged_fit_resumes_in_one_iteration(algorithm):
    sample = draw(7, sources=60, assertions=300)
    cold = run(sample, algorithm, max_iterations=2000)
    warm = run(sample, algorithm, warm_start=cold)
    assert cold.converged and warm.converged and warm.iterations == 1


def test_new_sources_of_a_warm_start_begin_as_in_a_cold_one():
    sample = draw(8)
    strangers = estimate(sample.sc, algorithm="em-regular", source_ids=range(100, 125))
    strangers.state["prior"][0] = 0.5
    warm = run(sample, "em-regular", warm_start=strangers, max_iterations=3)
    np.testing.assert_array_equal(warm.probability, run(sample, "em-regular", max_iterations=3).probability)


def test_em_multif_recovers_truth_and_parameters():
    sample = draw(9, sources=80, assertions=4000)
    result = run(sample, "em-multif")
    assert result.converged
    assert np.mean((result.probability > 0.5) == sample.truth) > 0.97
    assert np.abs(result.state["source_rates"] - sample.rates).mean() < 0.02
    assert np.abs(result.state["feature_rates"][:2] - sample.pq).max() < 0.04
    assert result.state["prior"][0] == pytest.approx(sample.truth.mean(), abs=0.01)
    share_true = (sample.sc & sample.truth).sum(axis=1) / sample.sc.sum(axis=1)
    np.testing.assert_allclose(result.reliability, share_true, atol=0.02)


@pytest.mark.parametrize("algorithm", [name for name in dense.EM_FAMILY if name != "cem"])
def test_the_family_recovers_truth(algorithm):
    # `cem` is left out: nearly every assertion here has two independent sources, so its floor calls all true.
    sample = draw(10, sources=200, assertions=600)
    assert np.mean((run(sample, algorithm).probability > 0.5) == sample.truth) > 0.9


@pytest.mark.parametrize("algorithm", ["conflict-em", "confidence-em"])
def test_a_second_kind_of_report_adds_evidence(algorithm):
    sample = draw(11, sources=15, assertions=3000)
    errors = [
        np.mean((run(sample, name).probability - sample.truth) ** 2) for name in (algorithm, "em-regular")
    ]
    assert errors[0] < errors[1]
