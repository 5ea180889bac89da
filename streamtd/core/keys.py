"""Ids of any length as 64-bit keys. The hash is part of the stored format."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Keys = NDArray[np.int64]

NO_KEY = 0


def keys_of(ids: Sequence[str]) -> Keys:
    hashes = map(xxh3_64_intdigest, map(str.encode, ids))
    return np.fromiter(hashes, np.uint64, len(ids)).view(np.int64)


def key_of(identifier: str) -> int:
    return int(keys_of([identifier])[0])
