"""Dropping what is past its retention, or past the size cap."""

import numpy as np
from numpy.typing import NDArray

from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.marks import SUPPORT
from streamtd.core.table import NONE, Slots, Table
from streamtd.events.columns import NO_TIME
from streamtd.window.layout import LIVE, SAMPLED, STIRRED, Tables, unpair_all
from streamtd.window.rebuilding import rebuild
from streamtd.window.samples import Samples
from streamtd.window.snapshot import decayed

# An assertion's earliest posts are the ones that later reactions name, and hold most of its evidence.
# They stay for as long as the assertion does.
LASTING_POSTS = 1000
FAINTEST_RECORD = 0.1  # An account with no post left and less mass than this is forgotten.


def _stamp(table: Table, now: int) -> None:
    """Follows and deletes that came before there was a watermark take the first one that finds them."""
    undated = np.flatnonzero(table.rows["time"] == NO_TIME)
    table.rows["time"][undated] = now
    table.touch(undated)


def _post_deadlines(tables: Tables, labelled: Slots) -> NDArray[np.int64]:
    """For each post slot, the time by which it is judged old."""
    posts = tables.posts.rows
    times = posts["time"].copy()
    placed = np.flatnonzero((posts["assertion"] != NONE) & (posts["key"] != NO_KEY))
    owners = posts["assertion"][placed]
    latest = np.full(len(tables.assertions.rows), NO_TIME)
    np.maximum.at(latest, owners, times[placed])

    lasting = np.ones(len(placed), np.bool_)
    crowded = np.flatnonzero(np.bincount(owners)[owners] > LASTING_POSTS)
    crowded = crowded[np.lexsort((times[placed[crowded]], owners[crowded]))]
    rank = np.arange(len(crowded)) - np.searchsorted(owners[crowded], owners[crowded])
    lasting[crowded[rank >= LASTING_POSTS]] = False
    lasting |= ((posts["flags"][placed] & SAMPLED) != 0) | np.isin(placed, labelled)
    times[placed[lasting]] = latest[owners[lasting]]
    return times


def choose_oldest(tables: Tables, labelled: Slots, now: int, horizon: int, room: int) -> tuple[Slots, Slots]:
    """The posts and follows from before `horizon`, and as many more as it takes to leave `room` at most."""
    _stamp(tables.posts, now)
    _stamp(tables.follows, now)
    posts, follows = (np.flatnonzero(table.rows["key"]) for table in (tables.posts, tables.follows))
    times = np.concatenate([_post_deadlines(tables, labelled)[posts], tables.follows.rows["time"][follows]])
    doomed = times < horizon
    if len(times) - doomed.sum() > room:
        doomed[np.argsort(times, kind="stable")[: len(times) - room]] = True
    return posts[doomed[: len(posts)]].astype(np.int32), follows[doomed[len(posts) :]].astype(np.int32)


def expire_early(tables: Tables, doomed: Slots) -> int:
    """Take these posts out of the window, and return how many were in it."""
    posts = tables.posts.rows
    live = doomed[(posts["flags"][doomed] & LIVE) != 0]
    if len(live):
        posts["flags"][live] &= ~np.uint16(LIVE)
        affected = np.unique(posts["assertion"][live])
        tables.assertions.rows["stirred"][affected] = STIRRED
        tables.assertions.touch(affected)
        rebuild(tables)
    return len(live)


def drop_posts(tables: Tables, samples: Samples, doomed: Slots, now: int, half_life: int) -> None:
    """What the dropped claims say about their sources moves into those accounts' own records."""
    posts, assertions, accounts = tables.posts.rows, tables.assertions.rows, tables.accounts.rows
    for post in posts[doomed[(posts["flags"][doomed] & SAMPLED) != 0]]:
        samples.replace(int(assertions["key"][post["assertion"]]), int(post["key"]))
    claims = tables.cells.rows["key"][(tables.cells.rows["ever"] & SUPPORT) != 0]

    gone = np.zeros(len(posts) + 1, np.bool_)  # NONE lands on the last.
    gone[doomed] = True
    bereft = np.flatnonzero(gone[posts["parent"]] & (posts["key"] != NO_KEY))
    posts["parent"][bereft] = NONE
    tables.posts.touch(bereft)
    tables.posts.drop(doomed)
    rebuild(tables)

    authors, claimed = unpair_all(claims[tables.cells.find(claims) == NONE])
    authors, positions = np.unique(authors, return_inverse=True)
    records = decayed(accounts[authors], now, half_life)
    np.add.at(records, positions, decayed(assertions, now, half_life)[claimed])
    accounts["record"][authors], accounts["record_time"][authors] = records, now
    tables.accounts.touch(authors)


def drop_unused_assertions(tables: Tables) -> Keys:
    posts, assertions = tables.posts.rows, tables.assertions.rows
    used = np.zeros(len(assertions) + 1, np.bool_)
    used[posts["assertion"][posts["key"] != NO_KEY]] = True
    used[NONE] = False
    known = assertions["key"] != NO_KEY
    # One that was merged stays with its survivor, so that labels and producers' keys still lead there.
    while (follows_survivor := known & ~used[:-1] & used[assertions["merged_into"]]).any():
        used[:-1] |= follows_survivor
    unused = np.flatnonzero(known & ~used[:-1])
    keys: Keys = assertions["key"][unused]
    tables.assertions.drop(unused)
    return keys


def unused_accounts(tables: Tables, now: int, half_life: int, room: int) -> NDArray[np.intp]:
    """Accounts that nothing refers to, except the `room` with the weightiest records."""
    posts, follows, accounts = tables.posts.rows, tables.follows.rows["key"], tables.accounts.rows
    used = np.zeros(len(accounts) + 1, np.bool_)
    present = posts["key"] != NO_KEY
    for slots in (posts["author"][present], posts["via"][present], *unpair_all(follows[follows != NO_KEY])):
        used[slots] = True
    idle = np.flatnonzero((accounts["key"] != NO_KEY) & ~used[:-1])
    mass = decayed(accounts[idle], now, half_life).sum(axis=1)
    worth_keeping = min(room, int((mass >= FAINTEST_RECORD).sum()))
    return idle[np.argsort(-mass, kind="stable")[worth_keeping:]]
