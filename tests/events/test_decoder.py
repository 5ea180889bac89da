import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamtd.events.decoder import Decoder
from tests.events.samples import (
    commit,
    decode,
    encode,
    frame,
    listed,
    only,
    own,
    reason,
    status,
    tweet,
    tweet_v2,
)

PAYLOADS = [
    own(text="RT @ann: Down", urls=["u"], media=True, scope="a", reply_to="2"),
    {"type": "follow", "follower": "a", "followee": "b"},
    tweet(2, retweeted_status=tweet(entities={"urls": [{"expanded_url": "u"}]})),
    {"delete": {"status": {"id": 1}}},
    {
        "data": [tweet_v2("2", referenced_tweets=[{"type": "quoted", "id": "1"}])],
        "includes": {"tweets": [tweet_v2()]},
    },
    commit("feed.post", text="Down", embed={"record": {"uri": "u"}}, facets=[{"features": [{"uri": "u"}]}]),
    commit("feed.repost", subject={"uri": "u"}),
    status("2", reblog=status(), quote={"quoted_status": status()}),
    {"event": "update", "payload": json.dumps(status())},
    {"post_id": "1", "label": True, "scope": "a"},
    {"limit": {}},
    frame("commit", **commit("feed.post", embed={"external": {"uri": "u", "title": "Down"}})["commit"]),
    frame("account", account={"active": False, "status": "deleted"}),
    {"data": {"event_type": "post.create", "payload": tweet_v2(), "includes": {"users": [{"id": "8"}]}}},
    {"data": {"user_delete": {"user": {"id": "70"}, "event_at": 1}}},
    {"data": [{"tweet_count": 1}], "meta": {}},
    {"event": "delete", "payload": "1"},
    {"event": "notification", "payload": "{}"},
]
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1e300,
    float("nan"),
    10**30,
    "",
    "\x1b[2J\ud83d",
    "x" * 600,
    [],
    [[]],
    {},
    {"id": {}},
]


def damaged(value):
    """Every copy of a payload with one value, at any depth, dropped or replaced."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for name, inner in value.items():
            yield {key: kept for key, kept in value.items() if key != name}
            yield from (value | {name: other} for other in damaged(inner))
    elif isinstance(value, list) and value:
        yield from ([other] for other in damaged(value[0]))


DAMAGED = [encode(other) for payload in PAYLOADS for other in damaged(payload) if other is not None]


def outcomes(decoded):
    found = dict(decoded.rejected)
    for scope, events in decoded.scopes.items():
        for event in listed(events):
            found.setdefault(vars(event).pop("record"), []).append((scope, event))
    return found


def check_accounted_for(records):
    for decoded in (Decoder().decode(records), Decoder().decode_labels(records)):
        assert len(outcomes(decoded)) + decoded.skipped == len(records)
        assert all(why.isprintable() and len(why) < 200 for _, why in decoded.rejected)
        for scope, events in decoded.scopes.items():
            assert "".join([scope, *events.ids, *events.authors, *events.texts]).encode()


def test_any_damaged_field_is_accounted_for():
    check_accounted_for(DAMAGED)


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(PAYLOADS), st.integers(0, 400), st.integers(0, 400), st.binary(max_size=6))
def test_any_damaged_bytes_are_accounted_for(payload, start, end, noise):
    record = encode(payload)
    check_accounted_for([record[:start] + noise + record[end:], noise, None])


def test_result_depends_on_neither_neighbours_nor_size():
    together = outcomes(decode(*DAMAGED))
    for position, record in enumerate(DAMAGED):
        assert outcomes(decode(record + b" " * 300)).get(0) == together.get(position), record


@pytest.mark.parametrize("half", [rb"\ud83d", rb"\ude00", b"\xed\xa0\xbd", b"\xf0\x9f"])
@pytest.mark.parametrize(
    "payload", [own(text="Down HALF"), tweet(text="Down HALF"), status(content="Down HALF")]
)
def test_post_with_half_an_emoji_is_kept(payload, half):
    assert only(encode(payload).replace(b"HALF", half)).text.rstrip("\ufffd") == "Down "


def test_keep_alives_are_skipped():
    assert decode(None, b"", b"\r\n").skipped == 3


def test_header_wins_over_field():
    payloads = [own(scope="a"), own(scope="a"), tweet(), tweet(scope=7), own(scope=""), own(scope=[])]
    decoded = decode(*payloads, scopes=[None, "b", "a", None, None, "b"])
    found = {scope: events.rows["record"].tolist() for scope, events in decoded.scopes.items()}
    assert found == {"a": [0, 2], "b": [1, 5], "7": [3], "default": [4]}


@pytest.mark.parametrize("scope", ["a\x00", "a\ud83d", "x" * 129])
def test_bad_header_is_rejected(scope):
    decoded = decode(own(), own(), scopes=[scope, scope])
    assert [why[:5] for _, why in decoded.rejected] == ["scope", "scope"]


def nested(levels):
    return encode(own())[:-1] + b', "x": ' + b"[" * (levels - 1) + b"1" + b"]" * (levels - 1) + b"}"


@pytest.mark.parametrize(
    ("setting", "most", "make"),
    [
        ("record_bytes", 500, lambda size: encode(own()).ljust(size)),
        ("nesting", 5, nested),
        ("nesting", 200, nested),
        ("text_length", 20, lambda size: own(text="é" * size)),
        ("id_length", 20, lambda size: own("x" * size)),
        ("id_length", 20, lambda size: own(author="x" * size)),
        ("id_length", 20, lambda size: own(reply_to="x" * size)),
        ("scope_length", 20, lambda size: own(scope="x" * size)),
    ],
)
def test_limits_are_exact(setting, most, make):
    assert decode(make(most), **{setting: most}).rejected == []
    assert f"limits.{setting}" in reason(make(most + 1), **{setting: most})


def test_very_deep_nesting():
    assert "limits.nesting" in reason(nested(100_000))


def test_rejected_record_leaves_no_event_behind():
    decoded = decode(tweet(2, "x" * 30, quoted_status=tweet()), own("3"), text_length=20)
    assert (decoded.scopes["default"].ids, len(decoded.rejected)) == (["3"], 1)
