"""A matrix of zeros and ones, sources × assertions, in which many rows share long runs of ones.

A row is a few *blocks* that do not overlap. Block j is assertion j alone, and each further block joins two
earlier ones, as in a segment tree. Products take no subtraction, so the smallest masses keep their precision.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from streamtd.core.compiled import compiled

Halves = NDArray[np.uint32]


@dataclass(frozen=True)
class FactoredMatrix:
    """With no `halves`, `blocks` is the matrix itself."""

    blocks: sparse.csr_array  # Sources × blocks.
    # For each block beyond the single assertions: the two that it joins.
    halves: Halves = field(default_factory=lambda: np.zeros((0, 2), np.uint32))

    @classmethod
    def from_runs(
        cls,
        row: NDArray[Any],
        start: NDArray[Any],
        stop: NDArray[Any],
        order: NDArray[Any],
        shape: tuple[int, int],
    ) -> "FactoredMatrix":
        """Each `row` has ones at the assertions `order[start:stop]`. Runs come row by row, and do not overlap."""
        # Node k of the tree has the children 2k and 2k + 1. The leaves come last, and there is no node 0.
        leaves = len(order)
        block = np.concatenate([shape[1] + np.arange(leaves)[::-1], order]).astype(np.int32)
        halves = block.reshape(-1, 2)[:0:-1].astype(np.uint32, order="C")
        start, stop = (end.astype(np.int64) + leaves for end in (start, stop))
        ends = np.zeros(len(row) + 1, np.int64)
        _cover(start, stop, block, ends, np.empty(0, np.int32))
        chosen = np.empty(ends[-1], np.int32)
        _cover(start, stop, block, ends, chosen)
        # With wider row offsets than it needs, scipy would widen `chosen` too.
        offsets = ends[np.searchsorted(row, np.arange(shape[0] + 1))]
        offsets = offsets.astype(sparse.get_index_dtype(maxval=len(chosen)))
        ones = np.ones(len(chosen), np.bool_)
        return cls(sparse.csr_array((ones, chosen, offsets), (shape[0], shape[1] + len(halves))), halves)

    def rows(self, sources: NDArray[Any]) -> "FactoredMatrix":
        return replace(self, blocks=self.blocks[sources])

    def sum_by_source(self, of_assertions: NDArray[np.float64]) -> NDArray[np.float64]:
        """The matrix times a vector."""
        of_blocks = np.append(of_assertions, np.empty(len(self.halves)))
        _add_up(self.halves, of_blocks)
        sums: NDArray[np.float64] = self._weights @ of_blocks
        return sums

    def sum_by_assertion(self, of_sources: NDArray[np.float64]) -> NDArray[np.float64]:
        """A vector times the matrix."""
        of_blocks: NDArray[np.float64] = of_sources @ self._weights
        _hand_down(self.halves, of_blocks)
        return of_blocks[: len(of_blocks) - len(self.halves)]

    @cached_property
    def _weights(self) -> sparse.csr_array:
        """scipy would convert `blocks` for every product."""
        return self.blocks.astype(np.float64)


@compiled
def _cover(
    start: NDArray[np.int64],
    stop: NDArray[np.int64],
    block: NDArray[np.int32],
    ends: NDArray[np.int64],
    chosen: NDArray[np.int32],
) -> None:
    """List in `chosen` the fewest blocks that make up each run of leaves. If it is empty, only count them."""
    count = 0
    for run in range(len(start)):
        left, right = start[run], stop[run]
        while left < right:
            for node, unpaired in ((left, left & 1), (right - 1, right & 1)):
                if unpaired and len(chosen):
                    chosen[count] = block[node]
                count += unpaired
            left, right = (left + 1) >> 1, right >> 1
        ends[run + 1] = count


@compiled
def _add_up(halves: Halves, of_blocks: NDArray[np.float64]) -> None:
    first = len(of_blocks) - len(halves)
    for join in range(len(halves)):
        of_blocks[first + join] = of_blocks[halves[join, 0]] + of_blocks[halves[join, 1]]


@compiled
def _hand_down(halves: Halves, of_blocks: NDArray[np.float64]) -> None:
    first = len(of_blocks) - len(halves)
    for join in range(len(halves) - 1, -1, -1):
        of_blocks[halves[join, 0]] += of_blocks[first + join]
        of_blocks[halves[join, 1]] += of_blocks[first + join]
