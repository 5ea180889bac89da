"""A keyed table of fixed-width rows that compiled loops can read and write.

A row keeps its slot until it is dropped or the table is compacted, so rows refer to each other by slot. A table
is stored as compressed pages of consecutive slots, and only pages that were touched are written again.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.core.compiled import compiled, inner
from streamtd.core.compression import as_bytes, pack_rows, unpack_rows
from streamtd.core.keys import NO_KEY, Keys

Rows = NDArray[Any]
Slots = NDArray[np.int32]
Fields = Sequence[tuple[Any, ...]]
Changes = dict[str, bytes | None]  # Stored field to new value; None removes the field.
Sections = dict[str, dict[str, bytes]]  # A stored scope: the fields of each of its sections.

NONE = -1  # No slot.
_KEY = ("key", "<i8")
_COUNT, _CURSOR, _END, _PAGE_BITS = range(4)


class View(NamedTuple):
    """A table's arrays, for compiled code. Stale after any change of the table's size."""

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
    return np.dtype(list(fields))


class Layout(NamedTuple):
    stored: Fields = ()
    derived: Fields = ()  # They load as zero.


class Table:
    """Rows with a non-zero int64 `key`, the `stored` fields, and `derived` ones that load as zero.

    An `annex` is a second array by the same slots, which is stored in the same pages.
    """

    def __init__(
        self, stored: Fields = (), derived: Fields = (), page_bits: int = 8, annex: Layout | None = None
    ) -> None:
        layouts = [Layout([_KEY, *stored], derived), *([annex] if annex else [])]
        self._widths = [_row_type(*layout.stored).itemsize for layout in layouts]
        self._arrays = [np.zeros(2, _row_type(*layout.stored, *layout.derived)) for layout in layouts]
        self._page_bits = page_bits
        counters = np.array([0, 0, 0, page_bits])
        self.view = View(self._arrays[0], np.zeros(2, np.int32), counters, np.zeros(1, np.bool_))

    def __len__(self) -> int:
        return int(self.view.counters[_COUNT])

    @property
    def rows(self) -> Rows:
        """Up to the last slot in use. Free ones are all zero."""
        return self.view.rows[: self.view.counters[_END]]

    @property
    def annex(self) -> Rows:
        """With room for as many rows as `view` has."""
        return self._arrays[1]

    @property
    def nbytes(self) -> int:
        """Room that has never been written takes no memory, and is left out."""
        return len(self.rows) * sum(array.itemsize for array in self._arrays) + self.view.buckets.nbytes

    def used(self) -> NDArray[np.intp]:
        """The slots that hold a row."""
        return np.flatnonzero(self.rows["key"])

    def find(self, keys: Keys) -> Slots:
        """The slot of each key, or NONE."""
        slots = np.empty(len(keys), np.int32)
        _find_all(self._keys_only(), np.require(keys, np.int64, ["C", "W"]), slots)
        return slots

    def obtain(self, keys: Keys) -> Slots:
        """The slot of each key. One that is new gets a row of zeros."""
        slots = np.empty(len(keys), np.int32)
        self.reserve(len(keys))
        _obtain_all(self._keys_only(), np.require(keys, np.int64, ["C", "W"]), slots)
        return slots

    def touch(self, slots: NDArray[np.integer] | int) -> None:
        self.view.touched[slots >> self._page_bits] = True

    def reserve(self, extra: int) -> View:
        """Make room for `extra` more rows."""
        needed = len(self) + extra
        if needed > len(self.view.rows):
            self._reallocate(needed)
        if needed * 3 > len(self.view.buckets) * 2:
            self._reindex(needed)
        return self.view

    def drop(self, slots: NDArray[np.integer]) -> None:
        """Free these slots. Takes time in proportion to the whole table, so drop many at once."""
        if len(slots):
            for array in self._arrays:
                as_bytes(array)[slots] = 0
            self.touch(slots)
            self._recount(len(self))  # It is likely to fill up again.

    def compact(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Move the last rows into the free slots, and give back their memory. Returns their old and new slots."""
        keys, count = self.rows["key"], len(self)
        old, new = count + np.flatnonzero(keys[count:]), np.flatnonzero(keys[:count] == NO_KEY)
        for raw in map(as_bytes, self._arrays):
            raw[new], raw[old] = raw[old], 0
        self.touch(np.concatenate([old, new]))
        self._recount(count)
        self._reallocate(count + 1)
        return old, new

    def rekey(self, slots: NDArray[np.integer], keys: Keys) -> None:
        self.touch(slots[self.rows["key"][slots] != keys])
        self.rows["key"][slots] = keys
        self._reindex(len(self))

    def clear(self) -> None:
        """Empty a table that is not stored."""
        self.view.counters[:_PAGE_BITS] = 0
        self._reallocate(1)
        self._reindex(0)

    def page_slots(self, page: int) -> slice:
        return slice(page << self._page_bits, (page + 1) << self._page_bits)

    def changes(self) -> Changes:
        """The pages touched since the last call."""
        pages, keys = np.flatnonzero(self.view.touched).tolist(), self.rows["key"]
        self.view.touched[:] = False
        # Stored fields lead each row, so a page is a plain slice of bytes.
        parts = [as_bytes(array)[: len(keys), :width] for array, width in self._stored_parts()]
        return {
            str(page): pack_rows(np.hstack([part[span] for part in parts])) if keys[span].any() else None
            for page in pages
            for span in [self.page_slots(page)]
        }

    def restore(self, pages: Mapping[str, bytes]) -> None:
        end = self.page_slots(max(map(int, pages), default=-1)).stop
        self._reallocate(end + 1)
        for page, content in pages.items():
            block = unpack_rows(content, sum(self._widths))
            for array, width in self._stored_parts():
                as_bytes(array)[self.page_slots(int(page))][: len(block), :width] = block[:, :width]
                block = block[:, width:]
        self.view.counters[_END] = end
        self._recount(end)

    def _stored_parts(self) -> Iterator[tuple[Rows, int]]:
        return zip(self._arrays, self._widths, strict=True)

    def _reallocate(self, needed: int) -> None:
        # Zeroed memory costs nothing until it is written, whereas a copy doubles a large table for a moment.
        room, used = needed * (12 if 1 << 17 <= needed < 1 << 22 else 2), len(self.rows)
        for number, array in enumerate(self._arrays):
            self._arrays[number] = np.zeros(room, array.dtype)
            as_bytes(self._arrays[number])[:used] = as_bytes(array)[:used]
        touched = np.zeros(max((room >> self._page_bits) + 1, len(self.view.touched)), np.bool_)
        touched[: len(self.view.touched)] = self.view.touched
        self.view = self.view._replace(rows=self._arrays[0], touched=touched)

    def _recount(self, room: int) -> None:
        used = self.rows["key"] != NO_KEY
        end = len(used) - int(used[::-1].argmax()) if used.any() else 0
        self.view.counters[:_PAGE_BITS] = np.count_nonzero(used), 0, end
        self._reindex(room)

    def _reindex(self, needed: int) -> None:
        """Hash every key anew, with room for so many rows."""
        buckets = np.zeros(2 << (needed * 3 // 4).bit_length(), np.int32)
        self.view = self.view._replace(buckets=buckets)
        _index(self._keys_only())

    def _keys_only(self) -> View:
        """The same type for every table, so that a loop over keys is compiled once."""
        return self.view._replace(rows=self.view.rows.getfield(_row_type(_KEY)))


def renumbering(old: NDArray[np.integer], new: NDArray[np.integer], slots: int) -> Slots:
    """For each of so many `slots`, where it is after `compact`. NONE, as an index, leads to NONE."""
    numbers = np.append(np.arange(slots, dtype=np.int32), np.int32(NONE))
    numbers[old] = new
    return numbers
