"""Erased accounts, and deleted words that must not stay published or come back."""

import json
import random
import re
from pathlib import Path

import pytest

from streamtd.core.errors import UserError
from streamtd.pipeline.explanation import explain_name
from streamtd.pipeline.reliability_feed import ReliabilityFeed
from streamtd.verdicts import traces
from tests.harness.posts import BRIDGE, FIRE, chatter, delete, erase, follow, post, story
from tests.harness.stream import Stream
from tests.window.test_matrices import messy_stream, play

REWORDED = "Police say the bridge on Harbour Road has collapsed into the river"


def latest(stream, *fields):
    return [tuple(verdict.get(field) for field in fields) for verdict in stream.verdicts()]


def test_its_posts_stop_counting_its_words_and_id_go_and_reposts_still_count():
    stream = Stream().add([*story("a", BRIDGE), *story("b", FIRE), follow("by-b", "erased-one")])
    stream.add([post("c", "erased-one", text=REWORDED), post("d", "erased-one", text="Fake!", reply_to="b")])
    stream.add([post("e", repost_of="c"), delete("a")])
    assert latest(stream, "text", "sources", "disputing_sources") == [(REWORDED, 4, 0), (FIRE, 3, 1)]
    stream.restart().add([erase("erased-one")])
    assert latest(stream, "text", "sources", "disputing_sources") == [("", 3, 0), (FIRE, 3, 0)]
    assert not re.search(rb"erased-one|Harbour|Fake", stream.save())
    with pytest.raises(UserError, match="has no"):
        explain_name(stream.restart().scope, "erased-one")


def test_an_assertion_with_no_post_left_gets_a_tombstone_even_after_it_expired():
    stream = Stream().add([*story("a", BRIDGE, reposts=1), *chatter(30)])
    assert stream.only("status") == ("expired",)
    assert stream.add([erase("by-a"), erase("by-a-0")]).only("status") == ("deleted",)


@pytest.mark.parametrize("place", range(5))
def test_the_order_of_arrival_changes_nothing_and_no_relayed_copy_brings_the_words_back(place):
    events = [*story("a", BRIDGE), post("echo", text=f"RT @ann: {BRIDGE}")]
    events.insert(place, erase("by-a"))
    stream = Stream()
    for event in events:
        stream.add([event]).restart()
    assert stream.only("text", "sources") == ("", 3)
    assert not re.search(rb'"by-a"|Harbour', stream.save())


def test_an_account_that_posts_again_starts_afresh_without_its_record():
    def after(*events):
        stream = Stream(window__retention="5d").add([post("a", "ann", text=BRIDGE), post("r", repost_of="a")])
        stream.label(False, post_id="a").add([*chatter(10 * 24), *events]).restart()
        stream.add([post("b", "ann", 11 * 24, FIRE), post("s", hours=11 * 24, repost_of="b")]).verdicts()
        (source,) = explain_name(stream.scope, "ann")
        return source["claims"], source["reliability"]

    protected = {"user_protect": {"id": "ann", "timestamp_ms": post("x", hours=10 * 24)["created_at"]}}
    (claims, reliability), (claims_if_kept, reliability_if_kept) = after(protected), after()
    assert claims == claims_if_kept == 1
    assert reliability > reliability_if_kept


def test_the_sources_topic_gets_a_null_value_even_across_a_restart():
    stream, feed = Stream(kafka__topics__sources="sources"), ReliabilityFeed()
    stream.add([*story("a", BRIDGE), erase("by-a"), erase("unknown")]).restart()
    assert feed.updates(stream.scope, stream.scope.run_round("live")) == [(b'["default","by-a"]', None)]
    assert feed.updates(stream.scope, stream.scope.run_round("live")) == []


@pytest.mark.parametrize("seed", range(5))
def test_erasing_an_account_gives_the_matrices_of_deleting_each_of_its_posts(seed):
    events = messy_stream(seed)
    deletes = [delete(event["id"]) for event in events if event.get("author") == "u3"]
    erased = play(Stream(verdicts__min_accounts=1), [*events, erase("u3")], random.Random(seed))
    deleted = play(Stream(verdicts__min_accounts=1), [*events, *deletes], random.Random(seed))
    assert erased.entries()["sc"]
    assert erased.entries() == deleted.entries()


FORGOTTEN = {
    "retention": ({"window__retention": "2d"}, chatter(200)),
    "cap": ({"window__max_events": 100, "window__max_remembered": 0}, [*chatter(1, 100), *chatter(30, 200)]),
}


@pytest.mark.parametrize("withdrawal", [delete("a"), erase("by-a")], ids=["delete", "erase"])
@pytest.mark.parametrize("cause", FORGOTTEN)
def test_a_forgotten_posts_text_is_taken_off_the_output(cause, withdrawal):
    settings, later = FORGOTTEN[cause]
    stream = Stream(**settings).add([*story("a", BRIDGE), *later])
    status, revision = stream.only("status", "revision")
    assert b"Harbour" not in stream.save()
    assert stream.restart().add([delete("a-0")]).only("status") == (status,) == ("expired",)
    assert stream.add([withdrawal]).only("status", "revision") == ("deleted", revision + 1)
    assert stream.add([withdrawal]).only("revision") == (revision + 1,)


def test_so_is_one_that_the_cap_took_from_an_assertion_that_lives_on():
    stream = Stream(window__max_events=100).add(story("a", BRIDGE, reposts=97))
    stream.verdicts()
    stream.add([post(f"more-{number}", repost_of="a-96") for number in range(2)])
    assert stream.add([delete("a")]).only("status", "text") == ("active", "")


def test_a_text_that_there_is_no_room_to_trace_is_taken_off_at_once(monkeypatch):
    monkeypatch.setattr(traces, "MOST_TRACES", 1)
    stream = Stream(window__retention="2d").add([*story("a", BRIDGE), *story("b", FIRE), *chatter(200)])
    assert sorted(latest(stream, "status")) == [("deleted",), ("expired",)]


@pytest.mark.parametrize("withdrawal", [delete("a"), erase("by-a")], ids=["delete", "erase"])
@pytest.mark.parametrize("hours", [40, 200], ids=["remembered", "forgotten"])
def test_reading_the_log_again_publishes_no_text_that_is_deleted_further_on(hours, withdrawal):
    stream = Stream(window__retention="2d").add([*chatter(0), *story("a", BRIDGE), *story("b", FIRE)])
    stream.add(chatter(hours)).restart().add([withdrawal]).verdicts()
    texts = {verdict.get("text") for verdict in stream.history}
    assert (BRIDGE in texts, FIRE in texts) == (False, True)


def test_on_a_file_a_sweep_holds_nothing_back():
    stream = Stream(window__max_events=100).add([*story("a", BRIDGE), *chatter(1, accounts=98)], paced=True)
    assert [verdict["status"] for verdict in stream.history] == ["active", "expired"]


def test_the_events_in_the_manual_do_what_it_says():
    page = (Path(__file__).parents[2] / "docs/erasure.md").read_text()
    (block,) = re.findall(r"```json\n(.*?)```", page, re.DOTALL)
    stream = Stream().add([*story("101", BRIDGE), post("102", "u7", text=REWORDED)])
    assert stream.add(list(map(json.loads, block.splitlines()))).only("text", "sources") == ("", 2)
