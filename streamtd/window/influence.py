"""The influence graph: an account listens to those it follows, and to those it keeps reposting."""

from typing import Any

from streamtd.core.compiled import inner
from streamtd.core.table import NONE, find, obtain
from streamtd.window.layout import COUNTS, Views, pair, unpair

REPOSTS_FOR_INFLUENCE = 2
_UNLISTED = -2


@inner
def _edge(tables: Views, follower: int, followee: int, is_follow: bool) -> Any:
    slot, new = obtain(tables.edges, pair(follower, followee))
    edge = tables.edges.rows[slot]
    if new:
        edge.next, edge.latest = _UNLISTED, NONE
    # Most pairs never get past one repost, so an account's list stays short.
    if edge.next == _UNLISTED and (is_follow or not new):
        edge.next = tables.accounts.rows[follower].influence
        tables.accounts.rows[follower].influence = slot
    return edge


@inner
def add_follow(tables: Views, follower: int, followee: int) -> None:
    if follower != followee:
        _edge(tables, follower, followee, True).strength += REPOSTS_FOR_INFLUENCE


@inner
def add_repost(tables: Views, slot: int, live: bool) -> None:
    post = tables.posts.rows[slot]
    edge = _edge(tables, post.author, post.via, False)
    post.earlier_repost, edge.latest = edge.latest, slot
    edge.strength += live


@inner
def _holds(tables: Views, edge: Any, time: int, length: int) -> bool:
    """Whether the edge was there within a window's length of `time`.

    Not whether it is there now: that would make an expired assertion's counts depend on when its last round ran.
    """
    follow = find(tables.follows, edge.key)
    if follow != NONE and tables.follows.rows[follow].since <= time + length:
        return True
    reposts, slot = 0, edge.latest
    while slot != NONE and reposts < REPOSTS_FOR_INFLUENCE:
        post = tables.posts.rows[slot]
        reposts += post.flags & COUNTS != 0 and abs(post.time - time) <= length
        slot = post.earlier_repost
    return reposts == REPOSTS_FOR_INFLUENCE


@inner
def heard_it_first(tables: Views, account: int, assertion: int, time: int, length: int) -> bool:
    """Whether an account that influences this one claimed the assertion before `time`."""
    slot = tables.accounts.rows[account].influence
    while slot != NONE:
        edge = tables.edges.rows[slot]
        cell = find(tables.cells, pair(unpair(edge.key)[1], assertion))
        if cell != NONE and tables.cells.rows[cell].first_claim < time and _holds(tables, edge, time, length):
            return True
        slot = edge.next
    return False
