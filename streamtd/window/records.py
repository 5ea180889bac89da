"""Sources' records: the true and false mass of the closed assertions that each supported, fading with age."""

import numpy as np
from numpy.typing import NDArray

from streamtd.core.compiled import inner
from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.table import NONE, Rows, find, touch
from streamtd.window.layout import CREDITED, MINUTE, Tables, Views

MOST_RECORDS = 2_000_000  # In one scope. The faintest go first.
_FAINT = 0.1  # A record with less mass than this goes once it has not grown for a half-life.
LEAST_MASS = 1e-4  # Less is none, or rounding could leave a source with the trace of a record.

Masses = NDArray[np.float64]  # Rows × (true, false).


def _faded(tables: Tables, rows: Rows, now: int) -> Masses:
    age = np.maximum(now // MINUTE - rows["minute"].astype(np.float64), 0)
    return np.asarray(rows["record"] * np.exp2(-age / tables.half_life)[:, None])


def records_of(tables: Tables, accounts: Keys, now: int) -> Masses:
    masses = np.zeros((len(accounts), 2))
    if len(tables.records):
        slots = tables.records.find(accounts)
        known = np.flatnonzero(slots != NONE)
        masses[known] = _faded(tables, tables.records.rows.take(slots[known]), now)
    return masses


def credit(tables: Tables, accounts: Keys, masses: Masses, now: int) -> None:
    """Add each mass to its account's record. An account may come more than once."""
    telling = masses.any(axis=1)
    slots, positions = np.unique(tables.records.obtain(accounts[telling]), return_inverse=True)
    rows = tables.records.rows
    records = _faded(tables, rows.take(slots), now)
    for side in range(2):
        records[:, side] += np.bincount(positions, masses[telling, side], len(slots))
    rows["record"][slots], rows["minute"][slots] = records, now // MINUTE
    tables.records.touch(slots)


def forget_faint_records(tables: Tables, now: int) -> None:
    rows, excess = tables.records.rows, len(tables.records) - MOST_RECORDS
    stale = rows["minute"] < now // MINUTE - tables.half_life
    slots = np.flatnonzero((rows["key"] != NO_KEY) & (stale | (excess > 0)))
    mass = _faded(tables, rows.take(slots), now) @ (1, 1)
    gone = (mass < _FAINT) & stale[slots]
    if excess > 0:
        gone[np.lexsort((rows["key"][slots], mass))[:excess]] = True
    tables.records.drop(slots[gone])


@inner
def withdraw_credit(tables: Views, assertion_slot: int) -> None:
    """Take a closed assertion out of its supporters' records, as it is about to speak for itself again."""
    assertion = tables.assertions.rows[assertion_slot]
    slot = assertion.head
    while slot != NONE:
        placement = tables.placements[slot]
        if placement.manner & CREDITED:
            placement.manner &= ~CREDITED
            touch(tables.posts, slot)
            found = find(tables.records, tables.accounts.rows[tables.posts.rows[slot].author].key)
            if found != NONE:
                row = tables.records.rows[found]
                left = 2.0 ** (min(assertion.closed_at - row.minute, 0) / tables.half_life)
                for side in range(2):
                    rest = row.record[side] - left * assertion.record[side]
                    row.record[side] = rest if rest > LEAST_MASS / 8 + 1e-6 * row.record[side] else 0
                touch(tables.records, found)
        slot = placement.next
