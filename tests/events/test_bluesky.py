import pytest

from streamtd.core.keys import key_of
from streamtd.events.columns import DELETE, FOLLOW, HAS_MEDIA, HAS_URL, ORIGINAL, QUOTE, REPLY, REPOST
from tests.events.samples import WHEN_MS, commit, decode, frame, only, reason

OTHER = {"uri": "at://did:plc:b/app.bsky.feed.post/p"}
IMAGES = {"$type": "app.bsky.embed.images"}


@pytest.mark.parametrize(
    ("record", "kind", "flags"),
    [
        ({}, ORIGINAL, 0),
        ({"embed": IMAGES}, ORIGINAL, HAS_MEDIA),
        ({"embed": {"$type": "app.bsky.embed.external"}}, ORIGINAL, HAS_URL),
        ({"facets": [{"features": [{"uri": "https://a.example"}]}]}, ORIGINAL, HAS_URL),
        ({"facets": [{"features": [{"tag": "news"}]}]}, ORIGINAL, 0),
        ({"embed": {"record": {"uri": "at://did:plc:b/app.bsky.graph.list/l"}}}, ORIGINAL, 0),
        ({"reply": {"parent": OTHER, "root": {"uri": "at://root"}}}, REPLY, 0),
        ({"embed": {"record": OTHER}}, QUOTE, 0),
        ({"embed": {"record": {"record": OTHER}, "media": IMAGES}}, QUOTE, HAS_MEDIA),
    ],
)
def test_posts(record, kind, flags):
    event = only(commit("feed.post", text="Down", **record))
    assert (event.id, event.author, event.text) == (
        "at://did:plc:a/app.bsky.feed.post/k",
        "did:plc:a",
        "Down",
    )
    assert (event.kind, event.flags, event.time) == (kind, flags, WHEN_MS)
    assert event.parent == (0 if kind == ORIGINAL else key_of(OTHER["uri"]))


def test_repost_and_its_delete():
    repost, gone = only(commit("feed.repost", subject=OTHER)), only(commit("feed.repost", "delete"))
    assert (repost.kind, repost.parent, gone.kind, gone.id) == (
        REPOST,
        key_of(OTHER["uri"]),
        DELETE,
        repost.id,
    )


def test_follow():
    event = only(commit("graph.follow", subject="did:plc:b"))
    assert (event.kind, event.author, event.id) == (FOLLOW, "did:plc:a", "did:plc:b")


@pytest.mark.parametrize("stated", ["2099-01-01T00:00:00Z", "1970-01-01T00:00:00Z", "soon", None])
def test_implausible_time_gives_way_to_the_relay(stated):
    assert only(commit("feed.post", createdAt=stated)).time == WHEN_MS + 2000


@pytest.mark.parametrize(
    "message",
    [
        commit("feed.post", text="No", langs=["pt"], reply={"parent": OTHER}),
        commit("feed.repost", subject=OTHER),
        commit("feed.post", "delete"),
        commit("graph.follow", subject="did:plc:b"),
    ],
)
def test_both_versions_give_the_same(message):
    assert only(frame("commit", **message["commit"])) == only(message)


@pytest.mark.parametrize(
    ("own_text", "uri", "text"),
    [
        ("", "https://a.example", "Bridge is down"),
        (
            "Look at this a.example/bri... #news",
            "https://a.example",
            "Look at this a.example/bri... #news\nBridge is down",
        ),
        ("The ferry is cancelled as well", "https://a.example", "The ferry is cancelled as well"),
        ("ha", "https://a.example/cat.gif?hh=200", "ha"),
    ],
)
def test_a_link_card_speaks_for_a_post_with_little_to_say(own_text, uri, text):
    card = {"$type": "app.bsky.embed.external", "external": {"uri": uri, "title": "Bridge is down"}}
    assert only(commit("feed.post", text=own_text, embed=card)).text == text


def test_the_rest_is_skipped():
    identity = {"did": "did:plc:a", "time_us": 1, "kind": "identity", "identity": {}}
    assert decode(commit("feed.like", text={}), commit("graph.follow", "delete"), identity).skipped == 3


def test_broken_record_is_rejected():
    assert reason(commit("feed.repost")) == "Bluesky: subject.uri: Field required"
