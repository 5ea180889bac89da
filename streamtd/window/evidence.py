"""From placements to SC, D and FC: an entry for each account and assertion, summing up that account's posts.

The cost is in proportion to the posts of the assertions that are asked for.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.core.compiled import compiled, inner
from streamtd.core.marks import COMMENT, DENY, DEPENDENT, DOUBT, HEDGED, PASTED, RELAYED, STANCES, SUPPORT
from streamtd.core.table import NONE, Rows, Slots
from streamtd.events.columns import ECHO, HAS_MEDIA, HAS_URL, ORIGINAL, QUOTE, REPLY
from streamtd.window.influence import holds
from streamtd.window.layout import (
    COUNTS,
    CUT,
    HEDGES,
    IS_PASTED,
    IS_RELAYED,
    NEVER,
    PROMPTED,
    Tables,
    Views,
    unpair,
)
from streamtd.window.snapshot import DISPUTING, HEDGING, INDEPENDENT, SOURCES, WITH_IMAGE, WITH_URL, Reports

# Bits of a cell's `live` and `ever`, above the stances.
_FEATURE_SHIFT = 4
_OWN_DISPUTE = 1 << 6  # Not passed on from someone else.
_OWN_WORDS = 1 << 7  # Nor in words that another account used first.

_CELL = np.dtype(  # One account's posts on the assertion in hand.
    [
        *(("first_time", "i8"), ("first_claim", "i4"), ("account", "i4")),
        *(("live", "u1"), ("ever", "u1")),  # Stances and features of its posts in the window, and of all.
        ("manner", "u1"),  # DEPENDENT, HEDGED and PASTED, as its first claim had them.
    ],
    align=True,
)
_PLACE = np.dtype([("cell", "i4"), ("source", "i4")])  # Of an account. Its source is counted from 1.


class Span(NamedTuple):
    start: int  # Of the window.
    end: int  # Posts from this time on are left out.
    length: int  # The window's.


class Entries(NamedTuple):
    assertions: Slots
    active: NDArray[np.bool_]
    reach: NDArray[np.int32]  # Per assertion: the accounts that stated it or reacted to it.
    accounts: Slots
    source: NDArray[np.int32]
    assertion: NDArray[np.int32]
    first_claim: Slots
    window: Reports
    remembered: Reports


@inner
def _include(cell: Any, post: Any, placement: Any, slot: int, start: int) -> None:
    bits = placement.stance
    if bits & (DENY | DOUBT) and not (placement.manner & IS_RELAYED or post.flags & ECHO):
        bits |= _OWN_DISPUTE if placement.manner & IS_PASTED else _OWN_DISPUTE | _OWN_WORDS
    if placement.stance == SUPPORT:
        if post.kind == QUOTE or post.kind == REPLY:
            bits |= COMMENT
        bits |= (placement.manner & (HAS_URL | HAS_MEDIA)) << _FEATURE_SHIFT
        manner = HEDGED if placement.manner & HEDGES else 0
        if placement.manner & IS_PASTED:
            manner |= PASTED | DEPENDENT
        if post.kind != ORIGINAL or post.flags & ECHO:
            manner |= DEPENDENT
        # Among claims of the same instant the independent one wins, whichever arrived first.
        if (post.time, manner & DEPENDENT, manner) < (cell.first_time, cell.manner & DEPENDENT, cell.manner):
            cell.first_time, cell.first_claim, cell.manner = post.time, slot, manner
    cell.ever |= bits
    if post.time >= start and not post.flags & CUT:
        cell.live |= bits


@inner
def _cell_of(account: int, places: Rows, cells: Rows, count: int) -> int:
    """`places` is never cleared, so a place counts only if its cell points back."""
    at: int = places[account].cell
    return at if at < count and cells[at].account == account else NONE


@inner
def _sum_up(tables: Views, assertion: int, span: Span, places: Rows, cells: Rows) -> tuple[int, bool]:
    """Fill in the assertion's cells. Returns their number, and whether any has a post in the window."""
    count, active, slot = 0, False, tables.assertions.rows[assertion].head
    while slot != NONE:
        post, placement = tables.posts.rows[slot], tables.placements[slot]
        if post.flags & COUNTS and post.time < span.end:
            at = _cell_of(post.author, places, cells, count)
            if at == NONE:
                at, places[post.author].cell, cell = count, count, cells[count]
                cell.account, cell.first_time, cell.first_claim = post.author, NEVER, NONE
                cell.live = cell.ever = cell.manner = 0
                count += 1
            _include(cells[at], post, placement, slot, span.start)
            active |= cells[at].live != 0
        slot = placement.next
    return count, active


