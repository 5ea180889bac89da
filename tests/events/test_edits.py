"""An edited version is an ordinary post, under its first id, with the time of the edit."""

import json

import pytest

from streamtd.core.keys import key_of
from streamtd.events.columns import ALIAS, EMBEDDED, HAS_URL, ORIGINAL, REPLY, REPOST
from tests.events.samples import (
    WHEN,
    WHEN_MS,
    commit,
    decode,
    events_of,
    frame,
    only,
    own,
    reason,
    status,
    tweet,
    tweet_v2,
)

LATER, LATER_MS = "2014-10-25T13:56:00Z", WHEN_MS + 3 * 86_400_000
UPDATE = commit("feed.post", "update", text="Bridge is up")


def message(event, **fields):
    return {"event": event, "payload": json.dumps(status(**fields))}


@pytest.mark.parametrize(
    "payload",
    [
        own(text="Bridge is up", edited_at=LATER),
        own(text="Bridge is up", edited_at=LATER_MS / 1000),
        status(content="Bridge is up", edited_at=LATER),
        message("status.update", content="Bridge is up", edited_at=LATER),
        UPDATE | {"time_us": LATER_MS * 1000},
        frame("commit", **UPDATE["commit"], time=LATER),
    ],
)
def test_an_edit_keeps_the_time_of_the_post(payload):
    event = only(payload)
    assert (event.kind, event.text, event.time, event.edited) == (ORIGINAL, "Bridge is up", WHEN_MS, LATER_MS)


@pytest.mark.parametrize(
    "payload",
    [
        own(),
        *(own(edited_at=gap) for gap in (None, "", " ", 0, float("nan"))),
        status(edited_at=None),
        message("status.update"),
        commit("feed.post", text="Down"),
        tweet(1, edit_history={"initial_tweet_id": "1"}),
        tweet_v2("1", edit_history_tweet_ids=["1", "2"]),
    ],
)
def test_a_first_version_is_no_edit(payload):
    assert only(payload).edited == 0


def test_an_edit_among_other_posts_keeps_its_kind_parent_and_flags():
    edit = own("2", reply_to="1", text="See https://a.example", edited_at=LATER)
    assert [(e.kind, e.flags, e.edited) for e in events_of(own("1"), edit, own("3"))] == [
        (ORIGINAL, 0, 0),
        (REPLY, HAS_URL, LATER_MS),
        (ORIGINAL, 0, 0),
    ]
    assert only(edit).parent == key_of("1")


def test_a_boost_brings_the_edited_status():
    events = events_of(status("2", reblog=status("1", edited_at=LATER)))
    assert [(e.kind, e.flags, e.edited) for e in events] == [(ORIGINAL, EMBEDDED, LATER_MS), (REPOST, 0, 0)]


@pytest.mark.parametrize(
    ("first_id", "posted"),
    [
        ("1", WHEN_MS),
        (str((WHEN_MS - 60_000 - 1_288_834_974_657) << 22), WHEN_MS - 60_000),
        (str(2**62), WHEN_MS),
    ],
    ids=["serial number", "snowflake", "snowflake after the edit"],
)
def test_an_edited_tweet_counts_under_its_first_id(first_id, posted):
    for payload in (
        tweet(2, edit_history={"initial_tweet_id": first_id}),
        {
            "data": tweet_v2("2", edit_history_tweet_ids=[first_id, "2"]),
            "includes": {"tweets": [tweet_v2(first_id)]},
        },
        tweet_v2("2", edit_history_post_ids=[first_id, "2"]),
    ):
        post, alias = events_of(payload)
        assert (post.kind, post.id, post.time, post.edited) == (ORIGINAL, first_id, posted, WHEN_MS)
        assert (alias.kind, alias.id, alias.parent, alias.edited) == (ALIAS, "2", key_of(first_id), 0)


def test_a_notice_of_an_edit_only_links_the_ids():
    event = only({"data": {"tweet_edit": {"tweet": {"id": "2"}, "initial_tweet_id": "1", "event_at": WHEN}}})
    assert (event.kind, event.id, event.parent) == (ALIAS, "2", key_of("1"))


def test_a_version_that_is_not_public_is_skipped():
    decoded = decode(message("status.update", visibility="private", edited_at=LATER))
    assert (decoded.scopes, decoded.skipped) == ({}, 1)


@pytest.mark.parametrize("value", ["soon", [], 1e30])
def test_a_bad_time_of_edit_is_named(value):
    assert "edited_at: " in reason(own(edited_at=value))
