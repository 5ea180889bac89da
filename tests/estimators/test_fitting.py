import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from streamtd import estimate
from streamtd.core.marks import COMMENT, DENY, DEPENDENT, SUPPORT
from streamtd.estimators.alignment import NEW, carried_over, positions_in
from streamtd.estimators.factored import FactoredMatrix
from streamtd.estimators.fitting import fit, without_rare_sources
from streamtd.estimators.model import Evidence, Options
from tests.estimators.synthetic import draw


def evidence_of(marks, features, exposed=None):
    source, assertion = np.array(np.nonzero(marks), np.int32)
    ids = map(np.arange, marks.shape)
    labels = np.full(marks.shape[1], np.nan)
    return Evidence(
        source, assertion, marks[marks > 0].astype(np.uint8), *ids, features, labels, None, exposed
    )


def test_leaving_out_rare_sources_is_dropping_their_rows():
    sample = draw(0)
    marks = np.where(sample.sc, SUPPORT + DEPENDENT * sample.d, np.where(sample.denials, DENY, COMMENT))
    evidence = evidence_of(marks, sample.fc, FactoredMatrix(sparse.csr_array(sample.d & ~sample.sc)))
    filtered, kept = without_rare_sources(evidence, 12)
    assert 0 < len(kept) < 25
    assert (
        kept.tolist() == filtered.source_ids.tolist() == np.flatnonzero(sample.sc.sum(axis=1) >= 12).tolist()
    )
    expected = estimate(sample.sc[kept], sample.fc, sample.d[kept], "em-multif")
    np.testing.assert_allclose(
        fit("em-multif", filtered, Options()).probability, expected.probability, atol=1e-9
    )


def test_independent_sources_are_counted_before_the_filter():
    filtered, kept = without_rare_sources(evidence_of(np.full((4, 1), SUPPORT), np.ones((1, 1), bool)), 2)
    assert not len(kept)
    assert fit("cem", filtered, Options()).probability[0] == 1 - 0.5**3
    once = [Options(max_iterations=1, penalty_limit=limit) for limit in (0, 1, None)]
    unpaid, paid, unlimited = (fit("pem-multif", filtered, options).probability[0] for options in once)
    assert unpaid < paid == unlimited


KEYS = st.lists(st.integers(-20, 20) | st.integers(-(2**63), 2**63 - 1), unique=True)


@settings(deadline=None, derandomize=True)
@given(KEYS, KEYS, st.booleans())
@pytest.mark.parametrize("dtype", [np.int64, object])
def test_ids_are_found_where_they_were(dtype, earlier, ids, only_added):
    if only_added:
        ids = list(dict.fromkeys(earlier + ids))
    expected = [earlier.index(key) if key in earlier else NEW for key in ids]
    earlier, ids = np.array(earlier, dtype), np.array(ids, dtype)
    assert positions_in(earlier, ids).tolist() == expected
    assert carried_over(earlier, np.arange(len(earlier)), ids, NEW).tolist() == expected


def test_the_catalogue_loads_no_numerical_library():
    code = "import sys, streamtd.estimators.catalogue; print({'numpy', 'scipy', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
