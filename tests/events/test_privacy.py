"""What a platform keeps from the public gives no post, and what it withdraws gives a delete or an erasure."""

import json

import pytest

from streamtd.events.columns import DELETE, ERASE, NO_TIME, QUOTE, REPOST
from tests.events.samples import WHEN, WHEN_MS, decode, events_of, frame, only, own, status, tweet, tweet_v2

PROTECTED = {"id": "70", "protected": True}
PLACEHOLDERS = [
    "This Tweet from @ann has been withheld in response to a report from the copyright holder. Learn more.",
    "This Post from @ann has been withheld in Germany based on local law(s). Learn more.",
    "@ann's account has been withheld in India in response to a legal demand. Learn more.",
    "@ann's account is temporarily unavailable because it violates the Twitter Media Policy. Learn more.",
]


@pytest.mark.parametrize(
    "payload",
    [
        *(status(visibility=circle) for circle in ("private", "direct", "local", "list:1", "limited")),
        status(visibility="public", local_only=True),
        status("2", visibility="private", reblog=status()),
        {"event": "update", "payload": json.dumps(status(visibility="private"))},
        tweet(user=PROTECTED),
        tweet(withheld_copyright=True),
        tweet_v2(author=PROTECTED),
        tweet_v2(withheld={"copyright": True}),
        {"data": tweet_v2(), "includes": {"users": [PROTECTED]}},
        {
            "data": {
                "event_type": "post.create",
                "payload": tweet_v2(),
                "includes": {"users": [{"data": PROTECTED}]},
            }
        },
        *(make(text=text) for make in (tweet, tweet_v2, own) for text in PLACEHOLDERS),
    ],
)
def test_hidden_posts_are_skipped(payload):
    decoded = decode(payload)
    assert (decoded.scopes, decoded.skipped) == ({}, 1)


@pytest.mark.parametrize(
    "payload",
    [
        status(visibility="unlisted"),
        tweet(withheld_in_countries=["DE"], user={"id": 70, "protected": False}),
        tweet(text="The report has been withheld in Kelmouth. Learn more."),
    ],
)
def test_public_posts_are_read(payload):
    assert only(payload).text


RETWEET = tweet_v2("2", "RT @ann: Bridge is down", author_id="8")


@pytest.mark.parametrize(
    ("payload", "kind", "text"),
    [
        (tweet(2, "RT @ann: Bridge is down", retweeted_status=tweet(user=PROTECTED)), REPOST, ""),
        (tweet(2, "No", quoted_status=tweet(user=PROTECTED)), QUOTE, "No"),
        (status("2", "No", quote={"quoted_status": status(visibility="private")}), QUOTE, "No"),
        (
            {
                "data": RETWEET | {"referenced_tweets": [{"type": "retweeted", "id": "1"}]},
                "includes": {"tweets": [tweet_v2()], "users": [PROTECTED]},
            },
            REPOST,
            "",
        ),
    ],
)
def test_a_hidden_post_is_not_read_out_of_a_public_one(payload, kind, text):
    event = only(payload)
    assert (event.id, event.kind, event.text) == ("2", kind, text)


@pytest.mark.parametrize(
    "notice",
    [
        *({name: {"status": {"id": 2, "id_str": "1"}}} for name in ("delete", "drop", "status_withheld")),
        {"status_withheld": {"id": 1, "user_id": 70, "withheld_in_countries": ["DE"]}},
        *(
            {"data": {name: {"tweet": {"id": "1", "author_id": "70"}}}}
            for name in ("delete", "drop", "withheld")
        ),
        {"data": {"event_type": "post.delete", "payload": {"id": "1", "author_id": "70"}}},
        {"id": "1", "action": "delete", "reason": "bounced"},
    ],
)
def test_a_withdrawn_post_is_deleted(notice):
    event = only(notice)
    assert (event.kind, event.id) == (DELETE, "1")


USER_NOTICES = ("user_delete", "user_suspend", "user_protect", "user_withheld")


def account(**fields):
    return {"did": "70", "time_us": WHEN_MS * 1000, "kind": "account", "account": fields}


@pytest.mark.parametrize(
    ("notice", "time"),
    [
        ({"type": "erase", "author": 70}, NO_TIME),
        *(({name: {"id": 70, "timestamp_ms": str(WHEN_MS)}}, WHEN_MS) for name in USER_NOTICES),
        ({"user_withheld": {"user": {"id_str": "70"}}}, NO_TIME),
        *(({"data": {name: {"user": {"id": "70"}, "event_at": WHEN}}}, WHEN_MS) for name in USER_NOTICES),
        *(
            (account(active=False, status=why), WHEN_MS)
            for why in ("deleted", "takendown", "deactivated", None)
        ),
        (frame("account", did="70", account={"active": False, "status": "suspended"}), WHEN_MS),
    ],
)
def test_a_withdrawn_account_is_erased(notice, time):
    event = only(notice)
    assert (event.kind, event.author, event.time) == (ERASE, "70", time)


def test_an_account_that_is_active_or_only_out_of_step_is_left_alone():
    assert decode(account(active=True), account(active=False, status="throttled")).skipped == 2


@pytest.mark.parametrize("why", ["deleted", "deactivated", "suspended", "protected"])
def test_a_batch_result_may_name_a_post_or_an_account(why):
    gone, erased = events_of({"id": "70", "action": "delete", "reason": why})
    assert (gone.kind, gone.id, erased.kind, erased.author) == (DELETE, "70", ERASE, "70")
