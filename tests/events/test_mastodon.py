import json

import pytest

from streamtd.core.keys import key_of
from streamtd.events.columns import DELETE, EMBEDDED, HAS_MEDIA, HAS_URL, QUOTE, REPLY, REPOST
from tests.events.samples import events_of, only, status

TAG = '<a href="https://town.example/tags/news" class="mention hashtag" rel="tag">#<span>news</span></a>'
LINK = '<a href="https://a.example/b"><span class="invisible">https://</span><span>a.example/b</span></a>'


@pytest.mark.parametrize(
    ("content", "text", "flags"),
    [
        ("<p>One<br />two</p><p>&lt;b&gt; &amp;amp;</p>", "One\ntwo\n<b> &amp;", 0),
        (f"<p>Down {TAG}</p>", "Down #news", 0),
        (f"<p>Down {LINK}</p>", "Down https://a.example/b", HAS_URL),
    ],
)
def test_html_becomes_text(content, text, flags):
    event = only(status(content=content))
    assert (event.text, event.flags) == (text, flags)


def test_account_is_the_same_seen_from_any_server():
    remote = {"id": "99", "acct": "ann@town.example", "url": "https://town.example/@ann"}
    assert only(status()).author == only(status(account=remote)).author == "ann@town.example"


def test_boost_brings_its_original_first():
    original, boost = events_of(status("2", "", reblog=status(media_attachments=[{"type": "image"}])))
    assert (original.id, original.text, original.flags) == ("1", "Bridge is down", EMBEDDED | HAS_MEDIA)
    assert (boost.kind, boost.parent, boost.text) == (REPOST, key_of("1"), "")


def test_reply():
    event = only(status(2, in_reply_to_id=1))
    assert (event.kind, event.parent) == (REPLY, key_of("1"))


def test_quote_drops_its_fallback_link():
    content = f'<p class="quote-inline">RE: {LINK}</p><p>Not so</p>'
    _, quote = events_of(status("2", content, quote={"state": "accepted", "quoted_status": status()}))
    assert (quote.kind, quote.parent, quote.text, quote.flags) == (QUOTE, key_of("1"), "Not so", 0)


def test_streaming_messages():
    posted, gone = events_of(
        {"event": "update", "payload": json.dumps(status())}, {"event": "delete", "payload": "1"}
    )
    assert (posted.text, gone.kind, gone.id) == ("Bridge is down", DELETE, "1")


def test_half_an_emoji_inside_a_streaming_message():
    assert (
        only({"event": "update", "payload": json.dumps(status(content="Down \ud83d"))}).text == "Down \ufffd"
    )


@pytest.mark.parametrize(
    ("fields", "embedded"),
    [
        ({"quote": {"state": "accepted", "quoted_status_id": "1"}}, []),
        ({"quote_id": "1", "quote": status()}, ["1"]),
        ({"quote_id": "1", "quote": None}, []),
        ({"quote": status()}, ["1"]),
        ({"pleroma": {"quote_id": "1", "quote": status()}}, ["1"]),
        ({"pleroma": {"quote_id": "1", "quote": None}}, []),
    ],
)
def test_each_servers_quote_keeps_its_parent(fields, embedded):
    *carried, quote = events_of(status("2", "Not so", **fields))
    assert ([event.id for event in carried], quote.kind, quote.parent) == (embedded, QUOTE, key_of("1"))


def test_a_content_warning_and_a_link_card_are_part_of_the_text():
    event = only(status(content=LINK, spoiler_text="Hoax", card={"title": "Bridge is down"}))
    assert event.text == "Hoax\nhttps://a.example/b\nBridge is down"
