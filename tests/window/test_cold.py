"""What has expired leaves the process, and comes back when it is named, with no effect on any verdict."""

import json
import random

import numpy as np
import pytest

from streamtd.core.keys import keys_of
from streamtd.evaluation.simulator import Simulation, simulate
from streamtd.pipeline.explanation import explain_name
from streamtd.window import matchable, schedule, sweeping
from streamtd.window.cold import archive
from streamtd.window.cold.directory import Directory
from tests.harness.posts import BRIDGE, FIRE, chatter, delete, edited, erase, post, story
from tests.harness.stream import Stream
from tests.window.test_matrices import CLAIMS, messy_stream, play

REWORDED = "Police say the bridge on Harbour Road has collapsed into the river"


def outcome(stream):
    """All that two runs must agree on. A verdict that has lost its posts may never have been published."""
    return {
        verdict["assertion_id"]: verdict
        | {"revision": 0, "window": 0, "scores": 0, "evidence": 0}
        | {"probability": pytest.approx(verdict["probability"], abs=0.01)}
        for verdict in stream.verdicts()
        if verdict["status"] != "deleted"
    }


def plain(outcome):
    return {
        name: verdict | {"probability": verdict["probability"].expected} for name, verdict in outcome.items()
    }


def with_late_reactions(seed):
    """A messy stream in which reposts, replies, edits, deletes and erasures also name posts long gone."""
    chance, events = random.Random(seed), messy_stream(seed, size=600, hours=400)
    for number in range(120):
        place = chance.randrange(100, len(events))
        old = chance.choice([event for event in events[:place] if "created_at" in event])
        now = {"created_at": max(event.get("created_at", "") for event in events[:place])}
        late = [
            post(f"late-{number}", f"u{number % 15}", repost_of=old["id"]) | now,
            post(f"late-{number}", text="This is fake", reply_to=old["id"]) | now,
            edited(old, chance.choice(CLAIMS).format(2), number + 1),
            delete(old["id"]),
            old,
            erase(old["author"])
            if number % 10 == 0
            else post(f"late-{number}", assertion=f"k{number % 3}") | now,
        ]
        events.insert(place, chance.choice(late))
    return events


@pytest.mark.parametrize("seed", range(12))
def test_going_cold_changes_no_verdict_and_no_matrix(seed, monkeypatch):
    monkeypatch.setattr(schedule, "FEWEST_EXPIRED", 20)
    monkeypatch.setattr(schedule, "REVIEW_ROWS", 16)
    events, settings = with_late_reactions(seed), {"window__retention": "8d"}
    ids = [event["id"] for event in events if "created_at" in event]
    held = Stream(**settings).add(events)
    monkeypatch.setattr(sweeping, "FEWEST_TO_COOL", 1)
    monkeypatch.setattr(sweeping, "_FEWEST_AT_ONCE", 10)
    monkeypatch.setattr(archive, "VOLUME_POSTS", 8)
    cooled = play(Stream(**settings), events, random.Random(seed))
    assert cooled.scope.window.cold_posts > held.scope.window.cold_posts == 0
    assert plain(outcome(cooled)) == outcome(held)
    assert cooled.entries() == held.entries()
    assert cooled.placed(*ids) == held.placed(*ids)


@pytest.mark.parametrize("algorithm", ["calibrated-multif", "pem-multif"])
@pytest.mark.parametrize("seed", range(3))
def test_probabilities_and_decisions_do_not_depend_on_when_rounds_ran(seed, algorithm, monkeypatch):
    monkeypatch.setattr(schedule, "FEWEST_EXPIRED", 500)
    monkeypatch.setattr(schedule, "REVIEW_ROWS", 200)
    simulation = Simulation(events=6000, seed=seed, rate=0.01, accounts=300)
    events = [json.loads(record) for block in simulate(simulation) for record in block.records]
    rarely, often = (
        Stream(estimation__algorithm=algorithm).add(events),
        Stream(estimation__algorithm=algorithm),
    )
    for start in range(0, len(events), 80):
        often.add(events[start : start + 80]).round(kind="interim" if start % 400 else "full")
        if start % 1200 == 0:
            often.restart()
    assert {"expired", "active"} <= {verdict["status"] for verdict in rarely.verdicts()}
    assert rarely.scope.window.has_been_swept
    assert plain(outcome(often)) == outcome(rarely)


