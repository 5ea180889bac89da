"""Stored format 1, and the way from it to the current one. No other module knows its layout."""

import numpy as np

from streamtd.assertions.readings import READING
from streamtd.core.table import Rows
from streamtd.events.columns import EVENT

_EVENT = np.dtype(
    [
        *((name, "<i8") for name in ("id", "author", "parent", "assertion", "time")),
        *(("record", "<i4"), ("kind", "u1"), ("flags", "u1")),
    ]
)
_READING = np.dtype(
    [
        *(("wording", "<u4"), ("wording_check", "<i4"), ("start", "<i4")),
        *((name, "u1") for name in ("count", "comparable", "cue", "hedged", "refutes")),
    ]
)
BATCH_ROWS = _EVENT, _READING


def upgrade_batch(events: Rows, readings: Rows) -> tuple[Rows, Rows]:
    return _widened(events, EVENT), _widened(readings, READING)


def _widened(rows: Rows, dtype: np.dtype) -> Rows:
    """With zero in each new field."""
    wider = np.zeros(len(rows), dtype)
    for name in set(rows.dtype.names or ()) & set(dtype.names or ()):
        wider[name] = rows[name]
    return wider
