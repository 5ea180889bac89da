import pytest

from streamtd.core.keys import key_of
from streamtd.events.columns import (
    EMBEDDED,
    FOLLOW,
    HAS_MEDIA,
    HAS_URL,
    ORIGINAL,
    QUOTE,
    REPLY,
    REPOST,
)
from tests.events.samples import WHEN_MS, events_of, only, reason, tweet, tweet_v2


def links(*urls):
    return {"urls": [{"expanded_url": url} for url in urls]}


def refers(how, id, **fields):
    return {"referenced_tweets": [{"type": how, "id": id, **fields}]}


def outline(payload):
    return [(event.kind, event.id, event.text, event.flags) for event in events_of(payload)]


def test_v1_prefers_the_exact_id():
    event = only(tweet(text="A &amp; B") | {"id": 2**53, "id_str": str(2**53 + 1)})
    assert (event.id, event.author, event.time, event.text) == (str(2**53 + 1), "70", WHEN_MS, "A & B")


def test_v1_retweet_brings_its_whole_original_first():
    extended = {"full_text": "Bridge is down, all lanes", "entities": {"media": [{}]}}
    original = tweet(1, "Bridge is…", entities=links("https://a.example"), extended_tweet=extended)
    assert outline(tweet(2, "RT @ann: Bri…", retweeted_status=original)) == [
        (ORIGINAL, "1", "Bridge is down, all lanes", EMBEDDED | HAS_MEDIA),
        (REPOST, "2", "", 0),
    ]


def test_v1_retweet_of_a_bare_id_keeps_its_text():
    assert outline(tweet(2, "RT @ann: Down", retweeted_status={"id": 1})) == [(REPOST, "2", "Down", 0)]


def test_v1_retweet_of_a_quote():
    quote = tweet(2, "No", quoted_status=tweet(1), entities=links("https://twitter.com/ann/status/1?s=20"))
    events = events_of(tweet(3, retweeted_status=quote, quoted_status=tweet(1)))
    assert [(event.kind, event.parent, event.flags) for event in events] == [
        (ORIGINAL, 0, EMBEDDED),
        (QUOTE, key_of("1"), EMBEDDED),
        (REPOST, key_of("2"), 0),
    ]


def test_v1_reply_with_a_link():
    event = only(tweet(2, full_text="See", in_reply_to_status_id=1, entities=links("https://a.example")))
    assert (event.kind, event.parent, event.flags, event.text) == (REPLY, key_of("1"), HAS_URL, "See")


def test_v1_search_results_come_oldest_first():
    assert [event.id for event in events_of({"statuses": [tweet(2), tweet(1)]})] == ["1", "2"]


RETWEET = tweet_v2("2", "RT @ann: Bri…", **refers("retweeted", "1"))


@pytest.mark.parametrize(
    "payload",
    [
        {"data": RETWEET, "includes": {"tweets": [tweet_v2("1"), tweet_v2("8")]}},
        {"data": [RETWEET], "includes": {"tweets": [tweet_v2("1")]}, "meta": {}},
        RETWEET | refers("retweeted", **tweet_v2("1")),
        {
            "data": tweet_v2("2", referenced_posts=RETWEET["referenced_tweets"]),
            "includes": {"posts": [tweet_v2()]},
        },
    ],
)
def test_v2_retweet_brings_its_original_first(payload):
    assert outline(payload) == [(ORIGINAL, "1", "Bridge is down", EMBEDDED), (REPOST, "2", "", 0)]


def test_v2_retweet_whose_target_is_missing():
    assert outline({"data": RETWEET, "errors": [{}]}) == [(REPOST, "2", "Bri…", 0)]


def test_v2_page_gives_each_tweet_once():
    page = {"data": [RETWEET, tweet_v2("1")], "includes": {"tweets": [tweet_v2("1")]}}
    assert outline(page) == [(ORIGINAL, "1", "Bridge is down", 0), (REPOST, "2", "", 0)]


def test_v2_page_with_a_long_circle_of_replies():
    page = [tweet_v2(str(n), **refers("replied_to", str((n + 1) % 3000))) for n in range(3000)]
    assert sorted(int(event.id) for event in events_of({"data": page})) == list(range(3000))


def test_v2_long_text_and_own_image():
    note = {"text": "The whole text", "entities": links("https://x.com/ann/status/1/photo/1")}
    event = only(tweet_v2(text="The…", note_tweet=note, attachments={"media_keys": ["3_1"]}))
    assert (event.text, event.flags) == ("The whole text", HAS_MEDIA)


def test_v2_without_entities_discounts_the_quote_link():
    quote = refers("quoted", "9")
    assert only(tweet_v2(text="No https://t.co/a", **quote)).flags == 0
    assert only(tweet_v2(text="No https://t.co/a https://t.co/b", **quote)).flags == HAS_URL


def test_v2_time_comes_from_the_id_but_the_author_is_needed():
    bare = {"id": str((WHEN_MS - 1_288_834_974_657) << 22), "text": "Down"}
    assert only({"data": bare | {"author_id": "70"}}).time == WHEN_MS
    assert reason({"data": bare}) == "X v2: data.author_id: Field required"


@pytest.mark.parametrize("name", ["post.create", "post.mention.create"])
def test_activity_stream_gives_posts_with_what_they_include(name):
    data = {"event_uuid": "7", "event_type": name, "payload": RETWEET, "includes": {"tweets": [tweet_v2()]}}
    assert outline({"data": data}) == [(ORIGINAL, "1", "Bridge is down", EMBEDDED), (REPOST, "2", "", 0)]


def test_activity_stream_gives_follows():
    users = {"source": {"data": {"id": "8"}}, "target": {"id": "70"}}
    event = only({"data": {"event_type": "follow.follow", "payload": users}})
    assert (event.kind, event.author, event.id) == (FOLLOW, "8", "70")


def test_a_bare_link_states_its_title():
    entities = {"urls": [{"expanded_url": "https://a.example", "title": "Bridge is down"}]}
    assert only(tweet_v2(text="https://t.co/a", entities=entities)).text == "https://t.co/a\nBridge is down"
