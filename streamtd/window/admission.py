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
from streamtd.events.columns import DELETE, EDIT, EMBEDDED, ERASE, FOLLOW, LABEL, NO_TIME, ORIGINAL, REPOST
from streamtd.window.clock import WHOLE_SCOPE, vote, watermark
from streamtd.window.influence import add_follow
from streamtd.window.layout import DELETED, SEEN, STAND_IN, Views, pair

# Outcomes.
ACCEPTED, DUPLICATE, LATE = 0, 1, 2
OUTCOME_NAMES = ("accepted", "duplicate", "late")

# What an event's text is wanted for.
STATES = 1  # It founds or joins an assertion.
STANDS_IN = 2  # The same, on behalf of the missing post that it reposts.
CONTRADICTS = 3  # It may turn out to negate its parent.

# An erasure is remembered as a deleted post, whose key is the account's with these bits flipped.
_ERASURE = 0x2545F4914F6CDD1D
_NOBODY = -1  # The key of the account that an erased one's stragglers are filed under.

STEP = np.dtype(
    [
        ("time", "i8"),
        ("key", "i8"),  # The key that it proposes to the clusterer, then the one that it was given.
        ("dropped", "i8", (2,)),  # Keys of the assertion and the post whose kept text has to go, if any.
        ("kept", "i8", (2,)),  # The same for one whose text is to be kept.
        ("slot", "i4"),  # Its post; NONE if there is nothing more to do.
        ("author", "i4"),
        ("parent", "i4"),  # For a follow, the followee.
        ("outcome", "u1"),
        ("role", "u1"),
        ("stance", "u1"),  # As the clusterer found it; in the end, that of the kept text.
        ("new_author", "?"),
        ("new_followee", "?"),
        ("erased", "?"),  # Its author was erased, so it goes as soon as it has been placed.
        ("has_text", "?"),
        ("thin", "?"),
        ("replaces_text", "?"),
    ]
)


class Rules(NamedTuple):
    length: int
    now: int
    latest: int  # A post dated after this counts as posted `now`.
    capacity: int  # Stop at this many rows ...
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
def _post(posts: View, key: int) -> int:
    slot, new = obtain(posts, key)
    if new:
        post = posts.rows[slot]
        post.time = NO_TIME
        post.author = post.assertion = post.parent = post.via = post.next = post.waiting = NONE
    touch(posts, slot)
    return slot


@inner
def _is_erased(tables: Views, account: int, time: int) -> bool:
    """Whether the account was erased at or after `time`, and has not posted since."""
    if find(tables.accounts, account) != NONE:
        return False
    erasure = find(tables.posts, account ^ _ERASURE)
    return bool(erasure != NONE and time <= tables.posts.rows[erasure].time)


@inner
def _admit_erasure(tables: Views, event: Any, step: Any, now: int) -> None:
    erasure = tables.posts.rows[_post(tables.posts, event.author ^ _ERASURE)]
    erasure.flags |= SEEN | DELETED
    erasure.time = max(erasure.time, now if event.time == NO_TIME else min(event.time, now))
    step.author = find(tables.accounts, event.author)
    if step.author != NONE:
        # Posts and follows refer to the row, so it stays, under a key that no id leads to.
        account = tables.accounts.rows[step.author]
        account.key, account.record[0], account.record[1] = step.author + 1, 0, 0
        touch(tables.accounts, step.author)


@inner
def _admit_follow(tables: Views, event: Any, step: Any) -> None:
    if _is_erased(tables, event.author, NO_TIME) or _is_erased(tables, event.id, NO_TIME):
        return
    step.author, step.new_author = _account(tables.accounts, event.author)
    step.parent, step.new_followee = _account(tables.accounts, event.id)
    slot, new = obtain(tables.follows, pair(step.author, step.parent))
    tables.follows.rows[slot].time = step.time
    touch(tables.follows, slot)
    if new:
        tables.follows.rows[slot].since = step.time
        add_follow(tables, step.author, step.parent)
    else:
        step.outcome = DUPLICATE


@inner
def _admit_post(tables: Views, event: Any, comparable: bool, step: Any, start: int) -> None:
    posts, posted = tables.posts, step.time
    known = find(posts, event.id)
    if known != NONE and posts.rows[known].flags & SEEN and event.kind != EDIT:
        if posts.rows[known].flags & EMBEDDED and not event.flags & EMBEDDED:
            posts.rows[
                known
            ].flags &= ~EMBEDDED  # Nothing to do, but it is the first time it comes by itself.
            touch(posts, known)
        else:
            step.outcome = DUPLICATE
        return
    if step.time < start:
        step.outcome = LATE
        # A late statement does not count, but is kept so that reactions in the window find their assertion.
        if event.kind != ORIGINAL and event.kind != EDIT and not event.flags & EMBEDDED:
            return
        step.time = start
    step.slot = _post(posts, event.id)
    if event.kind == EDIT:
        step.author = NONE  # It takes its first version's.
    elif _is_erased(tables, event.author, posted):
        step.author, step.erased = _account(tables.accounts, _NOBODY)[0], True
    else:
        step.author, step.new_author = _account(tables.accounts, event.author)
    post = posts.rows[step.slot]
    post.flags |= SEEN | (event.flags & EMBEDDED)
    if event.kind == ORIGINAL:
        if event.assertion == NO_KEY and not post.flags & STAND_IN:
            step.role, step.key = STATES, event.id
        return
    step.parent = _post(posts, event.parent)
    if comparable and event.assertion == NO_KEY and event.kind != EDIT:
        if event.kind != REPOST:
            step.role = CONTRADICTS
        elif not posts.rows[step.parent].flags & (SEEN | STAND_IN):
            posts.rows[step.parent].flags |= STAND_IN
            step.role, step.key = STANDS_IN, event.parent


@compiled
def admit(
    tables: Views,
    clock: Rows,
    events: Rows,
    readings: Rows,
    lanes: NDArray[np.uint16],
    rules: Rules,
    steps: Rows,
) -> int:
    """Fill in `steps` until a rule says stop, and return how many events that was."""
    mark = watermark(clock)
    for position in range(len(events)):
        if (
            mark >= rules.sweep_at
            or (mark >= rules.pause_at and position >= rules.pause_from)
            or size(tables.posts) + size(tables.follows) >= rules.capacity
        ):
            return position
        event, step, lane = events[position], steps[position], lanes[position] + 1
        step.slot = NONE
        step.time = clock[lane].progress
        if event.kind == FOLLOW:
            _admit_follow(tables, event, step)
        elif event.kind == ERASE:
            _admit_erasure(tables, event, step, rules.now)
        elif event.kind == DELETE:
            step.slot = _post(tables.posts, event.id)
            tables.posts.rows[step.slot].flags |= SEEN
        elif event.kind != LABEL:
            embedded = event.flags & EMBEDDED
            # An embedded post may yet arrive by itself, on a lane that is further behind.
            start = (mark if embedded else clock[lane].progress) - rules.length
            step.time = event.time if event.time <= rules.latest else rules.now
            _admit_post(tables, event, readings[position].comparable != 0, step, start)
            if start <= event.time <= rules.latest and not embedded and step.outcome != DUPLICATE:
                vote(clock, WHOLE_SCOPE, event.author, event.time, rules.length, rules.now)
                if vote(clock, lane, event.author, event.time, rules.length, rules.now):
                    mark = watermark(clock)
    return len(events)
