"""Interim rounds in a large scope, settling, and settings that change between two runs."""

import pytest

from streamtd.pipeline import cadence
from streamtd.pipeline.scope import Scope
from tests.harness.cluster import Cluster
from tests.harness.posts import BRIDGE, FIRE, chatter, delete, post, story
from tests.harness.stream import Stream


@pytest.fixture
def rounds(monkeypatch):
    """The kind and the number of assertions of each round, in a scope that counts as needing a minute between fits."""
    seen, begin = [], Scope.begin_round

    def begin_round(scope, kind):
        round_ = begin(scope, kind)
        seen.append((kind, len(round_.snapshot.assertions)))
        return round_

    monkeypatch.setattr(Scope, "begin_round", begin_round)
    monkeypatch.setattr(cadence, "ROWS_PER_SECOND", 50)
    return seen


@pytest.fixture
def large(rounds):
    cluster = Cluster()
    cluster.start()
    cluster.send([event for n in range(100) for event in story(f"s{n}", f"text {n}", 29, assertion=f"{n}")])
    cluster.run(70)
    rounds.clear()
    return cluster


def test_a_round_takes_only_what_changed_until_a_full_one_is_due(large, rounds):
    large.send([*story("a", BRIDGE), delete("s1-0")])
    large.run(3)
    assert {(verdict["text"], verdict["sources"]) for verdict in large.history()[-2:]} == {
        (BRIDGE, 3),
        ("text 1", 29),
    }
    assert rounds == [("interim", 2)]
    large.run(200)
    assert rounds[1:] == [("settling", 101)]


def test_a_label_decides_at_once_and_brings_the_next_full_round_forward(large, rounds):
    large.send([{"post_id": "s3", "label": False}], "labels")
    large.run(3)
    assert [large.history()[-1][name] for name in ("text", "verdict")] == ["text 3", "likely_false"]
    large.run(10)
    assert [size for _, size in rounds] == [1, 100]


def test_an_interim_round_gives_no_new_verdict_that_a_full_one_might_not():
    def disputed(name, critics):
        denials = [
            post(f"{name}-no-{n}", f"critic-{n}", text=f"This is fake {n}", reply_to=name)
            for n in range(critics)
        ]
        remarks = [post(f"{name}-oh-{n}", text="oh dear", reply_to=name) for n in range(30)]
        return [post(name, text=name, assertion=name), *denials, *remarks]

    stream = Stream().add([event for n in range(30) for event in disputed(f"s{n}", 20 * (n % 2))])
    stream.round()
    stream.add(disputed("new", 20)).round(kind="interim")
    interim = stream.history[-1]
    assert (interim["text"], interim["verdict"], stream.scope.wants_full_round) == ("new", "unverified", True)
    assert interim["probability"] < 0.2
    assert stream.verdicts()[-1]["verdict"] == "likely_false"


@pytest.mark.parametrize(
    ("changed", "field", "value"),
    [
        ({"verdicts__confidence": 0.995}, "verdict", "unverified"),
        ({"estimation__algorithm": "voting"}, "algorithm", "voting"),
        ({"window__length": "1h"}, "status", "expired"),
    ],
)
def test_a_changed_setting_applies_at_the_restart_with_no_event(changed, field, value):
    stream = Stream().add([*story("a", BRIDGE), *chatter(5)]).label(True, post_id="a")
    assert stream.only(field) != (value,)
    assert stream.restart(**changed).only(field) == (value,)
    assert stream.notices == []


def test_a_lower_min_accounts_gives_verdicts_to_what_had_too_few():
    stream = Stream().add([post("a", text=BRIDGE)])
    assert stream.verdicts() == []
    assert stream.restart(verdicts__min_accounts=1).only("text") == (BRIDGE,)


def test_the_log_says_once_what_a_changed_setting_cannot_reach(caplog):
    cluster = Cluster(window__retention="2d")
    worker = cluster.start()
    cluster.send([*story("a", BRIDGE), *chatter(60), *story("b", FIRE, hours=60)])
    cluster.run(10)
    cluster.toolkit = Cluster(
        window__retention="2d", verdicts__confidence=0.9, assertions__threshold=0.5
    ).toolkit
    for _ in range(2):
        worker.stop()
        cluster.workers.clear()
        worker = cluster.start()
        cluster.run(10)
    notices = [message for message in caplog.messages if "has changed" in message]
    assert [notice.split()[2] for notice in notices] == ["assertions.threshold", "verdicts.confidence"]
    assert all("rebuild" in notice for notice in notices)
