"""The influence graph: an account listens to those it follows, and to those it keeps reposting."""

from typing import Any

from streamtd.core.compiled import inner
from streamtd.core.table import NONE, find, obtain
from streamtd.window.layout import COUNTS, Views, pair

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
        _edge(tables, follower, followee, True)


@inner
def add_repost(tables: Views, slot: int) -> None:
    placement = tables.placements[slot]
    edge = _edge(tables, tables.posts.rows[slot].author, placement.via, False)
    placement.earlier_repost, edge.latest = edge.latest, slot


@inner
def holds(tables: Views, edge: Any, first: int, last: int) -> bool:
    """Whether the edge was there between these two times."""
    follow = find(tables.follows, edge.key)
    if follow != NONE and tables.follows.rows[follow].since <= last:
        return True
    reposts, slot = 0, edge.latest
    while slot != NONE and reposts < REPOSTS_FOR_INFLUENCE:
        post, placement = tables.posts.rows[slot], tables.placements[slot]
        reposts += placement.via != NONE and post.flags & COUNTS != 0 and first <= post.time <= last
        slot = placement.earlier_repost
    return reposts == REPOSTS_FOR_INFLUENCE
