"""Second pass over a batch: record what each event says, and work out where its post belongs."""

from typing import Any

import numpy as np

from streamtd.assertions.readings import CERTAIN, DENIES, DOUBTS, OBJECTS, REFUTES
from streamtd.core.compiled import compiled, inner
from streamtd.core.keys import NO_KEY
from streamtd.core.marks import DENY, DOUBT, SUPPORT
from streamtd.core.table import NONE, Rows, View, find, obtain, touch
from streamtd.events.columns import ALIAS, DELETE, ECHO, HAS_MEDIA, HAS_URL, ORIGINAL, REPOST
from streamtd.window.admission import ACCEPTED, CONTRADICTS, DUPLICATE, STANDS_IN, STATES
from streamtd.window.editing import MOST_FORMERS, delete_versions, leave_old_text
from streamtd.window.indexes import list_under_author, wait_for
from streamtd.window.influence import add_repost
from streamtd.window.layout import (
    COUNTS,
    DELETED,
    HEDGES,
    IS_PASTED,
    IS_RELAYED,
    SAMPLED,
    Tables,
    Views,
)
from streamtd.window.revising import (
    KEPT,
    ChangeSet,
    Journal,
    change_set,
    drop_text,
    keep_text,
    move,
    new_journal,
    reopen,
)
from streamtd.window.stances import compose, opposite

PRODUCER_KEY = 0x5DEECE66D  # Keeps a producer's key "101" apart from the assertion that post 101 founded.

_OF_THE_TEXT = HAS_URL | HAS_MEDIA | HEDGES


@inner
def _assertion(assertions: View, key: int, stance: int, claim: int) -> tuple[int, int]:
    """The slot that stands for this key after any merges, and the stance towards that."""
    slot, new = obtain(assertions, key)
    if new:
        row = assertions.rows[slot]
        row.merged_into, row.head, row.claim = NONE, NONE, claim
    while assertions.rows[slot].merged_into != NONE:
        stance = opposite(stance) if assertions.rows[slot].flipped else stance
        slot = assertions.rows[slot].merged_into
    return slot, stance


@inner
def _inherit(tables: Views, slot: int, parent_slot: int) -> int:
    """Take over what a reaction has from its parent, and return its stance."""
    post, placement = tables.posts.rows[slot], tables.placements[slot]
    parent, placed = tables.posts.rows[parent_slot], tables.placements[parent_slot]
    if post.kind != ALIAS and post.cue not in (DENIES, OBJECTS, DOUBTS):
        placement.manner |= IS_RELAYED
    placement.manner |= placed.manner & (_OF_THE_TEXT if post.kind in (REPOST, ALIAS) else HEDGES)
    author = parent.author if parent.kind != 0 else NONE
    if post.kind == REPOST and author != post.author:
        placement.via = author
        if author != NONE and post.flags & COUNTS:
            add_repost(tables, slot)
    if post.kind == ALIAS:
        post.author = author
    return compose(post.kind, post.cue, placed.stance)


@inner
def _release(tables: Views, journal: Journal, slot: int) -> None:
    """Place all the posts that were waiting for this one, however deep."""
    posts, placements = tables.posts.rows, tables.placements
    pending, posts[slot].waiting = posts[slot].waiting, NONE
    while pending != NONE:
        child, pending = pending, placements[pending].next
        tables.waiting[0] -= 1
        stance = _inherit(tables, child, find(tables.posts, posts[child].parent))
        move(tables, journal, child, placements[slot].assertion, stance)
        while posts[child].waiting != NONE:
            further = posts[child].waiting
            posts[child].waiting = placements[further].next
            placements[further].next, pending = pending, further


@inner
def _record_text(tables: Views, slot: int, event: Any, reading: Any, step: Any) -> None:
    post, placement = tables.posts.rows[slot], tables.placements[slot]
    flags = event.flags & (HAS_URL | HAS_MEDIA | ECHO) | (HEDGES if reading.hedged else 0)
    post.flags = post.flags & ~(_OF_THE_TEXT | ECHO) | flags
    placement.manner = placement.manner & ~(_OF_THE_TEXT | IS_RELAYED) | flags & _OF_THE_TEXT
    worded = post.kind == ORIGINAL or reading.cue in (DENIES, OBJECTS, DOUBTS) or step.role == CONTRADICTS
    wording = reading.wording if worded else 0
    if wording != post.wording:
        placement.manner &= ~IS_PASTED
    post.wording, post.cue = wording, reading.cue
    touch(tables.posts, slot)


