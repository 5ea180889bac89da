"""Closing assertions that have expired: their verdicts are final, and go into their supporters' records."""

import numpy as np
from numpy.typing import NDArray

from streamtd.core.compiled import compiled
from streamtd.core.keys import NO_KEY
from streamtd.core.marks import DEPENDENT
from streamtd.core.table import NONE, Rows, Slots, View, touch
from streamtd.events.columns import NO_TIME, ORIGINAL
from streamtd.window.layout import COUNTS, CREDITED, CUT, MINUTE, PROMPTED, Tables
from streamtd.window.records import LEAST_MASS, Masses, credit
from streamtd.window.snapshot import Snapshot


@compiled
def _find_latest(posts: Rows, placements: Rows, counting: bool, latest: NDArray[np.int64]) -> None:
    for slot in range(len(posts)):
        post, assertion = posts[slot], placements[slot].assertion
        if post.key != NO_KEY and (not counting or post.flags & (COUNTS | CUT) == COUNTS):
            latest[assertion] = max(latest[assertion], post.time)


def latest_times(tables: Tables, counting: bool) -> NDArray[np.int64]:
    """For each assertion, the time of its latest post, or latest `counting` one. One more entry stands for NONE."""
    latest = np.full(len(tables.assertions.rows) + 1, NO_TIME)
    _find_latest(tables.posts.rows, tables.placements, counting, latest)
    return latest


def in_window(tables: Tables, start: int) -> NDArray[np.bool_]:
    """The posts that count, are placed, and have not left the window that begins at `start`."""
    posts, placed = tables.posts.rows, tables.placements["assertion"] != NONE
    return np.asarray((posts["flags"] & (COUNTS | CUT) == COUNTS) & placed & (posts["time"] >= start))


def open_assertions(tables: Tables) -> NDArray[np.bool_]:
    rows = tables.assertions.rows
    return np.asarray((rows["key"] != NO_KEY) & ~rows["closed"])


def close(tables: Tables, closing: NDArray[np.bool_], now: int) -> None:
    rows = tables.assertions.rows
    rows["closed"][closing], rows["record"][closing], rows["closed_at"][closing] = True, 0, now // MINUTE
    tables.assertions.touch(np.flatnonzero(closing))


def credit_supporters(tables: Tables, snapshot: Snapshot, masses: Masses, dropped: Slots, now: int) -> None:
    """With the `masses` of the closed assertions, and for good with those of open ones whose claims are dropped."""
    rows, claims = tables.assertions.rows, snapshot.first_claim
    closed, masses = rows["closed"][snapshot.assertions], masses * (masses >= LEAST_MASS)
    rows["record"][snapshot.assertions[closed]] = masses[closed]
    leaving = closed.take(snapshot.assertion)
    if len(dropped):
        leaving |= np.isin(claims, dropped)
    entries = np.flatnonzero(leaving & (claims != NONE))
    tables.placements["manner"][claims[entries]] |= CREDITED
    tables.posts.touch(claims[entries])
    stored = masses.astype(rows["record"].dtype)  # Just what would be withdrawn again.
    credit(tables, snapshot.account_keys[snapshot.source[entries]], stored[snapshot.assertion[entries]], now)


def fix_dependence(tables: Tables, snapshot: Snapshot) -> None:
    """A statement that was prompted stays so, though the reposts that showed the influence are retired."""
    claims = snapshot.first_claim[snapshot.remembered.marks & DEPENDENT != 0]
    manner = tables.placements["manner"]
    claims = claims[(tables.posts.rows["kind"][claims] == ORIGINAL) & (manner[claims] & PROMPTED == 0)]
    manner[claims] |= PROMPTED
    tables.posts.touch(claims)


@compiled
def _retire(posts: View, placements: Rows, start: int) -> None:
    for slot in range(len(placements)):
        post, placement = posts.rows[slot], placements[slot]
        if placement.via != NONE and post.key != NO_KEY and (post.time < start or post.flags & CUT):
            placement.via = NONE
            touch(posts, slot)


def retire_reposts(tables: Tables, start: int) -> None:
    """Those that have left the window show no more influence, and so need not stay in the process."""
    _retire(tables.posts.view, tables.placements, start)
