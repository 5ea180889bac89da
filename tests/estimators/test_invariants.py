"""What holds for every estimator in the catalogue."""

import io
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from streamtd import Result, estimate
from streamtd.estimators.catalogue import ALGORITHMS
from tests.estimators.synthetic import draw

pytestmark = pytest.mark.parametrize("algorithm", ALGORITHMS)

MATRICES = ("sc", "d", "denials", "hedges")


def run(algorithm, sc, **keywords):
    """Fit, with one label if the estimator needs any, and check the form of the result."""
    sources, assertions = sc.shape
    if ALGORITHMS[algorithm].needs_labels:
        keywords.setdefault("labels", np.where(np.arange(assertions) == 0, 1, np.nan))
        keywords.setdefault("max_iterations", 10)
    result = estimate(sc, algorithm=algorithm, **keywords)
    assert result.algorithm == algorithm
    assert (type(result.iterations), type(result.converged)) == (int, bool)
    for values, count in [(result.probability, assertions), (result.reliability, sources)]:
        assert values.shape == (count,)
        assert ((values >= 0) & (values <= 1)).all()
    return result


def arguments(sample):
    labels = np.where(np.arange(len(sample.truth)) % 5 == 0, sample.truth, np.nan)
    return {name: getattr(sample, name) for name in (*MATRICES, "fc")} | {"labels": labels}


@pytest.mark.parametrize("shape", [(0, 0), (3, 0), (0, 3), (3, 3)])
def test_no_claims(algorithm, shape):
    empty = run(algorithm, np.zeros(shape), fc=np.zeros((3, shape[1])), d=np.zeros(shape))
    run(algorithm, draw(0).sc, warm_start=empty)


@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (6, 1), (6, 6)])
@pytest.mark.parametrize("dependent", [0, 1])
def test_unanimous_sources(algorithm, shape, dependent):
    run(algorithm, np.ones(shape), fc=np.ones((3, shape[1])), d=np.full(shape, dependent))


def test_thirty_thousand_supporters(algorithm):
    sc = np.random.default_rng(0).random((30_000, 4)) < [1, 0.5, 0.001, 0]
    run(algorithm, sc)


def test_the_order_of_sources_and_assertions_does_not_matter(algorithm):
    given = arguments(draw(1))
    given["labels"][1:] = np.nan  # Training visits examples by position.
    rng = np.random.default_rng(1)
    rows, columns = rng.permutation(25), rng.permutation(40)
    shuffled = {name: values[..., columns] for name, values in given.items()}
    shuffled |= {name: shuffled[name][rows] for name in MATRICES}
    plain = run(algorithm, **given)
    other = run(algorithm, **shuffled, source_ids=rows, assertion_ids=columns)
    np.testing.assert_allclose(other.probability, plain.probability[columns], atol=1e-5)
    np.testing.assert_allclose(other.reliability, plain.reliability[rows], atol=1e-5)


def test_labelled_assertions_come_out_as_labelled(algorithm):
    given = arguments(draw(2))
    given["labels"] = 1 - given["labels"]  # Against all other evidence.
    np.testing.assert_allclose(run(algorithm, **given).probability[::5], given["labels"][::5], atol=0.0101)


def test_a_stored_state_is_as_good_as_the_result(algorithm):
    given = arguments(draw(3))
    first = run(algorithm, **given, max_iterations=2)
    stored = io.BytesIO()
    np.savez(stored, **first.state)
    stored.seek(0)
    restored = Result(np.empty(0), np.empty(0), 0, False, state=dict(np.load(stored, allow_pickle=False)))
    from_result, from_state = (run(algorithm, **given, warm_start=start) for start in (first, restored))
    np.testing.assert_array_equal(from_state.probability, from_result.probability)
    for name, values in first.state.items():
        np.testing.assert_array_equal(values, np.load(io.BytesIO(stored.getvalue()))[name])


def test_a_warm_start_is_lined_up_by_id(algorithm):
    given = arguments(draw(4))
    names = {"source_ids": [f"u{i}" for i in range(25)], "assertion_ids": [("story", j) for j in range(40)]}
    first = run(algorithm, **given, **names, max_iterations=2)
    later = {name: values[..., :35] for name, values in given.items()}
    later |= {name: later[name][3:] for name in MATRICES}
    later |= {"source_ids": [*names["source_ids"][3:-1], "new"], "assertion_ids": names["assertion_ids"][:35]}
    backwards = later | {name: later[name][::-1] for name in (*MATRICES, "source_ids")}
    one, other = (run(algorithm, **each, warm_start=first, max_iterations=2) for each in (later, backwards))
    np.testing.assert_allclose(one.probability, other.probability, atol=1e-9)


def test_a_warm_start_from_another_algorithm_is_ignored(algorithm):
    given = arguments(draw(5))
    foreign = run("cem" if algorithm != "cem" else "em-social", **given)
    np.testing.assert_array_equal(
        run(algorithm, **given, warm_start=foreign).probability, run(algorithm, **given).probability
    )


def test_memory_follows_the_non_zeros(algorithm):
    run(algorithm, **arguments(draw(6)), max_iterations=2)  # Compile first.
    sc, d = (sparse.random_array((60_000, 20_000), density=5e-5, rng=seed) > 0 for seed in (0, 1))
    tracemalloc.start()
    try:
        run(algorithm, sc, d=d, max_iterations=3)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 60e6  # A dense matrix of single bits would take 150 MB.
