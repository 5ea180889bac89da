"""Finding the few assertions that a signature may be like, with bounded work: MinHash in bands.

A band is a hash of some of a signature's terms, picked so that similar signatures tend to pick the same.
Narrow bands find loose rewordings. Wide ones still find close ones when a million texts share their words.
Each band value remembers its newest few assertions. What it holds depends on the order of insertion alone,
not on the size of the table, so an index can be rebuilt at any time.
"""

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.readings import Rows
from streamtd.assertions.words import mix
from streamtd.core.compiled import inner

Entries = NDArray[np.int64]  # Open addressing. A band value above slot + 1; 0 is empty.
Numbers = NDArray[np.int64]

# A tuple: with global arrays here, code loaded from numba's cache gave other bands than fresh code.
_WIDTHS = (1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 7)
_STEP = 0x9E3779B1  # Its powers are the hash functions.
_DEPTH = 3
_SLOT_MASK = 0xFFFFFFFF

BANDS = len(_WIDTHS)
MOST_FOUND = BANDS * _DEPTH
_ENTRIES_EACH = BANDS * 5 // 4


def new_index(assertions: int) -> Entries:
    """With room for half as many again, or twice as many while that is little."""
    return np.zeros(
        (assertions + max(assertions // 2, min(assertions, 200_000)) + 1) * _ENTRIES_EACH, np.int64
    )


def capacity(entries: Entries) -> int:
    return len(entries) // _ENTRIES_EACH


@inner
def hash_bands(tokens: Rows, bands: Numbers) -> None:
    multiplier = 1
    for band in range(BANDS):
        state = mix(0, band + 1)
        for _ in range(_WIDTHS[band]):
            multiplier = multiplier * _STEP & 0xFFFFFFFF
            least = 0xFFFFFFFF
            for at in range(len(tokens)):
                least = min(least, tokens[at]["term"] * multiplier & 0xFFFFFFFF)
            state = mix(state, least)
        bands[band] = state & 0x7FFFFFFF


@inner
def _home(entries: Entries, value: int) -> int:
    return value * len(entries) >> 31


@inner
def _after(entries: Entries, position: int) -> int:
    return position + 1 if position + 1 < len(entries) else 0


@inner
def insert(entries: Entries, bands: Numbers, slot: int) -> None:
    for value in bands:
        carried, position, depth = value << 32 | slot + 1, _home(entries, value), 0
        while carried and depth < _DEPTH:
            entry = entries[position]
            if entry == 0 or entry >> 32 == value:
                entries[position], carried = carried, entry  # Newest first; the oldest falls off the end.
                depth += 1
            position = _after(entries, position)


@inner
def search(entries: Entries, bands: Numbers, slots: Numbers, votes: Numbers) -> int:
    """Fill `slots` with the assertions that share a band, and `votes` with how much. Returns their number."""
    count = 0
    for band in range(BANDS):  # These loads don't wait for each other, so their cache misses overlap.
        votes[band] = entries[_home(entries, bands[band])]
    for band in range(BANDS):
        position = _home(entries, bands[band])
        while entries[position]:
            if entries[position] >> 32 == bands[band]:
                slot, at = (entries[position] & _SLOT_MASK) - 1, 0
                while at < count and slots[at] != slot:
                    at += 1
                if at == count:
                    slots[at], votes[at] = slot, 0
                    count += 1
                votes[at] += _WIDTHS[band]
            position = _after(entries, position)
    return count
