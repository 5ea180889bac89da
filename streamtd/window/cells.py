"""Cells, the entries of SC and D: one for each account and assertion, summing up that account's posts."""

from typing import Any

from streamtd.core.compiled import compiled, inner
from streamtd.core.marks import COMMENT, DENY, DEPENDENT, DOUBT, HEDGED, PASTED, SUPPORT
from streamtd.core.table import NONE, end, find, obtain, touch
from streamtd.events.columns import ECHO, HAS_MEDIA, HAS_URL, ORIGINAL, QUOTE, REPLY
from streamtd.window.influence import add_repost
from streamtd.window.layout import (
    COUNTS,
    FEATURE_SHIFT,
    IS_HEDGED,
    IS_PASTED,
    IS_RELAYED,
    LIVE,
    OWN_DISPUTE,
    OWN_WORDS,
    UNSCORED,
    Views,
    pair,
    unpair,
)

NEVER = 2**62


@inner
def _include(cell: Any, post: Any) -> None:
    bits = post.stance
    if post.stance & (DENY | DOUBT) and not post.flags & (IS_RELAYED | ECHO):
        bits |= OWN_DISPUTE if post.flags & IS_PASTED else OWN_DISPUTE | OWN_WORDS
    if post.stance == SUPPORT:
        if post.kind == QUOTE or post.kind == REPLY:
            bits |= COMMENT
        bits |= (post.flags & (HAS_URL | HAS_MEDIA)) << FEATURE_SHIFT
        manner = HEDGED if post.flags & IS_HEDGED else 0
        if post.flags & IS_PASTED:
            manner |= PASTED | DEPENDENT
        if post.kind != ORIGINAL or post.flags & ECHO:
            manner |= DEPENDENT
        # Among claims of the same instant the independent one wins, whichever arrived first.
        if (post.time, manner & DEPENDENT, manner) < (cell.first_claim, cell.manner & DEPENDENT, cell.manner):
            cell.first_claim, cell.manner = post.time, manner
    cell.ever |= bits
    if post.flags & LIVE:
        cell.live |= bits


@inner
def enter(tables: Views, slot: int) -> None:
    """Add a post that counts to its cell, its assertion and the influence graph."""
    post = tables.posts.rows[slot]
    assertion = tables.assertions.rows[post.assertion]
    cell_slot, new = obtain(tables.cells, pair(post.author, post.assertion))
    cell = tables.cells.rows[cell_slot]
    if new:
        cell.head, cell.first_claim = NONE, NEVER
    post.next, cell.head = cell.head, slot
    assertion.reach += cell.ever == 0
    assertion.posts += 1
    _include(cell, post)
    assertion.live += post.flags & LIVE != 0
    if post.via != NONE:
        add_repost(tables, slot, post.flags & LIVE != 0)


@inner
def withdraw(tables: Views, slot: int, flags: int) -> None:
    """Take LIVE, or LIVE and COUNTS, from a post that was entered. Its cell is stale until `settle`."""
    post = tables.posts.rows[slot]
    assertion = tables.assertions.rows[post.assertion]
    if post.flags & LIVE:
        assertion.live -= 1
        if post.via != NONE:
            tables.edges.rows[find(tables.edges, pair(post.author, post.via))].strength -= 1
    if flags & COUNTS:
        assertion.posts -= 1
    post.flags &= ~flags
    touch(tables.posts, slot)
    tables.cells.rows[find(tables.cells, pair(post.author, post.assertion))].stale = True


@compiled
def settle(tables: Views) -> None:
    """Sum up stale cells again: once each, however many posts they lost."""
    for cell in tables.cells.rows[: end(tables.cells)]:
        if cell.stale:
            counted = cell.ever != 0
            cell.live = cell.ever = cell.manner = 0
            cell.first_claim, cell.stale = NEVER, False
            slot = cell.head
            while slot != NONE:
                post = tables.posts.rows[slot]
                if post.flags & COUNTS:
                    _include(cell, post)
                slot = post.next
            tables.assertions.rows[unpair(cell.key)[1]].reach -= counted and cell.ever == 0


@compiled
def slide(tables: Views, start: int) -> int:
    """Expire posts from before `start` that a round has scored. Returns how many were due."""
    due = 0
    for slot in range(end(tables.posts)):
        post = tables.posts.rows[slot]
        if post.flags & LIVE and post.time < start:
            due += 1
            if not post.flags & UNSCORED:
                withdraw(tables, slot, LIVE)
        if post.flags & UNSCORED:
            post.flags &= ~UNSCORED
    return due
