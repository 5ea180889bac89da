"""The one way that conclusions change: a post moves, and a change set says what that touched.

Matching moves a post from nowhere, a delete takes it out of the count, an edit moves it as its new text says, and a
merge moves all of an assertion's posts.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.core.compiled import compiled, inner
from streamtd.core.marks import SUPPORT
from streamtd.core.table import NONE, Rows, Slots, touch
from streamtd.window.indexes import list_under_assertion, note_wording, sample_kind
from streamtd.window.layout import COUNTS, DELETED, DUE, SAMPLED, Tables, Views
from streamtd.window.records import withdraw_credit

# Texts kept for an assertion. The first supporter's is its `text`, and the next takes over if that is deleted.
SUPPORTING_SAMPLES = 16
DISPUTING_SAMPLES = 4
_LATEST_POSTS = 16

MOVE = np.dtype([("post", "i4"), ("assertion", "i4"), ("stance", "u1")])  # To NONE: it is deleted.

# What became of a post's text.
KEPT = 1  # That of event `source`.
DROPPED = 2
CARRIED = 3  # From assertion `source`.
SUPERSEDED = 4  # It now belongs to the former version whose key is `source`.
TEXT_CHANGE = np.dtype(
    [
        *(("post", "i8"), ("source", "i8"), ("time", "i8"), ("assertion", "i4")),
        *(
            ("change", "u1"),
            ("stance", "u1"),
            ("alone", "?"),
        ),  # Alone: no other text was ever kept beside it.
    ]
)
# Where a post stood before an edit moved it.
RESTATEMENT = np.dtype([("post", "i8"), ("assertion", "i8"), ("stance", "u1")])


class ChangeSet(NamedTuple):
    assertions: Slots  # Those whose evidence or text has changed.
    texts: Rows  # TEXT_CHANGE, in order.
    restatements: Rows


class Journal(NamedTuple):
    """A change set while it is being written."""

    assertions: Slots
    texts: Rows
    restatements: Rows
    lengths: NDArray[np.int64]


def new_journal(steps: int) -> Journal:
    texts, restatements = np.empty(3 * steps, TEXT_CHANGE), np.empty(steps, RESTATEMENT)
    return Journal(np.empty(3 * steps, np.int32), texts, restatements, np.zeros(3, np.int64))


def change_set(tables: Tables, journal: Journal) -> ChangeSet:
    parts = journal.assertions, journal.texts, journal.restatements
    changes = ChangeSet(*(part[:length] for part, length in zip(parts, journal.lengths, strict=True)))
    tables.assertions.rows["journalled"][changes.assertions] = False
    return changes


@inner
def reopen(tables: Views, journal: Journal, slot: int, revised: bool) -> None:
    """Note that an assertion is about to change: by more than a further post, if it is `revised`."""
    assertion = tables.assertions.rows[slot]
    if assertion.closed:
        withdraw_credit(tables, slot)
    if assertion.closed or revised:
        assertion.closed, assertion.revised = False, DUE if revised else assertion.revised
        touch(tables.assertions, slot)
    if not assertion.journalled:
        assertion.journalled = True
        journal.assertions[journal.lengths[0]] = slot
        journal.lengths[0] += 1


@inner
def note_text(tables: Views, journal: Journal, slot: int, change: int, source: int) -> None:
    post, placement, entry = (
        tables.posts.rows[slot],
        tables.placements[slot],
        journal.texts[journal.lengths[1]],
    )
    entry.post, entry.time, entry.change, entry.source = post.key, post.time, change, source
    entry.assertion, entry.stance = placement.assertion, placement.stance
    entry.alone = not tables.assertions.rows[placement.assertion].listed
    journal.lengths[1] += 1


@inner
def keep_text(tables: Views, journal: Journal, slot: int, change: int, source: int) -> None:
    """If its assertion has room for it. A text that was kept before is replaced."""
    placement = tables.placements[slot]
    assertion, supports = tables.assertions.rows[placement.assertion], placement.stance == SUPPORT
    kept = assertion.samples[sample_kind(placement.stance)]
    replaces = placement.manner & SAMPLED != 0
    if replaces or kept < (SUPPORTING_SAMPLES if supports else DISPUTING_SAMPLES):
        if supports and assertion.established and (kept == 0 or replaces):
            reopen(tables, journal, placement.assertion, True)
        if not replaces:
            if (
                not assertion.listed
                and assertion.samples[0] + assertion.samples[1] + assertion.samples[2] > 0
            ):
                assertion.listed = True
                touch(tables.assertions, placement.assertion)
            placement.manner |= SAMPLED
            assertion.samples[sample_kind(placement.stance)] += 1
        note_text(tables, journal, slot, change, source)


@inner
def drop_text(tables: Views, journal: Journal, slot: int) -> None:
    placement = tables.placements[slot]
    if placement.manner & SAMPLED:
        reopen(tables, journal, placement.assertion, True)
        placement.manner &= ~SAMPLED
        touch(tables.posts, slot)
        tables.assertions.rows[placement.assertion].samples[sample_kind(placement.stance)] -= 1
        note_text(tables, journal, slot, DROPPED, 0)


@inner
def _unlist(tables: Views, slot: int) -> None:
    placements = tables.placements
    assertion = tables.assertions.rows[placements[slot].assertion]
    if assertion.head == slot:
        assertion.head = placements[slot].next
    else:
        before = assertion.head
        while placements[before].next != slot:
            before = placements[before].next
        placements[before].next = placements[slot].next


@inner
def _establish(tables: Views, slot: int) -> None:
    """If its latest posts are by enough accounts. Left to a round, that would hang on whether a delete came first."""
    posts, placements, assertion = tables.posts.rows, tables.placements, tables.assertions.rows[slot]
    accounts, post = 0, assertion.head
    for _ in range(_LATEST_POSTS):
        later = assertion.head
        while later != post and not (
            posts[later].author == posts[post].author and posts[later].flags & COUNTS
        ):
            later = placements[later].next
        accounts += later == post and posts[post].flags & COUNTS != 0
        post = placements[post].next
        if post == NONE:
            break
    if accounts >= tables.min_reach:
        assertion.established = True
        touch(tables.assertions, slot)


@inner
def move(tables: Views, journal: Journal, slot: int, assertion: int, stance: int) -> None:
    """This post now belongs to that assertion, or to NONE, with this stance. A text that it has kept must fit that."""
    placement, counts = tables.placements[slot], tables.posts.rows[slot].flags & COUNTS != 0
    before = placement.assertion
    touch(tables.posts, slot)
    if before != NONE:
        reopen(tables, journal, before, True)
        tables.assertions.rows[before].posts -= counts
    if counts and assertion != NONE:
        reopen(tables, journal, assertion, before != NONE)
        tables.assertions.rows[assertion].posts += 1
    placement.stance = stance
    if before == assertion:
        note_wording(tables, slot)
    else:
        if before != NONE:
            _unlist(tables, slot)
        placement.assertion = assertion
        if assertion == NONE:
            return
        list_under_assertion(tables, slot)
    row = tables.assertions.rows[assertion]
    if not row.established and row.posts >= tables.min_reach:
        _establish(tables, assertion)


@inner
def delete(tables: Views, journal: Journal, slot: int) -> None:
    """It keeps its placement, by which reactions to it still find their assertion."""
    post, assertion = tables.posts.rows[slot], tables.placements[slot].assertion
    if assertion != NONE and not post.flags & DELETED:
        reopen(tables, journal, assertion, True)
        drop_text(tables, journal, slot)
        tables.assertions.rows[assertion].posts -= post.flags & COUNTS != 0
    post.flags = (post.flags | DELETED) & ~COUNTS
    touch(tables.posts, slot)


@compiled
def _revise(tables: Views, journal: Journal, moves: Rows, muted: Slots, revised: Slots) -> None:
    for step in moves:
        placement = tables.placements[step.post]
        if step.assertion == NONE:
            delete(tables, journal, step.post)
            continue
        before, had_text = placement.assertion, placement.manner & SAMPLED != 0
        drop_text(tables, journal, step.post)
        move(tables, journal, step.post, step.assertion, step.stance)
        if had_text:
            keep_text(tables, journal, step.post, CARRIED, before)
    for slot in muted:
        drop_text(tables, journal, slot)
    for slot in revised:
        reopen(tables, journal, slot, True)


def revise(
    tables: Tables,
    moves: Rows | None = None,
    muted: NDArray[np.integer] | None = None,
    revised: NDArray[np.integer] | None = None,
) -> ChangeSet:
    """Make these `moves`, drop the texts of the `muted` posts, and have the `revised` assertions judged again."""
    moves = np.zeros(0, MOVE) if moves is None else moves
    muted, revised = (np.array(() if slots is None else slots, np.int32) for slots in (muted, revised))
    journal = new_journal(len(moves) + len(muted) + len(revised))
    _revise(tables.reserve_indexes(0, len(moves)), journal, moves, muted, revised)
    return change_set(tables, journal)


def moves_of(posts: NDArray[np.integer], assertion: int, stances: NDArray[np.uint8] | int = 0) -> Rows:
    moves = np.zeros(len(posts), MOVE)
    moves["post"], moves["assertion"], moves["stance"] = posts, assertion, stances
    return moves


def follow_links(links: NDArray[np.int32], heads: NDArray[np.integer]) -> Slots:
    """The slots on the lists that start at `heads`."""
    found = []
    for slot in heads.tolist():
        while slot != NONE:
            found.append(slot)
            slot = int(links[slot])
    return np.array(found, np.int32)
