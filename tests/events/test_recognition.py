"""Which format reads a record, and that nothing but a known notice is skipped."""

import json
from itertools import permutations

import pytest

from streamtd.core.keys import key_of
from streamtd.events.columns import REPLY
from streamtd.events.decoder import Decoder
from tests.events.samples import commit, decode, encode, only, own, reason, status, tweet, tweet_v2

REPLIED = [{"type": "replied_to", "id": "9"}]
ENRICHED = {
    "v1.1 with an author": (tweet(in_reply_to_status_id=9, author="ann"), "70"),
    "v1.1 with an author_id": (tweet(in_reply_to_status_id=9, author_id="5"), "70"),
    "v2 with an author": (tweet_v2(referenced_tweets=REPLIED, author="ann"), "70"),
    "v2 with a user": (tweet_v2(referenced_tweets=REPLIED, user={"id": 5}), "70"),
    "Mastodon with an author": (status(in_reply_to_id="9", author="ann"), "ann@town.example"),
    "ours with an author_id": (own(reply_to="9", text="No", author_id="5"), "u7"),
    "ours with a user": (own(reply_to="9", text="No", user={"id_str": "5"}), "u7"),
    "ours with the raw message": (own(reply_to="9", data=tweet_v2("5")), "u7"),
    "ours with the raw commit": (own(reply_to="9") | commit("feed.like"), "u7"),
}


@pytest.mark.parametrize("name", ENRICHED)
@pytest.mark.parametrize("padding", [b"", b" " * 300], ids=["small", "big"])
def test_neither_the_order_of_keys_nor_the_size_decides_the_format(name, padding):
    payload, author = ENRICHED[name]
    for leading in permutations(payload, 2):
        record = json.dumps(dict.fromkeys(leading) | payload, separators=(",", ":")).encode()
        event = only(record + padding)
        assert (event.kind, event.parent, event.author) == (REPLY, key_of("9"), author), leading


@pytest.mark.parametrize("post", [own(), tweet(), tweet_v2(), status(), commit("feed.post", text="Down")])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda post: {"event": "created", "payload": post},
        lambda post: {"meta": {"query": "bridge"}, "tweet": post},
        lambda post: {"data": {"search": {"entries": [{"result": post}]}}},
        lambda post: {"data": [{"node": post}], "meta": {}},
        lambda post: {"data": [], "results": [post]},
        lambda post: {"data": [], "includes": {"tweets": [post]}},
        lambda post: {"statuses": [], "more": [post]},
        lambda post: {"limit": 100, "items": [post]},
        lambda post: {"errors": [], "info": post},
        lambda post: {"$type": "message", "payload": {"item": post}},
        lambda post: {"data": {"event_type": "story.create", "payload": post}},
    ],
)
def test_a_wrapped_post_is_refused_and_the_reason_says_where_it_lies(post, wrap):
    assert "seems to hold a post" in reason(wrap(post))


@pytest.mark.parametrize(
    "payload",
    [
        {},
        {"event": "created", "payload": json.dumps(own())},
        {"data": json.dumps(own())},
        {"meta": {}, "body": "Bridge is down"},
        {"title": "Bridge is down"},
        {"data": {"user_vanish": {"user": {"id": "70"}}}},
        {"user_delete": {}},
        {"did": "did:plc:a", "time_us": 1, "kind": "commit", "record": {"text": "Down"}},
        {"$type": "message", "payload": {"$type": "network.bsky.jetstream.subscribeEvents#commit"}},
        {"data": {"event_type": "post.create", "payload": {"id": "1"}}},
        {"data": {"event_type": "follow.follow", "payload": {}}},
    ],
)
def test_what_is_no_known_notice_is_refused(payload):
    assert reason(payload)


@pytest.mark.parametrize(
    "notice",
    [
        {"limit": {"track": 3}, "scope": "storm"},
        {"disconnect": {"code": 4, "reason": "stall"}},
        {"delete": {"favorite": {"tweet_id": 1, "user_id": 70}}},
        {"direct_message": {"id": 1, "text": "Between us"}},
        {"user_unprotect": {"id": 70}},
        {"statuses": [], "search_metadata": {"count": 15}},
        {"data": [{"start": "2021", "tweet_count": 3}] * 20, "meta": {}, "__twarc": {}},
        {"data": [{"id": "70", "name": "Ann", "username": "ann"}], "meta": {}},
        {"data": [], "meta": {"result_count": 0}},
        {"data": {"undrop": {"tweet": {"id": "1"}}}},
        {"meta": {"result_count": 0}},
        {"errors": [{"title": "operational-disconnect"}]},
        {"title": "Too Many Requests", "detail": "Too Many Requests", "type": "about:blank", "status": 429},
        {"id": "1", "action": "delete", "reason": "scrub_geo"},
        {"data": {"event_type": "dm.received", "payload": {"text": "Between us"}}},
        {"data": {"event_type": "follow.unfollow", "payload": {}}},
        {"$type": "message", "payload": {"$type": "network.bsky.jetstream.subscribeEvents#sync"}},
        {"stream": ["user"], "event": "notification", "payload": "{}"},
        {"event": "filters_changed"},
    ],
)
def test_known_notices_are_skipped(notice):
    decoded = decode(notice)
    assert (decoded.scopes, decoded.skipped, decoded.rejected) == ({}, 1, [])


@pytest.mark.parametrize("field", ["id", "author", "reply_to", "assertion", "scope"])
def test_an_id_in_latin_1_is_refused_rather_than_merged_with_another(field):
    assert "not UTF-8" in reason(encode(own() | {field: "NAME"}).replace(b"NAME", b"Jos\xe9"))


def test_so_is_a_labels():
    ((_, why),) = Decoder().decode_labels([b'{"source": "Jos\xe9", "label": true}']).rejected
    assert "not UTF-8" in why


def test_spaces_round_an_id_or_a_scope_are_not_part_of_it():
    plain = own("1", author="ann", reply_to="9", assertion="k", scope="storm")
    spaced = {name: f" {value}\u00a0\t" for name, value in plain.items()}
    decoded = decode(plain, spaced, plain, scopes=[None, None, " storm "])
    ((scope, events),) = decoded.scopes.items()
    assert (scope, events.ids, events.authors) == ("storm", ["1"] * 3, ["ann"] * 3)
    assert len(set(events.rows[["parent", "assertion"]].tolist())) == 1
    labels = Decoder().decode_labels(
        [b'{"source": " ann ", "post_id": " ", "label": true, "scope": "storm "}']
    )
    assert labels.scopes["storm"].ids == ["ann"]
