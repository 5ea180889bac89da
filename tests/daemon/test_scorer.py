"""The score loop, turn by turn."""

import pytest

from streamtd.backends.broker.protocols import BrokerError
from streamtd.backends.memory.broker import MemoryPublisher
from streamtd.backends.memory.groups import SESSION_SECONDS, MemoryMember
from streamtd.core.errors import UserError
from streamtd.pipeline.scope import Scope
from tests.harness.cluster import Cluster
from tests.harness.faults import assert_revisions_only_grow
from tests.harness.posts import BRIDGE, chatter, post, story

SCOPES = "abcdef"


def refuse(*_):
    raise BrokerError("refused")


def test_partitions_and_their_metrics_move_with_the_group():
    cluster = Cluster(kafka__internal_partitions=2)
    first = cluster.start()
    cluster.send(event for scope in SCOPES for event in story("a", BRIDGE, scope=scope))
    cluster.run(5)
    second = cluster.start()
    cluster.send(post("a-9", repost_of="a", scope=scope) for scope in SCOPES)
    cluster.run(5)
    assert [verdict["sources"] for verdict in cluster.verdicts().values()] == [4] * len(SCOPES)
    held = [worker.metric("scopes") for worker in (first, second)]
    assert (sum(held), all(held)) == (len(SCOPES), True)


def test_a_worker_that_was_frozen_takes_nothing_back_from_its_successor():
    cluster = Cluster()
    frozen = cluster.start()
    cluster.send(story("a", BRIDGE))
    cluster.run(5)
    successor = cluster.start()
    cluster.send([post("a-8", repost_of="a")])
    cluster.run(SESSION_SECONDS + 5, successor)
    successor.stop()
    cluster.send([post("a-9", repost_of="a")])
    cluster.run(10, frozen)
    assert cluster.only("sources") == (5,)
    assert_revisions_only_grow(cluster.history())


def test_a_partition_that_cannot_publish_reads_nothing_more_and_is_unready_until_it_can(monkeypatch):
    cluster = Cluster()
    worker = cluster.start()
    monkeypatch.setattr(MemoryPublisher, "publish", refuse)
    cluster.send(story("a", BRIDGE))
    cluster.run(2)
    cluster.send([post("a-9", repost_of="a")])
    cluster.run(10)
    assert (worker.metric("events_total", outcome="accepted"), cluster.history()) == (3, [])
    assert worker.context.health.problems() == {"score": "opening partitions [0]"}
    monkeypatch.undo()
    cluster.run(10)
    assert (cluster.only("sources"), worker.context.health.problems()) == ((4,), {})


def test_a_drain_scores_what_ingest_has_handed_over_or_says_why_not(monkeypatch):
    cluster = Cluster()
    worker = cluster.start()
    worker.turn()
    cluster.send(story("a", BRIDGE))
    worker.ingest.turn()
    worker.stop()
    assert cluster.only("sources") == (3,)

    worker = cluster.start()
    worker.turn()
    monkeypatch.setattr(MemoryPublisher, "publish", refuse)
    with pytest.raises(UserError, match=r"without draining \(refused\)"):
        worker.stop()


def test_an_internal_topic_that_has_gained_partitions_stops_it():
    cluster = Cluster()
    cluster.log.create_topic(cluster.topics["internal"].name, 2)
    with pytest.raises(UserError, match="would split scopes"):
        cluster.start().turn()


def test_at_rest_it_visits_no_scope_and_polls_are_long_until_a_post_comes(monkeypatch):
    cluster = Cluster(kafka__partitions=2)
    cluster.start()
    cluster.send(e for scope in SCOPES for e in (*story("a", BRIDGE, scope=scope), *chatter(0, scope=scope)))
    cluster.run(15)
    waits, poll = [], MemoryMember.poll
    monkeypatch.setattr(MemoryMember, "poll", lambda member, wait: waits.append(wait) or poll(member, wait))
    with monkeypatch.context() as scopes_are_gone:
        for name in ("needs_round", "note_drained", "changes"):
            scopes_are_gone.delattr(Scope, name)
        cluster.run(15)
    assert set(waits) == {1}

    # The second input partition is silent, so only its being drained lets this expire the story.
    cluster.send(chatter(30, scope="a"))
    cluster.run(10)
    assert min(waits) < 0.1
    assert [v["scope"] for v in cluster.verdicts().values() if v["status"] == "expired"] == ["a"]
