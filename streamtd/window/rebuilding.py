"""Derive every index from the posts and follows alone: after loading, and after rows were dropped."""

from streamtd.core.compiled import compiled
from streamtd.core.keys import NO_KEY
from streamtd.core.table import NONE, end
from streamtd.window.attachment import list_under_author, note_wording, sample_count
from streamtd.window.cells import enter
from streamtd.window.influence import add_follow
from streamtd.window.layout import ASSERTION_COUNTS, COUNTS, SAMPLED, Tables, Views, unpair


@compiled
def _index(tables: Views) -> None:
    posts = tables.posts.rows
    for slot in range(end(tables.posts)):
        post = posts[slot]
        if post.key == NO_KEY:
            continue
        list_under_author(tables.accounts, post, slot)
        if post.assertion != NONE:
            note_wording(tables.wordings, post)
            if post.flags & SAMPLED:
                tables.assertions.rows[post.assertion].samples[sample_count(post.stance)] += 1
            if post.flags & COUNTS:
                enter(tables, slot)
        elif post.parent != NONE:
            post.next, posts[post.parent].waiting = posts[post.parent].waiting, slot
    for follow in tables.follows.rows[: end(tables.follows)]:
        if follow.key != NO_KEY:
            add_follow(tables, *unpair(follow.key))


def rebuild(tables: Tables) -> None:
    for index in (tables.cells, tables.edges, tables.wordings):
        index.clear()
    tables.posts.rows["next"] = tables.posts.rows["waiting"] = NONE
    tables.accounts.rows["influence"] = tables.accounts.rows["latest_post"] = NONE
    for name, *_ in ASSERTION_COUNTS:
        tables.assertions.rows[name] = 0
    tables.wordings.reserve(int((tables.posts.rows["wording"] != 0).sum()))
    _index(tables.reserve(0))
