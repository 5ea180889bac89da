"""Second pass over a batch: give each post its assertion and stance, and apply deletes."""

from typing import Any

from streamtd.assertions.readings import CERTAIN, DENIES, DOUBTS, NO_CUE, OBJECTS
from streamtd.core.compiled import compiled, inner
from streamtd.core.keys import NO_KEY
from streamtd.core.marks import COMMENT, DENY, DOUBT, SUPPORT
from streamtd.core.table import NONE, Rows, View, find, obtain, touch
from streamtd.events.columns import DELETE, ECHO, EDIT, HAS_MEDIA, HAS_URL, ORIGINAL, REPLY, REPOST
from streamtd.window.admission import ACCEPTED, CONTRADICTS, DUPLICATE, STANDS_IN, STATES
from streamtd.window.cells import enter, withdraw
from streamtd.window.layout import (
    COUNTS,
    DELETED,
    IS_HEDGED,
    IS_PASTED,
    IS_RELAYED,
    LIVE,
    SAMPLED,
    STIRRED,
    Views,
    pair,
)

# Texts kept for an assertion. The first supporter's is its `text`, and the next takes over if that is deleted.
SUPPORTING_SAMPLES = 16
DISPUTING_SAMPLES = 4

_PRODUCER_KEY = 0x5DEECE66D  # Keeps a producer's key "101" apart from the assertion that post 101 founded.

# By cue: the stance of a reaction to a parent that supports, denies, doubts or only comments.
_STANCES = (
    (COMMENT, COMMENT, COMMENT, COMMENT),  # No cue.
    (SUPPORT, DENY, COMMENT, COMMENT),  # "Exactly".
    (DENY, COMMENT, DENY, COMMENT),  # "It is a hoax". Said to a denial, it may mean either.
    (DENY, SUPPORT, SUPPORT, COMMENT),  # "You are wrong".
    (DOUBT, COMMENT, DOUBT, COMMENT),  # "Source?"
    (SUPPORT, COMMENT, SUPPORT, COMMENT),  # "I saw it".
)


@inner
def compose(kind: int, cue: int, parent: int) -> int:
    """A reaction's stance towards the assertion, from its cue towards a parent that has stance `parent`."""
    if kind in (REPOST, EDIT) or (cue == NO_CUE and kind != REPLY):
        return parent
    return _STANCES[cue][0 if parent == SUPPORT else 1 if parent == DENY else 2 if parent == DOUBT else 3]


@inner
def opposite(stance: int) -> int:
    return DENY if stance == SUPPORT else SUPPORT if stance == DENY else stance


@inner
def _place(assertions: View, post: Any, key: int, stance: int, claim: int) -> None:
    slot, new = obtain(assertions, key)
    if new:
        assertions.rows[slot].merged_into, assertions.rows[slot].claim = NONE, claim
    while assertions.rows[slot].merged_into != NONE:
        stance = opposite(stance) if assertions.rows[slot].flipped else stance
        slot = assertions.rows[slot].merged_into
    post.assertion, post.stance = slot, stance


@inner
def _inherit(post: Any, parent: Any) -> None:
    post.assertion = parent.assertion
    if post.kind != EDIT and post.stance not in (DENIES, OBJECTS, DOUBTS):
        post.flags |= IS_RELAYED
    post.stance = compose(post.kind, post.stance, parent.stance)
    post.flags |= parent.flags & IS_HEDGED
    if post.kind == REPOST or post.kind == EDIT:
        post.flags |= parent.flags & (HAS_URL | HAS_MEDIA)
    if post.kind == REPOST and parent.author != post.author:
        post.via = parent.author
    if post.kind == EDIT:
        post.author = parent.author
    else:
        post.parent = NONE


@inner
def _release(tables: Views, slot: int, entering: int) -> None:
    """Enter a post that has just been placed, and all that were waiting for it, however deep."""
    posts = tables.posts.rows
    posts[slot].next = NONE
    while slot != NONE:
        post = posts[slot]
        later, child = post.next, post.waiting
        touch(tables.posts, slot)
        note_wording(tables.wordings, post)
        if post.flags & COUNTS:
            post.flags |= entering
            enter(tables, slot)
        post.waiting = NONE
        while child != NONE:
            sibling = posts[child].next
            _inherit(posts[child], post)
            posts[child].next = later
            later, child = child, sibling
        slot = later


@inner
def sample_count(stance: int) -> int:
    """Which of an assertion's `samples` counts this stance."""
    return 0 if stance == SUPPORT else 1 if stance == DENY else 2


@inner
def _sample(assertions: View, post: Any, step: Any) -> None:
    assertion = assertions.rows[post.assertion]
    if assertion.unquotable and post.flags & ECHO:
        return
    kept = assertion.samples[sample_count(post.stance)]
    if post.flags & SAMPLED or kept < (SUPPORTING_SAMPLES if post.stance == SUPPORT else DISPUTING_SAMPLES):
        step.kept[0], step.kept[1], step.stance = assertion.key, post.key, post.stance
        step.replaces_text = post.flags & SAMPLED != 0
        if post.stance == SUPPORT and assertion.established and (kept == 0 or post.flags & SAMPLED):
            assertion.stirred = STIRRED
            touch(assertions, post.assertion)
        if not post.flags & SAMPLED:
            post.flags |= SAMPLED
            assertion.samples[sample_count(post.stance)] += 1


