import numpy as np
import pytest
from scipy import sparse

from streamtd import estimate
from tests.estimators.synthetic import draw

WORLD = draw(0)
FORMS = [
    sparse.csr_array,
    sparse.csc_matrix,
    sparse.coo_array,
    sparse.lil_array,
    sparse.dok_array,
    np.ndarray.tolist,
    lambda matrix: matrix.astype(np.float16),
    lambda matrix: sparse.csr_matrix(matrix * 3.0),
]


def assert_as_plain(sc=WORLD.sc, fc=WORLD.fc, d=WORLD.d, **keywords):
    plain = estimate(WORLD.sc, WORLD.fc, WORLD.d)
    np.testing.assert_array_equal(estimate(sc, fc, d, **keywords).probability, plain.probability)


@pytest.mark.parametrize("form", FORMS)
def test_any_form_of_matrix(form):
    assert_as_plain(form(WORLD.sc), form(WORLD.fc), form(WORLD.d))


def test_explicit_zeros_and_duplicates_are_read_and_left_in_place():
    columns = np.tile(np.arange(40)[::-1], 50)
    rows = np.repeat(np.arange(25), 80)
    values = WORLD.sc[rows, columns] * np.uint8(128)  # Two of them overflow to zero.
    csr = sparse.csr_array((values.copy(), columns.copy(), np.arange(26) * 80))
    coo = sparse.coo_array((values.copy(), (rows, columns.copy())))
    for matrix, indices in [(csr, "indices"), (coo, "col")]:
        assert_as_plain(sc=matrix)
        assert np.array_equal(matrix.data, values) and np.array_equal(getattr(matrix, indices), columns)


def test_reactions_are_no_claims():
    assert_as_plain(denials=WORLD.denials, doubts=~WORLD.sc, comments=np.ones((25, 40)), hedges=~WORLD.sc)


def test_labels_may_be_booleans_and_none():
    probability = estimate(np.eye(3), labels=[True, None, False]).probability
    assert probability[0] == 1 and 0 < probability[1] < 1 and probability[2] == 0


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"algorithm": "pem"}, "unknown algorithm 'pem'; choose from"),
        ({"sc": [1, 0]}, "sc must be a two-dimensional"),
        ({"sc": [[1, 0], [1]]}, "sc must have rows of equal length"),
        ({"sc": [["1"]]}, "sc must be a two-dimensional matrix of numbers"),
        ({"sc": None}, "sc must be"),
        ({"sc": [[np.nan]]}, "sc must hold only"),
        ({"sc": [[np.inf]]}, "sc must hold only"),
        ({"sc": [[0.5]]}, "sc must hold only"),
        ({"d": -np.ones((2, 3))}, "d must hold only"),
        ({"d": np.ones((3, 2))}, r"d has shape \(3, 2\), but sc has shape \(2, 3\)"),
        ({"fc": np.ones((3, 2))}, "fc has shape"),
        ({"labels": [1, 0]}, "labels must be 3 values"),
        ({"labels": [1, 0, 2]}, "labels must be 3 values"),
        ({"source_labels": ["yes", "no"]}, "source_labels must be 2 values"),
        ({"source_ids": ["a", "a"]}, "source_ids must be 2 distinct"),
        ({"source_ids": [[], []]}, "source_ids must be 2 distinct"),
        ({"assertion_ids": np.array([4, 5, 4])}, "assertion_ids must be 3 distinct"),
        ({"max_iterations": 0}, "max_iterations"),
        ({"tolerance": float("nan")}, "tolerance"),
        ({"alpha": 0}, "alpha"),
        ({"warm_start": {}}, "warm_start"),
    ],
)
def test_bad_input_is_named(keywords, message):
    with pytest.raises(ValueError, match=message):
        estimate(**{"sc": np.ones((2, 3))} | keywords)
