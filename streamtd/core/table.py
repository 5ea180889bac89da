"""A keyed table of fixed-width rows that compiled loops can read and write.

A row keeps its slot until it is dropped, so rows refer to each other by slot. A table is stored as
pages of consecutive slots, and only pages that were touched are written again.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.core.compiled import compiled, inner
from streamtd.core.keys import NO_KEY, Keys

Rows = NDArray[Any]
Slots = NDArray[np.int32]
Fields = Sequence[tuple[Any, ...]]
Changes = dict[str, bytes | None]  # Stored field to new value; None removes the field.
Sections = dict[str, dict[str, bytes]]  # A stored scope: the fields of each of its sections.

NONE = -1  # No slot.
_COUNT, _CURSOR, _END, _PAGE_BITS = range(4)


class View(NamedTuple):
    """A table's arrays, for compiled code. Stale after `reserve` or `drop`."""

    rows: Rows
    buckets: Slots  # Open addressing; holds slot + 1, so that zeroed memory is empty.
    counters: NDArray[np.int64]
    touched: NDArray[np.bool_]


@inner
def _bucket(rows: Rows, buckets: Slots, key: int) -> int:
    """The bucket that holds `key`, or the empty one where it belongs."""
    mask = len(buckets) - 1
    mixed = (key ^ (key >> 32)) * -7046029254386353131  # Fibonacci hashing: pairs of slots are not random.
    position = (mixed >> 32) & mask
    while buckets[position] != 0 and rows[buckets[position] - 1]["key"] != key:
        position = (position + 1) & mask
    return position


@inner
def find(table: View, key: int) -> int:
    slot: int = table.buckets[_bucket(table.rows, table.buckets, key)] - 1
    return slot


@inner
def size(table: View) -> int:
    return int(table.counters[_COUNT])


@inner
def end(table: View) -> int:
    """One past the last slot in use."""
    return int(table.counters[_END])


@inner
def touch(table: View, slot: int) -> None:
    """Note that a stored field of this row changed."""
    table.touched[slot >> table.counters[_PAGE_BITS]] = True


@inner
def obtain(table: View, key: int) -> tuple[int, bool]:
    """The slot of `key` and whether it is new. A new row is zeroed. Room must have been reserved."""
    rows, buckets, counters, _ = table
    position = _bucket(rows, buckets, key)
    if buckets[position] != 0:
        return buckets[position] - 1, False
    slot = counters[_CURSOR]
    while rows[slot]["key"] != NO_KEY:
        slot += 1
    rows[slot]["key"] = key
    buckets[position] = slot + 1
    counters[_COUNT] += 1
    counters[_CURSOR] = slot + 1
    counters[_END] = max(counters[_END], slot + 1)
    touch(table, slot)
    return slot, True


@compiled
def _index(table: View) -> None:
    rows, buckets, counters, _ = table
    for slot in range(counters[_END]):
        if rows[slot]["key"] != NO_KEY:
            buckets[_bucket(rows, buckets, rows[slot]["key"])] = slot + 1


@compiled
def _find_all(table: View, keys: Keys, slots: Slots) -> None:
    for position in range(len(keys)):
        slots[position] = find(table, keys[position])


@compiled
def _obtain_all(table: View, keys: Keys, slots: Slots) -> None:
    for position in range(len(keys)):
        slots[position] = obtain(table, keys[position])[0]


@cache  # numba recognises a row type by identity, and is slow to look at a new one.
def _row_type(*fields: tuple[Any, ...]) -> np.dtype[Any]:
    return np.dtype([("key", "<i8"), *fields])


