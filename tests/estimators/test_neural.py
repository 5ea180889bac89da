import numpy as np
import pytest
from scipy import sparse

from streamtd import estimate
from streamtd.core.errors import UserError
from streamtd.estimators import network
from tests.estimators.synthetic import draw


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    layers = network.untrained(7, rng)
    layers[0].weights[:] = rng.normal(size=layers[0].weights.shape)
    inputs = sparse.csr_array(rng.random((5, 7)) * (rng.random((5, 7)) < 0.5))
    targets = np.eye(2)[[0, 1, 1, 0, 1]]
    masks = [(rng.random((5, width)) > 0.2) / 0.8 for width in network.WIDTHS[:-1]]

    def loss():
        return -np.sum(targets * np.log(network.activations(layers, inputs, masks)[-1])) / len(targets)

    for layer, slopes in zip(layers, network.gradients(layers, inputs, targets, masks), strict=True):
        for values, slope in zip(layer, slopes, strict=True):
            assert slope.any()
            for at in np.ndindex(values.shape):
                values[at] += 1e-6
                above = loss()
                values[at] -= 2e-6
                below = loss()
                values[at] += 1e-6
                assert slope[at] == pytest.approx((above - below) / 2e-6, abs=1e-7)


def test_it_is_right_about_assertions_that_it_was_not_taught():
    rng = np.random.default_rng(1)
    truth, careful = rng.random(400) < 0.5, np.arange(60) < 30
    sc = rng.random((60, 400)) < np.where(careful[:, None] == truth, 0.25, 0.05)
    result = estimate(sc, algorithm="neural", labels=np.where(np.arange(400) < 100, truth, np.nan))
    assert result.converged
    assert np.mean((result.probability[100:] > 0.5) == truth[100:]) > 0.9
    assert result.reliability[careful].min() > result.reliability[~careful].max()


@pytest.mark.parametrize("kind", [UserError, ValueError])
def test_it_says_that_it_needs_labels(kind):
    with pytest.raises(kind, match="label"):
        estimate(np.eye(3), algorithm="neural")


def test_it_trains_again_only_when_labels_change():
    sc, labels = draw(0).sc, np.r_[1, 0, 1, np.full(37, np.nan)]
    first = estimate(sc, algorithm="neural", labels=labels)
    assert estimate(sc, algorithm="neural", labels=labels, warm_start=first).iterations == 0
    # The labelled assertions leave the window, and what they taught stays.
    later = estimate(sc[:, 3:], algorithm="neural", assertion_ids=range(3, 40), warm_start=first)
    np.testing.assert_allclose(later.probability, first.probability[3:])
    for changed in (0, np.nan):
        labels[2] = changed
        assert estimate(sc, algorithm="neural", labels=labels, warm_start=first).iterations == 150
