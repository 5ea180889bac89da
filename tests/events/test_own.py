import jsonschema
import pytest

from streamtd.core.keys import NO_KEY, key_of
from streamtd.events.columns import (
    DELETE,
    ECHO,
    FOLLOW,
    HAS_MEDIA,
    HAS_URL,
    NO_TIME,
    ORIGINAL,
    QUOTE,
    REPLY,
    REPOST,
)
from streamtd.events.own import event_schema
from tests.events.samples import WHEN_MS, decode, events_of, only, own, reason


def test_post_fills_every_column():
    events = decode(own(text="Down", urls=["https://a.example"], media=True, assertion="k")).scopes["default"]
    flags = HAS_URL | HAS_MEDIA
    assert events.rows.tolist() == [
        (key_of("1"), key_of("u7"), NO_KEY, key_of("k"), WHEN_MS, 0, 0, ORIGINAL, flags, b"")
    ]
    assert (events.ids, events.authors, events.texts) == (["1"], ["u7"], ["Down"])


@pytest.mark.parametrize(("field", "kind"), [("repost_of", REPOST), ("reply_to", REPLY), ("quote_of", QUOTE)])
@pytest.mark.parametrize("parent", ["9", 9, 9.0])
def test_reactions_name_their_parent(field, kind, parent):
    event = only(own(**{field: parent}))
    assert (event.kind, event.parent, event.text) == (kind, key_of("9"), "")


@pytest.mark.parametrize("gap", [None, "", float("nan")])
def test_gaps_are_absent_values(gap):
    event = only(own(reply_to=gap, text=gap, assertion=gap))
    assert (event.kind, event.parent, event.assertion, event.text) == (ORIGINAL, NO_KEY, NO_KEY, "")


def test_delete_and_follow():
    gone, follows = events_of(own(type="delete"), {"type": "follow", "follower": 8, "followee": "u7"})
    assert (gone.kind, gone.id, gone.time) == (DELETE, "1", NO_TIME)
    assert (follows.kind, follows.author, follows.id) == (FOLLOW, "8", "u7")


def test_integer_ids_are_exact():
    ids = [2**53, 2**53 + 1, 10**30 + 1]
    assert [event.id for event in events_of(*map(own, ids))] == list(map(str, ids))


@pytest.mark.parametrize("size", [1, 1000])
def test_unknown_fields_are_ignored_even_if_another_format_has_them(size):
    extra = {
        "data": {"text": "x" * size},
        "user": "ann",
        "account": 1,
        "did": 2,
        "label": True,
        "source": "web",
    }
    assert only(extra | own(text="Down")).text == "Down"


@pytest.mark.parametrize(
    "spelling",
    [
        *("2014-10-22T15:56:00+02:00", "2014-10-22 13:56", "2014-10-22 13:56:00 UTC", "2014-10-22t13:56:00z"),
        *("2014-10-22T13:56:00.000000001Z", "Wed Oct 22 09:56:00 -0400 2014", "20141022135600"),
        *(
            WHEN_MS // 1000,
            WHEN_MS / 1000,
            WHEN_MS,
            WHEN_MS * 1000,
            WHEN_MS * 10**6,
            str(WHEN_MS),
            "1413986160",
        ),
    ],
)
def test_spellings_of_time(spelling):
    assert only(own(created_at=spelling)).time == WHEN_MS


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        ({"id": "1", "author": "u7"}, "created_at: Field required"),
        (own(""), "id: must be"),
        (own(True), "id: must be"),
        (own(5.2e17), "id: must be"),
        (own(text=5), "text: must be"),
        (own(type="like"), "type:"),
        (own(reply_to="1"), "its own parent"),
        (own(created_at="01/02/2024"), "created_at: not a time"),
        (own(created_at="0001-01-01T00:00:00Z"), "created_at: not between"),
        (own(created_at=float("nan")), "created_at"),
        (own(created_at=10**400), "created_at"),
        ({"type": "follow", "follower": "a"}, "followee: Field required"),
        ({"type": "delete"}, "id: Field required"),
    ],
)
def test_reason_names_the_field(payload, expected):
    assert expected in reason(payload)


@pytest.mark.parametrize(
    ("text", "kept", "flags"),
    [
        ("RT @ann: Bridge down", "Bridge down", ECHO),
        ("rt @ann: RT @bob_2 Bridge down", "Bridge down", ECHO),
        ("MT @ann: Bridge down", "Bridge down", ECHO),
        ("RT @ann桥塌了", "桥塌了", ECHO),
        ("RT @ann:桥塌了", "桥塌了", ECHO),
        ("“@ann: Bridge down”", "Bridge down”", ECHO),
        ("Awful RT @ann: Bridge down", "Awful RT @ann: Bridge down", ECHO),
        ("@ann the SMART @bob saw it", "@ann the SMART @bob saw it", 0),
        ("Fire &amp; smoke &#39;now&#39;", "Fire & smoke 'now'", 0),
        ("See https://a.example/?x=1&copy=2", "See https://a.example/?x=1&copy=2", HAS_URL),
    ],
)
def test_text_shows_relays_and_links(text, kept, flags):
    event = only(own(text=text))
    assert (event.kind, event.text, event.flags) == (ORIGINAL, kept, flags)


def test_repost_keeps_its_text_without_the_prefix():
    event = only(own(repost_of="9", text="RT @ann: Bridge down"))
    assert (event.text, event.flags) == ("Bridge down", 0)


def test_schema_agrees_with_the_decoder():
    validator = jsonschema.Draft202012Validator(event_schema())
    validator.check_schema(event_schema())
    good = [
        own(7, text=None, scope="a"),
        {"type": "delete", "id": "1"},
        {"type": "follow", "follower": 1, "followee": 2},
    ]
    bad = [{"id": "1"}, own(""), own(urls="x"), {"type": "follow"}]
    assert [validator.is_valid(payload) for payload in good + bad] == [True] * 3 + [False] * 4
    assert [position for position, _ in decode(*good, *bad).rejected] == [3, 4, 5, 6]


@pytest.mark.parametrize(
    ("tag", "code"),
    [("pt", b"pt"), ("PT-br", b"pt"), ("und", b""), ("", b""), (None, b""), (7, b""), ("é", b"")],
)
def test_a_language_tag_is_cut_to_its_code_and_never_refuses_a_post(tag, code):
    assert decode(own(text="Olá", lang=tag)).scopes["default"].rows["language"].tolist() == [code]
