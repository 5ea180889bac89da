"""Choosing the rows that leave the process, and dropping them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.lazy import LazyColumn
from streamtd.core.table import NONE, Slots, Table, renumbering
from streamtd.events.columns import NO_TIME
from streamtd.window.closing import latest_times
from streamtd.window.indexes import rebuild
from streamtd.window.layout import SAMPLED, Tables, pair_all, unpair_all

# An assertion's earliest posts are the ones that later reactions name, and hold most of its evidence.
# They stay for as long as the assertion does.
LASTING_POSTS = 1000
_MOST_VACANT = 0.25  # Of a table's slots, before it is compacted.

Flags = NDArray[np.bool_]


class Groups(NamedTuple):
    """By post slot: what would go cold together, as `cold.bundle` has it."""

    latest: NDArray[np.int64]  # The time of its group's latest post.
    closed: Flags  # Its assertion is closed, or it has none and its group has left the window.
    leaders: Keys  # Names its group.


def stamp(table: Table, now: int) -> None:
    """Follows and deletes that came before there was a watermark take the first one that finds them."""
    undated = np.flatnonzero(table.rows["time"] == NO_TIME)
    table.rows["time"][undated] = now
    table.touch(undated)


def find_groups(tables: Tables, start: int, closing: Flags) -> Groups:
    posts, owners = tables.posts.rows, tables.placements["assertion"]
    used = posts["key"] != NO_KEY
    latest = latest_times(tables, counting=False)[owners]
    closed = np.append(tables.assertions.rows["closed"] | closing, False)[owners] & used

    unplaced = np.flatnonzero(used & (owners == NONE))
    parents = tables.posts.find(posts["parent"][unplaced])
    waiting = np.flatnonzero((parents != NONE) & (owners[parents] == NONE))
    links = (np.ones(len(waiting), np.bool_), (waiting, unplaced.searchsorted(parents[waiting])))
    count, thread = connected_components(sparse.coo_array(links, (len(unplaced),) * 2), directed=False)
    times, least = np.full(count, NO_TIME), np.full(count, np.iinfo(np.int64).max)
    np.minimum.at(least, thread, posts["key"][unplaced])
    np.maximum.at(times, thread, posts["time"][unplaced])
    latest[unplaced], closed[unplaced] = times[thread], times[thread] < start
    leaders = tables.assertions.view.rows["key"][owners]
    leaders[unplaced] = ~least[
        thread
    ]  # Turned, or it could be taken for an assertion that the post once founded.
    return Groups(latest, closed, leaders)


def deadlines(tables: Tables, groups: Groups, labelled: Slots, horizon: int) -> NDArray[np.int64]:
    """For each post slot, the time by which it is judged old: its own, or its group's if it is a lasting one.

    Only what lies before `horizon` is worked out exactly.
    """
    posts, placements = tables.posts.rows, tables.placements
    old = np.flatnonzero((posts["time"] < horizon) & ~groups.closed & (posts["key"] != NO_KEY))
    old = old[placements["assertion"][old] != NONE]
    owners = placements["assertion"][old]
    crowded = old[np.bincount(owners)[owners] > LASTING_POSTS]
    crowded = crowded[np.lexsort((posts["time"][crowded], placements["assertion"][crowded]))]
    owners = placements["assertion"][crowded]
    passing = crowded[np.arange(len(crowded)) - owners.searchsorted(owners) >= LASTING_POSTS]
    passing = passing[(placements["manner"][passing] & SAMPLED == 0) & ~np.isin(passing, labelled)]
    times = groups.latest.copy()
    times[passing] = posts["time"][passing]
    return times


def oldest_open(tables: Tables, groups: Groups, times: NDArray[np.int64], room: int) -> tuple[Slots, Slots]:
    """The open posts and the follows that have to go, by their `times`, to leave `room` at most."""
    posts, follows = (
        np.flatnonzero((tables.posts.rows["key"] != NO_KEY) & ~groups.closed),
        tables.follows.used(),
    )
    ages = np.concatenate([times[posts], tables.follows.rows["time"][follows]])
    followers = tables.accounts.rows["key"][unpair_all(tables.follows.rows["key"][follows])[0]]
    leaders = np.concatenate([groups.leaders[posts], followers])  # Ties must not go by slot.
    order, count = np.lexsort((leaders, ages)), max(len(ages) - room, 0)
    if count:  # An assertion that goes whole is only closed, and loses nothing. So the last does, unless it is large.
        rest = leaders[order[count : count + room // 4 + 1]] == leaders[order[count - 1]]
        count += 0 if rest.all() else int(rest.argmin())
    doomed = order[:count]
    of_posts = doomed < len(posts)
    return posts[doomed[of_posts]].astype(np.int32), follows[doomed[~of_posts] - len(posts)].astype(np.int32)


def survivors(tables: Tables) -> Slots:
    """For each assertion slot: its own, or that of the one that it ended up merged into."""
    merged_into = tables.assertions.rows["merged_into"]
    roots = np.arange(len(merged_into), dtype=np.int32)
    moving = np.flatnonzero((merged_into != NONE) & (tables.assertions.rows["key"] != NO_KEY))
    while len(moving):
        roots[moving] = merged_into[roots[moving]]
        moving = moving[merged_into[roots[moving]] != NONE]
    return roots


def assertions_without(tables: Tables, leaving: Flags) -> NDArray[np.intp]:
    """Those that would have no post left. One that was merged stays with its survivor, for labels and keys."""
    used = np.zeros(len(tables.assertions.rows) + 1, np.bool_)
    used[tables.placements["assertion"][(tables.posts.rows["key"] != NO_KEY) & ~leaving]] = True
    return np.flatnonzero((tables.assertions.rows["key"] != NO_KEY) & ~used[survivors(tables)])


def drop(
    tables: Tables, names: LazyColumn, first_texts: LazyColumn, posts: Flags, follows: NDArray[np.integer]
) -> None:
    """With the assertions and the accounts that nothing refers to any more."""
    assertions = assertions_without(tables, posts)
    first_texts.clear(assertions)
    tables.assertions.drop(assertions)
    tables.posts.drop(np.flatnonzero(posts))
    tables.follows.drop(follows)

    used, present = np.zeros(len(tables.accounts.rows) + 1, np.bool_), tables.posts.rows["key"] != NO_KEY
    followed = tables.follows.rows["key"][tables.follows.used()]
    for slots in (
        tables.posts.rows["author"][present],
        tables.placements["via"][present],
        *unpair_all(followed),
    ):
        used[slots] = True
    accounts = np.flatnonzero((tables.accounts.rows["key"] != NO_KEY) & ~used[:-1])
    names.clear(accounts)
    tables.accounts.drop(accounts)


def tidy(tables: Tables, names: LazyColumn, first_texts: LazyColumn, thorough: bool) -> None:
    """After a `drop`: give back the room that has been freed, if it is much or `thorough`, and link the rest anew."""

    def is_sparse(table: Table) -> bool:
        return len(table.rows) - len(table) > (
            0 if thorough else _MOST_VACANT * len(table.rows) + LASTING_POSTS
        )

    for table in filter(is_sparse, (tables.posts, tables.follows, tables.records, tables.edits)):
        table.compact()
    if is_sparse(tables.assertions):
        numbers = _compacted(tables.assertions, first_texts)
        _renumber(tables.posts, tables.placements["assertion"], numbers)
        _renumber(tables.assertions, tables.assertions.rows["merged_into"], numbers)
    if is_sparse(tables.accounts):
        numbers = _compacted(tables.accounts, names)
        _renumber(tables.posts, tables.posts.rows["author"], numbers)
        _renumber(tables.posts, tables.placements["via"], numbers)
        slots = tables.follows.used()
        followers, followees = (numbers[side] for side in unpair_all(tables.follows.rows["key"][slots]))
        tables.follows.rekey(slots, pair_all(followers.astype(np.int64), followees))
    rebuild(tables)


def _compacted(table: Table, column: LazyColumn) -> Slots:
    slots = len(table.rows)
    old, new = table.compact()
    column.move(old, new)
    return renumbering(old, new, slots)


def _renumber(table: Table, references: Slots, numbers: Slots) -> None:
    moved = np.flatnonzero((numbers[references] != references) & (table.rows["key"] != NO_KEY))
    references[moved] = numbers[references[moved]]
    table.touch(moved)
