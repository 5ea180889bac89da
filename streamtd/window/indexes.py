"""Links, edges and wordings. They follow from posts, placements and follows alone, so they can be made afresh."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamtd.core.compiled import compiled, inner
from streamtd.core.keys import NO_KEY
from streamtd.core.marks import DENY, DOUBT, SUPPORT
from streamtd.core.table import NONE, Slots, View, find, obtain
from streamtd.events.columns import ALIAS, ECHO, ORIGINAL
from streamtd.window.influence import add_follow, add_repost
from streamtd.window.layout import COUNTS, IS_PASTED, SAMPLED, Tables, Views, pair, unpair


@inner
def sample_kind(stance: int) -> int:
    """Which of an assertion's `samples` counts this stance."""
    return 0 if stance == SUPPORT else 1 if stance == DENY else 2


@inner
def _in_own_words(tables: Views, slot: int, assertion: int, wording: int) -> bool:
    """Whether the post states or disputes this assertion in these words, and is not known to have copied them."""
    post, placement = tables.posts.rows[slot], tables.placements[slot]
    if post.wording != wording or placement.assertion != assertion:
        return False
    speaks = post.kind == ORIGINAL or placement.stance & (DENY | DOUBT) != 0
    return bool(speaks and not (post.flags & ECHO or placement.manner & IS_PASTED))


@inner
def note_wording(tables: Views, slot: int) -> None:
    """Mark a statement or a dispute as pasted if another account used the same words first."""
    post, placement = tables.posts.rows[slot], tables.placements[slot]
    if post.wording == 0 or not _in_own_words(tables, slot, placement.assertion, post.wording):
        return
    found, new = obtain(tables.wordings, pair(placement.assertion, post.wording))
    first = NONE if new else tables.wordings.rows[found].post
    if not new and (first == slot or not _in_own_words(tables, first, placement.assertion, post.wording)):
        # That post has been edited since. Its author may have said the same in another.
        first = tables.assertions.rows[placement.assertion].head
        while first != NONE and (
            first == slot or not _in_own_words(tables, first, placement.assertion, post.wording)
        ):
            first = tables.placements[first].next
    tables.wordings.rows[found].post = slot if first == NONE else first
    if first != NONE and tables.posts.rows[first].author != post.author:
        placement.manner |= IS_PASTED


@inner
def list_under_assertion(tables: Views, slot: int) -> None:
    placement = tables.placements[slot]
    assertion = tables.assertions.rows[placement.assertion]
    placement.next, assertion.head = assertion.head, slot
    # Most assertions never get a second post, and until then their wording needs no row.
    if placement.next != NONE:
        earlier, wording = tables.placements[placement.next], tables.posts.rows[placement.next].wording
        if earlier.next == NONE and wording != 0:
            tables.wordings.rows[
                obtain(tables.wordings, pair(placement.assertion, wording))[0]
            ].post = placement.next
        note_wording(tables, slot)


@inner
def list_under_author(accounts: View, post: Any, slot: int) -> None:
    if post.author != NONE and post.kind != ALIAS:
        account = accounts.rows[post.author]
        post.earlier_post, account.latest_post = account.latest_post, slot


@inner
def wait_for(tables: Views, slot: int, parent: int) -> None:
    tables.placements[slot].next, tables.posts.rows[parent].waiting = tables.posts.rows[parent].waiting, slot
    tables.waiting[0] += 1


@compiled
def _index(tables: Views, slots: Slots, follows: Slots) -> None:
    for slot in slots:
        post, placement = tables.posts.rows[slot], tables.placements[slot]
        list_under_author(tables.accounts, post, slot)
        if placement.assertion != NONE:
            list_under_assertion(tables, slot)
            assertion = tables.assertions.rows[placement.assertion]
            assertion.samples[sample_kind(placement.stance)] += placement.manner & SAMPLED != 0
            assertion.posts += post.flags & COUNTS != 0
            if placement.via != NONE and post.flags & COUNTS:
                add_repost(tables, slot)
        elif post.parent != NO_KEY:
            parent = find(tables.posts, post.parent)
            if parent != NONE:
                wait_for(tables, slot, parent)
    for slot in follows:
        add_follow(tables, *unpair(tables.follows.rows[slot].key))


def index(tables: Tables, posts: NDArray[np.integer], follows: NDArray[np.integer]) -> None:
    """Link rows that have just been loaded."""
    rows, placements = tables.posts.rows, tables.placements
    rows["waiting"][posts] = NONE
    reposts = np.count_nonzero(placements["via"][posts] != NONE)
    owners = placements["assertion"][posts]
    in_company = (np.bincount(owners + 1) > 1)[owners + 1]
    tables.edges.reserve(int(reposts) + len(follows))
    tables.wordings.reserve(int(np.count_nonzero(rows["wording"][posts][in_company])) + min(len(posts), 4096))
    _index(tables.views(), posts.astype(np.int32), follows.astype(np.int32))


def rebuild(tables: Tables) -> None:
    """After loading, and after rows were dropped or moved."""
    tables.edges.clear()
    tables.wordings.clear()
    tables.waiting[0] = 0
    accounts, assertions = tables.accounts.rows, tables.assertions.rows
    accounts["influence"] = accounts["latest_post"] = assertions["head"] = NONE
    assertions["posts"] = assertions["samples"] = 0
    index(tables, tables.posts.used(), tables.follows.used())