@inner
def _heard_it_first(tables: Views, cell: Any, length: int, places: Rows, cells: Rows, count: int) -> bool:
    """Whether an account claimed it earlier that influenced this one within a window's length of its claim."""
    if tables.placements[cell.first_claim].manner & PROMPTED:
        return True
    slot, time = tables.accounts.rows[cell.account].influence, cell.first_time
    while slot != NONE:
        edge = tables.edges.rows[slot]
        at = _cell_of(unpair(edge.key)[1], places, cells, count)
        if at != NONE and cells[at].first_time < time and holds(tables, edge, time - length, time + length):
            return True
        slot = edge.next
    return False


@inner
def _tally(reports: Reports, entry: int, column: int, bits: int, manner: int) -> None:
    marks, counts = reports
    marks[entry] = bits & STANCES
    if bits & (DENY | DOUBT):
        counts[column, DISPUTING] += 1
        marks[entry] |= RELAYED if not bits & _OWN_DISPUTE else 0 if bits & _OWN_WORDS else PASTED
    if bits & SUPPORT:
        marks[entry] |= manner & ~PASTED if bits & (DENY | DOUBT) else manner
        counts[column, SOURCES] += 1
        counts[column, INDEPENDENT] += manner & DEPENDENT == 0
        counts[column, HEDGING] += manner & HEDGED != 0
        counts[column, WITH_URL] += (bits >> _FEATURE_SHIFT) & HAS_URL != 0
        counts[column, WITH_IMAGE] += (bits >> _FEATURE_SHIFT) & HAS_MEDIA != 0


@compiled
def _gather(
    tables: Views, candidates: Slots, least: Slots, span: Span, places: Rows, cells: Rows, out: Entries
) -> tuple[int, int, int]:
    columns = sources = entries = 0
    for position in range(len(candidates)):
        count, active = _sum_up(tables, candidates[position], span, places, cells)
        if count < least[position]:
            continue
        out.assertions[columns], out.active[columns], out.reach[columns] = candidates[position], active, count
        for at in range(count - 1, -1, -1):
            cell = cells[at]
            place, manner = places[cell.account], cell.manner
            if place.source == 0:
                out.accounts[sources] = cell.account
                sources += 1
                place.source = sources
            if cell.ever & SUPPORT and not manner & DEPENDENT:
                manner |= DEPENDENT * _heard_it_first(tables, cell, span.length, places, cells, count)
            out.source[entries], out.assertion[entries] = place.source - 1, columns
            out.first_claim[entries] = cell.first_claim
            _tally(out.window, entries, columns, cell.live if active else cell.ever, manner)
            _tally(out.remembered, entries, columns, cell.ever, manner)
            entries += 1
        columns += 1
    return columns, sources, entries


def gather(
    tables: Tables, candidates: NDArray[np.integer], least: NDArray[np.integer], span: Span
) -> Entries:
    """The entries of those `candidates` that have at `least` so many accounts each, in the order given."""
    posts = tables.assertions.rows["posts"][candidates]
    width, most = len(candidates), int(posts.sum())
    out = Entries(
        np.empty(width, np.int32),
        np.empty(width, np.bool_),
        np.empty(width, np.int32),
        np.empty(most, np.int32),
        np.empty(most, np.int32),
        np.empty(most, np.int32),
        np.empty(most, np.int32),
        Reports(np.empty(most, np.uint8), np.zeros((width, 6), np.int32)),
        Reports(np.empty(most, np.uint8), np.zeros((width, 6), np.int32)),
    )
    places, cells = np.zeros(len(tables.accounts.rows), _PLACE), np.empty(posts.max(initial=0), _CELL)
    columns, sources, entries = _gather(
        tables.views(), candidates.astype(np.int32), least.astype(np.int32), span, places, cells, out
    )
    return Entries(
        out.assertions[:columns],
        out.active[:columns],
        out.reach[:columns],
        out.accounts[:sources],
        out.source[:entries],
        out.assertion[:entries],
        out.first_claim[:entries],
        Reports(out.window.marks[:entries], out.window.counts[:columns]),
        Reports(out.remembered.marks[:entries], out.remembered.counts[:columns]),
    )


@compiled
def _find_edges(tables: Views, accounts: Slots, positions: Slots, span: Span, edges: Slots) -> int:
    count = 0
    for follower in range(len(accounts)):
        slot = tables.accounts.rows[accounts[follower]].influence
        while slot != NONE:
            edge = tables.edges.rows[slot]
            followee = positions[unpair(edge.key)[1]]
            if followee != NONE and holds(tables, edge, span.start, span.end):
                edges[0, count], edges[1, count] = follower, followee
                count += 1
            slot = edge.next
    return count


def influence_among(tables: Tables, accounts: Slots, span: Span) -> tuple[Slots, Slots]:
    """The edges that hold in the window: followers and followees, as positions in `accounts`."""
    positions, edges = (
        np.full(len(tables.accounts.rows), NONE, np.int32),
        np.empty((2, len(tables.edges)), np.int32),
    )
    positions[accounts] = np.arange(len(accounts))
    count = _find_edges(tables.views(), accounts, positions, span, edges)
    return edges[0, :count].copy(), edges[1, :count].copy()
