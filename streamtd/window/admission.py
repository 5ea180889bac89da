"""First pass over a batch: what is new, what is late, and which texts the clusterer has to see.

It only reserves rows and marks them as seen. All else waits for `attachment`, which goes through the events
in order again, so the outcome does not depend on where batches are cut.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.core.compiled import compiled, inner
from streamtd.core.keys import NO_KEY
from streamtd.core.table import NONE, Rows, View, find, obtain, size, touch
from streamtd.events.columns import ALIAS, DELETE, EMBEDDED, ERASE, FOLLOW, LABEL, NO_TIME, ORIGINAL, REPOST
from streamtd.window.clock import WHOLE_SCOPE, vote, watermark
from streamtd.window.influence import add_follow
from streamtd.window.layout import SEEN, STAND_IN, Tables, Views, pair, version_key

# Outcomes.
ACCEPTED, DUPLICATE, LATE = 0, 1, 2
OUTCOME_NAMES = ("accepted", "duplicate", "late")

# What an event's text is wanted for.
STATES = 1  # It founds or joins an assertion.
STANDS_IN = 2  # The same, on behalf of the missing post that it reposts.
CONTRADICTS = 3  # It may turn out to negate its parent.

_NOBODY = -1  # The key of the account that an erased one's stragglers are filed under.
_ERASED = -2  # The key of every erased account's row. No id leads to either.

STEP = np.dtype(
    [
        ("time", "i8"),
        ("key", "i8"),  # The key that it proposes to the clusterer, then the one that it was given.
        ("slot", "i4"),  # Its post; NONE if there is nothing more to do.
        ("author", "i4"),
        ("parent", "i4"),  # For a follow, the followee.
        ("outcome", "u1"),
        ("role", "u1"),
        ("stance", "u1"),  # As the clusterer found it.
        ("new_author", "?"),
        ("new_followee", "?"),
        ("edits", "?"),  # It is a newer version of a post that is known.
        ("erased", "?"),  # Its author was erased, so it goes as soon as it has been placed.
        ("had_record", "?"),  # The account that it erases.
        ("has_text", "?"),
        ("thin", "?"),
    ]
)


class Rules(NamedTuple):
    length: int
    now: int
    latest: int  # A post dated after this counts as posted `now`.
    rows: int  # Stop once there are this many posts and follows ...
    sweep_at: int  # ... or at this watermark ...
    pause_at: int  # ... or at this one, once `pause_from` events are through.
    pause_from: int


@inner
def _account(accounts: View, key: int) -> tuple[int, bool]:
    slot, new = obtain(accounts, key)
    if new:
        accounts.rows[slot].influence = accounts.rows[slot].latest_post = NONE
    return slot, new


@inner
def obtain_post(tables: Views, key: int) -> int:
    slot, new = obtain(tables.posts, key)
    if new:
        post, placement = tables.posts.rows[slot], tables.placements[slot]
        post.time = NO_TIME
        post.author = post.waiting = placement.assertion = placement.via = placement.next = NONE
    return slot


@inner
def _is_erased(tables: Views, account: int, time: int) -> bool:
    """Whether the account was erased at or after `time`, and has not posted since."""
    erasure = find(tables.erasures, account)
    return bool(
        erasure != NONE
        and time <= tables.erasures.rows[erasure].time
        and find(tables.accounts, account) == NONE
    )


@inner
def _admit_erasure(tables: Views, event: Any, step: Any, now: int) -> None:
    slot, new = obtain(tables.erasures, event.author)
    erasure, time = tables.erasures.rows[slot], now if event.time == NO_TIME else min(event.time, now)
    erasure.time = time if new else max(erasure.time, time)
    touch(tables.erasures, slot)
    found = find(tables.records, event.author)
    if found != NONE:
        record = tables.records.rows[found].record
        record[0], record[1], step.had_record = 0, 0, True
        touch(tables.records, found)
    step.author = find(tables.accounts, event.author)
    if step.author != NONE:
        tables.accounts.rows[step.author].key = _ERASED  # Posts and follows refer to the row, so it stays.
        touch(tables.accounts, step.author)


@inner
def _admit_follow(tables: Views, event: Any, step: Any, length: int) -> None:
    if _is_erased(tables, event.author, NO_TIME) or _is_erased(tables, event.id, NO_TIME):
        return
    step.author, step.new_author = _account(tables.accounts, event.author)
    step.parent, step.new_followee = _account(tables.accounts, event.id)
    slot, new = obtain(tables.follows, pair(step.author, step.parent))
    # Sending it again renews it, but not within a window, as that may be only a repeat after a crash.
    if new or NO_TIME < tables.follows.rows[slot].time < step.time - length:
        tables.follows.rows[slot].time = step.time
        touch(tables.follows, slot)
    if new:
        tables.follows.rows[slot].since = step.time
        add_follow(tables, step.author, step.parent)
    else:
        step.outcome = DUPLICATE


@inner
def _is_newest_version(tables: Views, event: Any) -> bool:
    """And if so, it is now the one to beat."""
    slot, new = obtain(tables.edits, event.id)
    if not new and event.edited <= tables.edits.rows[slot].time:
        return False
    tables.edits.rows[slot].time = event.edited
    touch(tables.edits, slot)
    return True


@inner
def _admit_again(tables: Views, event: Any, comparable: bool, step: Any, slot: int) -> None:
    post = tables.posts.rows[slot]
    by_its_author = post.author != NONE and tables.accounts.rows[post.author].key == event.author
    if event.edited and event.kind != REPOST and by_its_author and _is_newest_version(tables, event):
        step.slot, step.edits = slot, True
        if event.assertion == NO_KEY and event.kind == ORIGINAL:
            step.role, step.key = STATES, version_key(event.id, event.edited)
        elif event.assertion == NO_KEY and comparable:
            step.role = CONTRADICTS
    elif post.flags & EMBEDDED and not event.flags & EMBEDDED:
        post.flags &= ~EMBEDDED  # Nothing to do, but it is the first time it comes by itself.
        touch(tables.posts, slot)
    else:
        step.outcome = DUPLICATE


@inner
def _admit_post(tables: Views, event: Any, comparable: bool, step: Any, start: int) -> None:
    posts, posted = tables.posts, step.time
    known = find(posts, event.id)
    if known != NONE and posts.rows[known].flags & SEEN and event.kind != ALIAS:
        _admit_again(tables, event, comparable, step, known)
        return
    if step.time < start:
        step.outcome = LATE
        # A late statement does not count, but is kept so that reactions in the window find their assertion.
        if event.kind != ORIGINAL and event.kind != ALIAS and not event.flags & EMBEDDED:
            return
        step.time = start
    step.slot = obtain_post(tables, event.id)
    post = posts.rows[step.slot]
    post.flags |= SEEN | (event.flags & EMBEDDED)
    touch(posts, step.slot)
    if event.kind != ALIAS:
        if _is_erased(tables, event.author, posted):
            step.author, step.erased = _account(tables.accounts, _NOBODY)[0], True
        else:
            step.author, step.new_author = _account(tables.accounts, event.author)
        post.author = step.author
    if event.edited:
        _is_newest_version(tables, event)
    if event.kind == ORIGINAL:
        # A stand-in may have the words of an earlier version.
        if event.assertion == NO_KEY and not tables.placements[step.slot].manner & STAND_IN:
            step.role, step.key = STATES, event.id
        elif event.assertion == NO_KEY and event.edited:
            step.role, step.key = STATES, version_key(event.id, event.edited)
        return
    step.parent = obtain_post(tables, event.parent)
    if comparable and event.assertion == NO_KEY and event.kind != ALIAS:
        parent = tables.placements[step.parent]
        if event.kind != REPOST:
            step.role = CONTRADICTS
        elif not (posts.rows[step.parent].flags & SEEN or parent.manner & STAND_IN):
            parent.manner |= STAND_IN
            step.role, step.key = STANDS_IN, event.parent


@compiled
def _admit(
    tables: Views,
    clock: Rows,
    events: Rows,
    readings: Rows,
    lanes: NDArray[np.uint16],
    rules: Rules,
    steps: Rows,
) -> int:
    mark, erasing = watermark(clock), False
    for position in range(len(events)):
        if (
            mark >= rules.sweep_at
            or (erasing and events[position].kind != ERASE)  # Its posts have to go before the next one comes.
            or (mark >= rules.pause_at and position >= rules.pause_from)
            or size(tables.posts) + size(tables.follows) >= rules.rows
        ):
            return position
        event, step, lane = events[position], steps[position], lanes[position] + 1
        step.slot = NONE
        step.time = clock[lane].progress
        if event.kind == FOLLOW:
            _admit_follow(tables, event, step, rules.length)
        elif event.kind == ERASE:
            _admit_erasure(tables, event, step, rules.now)
            erasing |= step.author != NONE
        elif event.kind == DELETE:
            step.slot = obtain_post(tables, event.id)
            tables.posts.rows[step.slot].flags |= SEEN
        elif event.kind != LABEL:
            embedded = event.flags & EMBEDDED
            # An embedded post may yet arrive by itself, on a lane that is further behind.
            start = (mark if embedded else clock[lane].progress) - rules.length
            step.time = event.time if event.time <= rules.latest else rules.now
            _admit_post(tables, event, readings[position].comparable != 0, step, start)
            erasing = step.erased
            first_seen = step.outcome != DUPLICATE and not step.edits
            if start <= event.time <= rules.latest and not embedded and first_seen:
                vote(clock, WHOLE_SCOPE, event.author, event.time, rules.length, rules.now)
                if vote(clock, lane, event.author, event.time, rules.length, rules.now):
                    mark = watermark(clock)
    return len(events)


def admit(
    tables: Tables, clock: Rows, events: Rows, readings: Rows, lanes: NDArray[np.uint16], rules: Rules
) -> Rows:
    """A step for each event, up to where a rule says stop. Moves the clock."""
    kinds = np.bincount(events["kind"], minlength=ERASE + 1).tolist()
    tables.posts.reserve(2 * len(events))
    tables.accounts.reserve(len(events) + kinds[FOLLOW])
    tables.follows.reserve(kinds[FOLLOW])
    tables.edges.reserve(kinds[FOLLOW])
    tables.erasures.reserve(kinds[ERASE])
    tables.edits.reserve(int(np.count_nonzero(events["edited"])))
    steps = np.zeros(len(events), STEP)
    return steps[: _admit(tables.views(), clock, events, readings, lanes, rules, steps)]
