"""The ingest loop, turn by turn."""

import json

import pytest

from streamtd.backends.broker.protocols import BrokerTimeoutError
from streamtd.backends.broker.records import header
from streamtd.backends.broker.topics import TopicPartition, partition_of
from streamtd.backends.memory.broker import MemorySender
from streamtd.backends.memory.groups import MemoryMember
from streamtd.daemon.ingest import Ingest
from streamtd.window.batch import Batch, Drained, unpack
from tests.harness.cluster import Cluster, metric
from tests.harness.posts import post
from tests.harness.simulation import Crash


def handed_on(cluster, kind=Batch):
    messages = (unpack(record.value) for record in cluster.records("internal"))
    return [message for message in messages if isinstance(message, kind)]


def ids(cluster):
    return [name for batch in handed_on(cluster) for name in batch.events.ids]


def failing_once(monkeypatch, kind, name, error):
    def fail(*_):
        monkeypatch.undo()
        raise error

    monkeypatch.setattr(kind, name, fail)


def test_each_scope_goes_to_its_partition_and_what_is_unreadable_to_the_dead_letters():
    cluster = Cluster(kafka__internal_partitions=4, limits__scopes=2)
    context = cluster.context()
    cluster.send([post(1, scope="a"), b"not an event", post(2, scope="b"), post(3, scope="one too many")])
    Ingest(context).turn()
    placed = {record.key: record.partition for record in cluster.records("internal") if record.key}
    assert placed == {b"a": partition_of("a", 4), b"b": partition_of("b", 4)}
    letters = cluster.records("dead_letter")
    assert [header(letter, "origin_offset") for letter in letters] == ["1", "3"]
    assert (letters[0].value, "limits.scopes" in header(letters[1], "reason")) == (b"not an event", True)
    assert metric(context.metrics, "events_total", outcome="dead_letter") == 2


@pytest.mark.parametrize(
    ("kind", "call", "expected"), [(MemorySender, "send", ["1"]), (MemoryMember, "commit", ["1", "1"])]
)
def test_offsets_are_committed_only_after_the_batches_are_acknowledged(monkeypatch, kind, call, expected):
    cluster = Cluster()
    cluster.send([post(1)])
    failing_once(monkeypatch, kind, call, Crash)
    with pytest.raises(Crash):
        Ingest(cluster.context()).turn()
    cluster.run(15, Ingest(cluster.context()))
    cluster.run(15, Ingest(cluster.context()))
    assert ids(cluster) == expected


@pytest.mark.parametrize(("kind", "call"), [(MemorySender, "send"), (MemoryMember, "poll")])
def test_a_call_that_times_out_is_made_again(monkeypatch, kind, call):
    cluster = Cluster()
    cluster.send([post(1)])
    failing_once(monkeypatch, kind, call, BrokerTimeoutError("no answer"))
    context = cluster.context()
    cluster.run(1, Ingest(context))
    assert (ids(cluster), context.health.problems()) == (["1"], {})


def test_a_dead_letter_that_is_too_large_is_abridged():
    cluster = Cluster()
    cluster.create_topic("dead_letter", largest_record=20_000)
    cluster.send([b"x" * 50_000, post(1)])
    Ingest(cluster.context()).turn()
    (letter,) = cluster.records("dead_letter")
    assert (len(letter.value), header(letter, "origin_bytes"), ids(cluster)) == (4096, "50000", ["1"])


def test_only_partitions_with_nothing_left_are_announced_as_drained_and_once_a_second():
    cluster = Cluster(kafka__partitions=2)
    ingest = Ingest(cluster.context())
    cluster.send([json.dumps(post(1)).encode()] * 12_001, partition=1)  # One more than a poll takes.
    ingest.turn()
    ingest.turn()
    cluster.clock.sleep(1)
    ingest.turn()
    assert [message.lanes for message in handed_on(cluster, Drained)] == [[0], [0, 1]]


def test_a_gap_in_the_input_is_counted_and_a_replaced_topic_is_read_from_its_start():
    cluster = Cluster()
    context = cluster.context()
    ingest = Ingest(context)
    ingest.turn()
    cluster.send([post(1), post(2), post(3)])
    cluster.log.delete_before(TopicPartition(cluster.topics["input"].name, 0), 2)
    cluster.run(1, ingest)
    assert (ids(cluster), metric(context.metrics, "records_missed_total")) == (["3"], 2)

    cluster.create_topic("input")
    cluster.send([post(n) for n in range(4, 9)])
    cluster.run(1, ingest)
    assert ids(cluster) == list("345678")
