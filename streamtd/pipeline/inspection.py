"""Reading results out of a scope: how reliable sources are, and the matrices."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from streamtd.core.marks import DENY, DEPENDENT, DOUBT, SUPPORT
from streamtd.events.ids import assertion_id
from streamtd.pipeline.round import Round, exposure_in
from streamtd.pipeline.scope import Scope
from streamtd.verdicts.ledger import DECIMALS
from streamtd.window.snapshot import FEATURE_NAMES


def source_reliabilities(round_: Round) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """The reliability and the number of claims of each source in the round's snapshot."""
    snapshot, result = round_.snapshot, round_.headline
    supports = (snapshot.remembered.marks & SUPPORT) != 0
    sources, probabilities = snapshot.source[supports], result.probability[snapshot.assertion[supports]]
    claims = np.bincount(sources, minlength=len(snapshot.accounts))
    # A source that the estimator left out is as reliable as its claims turned out to be.
    reliability = np.bincount(sources, probabilities, len(claims)) / np.maximum(claims, 1)
    reliability[round_.evidence(round_.settings.algorithm)[1]] = result.reliability
    return reliability.round(DECIMALS), claims


class Matrices(NamedTuple):
    matrices: dict[str, sparse.csr_array]  # sc, fc, d, denials and doubts.
    ids: dict[str, list[str]]  # sources, assertions and features.


def window_matrices(scope: Scope) -> Matrices:
    """Everything in the window, with or without a verdict. Sources and assertions are sorted by id."""
    snapshot = scope.window.snapshot_of_window()
    marks = snapshot.window.marks
    present = np.unique(snapshot.source[marks != 0])
    sources = np.array(scope.window.lookup.names(snapshot.accounts[present]), np.dtypes.StringDType())
    by_name = np.argsort(sources)
    rows, columns = present[by_name], np.argsort(snapshot.assertion_keys.view(np.uint64))
    by_mark = {"sc": SUPPORT, "d": DEPENDENT, "denials": DENY, "doubts": DOUBT}
    matrices = {name: snapshot.matrix((marks & mark) != 0)[rows] for name, mark in by_mark.items()}
    matrices["d"] = matrices["d"] + exposure_in(snapshot).matrix(rows)
    matrices["fc"] = sparse.csr_array(snapshot.window.features)
    ids = {
        "sources": sources[by_name].tolist(),
        "assertions": [assertion_id(scope.name, key) for key in snapshot.assertion_keys[columns].tolist()],
        "features": list(FEATURE_NAMES),
    }
    return Matrices({name: matrix[:, columns].astype(np.int8) for name, matrix in matrices.items()}, ids)
