"""Lining up one round's arrays with the next round's, as sources and assertions come and go."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamtd.core.compiled import compiled

NEW = -1


def positions_in(earlier_ids: NDArray[Any], ids: NDArray[Any]) -> NDArray[np.int64]:
    """Where each of `ids` stands in `earlier_ids`, or NEW."""
    if earlier_ids.dtype == ids.dtype == np.int64:
        if np.array_equal(earlier_ids, ids[: len(earlier_ids)]):
            positions = np.arange(len(ids))
            positions[len(earlier_ids) :] = NEW
            return positions
        # Copies are contiguous and writable whatever came in, so the loop is compiled only once.
        positions = np.empty(len(ids), np.int64)
        buckets = np.full(2 << len(earlier_ids).bit_length(), NEW, np.int32)
        _match_keys(earlier_ids.copy(), ids.copy(), buckets, positions)
        return positions
    known = {identifier: position for position, identifier in enumerate(earlier_ids.tolist())}
    return np.fromiter((known.get(identifier, NEW) for identifier in ids.tolist()), np.int64, len(ids))


def carried_over(
    earlier_ids: NDArray[Any], earlier: NDArray[Any], ids: NDArray[Any], fresh: NDArray[Any] | float
) -> NDArray[Any]:
    """A new array with the `earlier` value of each of `ids`, or `fresh`. Ids run along the last axis."""
    return taken(earlier, positions_in(earlier_ids, ids), fresh)


def taken(earlier: NDArray[Any], positions: NDArray[Any], fresh: NDArray[Any] | float) -> NDArray[Any]:
    """A new array with the `earlier` value at each of `positions` along the last axis, or `fresh` at NEW."""
    if not earlier.shape[-1]:
        return np.full((*earlier.shape[:-1], len(positions)), fresh)
    return np.where(positions == NEW, fresh, earlier.take(positions, axis=-1))


@compiled
def _match_keys(
    earlier: NDArray[np.int64], keys: NDArray[np.int64], buckets: NDArray[np.int32], found: NDArray[np.int64]
) -> None:
    mask = len(buckets) - 1
    spread = -7046029254386353131  # Fibonacci hashing: ids from Python may be consecutive.
    for position in range(len(earlier)):
        bucket = ((earlier[position] ^ (earlier[position] >> 32)) * spread >> 32) & mask
        while buckets[bucket] != NEW:
            bucket = (bucket + 1) & mask
        buckets[bucket] = position
    expected = 0  # Most keys follow the same key as last time, which spares the look-up.
    for position in range(len(keys)):
        key = keys[position]
        match = expected
        if expected == len(earlier) or earlier[expected] != key:
            bucket = ((key ^ (key >> 32)) * spread >> 32) & mask
            while buckets[bucket] != NEW and earlier[buckets[bucket]] != key:
                bucket = (bucket + 1) & mask
            match = buckets[bucket]
        found[position] = match
        if match != NEW:
            expected = match + 1
