"""Accounts' own ids, by slot. Everything else knows an account only by its key."""

from collections.abc import Mapping

import numpy as np
import orjson
from numpy.typing import NDArray

from streamtd.core.json import to_json
from streamtd.core.table import Changes

_PAGE = 256


class Names:
    def __init__(self) -> None:
        self._names = np.zeros(0, np.dtypes.StringDType())  # A third of the memory of Python strings.
        self._touched: set[int] = set()

    def of(self, slots: NDArray[np.integer]) -> list[str]:
        names: list[str] = self._names[slots].tolist()
        return names

    def put(self, slots: NDArray[np.integer], names: list[str] | str) -> None:
        if len(slots):
            self._grow(int(slots.max()) + 1)
            self._names[slots] = names
            self._touched.update(np.flatnonzero(np.bincount(slots // _PAGE)).tolist())

    def changes(self) -> Changes:
        touched, self._touched = self._touched, set()
        pages = {str(page): self._names[page * _PAGE : (page + 1) * _PAGE].tolist() for page in touched}
        return {page: to_json(names) if any(names) else None for page, names in pages.items()}

    def restore(self, pages: Mapping[str, bytes]) -> None:
        self._grow((max(map(int, pages), default=-1) + 1) * _PAGE)
        for page, stored in pages.items():
            names = orjson.loads(stored)
            self._names[int(page) * _PAGE :][: len(names)] = names

    def _grow(self, size: int) -> None:
        if size > len(self._names):
            grown = np.zeros(size * 2, self._names.dtype)
            grown[: len(self._names)] = self._names
            self._names = grown