@inner
def _conclude(tables: Views, event: Any, reading: Any, step: Any, corrects: bool) -> tuple[int, int]:
    """The assertion that a post belongs to, or NONE if it has to wait for its parent; and its stance."""
    post, placement = tables.posts.rows[step.slot], tables.placements[step.slot]
    assertion, stance = placement.assertion, placement.stance
    if post.kind == ORIGINAL and step.role == STATES:
        assertion, stance = _assertion(tables.assertions, step.key, step.stance, reading.claim)
        tables.assertions.rows[assertion].thin |= step.thin
        if stance == DENY and reading.cue != DENIES:
            placement.manner |= (
                IS_RELAYED  # The rumour that a debunk answers is no evidence against the debunk.
            )
    elif post.kind == ORIGINAL:
        stance = DENY if corrects else SUPPORT if event.assertion != NO_KEY else stance
    elif step.parent != NONE and tables.placements[step.parent].assertion != NONE:
        assertion = assertion if step.edits else tables.placements[step.parent].assertion
        stance = _inherit(tables, step.slot, step.parent)
        disputes = step.role == CONTRADICTS and step.stance & (DENY | DOUBT)
        if disputes and find(tables.assertions, step.key) == assertion:
            stance = step.stance
            placement.manner &= ~IS_RELAYED
    else:
        stance = compose(post.kind, post.cue, SUPPORT)
        assertion = assertion if step.edits else NONE
    if event.assertion != NO_KEY:
        return _assertion(tables.assertions, event.assertion ^ PRODUCER_KEY, stance, CERTAIN)
    return assertion, stance


@inner
def _offer_text(tables: Views, journal: Journal, slot: int, position: int) -> None:
    quotable = not tables.assertions.rows[tables.placements[slot].assertion].unquotable
    if quotable or not tables.posts.rows[slot].flags & ECHO:
        keep_text(tables, journal, slot, KEPT, position)


@inner
def _record_post(tables: Views, journal: Journal, event: Any, reading: Any, step: Any, position: int) -> None:
    """A post that is new. Its parent may get a stand-in."""
    posts = tables.posts.rows
    post = posts[step.slot]
    post.time, post.kind, post.parent = step.time, event.kind, event.parent
    list_under_author(tables.accounts, post, step.slot)
    if step.outcome == ACCEPTED and event.kind != ALIAS:
        post.flags |= COUNTS
        stand_in = tables.placements[step.slot].assertion
        if stand_in != NONE:
            reopen(tables, journal, stand_in, False)
            tables.assertions.rows[stand_in].posts += 1
    if event.kind == ORIGINAL:
        return
    if posts[step.parent].kind == 0:
        posts[step.parent].time = max(posts[step.parent].time, post.time)  # Held as long as any child waits.
        touch(tables.posts, step.parent)
    if step.role == STANDS_IN:
        move(
            tables, journal, step.parent, *_assertion(tables.assertions, step.key, step.stance, reading.claim)
        )
        _offer_text(tables, journal, step.parent, position)
        _release(tables, journal, step.parent)


@compiled
def _attach(tables: Views, journal: Journal, events: Rows, readings: Rows, steps: Rows) -> None:
    for position in range(len(steps)):
        event, reading, step = events[position], readings[position], steps[position]
        if step.slot == NONE:
            continue
        slot = step.slot
        post, placement = tables.posts.rows[slot], tables.placements[slot]
        if event.kind == DELETE or post.flags & DELETED:
            if event.kind == ALIAS:
                post.kind, post.parent = ALIAS, event.parent
            elif post.flags & DELETED:
                step.outcome = DUPLICATE
            delete_versions(tables, journal, slot, step.time)
            continue
        if step.edits:
            step.parent = NONE if post.parent == NO_KEY else find(tables.posts, post.parent)
        elif post.kind != 0:
            continue  # A further id, sent again.
        else:
            _record_post(tables, journal, event, reading, step, position)

        # Under a producer's key no clusterer compares the two versions, so their cues have to tell.
        negates = reading.cue == DENIES and (post.cue != DENIES or placement.stance == DENY)
        corrects = step.edits and (negates or reading.refutes == REFUTES)
        _record_text(tables, slot, event, reading, step)
        assertion, stance = _conclude(tables, event, reading, step, corrects)
        if assertion == NONE:
            if placement.assertion != NONE:  # Its stand-in took it for a statement.
                drop_text(tables, journal, slot)
                move(tables, journal, slot, NONE, stance)
            if not step.edits:
                wait_for(tables, slot, step.parent)
            continue

        moves = assertion != placement.assertion or stance != placement.stance
        if step.edits:
            leave_old_text(tables, journal, slot, moves, event.assertion != NO_KEY)
        shown = step.has_text and (post.kind == ORIGINAL or (stance & (DENY | DOUBT) and post.kind != REPOST))
        if placement.manner & SAMPLED and (moves or (step.edits and not shown)):
            drop_text(tables, journal, slot)
        move(tables, journal, slot, assertion, stance)
        if shown:
            _offer_text(tables, journal, slot, position)
        _release(tables, journal, slot)


def attach(tables: Tables, events: Rows, readings: Rows, steps: Rows) -> ChangeSet:
    """Carry out the admitted `steps`. A kept text's `source` is its event's position."""
    tables.assertions.reserve(2 * len(steps))
    tables.posts.reserve(edits := int(np.count_nonzero(steps["edits"])))
    formers = tables.edits.rows["formers"].sum() + edits if (events["kind"] == DELETE).any() else 0
    journal = new_journal(len(steps) + min(int(formers), MOST_FORMERS * len(steps)))
    _attach(tables.reserve_indexes(len(steps), 2 * len(steps)), journal, events, readings, steps)
    return change_set(tables, journal)
