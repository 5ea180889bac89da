"""Compressing what is stored."""

import threading
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray


class _Coders(threading.local):
    """Setting one up takes as long as a page does, and no two threads may share it."""

    def __init__(self) -> None:
        self.compressor, self.decompressor = zstandard.ZstdCompressor(level=1), zstandard.ZstdDecompressor()


_coders = _Coders()


def compress(content: bytes) -> bytes:
    # A copy, because the library's own result holds on to as much room as the content took.
    return bytes(memoryview(_coders.compressor.compress(content)))


def decompress(packed: bytes) -> bytes:
    return _coders.decompressor.decompress(packed)


def as_bytes(rows: NDArray[Any]) -> NDArray[np.uint8]:
    """Rows × bytes, sharing their memory. numpy copies these far faster than it does fields."""
    return rows.view(np.uint8).reshape(len(rows), rows.itemsize)


def pack_rows(raw: NDArray[np.uint8]) -> bytes:
    """Rows × bytes, column by column: neighbouring rows are alike, and neighbouring fields are not."""
    return compress(raw.T.tobytes())


def unpack_rows(packed: bytes, width: int) -> NDArray[np.uint8]:
    return np.frombuffer(decompress(packed), np.uint8).reshape(width, -1).T
