import numpy as np
import pytest

from streamtd.evaluation.answers import label_draws
from streamtd.evaluation.metrics import Outcomes, always_true, calibration, mean_metrics, measure

OUTCOMES = Outcomes(
    truth=np.array([True, True, True, False, False]),
    probability=np.array([0.9, 0.5, 0.2, 0.5, 0.9]),
    decided=np.array([True, False, True, False, True]),
)


def test_figures_worked_by_hand():
    assert measure(OUTCOMES)._asdict() == pytest.approx(
        {
            "scored": 5,
            "accuracy": 2 / 5,
            "precision": 2 / 4,
            "recall": 2 / 3,
            "f1": 4 / 7,
            "macro_f1": 2 / 7,
            "auc": 2 / 6,
            "brier": (0.01 + 0.25 + 0.64 + 0.25 + 0.81) / 5,
            "decided": 3 / 5,
            "decided_right": 1 / 3,
        }
    )


def test_always_true_scores_the_share_that_is_true():
    metrics = measure(always_true(OUTCOMES))
    assert (metrics.accuracy, metrics.recall, metrics.auc, metrics.brier) == (0.6, 1, 0.5, 0.4)


def test_auc_is_the_share_of_pairs_in_order():
    rng = np.random.default_rng(0)
    truth, probability = rng.random(200) < 0.4, rng.random(200).round(1)
    pairs = np.sign(probability[truth][:, None] - probability[~truth])
    assert measure(Outcomes(truth, probability, truth)).auc == pytest.approx((pairs.mean() + 1) / 2)


def test_undefined_figures_are_nan_and_left_out_of_a_mean():
    one_class, nothing = (Outcomes(*(column[:count] for column in OUTCOMES)) for count in (2, 0))
    assert np.isnan(measure(one_class).auc) and np.isnan(measure(nothing)[1:]).all()
    assert mean_metrics([one_class, OUTCOMES]).auc == measure(OUTCOMES).auc


def test_calibration_bins():
    np.testing.assert_allclose(calibration(OUTCOMES), [[0.2, 0.5, 0.9], [1, 0.5, 0.5], [1, 2, 2]])


def test_label_draws_are_seeded_and_of_the_asked_size():
    draws = label_draws(50, 0.1, draws=3, seed=4)
    assert [given.sum() for given in draws] == [5, 5, 5] and len({given.tobytes() for given in draws}) == 3
    np.testing.assert_array_equal(draws, label_draws(50, 0.1, draws=3, seed=4))
    assert [given.sum() for given in label_draws(50, 0)] == [0]