class Table:
    """Rows with a non-zero int64 `key`, the `stored` fields, and `derived` ones that load as zero."""

    def __init__(self, stored: Fields = (), derived: Fields = (), page_bits: int = 8) -> None:
        self._stored = _row_type(*stored)
        self._page_bits = page_bits
        rows = np.zeros(2, _row_type(*stored, *derived))
        counters = np.array([0, 0, 0, page_bits])
        self.view = View(rows, np.zeros(2, np.int32), counters, np.zeros(1, np.bool_))

    def __len__(self) -> int:
        return int(self.view.counters[_COUNT])

    @property
    def rows(self) -> Rows:
        """Up to the last slot in use. Free ones are all zero."""
        return self.view.rows[: self.view.counters[_END]]

    def find(self, keys: Keys) -> Slots:
        slots = np.empty(len(keys), np.int32)
        _find_all(self._keys_only(), np.ascontiguousarray(keys), slots)
        return slots

    def obtain(self, keys: Keys) -> Slots:
        slots = np.empty(len(keys), np.int32)
        self.reserve(len(keys))
        _obtain_all(self._keys_only(), np.ascontiguousarray(keys), slots)
        return slots

    def touch(self, slots: NDArray[np.integer] | int) -> None:
        self.view.touched[slots >> self._page_bits] = True

    def reserve(self, extra: int) -> View:
        """Make room for `extra` more rows."""
        needed = len(self) + extra
        self._grow(needed)
        if needed * 3 > len(self.view.buckets) * 2:
            self._reindex(needed)
        return self.view

    def drop(self, slots: NDArray[np.integer]) -> None:
        """Free these slots. Takes time in proportion to the whole table, so drop many at once."""
        if len(slots):
            self._bytes()[slots] = 0
            self.touch(slots)
            self._recount(len(self))  # It is likely to fill up again.

    def clear(self) -> None:
        """Empty a table that is not stored."""
        self.view.rows.view(np.uint8)[: self.rows.nbytes] = 0
        self.view.buckets[:] = 0
        self.view.counters[:_PAGE_BITS] = 0

    def page_slots(self, page: int) -> slice:
        return slice(page << self._page_bits, (page + 1) << self._page_bits)

    def changes(self) -> Changes:
        """The pages touched since the last call."""
        pages = np.flatnonzero(self.view.touched).tolist()
        self.view.touched[:] = False
        # Stored fields lead each row, so a page is a plain slice of bytes.
        raw = self._bytes()[: len(self.rows), : self._stored.itemsize]
        keys = self.rows["key"]
        spans = {str(page): self.page_slots(page) for page in pages}
        return {page: raw[span].tobytes() if keys[span].any() else None for page, span in spans.items()}

    def restore(self, pages: Mapping[str, bytes]) -> None:
        end = self.page_slots(max(map(int, pages), default=-1)).stop
        self._grow(end)
        raw = self._bytes()
        for page, content in pages.items():
            block = np.frombuffer(content, np.uint8).reshape(-1, self._stored.itemsize)
            raw[self.page_slots(int(page))][: len(block), : self._stored.itemsize] = block
        self.view.counters[_END] = end
        self._recount(end)

    def _bytes(self) -> NDArray[np.uint8]:
        """Slots × bytes. numpy copies these far faster than it does fields."""
        return self.view.rows.view(np.uint8).reshape(-1, self.view.rows.itemsize)

    def _grow(self, needed: int) -> None:
        if needed > len(self.view.rows):
            # Zeroed memory costs nothing until it is written, whereas a copy doubles a large table for a moment.
            rows = np.zeros(needed * (12 if 1 << 17 <= needed < 1 << 22 else 2), self.view.rows.dtype)
            rows.view(np.uint8)[: self.rows.nbytes] = self.rows.view(np.uint8)
            touched = np.zeros((len(rows) >> self._page_bits) + 1, np.bool_)
            touched[: len(self.view.touched)] = self.view.touched
            self.view = self.view._replace(rows=rows, touched=touched)

    def _recount(self, room: int) -> None:
        used = np.flatnonzero(self.rows["key"])
        self.view.counters[:_PAGE_BITS] = len(used), 0, used.max(initial=-1) + 1
        self._reindex(room)

    def _reindex(self, needed: int) -> None:
        buckets = np.zeros(2 << (needed * 3 // 4).bit_length(), np.int32)
        self.view = self.view._replace(buckets=buckets)
        _index(self._keys_only())

    def _keys_only(self) -> View:
        """The same type for every table, so that a loop over keys is compiled once."""
        return self.view._replace(rows=self.view.rows.getfield(_row_type()))
