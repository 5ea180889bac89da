"""A post's versions. An edit moves the post, but not those who passed on its old words, so these may have to stay.

They then belong to a former version: a row that counts for nothing, and is deleted with the post.
"""

import numpy as np

from streamtd.core.compiled import inner
from streamtd.core.keys import Keys
from streamtd.core.marks import SUPPORT
from streamtd.core.table import NONE, find, touch
from streamtd.events.columns import ALIAS, ORIGINAL
from streamtd.window.admission import obtain_post
from streamtd.window.indexes import list_under_assertion, list_under_author
from streamtd.window.layout import (
    COUNTS,
    DELETED,
    REVISED,
    SAMPLED,
    SEEN,
    Tables,
    Views,
    version_key,
    version_keys,
)
from streamtd.window.revising import SUPERSEDED, Journal, delete, drop_text, note_text

MOST_FORMERS = 8  # Of one post.


@inner
def leave_old_text(tables: Views, journal: Journal, slot: int, moves: bool, keyed: bool) -> None:
    """Before an edit is carried out. Unless it `moves` or is `keyed`, the new text is known to say the same."""
    post, placement = tables.posts.rows[slot], tables.placements[slot]
    if placement.assertion == NONE or not (moves or keyed):
        return
    assertion, found = tables.assertions.rows[placement.assertion], find(tables.edits, post.key)
    if moves:
        placement.manner |= REVISED
        entry = journal.restatements[journal.lengths[2]]
        entry.post, entry.assertion, entry.stance = post.key, assertion.key, placement.stance
        journal.lengths[2] += 1
    edit, others = tables.edits.rows[found], assertion.posts - (post.flags & COUNTS != 0)
    only_text = placement.manner & SAMPLED and placement.stance == SUPPORT and assertion.samples[0] == 1
    if not (only_text and others > 0 and edit.formers < MOST_FORMERS):
        drop_text(tables, journal, slot)
        return
    edit.formers += 1
    touch(tables.edits, found)
    kept = obtain_post(tables, version_key(post.key, edit.formers))
    former, place = tables.posts.rows[kept], tables.placements[kept]
    former.time, former.author, former.kind, former.flags = post.time, post.author, ORIGINAL, SEEN
    place.assertion, place.stance, place.manner = placement.assertion, SUPPORT, SAMPLED
    list_under_author(tables.accounts, former, kept)
    list_under_assertion(tables, kept)
    note_text(tables, journal, slot, SUPERSEDED, former.key)
    placement.manner &= ~SAMPLED


@inner
def delete_versions(tables: Views, journal: Journal, slot: int, time: int) -> None:
    """Delete a post with its former versions and, if this is a further id of it, under its first id too."""
    for _ in range(2):
        post = tables.posts.rows[slot]
        if not post.flags & DELETED:
            post.time = max(post.time, time)  # The row now has to outlast any resend.
        delete(tables, journal, slot)
        edit = find(tables.edits, post.key)
        formers = 0 if edit == NONE else tables.edits.rows[edit].formers
        for version in range(1, formers + 1):
            former = find(tables.posts, version_key(post.key, version))
            if former != NONE:
                delete(tables, journal, former)
        slot = find(tables.posts, post.parent) if post.kind == ALIAS else NONE
        if slot == NONE:
            break


def other_versions(tables: Tables, posts: Keys) -> Keys:
    """The keys of the further rows that deleting these posts would delete."""
    slots = tables.posts.find(posts)
    rows = tables.posts.rows[slots[slots != NONE]]
    firsts = rows["parent"][rows["kind"] == ALIAS]
    edited = np.concatenate([posts, firsts])
    edited = edited[tables.edits.find(edited) != NONE]
    return np.concatenate([firsts, version_keys(edited[:, None], np.arange(1, MOST_FORMERS + 1)).ravel()])
