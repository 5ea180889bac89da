"""Sections that stay in the store, and are read a few fields at a time when they are needed."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from streamtd.core.compression import compress, decompress
from streamtd.core.json import to_json
from streamtd.core.table import Changes

Fetch = Callable[[str, Sequence[str]], list[bytes]]  # A section's fields; empty where there is none.
Objects = NDArray[np.object_]

_FIELD_BYTES = 150  # What a dictionary takes for an entry, with its name.
_VALUE_BYTES = 250  # Of an open page, about.
_OPEN_VALUES = 8192


def objects(values: Sequence[Any]) -> Objects:
    """One item for each, even if they are sequences themselves."""
    return np.fromiter(values, object, len(values))


class LazyFields:
    """Holds only what has changed since the last commit. With no store to `fetch` from, that is everything."""

    def __init__(self, section: str, fetch: Fetch | None) -> None:
        self.section, self._fetch = section, fetch
        self._unsaved: Changes = {}
        self.nbytes = 0

    def get(self, keys: Sequence[object]) -> list[bytes]:
        """Empty where there is none."""
        fields, known = list(map(str, keys)), self._unsaved
        if self._fetch and (missing := [field for field in fields if field not in known]):
            fetched = dict(zip(missing, self._fetch(self.section, missing), strict=True))
            return [fetched.get(field) or known.get(field) or b"" for field in fields]
        return [known.get(field) or b"" for field in fields]

    def put(self, key: object, value: bytes) -> None:
        """An empty value removes the field."""
        field = str(key)
        if field in self._unsaved:
            self.nbytes -= _FIELD_BYTES + len(self._unsaved[field] or b"")
        if value or self._fetch:
            self._unsaved[field] = value or None
            self.nbytes += _FIELD_BYTES + len(value)
        else:
            self._unsaved.pop(field, None)

    def unsaved(self) -> Iterator[bytes]:
        return filter(None, self._unsaved.values())

    def changes(self) -> Changes:
        """They must be committed before the next `get`."""
        changes, self._unsaved, self.nbytes = self._unsaved, {}, 0
        return changes


class Pages(NamedTuple):
    """How a column is stored."""

    bits: int  # Of a slot's place in its page.
    empty: Any
    pack: Callable[[list[Any]], bytes]
    unpack: Callable[[bytes], list[Any]]


STRINGS = Pages(8, "", to_json, orjson.loads)
LINES = Pages(5, b"", lambda lines: compress(b"\n".join(lines)), lambda page: decompress(page).split(b"\n"))


class LazyColumn:
    """A value for each slot of a table, in pages. The pages last used stay open."""

    def __init__(self, section: str, fetch: Fetch | None, form: Pages) -> None:
        self.section, self._pages = section, LazyFields(section, fetch)
        self._form, self._bits = form, form.bits
        self._open: dict[int, Objects] = {}  # Least recently used first.
        self._touched: set[int] = set()

    @property
    def nbytes(self) -> int:
        return self._pages.nbytes + (len(self._open) << self._bits) * _VALUE_BYTES

    def of(self, slots: NDArray[np.integer]) -> Objects:
        values = np.empty(len(slots), object)
        for _, page, positions, places in self._by_page(slots):
            values[positions] = page[places]
        return values

    def put(self, slots: NDArray[np.integer], values: Sequence[Any] | Objects) -> None:
        given = values if isinstance(values, np.ndarray) else objects(values)
        for number, page, positions, places in self._by_page(slots):
            self._touched.add(number)
            page[places] = given[positions]

    def clear(self, slots: NDArray[np.integer]) -> None:
        self.put(slots, np.full(len(slots), self._form.empty, object))

    def move(self, old: NDArray[np.integer], new: NDArray[np.integer]) -> None:
        self.put(new, self.of(old))
        self.clear(old)

    def close(self) -> None:
        """Give back the memory of the open pages."""
        self._save_touched()
        self._open.clear()

    def changes(self) -> Changes:
        self._save_touched()
        return self._pages.changes()

    def _save_touched(self) -> None:
        for number in list(self._touched):
            self._save(number)

    def _by_page(
        self, slots: NDArray[np.integer]
    ) -> Iterator[tuple[int, Objects, NDArray[np.intp], NDArray[np.intp]]]:
        """Each page with its number, its positions in `slots`, and their places in it."""
        if not len(slots):
            return
        order = np.argsort(slots, kind="stable")
        numbers, starts = np.unique(slots[order] >> self._bits, return_index=True)
        places, bounds = (
            slots[order].astype(np.intp) & ((1 << self._bits) - 1),
            [*starts.tolist(), len(slots)],
        )
        most = _OPEN_VALUES >> self._bits
        for first in range(0, len(numbers), most):
            lot = numbers[first : first + most].tolist()
            self._load(lot, most)
            for at, number in enumerate(lot, first):
                span = slice(bounds[at], bounds[at + 1])
                yield number, self._open[number], order[span], places[span]

    def _load(self, numbers: list[int], most: int) -> None:
        closed = [number for number in numbers if number not in self._open]
        for number, stored in zip(closed, self._pages.get(closed), strict=True):
            page = self._form.unpack(stored) if stored else []
            self._open[number] = objects(page + [self._form.empty] * ((1 << self._bits) - len(page)))
        for number in numbers:
            self._open[number] = self._open.pop(number)
        for number in list(self._open)[:-most]:
            if number in self._touched:
                self._save(number)
            del self._open[number]

    def _save(self, number: int) -> None:
        self._touched.remove(number)
        page = self._open[number].tolist()
        self._pages.put(number, self._form.pack(page) if any(page) else b"")
