"""The silent part of D: where an account that influences a source made a claim, and the source made none.

Written out, that is an entry for each follower and story. But the assertions can be put in an order in which
the claims of a much-followed account stand together. A source has then heard a few runs of assertions, cut by
its own claims.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from streamtd.core.marks import SUPPORT
from streamtd.estimators.factored import FactoredMatrix

_SORTED_BY = 8  # So many of an assertion's claimants settle its place. The order bears only on the cost.


@dataclass(frozen=True)
class Exposure:
    """It costs nothing until some sources' rows are asked for."""

    influence: tuple[NDArray[np.int32], NDArray[np.int32]]  # Followers and followees.
    source: NDArray[np.int32]  # With `assertion` and `marks`: the reports. Those with SUPPORT are claims.
    assertion: NDArray[np.int32]
    marks: NDArray[np.uint8]
    shape: tuple[int, int]  # Sources × assertions.

    def matrix(self, sources: NDArray[Any]) -> sparse.csr_array:
        """The rows of these sources, written out."""
        claims = self._claims()
        return (self._listening(sources) @ claims) > claims[sources]

    def factored(self, sources: NDArray[Any]) -> FactoredMatrix:
        """The same rows, for sums over them."""
        shape, listening = (len(sources), self.shape[1]), self._listening(sources)
        if not listening.nnz:
            return FactoredMatrix(sparse.csr_array(shape, dtype=np.bool_))
        claims = self._claims()
        order = _order(claims, np.bincount(listening.indices, minlength=self.shape[0]))
        steps = _steps(claims[:, order])
        # Summed along a row, this is the number of influencers who made a claim, or negative if the source did.
        outweighing = np.int32(np.diff(listening.indptr).max() + 1)
        changes = listening @ steps - outweighing * steps[sources]
        changes.sort_indices()
        exposed = np.cumsum(changes.data, dtype=np.int32) > 0  # Every row sums to zero.
        starts, stops = np.flatnonzero(np.diff(exposed, prepend=False)).reshape(-1, 2).T
        row = np.searchsorted(changes.indptr, starts, side="right") - 1
        return FactoredMatrix.from_runs(row, changes.indices[starts], changes.indices[stops], order, shape)

    def _claims(self) -> sparse.csr_array:
        claimed = np.flatnonzero(self.marks & SUPPORT)
        cells = self.source[claimed], self.assertion[claimed]
        return sparse.csr_array((np.ones(len(claimed), np.bool_), cells), self.shape)

    def _listening(self, sources: NDArray[Any]) -> sparse.csr_array:
        """These sources × all sources: who listens to whom."""
        edges = np.ones(len(self.influence[0]), np.bool_)
        return sparse.csr_array((edges, self.influence), (self.shape[0], self.shape[0]))[sources]


def _order(claims: sparse.csr_array, followers: NDArray[np.intp]) -> NDArray[np.intp]:
    """The assertions that anyone followed has claimed, sorted by their claimants, the most exposing first."""
    exposures = followers * np.diff(claims.indptr)
    ranked = np.argsort(-exposures, kind="stable")[: np.count_nonzero(exposures)]
    claimants = claims[ranked].tocsc()
    counts = np.diff(claimants.indptr)
    heard = np.flatnonzero(counts)
    first, counts = claimants.indptr[heard], counts[heard]
    keys = [
        np.where(place < counts, claimants.indices.take(first + place, mode="clip"), len(ranked))
        for place in range(min(_SORTED_BY, counts.max(initial=1)))
    ]
    order: NDArray[np.intp] = heard[np.lexsort(keys[::-1])]
    return order


def _steps(ones: sparse.csr_array) -> sparse.csr_array:
    """With one more column: 1 where a run of ones starts in a row, and -1 just after it."""
    values, shape = np.ones(ones.nnz, np.int32), (ones.shape[0], ones.shape[1] + 1)
    at, after = (sparse.csr_array((values, ones.indices + shift, ones.indptr), shape) for shift in (0, 1))
    return at - after