@pytest.fixture
def cold():
    stream = Stream().add([*story("a", BRIDGE), post("lone", text=FIRE), post("orphan", repost_of="gone")])
    stream.add(chatter(30)).cool()
    assert (stream.scope.window.held_rows, stream.scope.window.cold_posts) == (16, 6)
    assert stream.only("status") == ("expired",)
    return stream


@pytest.mark.parametrize(
    "event",
    [post("late", hours=31, repost_of="a-1"), post("late", hours=31, text=REWORDED)],
    ids=["repost", "text"],
)
def test_a_reaction_or_a_restatement_revives_it_and_brings_back_nothing_else(cold, event):
    before = cold.only()["assertion_id"]
    assert cold.add([event]).only("assertion_id", "status", "text", "sources") == (
        before,
        "active",
        BRIDGE,
        1,
    )
    assert cold.scope.window.cold_posts == 3


def test_a_lone_post_gets_its_verdict_with_its_text(cold):
    assert cold.add([post("late", hours=31, repost_of="lone")]).verdicts()[-1]["text"] == FIRE


def test_a_late_label_republishes_it_and_reaches_its_supporters(cold):
    before = explain_name(cold.restart().scope, "by-a-1")[0]["reliability"]
    cold.restart().label(False, post_id="a")
    assert cold.only("status", "verdict", "sources") == ("expired", "likely_false", 3)
    assert explain_name(cold.cool().scope, "by-a-1")[0]["reliability"] < before
    assert cold.restart().scope.window.labels.count_waiting() == 0
    cold.label(None, post_id="a").cool()
    assert not cold.scope.window.records_of(keys_of(["by-a-1"])).any()


def test_an_erasure_reaches_it(cold):
    assert cold.add([erase("by-a"), erase("by-lone")]).only("text", "sources") == ("", 2)
    assert not any(word in cold.cool().save() for word in (b"Harbour", b"warehouse", b'"by-a"', b"by-lone"))


def test_past_its_retention_nothing_of_it_is_left_in_the_store(cold):
    stored = cold.add([*chatter(24 * 50), *chatter(24 * 100)]).verdicts() and cold.save()
    assert not any(word in stored for word in (b"Harbour", b"warehouse", b"by-a", b"by-orphan"))
    assert cold.scope.window.cold_posts == 0


def test_a_longer_window_revives_what_it_takes_in(cold):
    assert cold.restart(window__length="48h").only("status", "sources") == ("active", 3)
    assert [notice.split()[0] for notice in cold.notices] == ["window.length"]
    assert len(cold.restart().verdicts()) == len(cold.notices) == 1


def test_past_the_most_signatures_those_that_nobody_noticed_go_first(monkeypatch):
    monkeypatch.setattr(matchable, "MOST_SIGNATURES", 40)
    monkeypatch.setattr(schedule, "REVIEW_ROWS", 16)
    chance = random.Random(0)
    texts = [
        " ".join("".join(chance.choices("bcdfgklmprstaeiou", k=7)) for _ in range(7)) for _ in range(5000)
    ]
    stream = Stream().add(
        [*story("a", BRIDGE), post("lone", text=FIRE), *(post(n, text=t) for n, t in enumerate(texts))]
    )
    stream.add([post("again", text=REWORDED), post("fire", text=FIRE), post("recent", text=texts[-1])])
    assert stream.placed("again", "recent") == stream.placed("a", "4999")
    assert stream.placed("fire") != stream.placed("lone")


@pytest.mark.parametrize("seed", range(3))
def test_the_directory_finds_every_entry_of_a_volume_that_exists_and_drops_the_others(seed):
    chance, directory, added = np.random.default_rng(seed), Directory(None), []
    for volume in range(1, 40):
        added.append(chance.integers(-(2**63), 2**63 - 1, chance.integers(1, 3000)))
        directory.add(
            added[-1], np.full(len(added[-1]), volume), lambda found, last=volume: found > last - 10
        )
    for volume in range(30, 40):
        keys, volumes = directory.look_up(np.append(added[volume - 1], [5, -5]))
        assert (sorted(keys), set(volumes)) == (sorted(added[volume - 1]), {volume})
    assert len(directory.look_up(added[0])[0]) == 0
