"""`streamtd.estimate`: matrices from Python, checked and turned into evidence."""

from collections.abc import Collection, Hashable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import ValidationError
from scipy import sparse

from streamtd.core.errors import first_problem
from streamtd.core.marks import COMMENT, DENY, DEPENDENT, DOUBT, HEDGED, STANCES, SUPPORT
from streamtd.estimators.catalogue import algorithm_named
from streamtd.estimators.factored import FactoredMatrix
from streamtd.estimators.fitting import fit
from streamtd.estimators.model import Evidence, Floats, Options, Result

Matrix: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

_DEFAULT = Options()


def estimate(
    sc: Matrix,
    fc: Matrix | None = None,
    d: Matrix | None = None,
    algorithm: str = "pem-multif",
    warm_start: Result | None = None,
    max_iterations: int = _DEFAULT.max_iterations,
    tolerance: float = _DEFAULT.tolerance,
    *,
    denials: Matrix | None = None,
    doubts: Matrix | None = None,
    comments: Matrix | None = None,
    hedges: Matrix | None = None,
    labels: ArrayLike | None = None,
    source_labels: ArrayLike | None = None,
    source_ids: Collection[Hashable] | None = None,
    assertion_ids: Collection[Hashable] | None = None,
    alpha: float = _DEFAULT.alpha,
    lam: float = _DEFAULT.lam,
    penalty_limit: int | None = _DEFAULT.penalty_limit,
    seed: int = _DEFAULT.seed,
) -> Result:
    """Estimate P(true) of each assertion and the reliability of each source.

    Matrices are sparse or dense, and are fitted as given. A count above 1 is read as 1.

    Args:
        sc: Sources × assertions: who claimed what.
        fc: Features × assertions.
        d: Sources × assertions: who had heard it from an influencer.
        algorithm: A name from `streamtd.estimators.catalogue.ALGORITHMS`.
        warm_start: An earlier result of the same algorithm, lined up by the ids, or else by position.
        denials, doubts, comments: Sources × assertions: who reacted in that way.
        hedges: Sources × assertions: the claims in `sc` that were worded with reserve.
        labels, source_labels: One per assertion or source: 1 or True, 0 or False, NaN or None.
        source_ids, assertion_ids: One distinct hashable per source or assertion.
        alpha, lam, penalty_limit: PEM's α, CEM's λ, and the penalties that each source may earn.
        seed: For `random` and `neural`.

    Raises:
        ValueError: A shape, value or name is wrong, or the algorithm needs labels and has none.
    """
    algorithm_named(algorithm)
    if warm_start is not None and not isinstance(warm_start, Result):
        raise ValueError("warm_start must be the result of an earlier call")
    try:
        options = Options(
            max_iterations=max_iterations,
            tolerance=tolerance,
            alpha=alpha,
            lam=lam,
            penalty_limit=penalty_limit,
            seed=seed,
        )
    except ValidationError as error:
        raise ValueError(first_problem(error)) from None

    cells = _marked("sc", sc, SUPPORT)
    sources, assertions = cells.shape
    for name, matrix, mark in [
        ("d", d, DEPENDENT),
        ("denials", denials, DENY),
        ("doubts", doubts, DOUBT),
        ("comments", comments, COMMENT),
        ("hedges", hedges, HEDGED),
    ]:
        if matrix is not None:
            layer = _marked(name, matrix, mark)
            if layer.shape != cells.shape:
                raise ValueError(f"{name} has shape {layer.shape}, but sc has shape {cells.shape}")
            cells = cells + layer
    features = np.zeros((0, assertions), np.bool_) if fc is None else _marked("fc", fc, 1).toarray() > 0
    if features.shape[1] != assertions:
        raise ValueError(
            f"fc has shape {features.shape}, but needs a column for each of {assertions} assertions"
        )

    source = np.repeat(np.arange(sources, dtype=np.int32), np.diff(cells.indptr))
    assertion, marks = cells.indices.astype(np.int32, copy=False), cells.data
    exposed = None
    if d is not None or hedges is not None:
        claimed = marks & SUPPORT != 0
        unmoved = ~claimed & (marks & DEPENDENT != 0)
        silent = sparse.csr_array((unmoved, cells.indices, cells.indptr), cells.shape, copy=True)
        silent.eliminate_zeros()
        exposed = FactoredMatrix(silent)
        marks = np.where(claimed, marks, marks & STANCES)
        reports = np.flatnonzero(marks)
        source, assertion, marks = source[reports], assertion[reports], marks[reports]
    evidence = Evidence(
        source,
        assertion,
        marks,
        _ids("source_ids", source_ids, sources),
        _ids("assertion_ids", assertion_ids, assertions),
        features,
        np.full(assertions, np.nan) if labels is None else _labels("labels", labels, assertions),
        None if source_labels is None else _labels("source_labels", source_labels, sources),
        exposed,
    )
    return fit(algorithm, evidence, options, warm_start)


def _marked(name: str, matrix: Matrix, mark: int) -> sparse.csr_array:
    """A matrix of our own that holds `mark` once wherever `matrix` is not zero."""
    try:
        given: Any = matrix if sparse.issparse(matrix) else np.asarray(matrix)
    except ValueError:
        raise ValueError(f"{name} must have rows of equal length") from None
    if given.ndim != 2 or given.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be a two-dimensional matrix of numbers")
    # Duplicates are summed on the way from COO, which must neither overflow nor hide a bad value.
    given = given if getattr(given, "format", None) == "csr" else sparse.coo_array(_summable(given))
    values = given.data
    if values.size and not (0 <= values.min() <= values.max() < np.inf and _whole(values)):
        raise ValueError(f"{name} must hold only 0, 1 or counts")
    if given.format == "csr":
        present = sparse.csr_array((values != 0, given.indices.copy(), given.indptr.copy()), given.shape)
    else:
        present = sparse.csr_array((values != 0, given.coords), given.shape)
    present.sum_duplicates()
    present.eliminate_zeros()
    present.data = np.full(present.nnz, mark, np.uint8)
    return present


def _summable(matrix: Any) -> Any:
    return matrix.astype(np.float32) if matrix.dtype == np.float16 else matrix  # scipy has no half floats.


def _whole(values: NDArray[Any]) -> bool:
    return values.dtype.kind != "f" or np.array_equal(values, np.floor(values))


def _labels(name: str, labels: ArrayLike, count: int) -> Floats:
    problem = ValueError(f"{name} must be {count} values, each 1, 0 or NaN")
    try:
        values = np.array(labels, np.float64)
    except (TypeError, ValueError):
        raise problem from None
    if values.shape != (count,) or not ((values == 0) | (values == 1) | np.isnan(values)).all():
        raise problem
    return values


def _ids(name: str, ids: Collection[Hashable] | None, count: int) -> NDArray[Any]:
    if ids is None:
        return np.arange(count)
    problem = ValueError(f"{name} must be {count} distinct, hashable values")
    if isinstance(ids, np.ndarray) and ids.dtype.kind == "i":
        if ids.shape != (count,) or not np.diff(np.sort(ids)).all():
            raise problem
        return ids.astype(np.int64)
    try:
        listed = ids.tolist() if isinstance(ids, np.ndarray) else list(ids)
        if not len(listed) == len(set(listed)) == count:
            raise problem
    except TypeError:
        raise problem from None
    return np.fromiter(listed, object, count)
