"""The influence graph: an account listens to those it follows, and to those it keeps reposting."""

from streamtd.core.compiled import compiled
from streamtd.core.table import NONE, find, obtain
from streamtd.window.layout import Views, pair, unpair

REPOSTS_FOR_INFLUENCE = 2  # In the window. A follow is counted as this many.
_UNLISTED = -2


@compiled
def count_reposts(tables: Views, follower: int, followee: int, change: int) -> None:
    slot, new = obtain(tables.edges, pair(follower, followee))
    edge = tables.edges.rows[slot]
    if new:
        edge.next = _UNLISTED
    edge.reposts += change
    # Most pairs never get this far, so lists stay short.
    if edge.next == _UNLISTED and edge.reposts >= REPOSTS_FOR_INFLUENCE:
        edge.next = tables.accounts.rows[follower].influence
        tables.accounts.rows[follower].influence = slot


@compiled
def add_follow(tables: Views, follower: int, followee: int) -> None:
    if follower != followee:
        count_reposts(tables, follower, followee, REPOSTS_FOR_INFLUENCE)


@compiled
def heard_it_first(tables: Views, account: int, assertion: int, time: int) -> bool:
    """Whether an account that influences this one claimed the assertion before `time`."""
    slot = tables.accounts.rows[account].influence
    while slot != NONE:
        edge = tables.edges.rows[slot]
        if edge.reposts >= REPOSTS_FOR_INFLUENCE:
            cell = find(tables.cells, pair(unpair(edge.key)[1], assertion))
            if cell != NONE and tables.cells.rows[cell].first_claim < time:
                return True
        slot = edge.next
    return False
