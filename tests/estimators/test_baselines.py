import numpy as np
import pytest

from streamtd import estimate

SC = np.array(
    [[1, 1, 0, 0, 1, 0], [1, 0, 1, 0, 0, 0], [0, 1, 1, 1, 0, 0], [1, 0, 0, 0, 0, 0], [0, 0, 0, 1, 0, 1]]
)

# The beliefs that the `truthdiscovery` package (1.0.4) gives for SC, with each assertion as a variable of
# one value, default parameters and a FixedIterator.
PACKAGE_BELIEFS = [
    ("truthfinder", 1, [0.8881842302, 0.7992399911, 0.7992399911, 0.7992399911, 0.6661394246, 0.6661394246]),
    ("truthfinder", 20, [0.753771638, 0.6563977152, 0.6663584155, 0.6459196714, 0.5810174162, 0.5697474143]),
    ("sums", 1, [1.0, 1.0, 0.8333333333, 0.8333333333, 0.5, 0.3333333333]),
    ("sums", 20, [1.0, 0.898928703, 0.7884272195, 0.5810090053, 0.4580772854, 0.1401575876]),
    ("average-log", 1, [0.8154648768, 1.0, 0.8154648768, 0.8154648768, 0.5, 0.3154648768]),
    ("average-log", 20, [0.7930336422, 1.0, 0.8539106157, 0.7020207994, 0.4695615133, 0.1715823126]),
]


@pytest.mark.parametrize(("algorithm", "iterations", "beliefs"), PACKAGE_BELIEFS)
def test_beliefs_are_those_of_the_truthdiscovery_package(algorithm, iterations, beliefs):
    result = estimate(SC, algorithm=algorithm, max_iterations=iterations, tolerance=0)
    np.testing.assert_allclose(result.probability, beliefs, rtol=0, atol=1e-9)


def test_voting_counts_supporters():
    np.testing.assert_allclose(estimate(SC, algorithm="voting").probability, SC.sum(axis=0) / 3)


def test_truthfinder_resumes_from_a_warm_start():
    assert (
        estimate(SC, algorithm="truthfinder", warm_start=estimate(SC, algorithm="truthfinder")).iterations
        == 1
    )


def test_random_is_uniform_and_follows_the_seed():
    first, other = (
        estimate(np.ones((1, 4000)), algorithm="random", seed=seed).probability for seed in (0, 1)
    )
    np.testing.assert_allclose(np.sort(first), np.linspace(0, 1, 4000), atol=0.03)
    assert abs(np.corrcoef(first, other)[0, 1]) < 0.05