@inner
def _unsample(assertions: View, post: Any, step: Any) -> None:
    assertion = assertions.rows[post.assertion]
    assertion.stirred = STIRRED
    touch(assertions, post.assertion)
    if post.flags & SAMPLED:
        post.flags &= ~SAMPLED
        assertion.samples[sample_count(post.stance)] -= 1
        step.dropped[0], step.dropped[1] = assertion.key, post.key


@inner
def _delete(tables: Views, slot: int, step: Any) -> None:
    """Delete a post and, if this is a further id of it, the first version too."""
    for _ in range(2):
        post = tables.posts.rows[slot]
        touch(tables.posts, slot)
        if post.assertion != NONE and not post.flags & DELETED:
            _unsample(tables.assertions, post, step)
            if post.flags & COUNTS:
                withdraw(tables, slot, LIVE | COUNTS)
        post.flags = (post.flags | DELETED) & ~COUNTS
        post.time = max(post.time, step.time)  # The row now has to outlast any resend.
        if post.kind != EDIT or post.parent == NONE:
            break
        slot = post.parent


@inner
def note_wording(wordings: View, post: Any) -> None:
    """Mark a statement or a dispute as pasted if another account used the same words first."""
    own_words = post.kind == ORIGINAL or post.stance & (DENY | DOUBT) != 0
    if post.wording != 0 and own_words and not post.flags & (ECHO | IS_PASTED):
        slot, new = obtain(wordings, pair(post.assertion, post.wording))
        if new:
            wordings.rows[slot].author = post.author
        elif wordings.rows[slot].author != post.author:
            post.flags |= IS_PASTED


@inner
def list_under_author(accounts: View, post: Any, slot: int) -> None:
    if post.author != NONE and post.kind != EDIT:
        post.earlier_post, accounts.rows[post.author].latest_post = (
            accounts.rows[post.author].latest_post,
            slot,
        )


@inner
def _place_reaction(tables: Views, post: Any, step: Any, claim: int, entering: int) -> None:
    posts = tables.posts.rows
    parent = posts[step.parent]
    if step.role == STANDS_IN:
        _place(tables.assertions, parent, step.key, step.stance, claim)
        _sample(tables.assertions, parent, step)
        _release(tables, step.parent, entering)
    if parent.kind == 0:
        parent.time = max(parent.time, post.time)  # Its place is held for as long as any child waits.
    if parent.assertion == NONE:
        post.next, parent.waiting = parent.waiting, step.slot
        return
    _inherit(post, parent)
    if (
        step.role == CONTRADICTS
        and step.stance & (DENY | DOUBT)
        and find(tables.assertions, step.key) == post.assertion
    ):
        post.stance = step.stance
        post.flags &= ~IS_RELAYED


@compiled
def attach(tables: Views, events: Rows, readings: Rows, steps: Rows, entering: int) -> None:
    """`entering` holds the flags that a post gets on entering the window."""
    posts = tables.posts.rows
    for position in range(len(steps)):
        event, reading, step = events[position], readings[position], steps[position]
        if step.slot == NONE:
            continue
        post = posts[step.slot]
        if event.kind == DELETE or post.flags & DELETED:
            if event.kind == EDIT:
                post.kind, post.parent = EDIT, step.parent
            elif post.flags & DELETED:
                step.outcome = DUPLICATE
            _delete(tables, step.slot, step)
            continue
        if post.kind != 0:
            continue  # An edit, sent again.

        keyed = event.assertion != NO_KEY
        if post.assertion != NONE and (keyed or event.kind != ORIGINAL):
            _unsample(tables.assertions, post, step)  # Its stand-in guessed wrong.
            post.assertion = NONE
        post.time, post.author, post.kind = step.time, step.author, event.kind
        list_under_author(tables.accounts, post, step.slot)
        post.flags |= event.flags & (HAS_URL | HAS_MEDIA | ECHO) | (IS_HEDGED if reading.hedged else 0)
        if event.kind == ORIGINAL or reading.cue in (DENIES, OBJECTS, DOUBTS) or step.role == CONTRADICTS:
            post.wording = reading.wording
        if step.outcome == ACCEPTED and event.kind != EDIT:
            post.flags |= COUNTS

        if keyed:
            stance = SUPPORT
            if event.kind != ORIGINAL:
                parent = posts[step.parent]
                post.stance, post.parent = reading.cue, step.parent
                if parent.assertion != NONE:
                    _inherit(post, parent)
                stance = compose(post.kind, reading.cue, SUPPORT) if parent.assertion == NONE else post.stance
                post.parent = step.parent if event.kind == EDIT else NONE
            _place(tables.assertions, post, event.assertion ^ _PRODUCER_KEY, stance, CERTAIN)
        elif step.role == STATES:
            _place(tables.assertions, post, step.key, step.stance, reading.claim)
            tables.assertions.rows[post.assertion].thin |= step.thin
            if post.stance == DENY and reading.cue != DENIES:
                post.flags |= (
                    IS_RELAYED  # The rumour that a debunk answers is no evidence against the debunk.
                )
        elif event.kind != ORIGINAL:
            post.stance, post.parent = reading.cue, step.parent
            _place_reaction(tables, post, step, reading.claim, entering)
            if post.assertion == NONE:
                continue

        disputes = post.stance & (DENY | DOUBT) and event.kind != REPOST
        if step.has_text and (event.kind == ORIGINAL or disputes):
            _sample(tables.assertions, post, step)
        _release(tables, step.slot, entering)
