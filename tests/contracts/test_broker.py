"""What the daemon relies on in a broker, held against Kafka and against the form in memory."""

import secrets
from contextlib import ExitStack, closing

import kafka
import pytest

from streamtd.backends.broker.groups import Group, Route
from streamtd.backends.broker.protocols import BrokerError, RecordTooLargeError
from streamtd.backends.broker.records import Outgoing
from streamtd.backends.broker.topics import TopicPartition
from streamtd.backends.clock import SystemClock, wall_clock
from streamtd.backends.kafka.broker import KafkaBroker
from streamtd.backends.kafka.clients import Clients
from streamtd.backends.memory.broker import MemoryBroker
from streamtd.backends.memory.log import Log
from streamtd.core.errors import UserError
from streamtd.settings import KafkaSettings
from tests.harness.servers import wait_until

LARGEST = 10_000


class Rig:
    """A broker with a topic of two partitions, and a group that reads it."""

    def __init__(self, broker, name, delete_before, stack):
        self.broker, self.name, self.delete_before, self._stack = broker, name, delete_before, stack
        self.group = Group(name, Route([name], "out"))
        self.first, self.second = TopicPartition(name, 0), TopicPartition(name, 1)
        self.sender = self.closed_later(broker.sender())

    def closed_later(self, client):
        return self._stack.enter_context(closing(client))

    def join(self, group=None):
        return self.closed_later(self.broker.join(group or self.group))

    def send(self, *values, partition=0):
        self.sender.send(Outgoing(self.name, value, partition=partition) for value in values)

    def records(self):
        return list(self.broker.read_to_end(self.broker.describe([self.name])[self.name].topic))


@pytest.fixture(params=["kafka", "memory"])
def rig(request):
    name = f"contract-{secrets.token_hex(4)}"
    with ExitStack() as stack:
        if request.param == "memory":
            log = Log(SystemClock())
            log.create_topic(name, 2, LARGEST)
            yield Rig(MemoryBroker(log, SystemClock()), name, log.delete_before, stack)
            return
        address = request.getfixturevalue("broker").address
        clients = Clients(KafkaSettings(bootstrap_servers=[address], options={"heartbeat_interval_ms": 100}))
        admin = stack.enter_context(clients.admin())
        spec = {"num_partitions": 2, "configs": {"max.message.bytes": str(LARGEST)}}
        admin.create_topics({name: spec}, wait_for_metadata=True)

        def delete_before(partition, offset):
            admin.delete_records({kafka.TopicPartition(*partition): offset})

        yield Rig(stack.enter_context(closing(KafkaBroker(clients))), name, delete_before, stack)


def read(member, count):
    values = []

    def enough():
        values.extend(record.value for found in member.poll(0.05).records.values() for record in found)
        return len(values) >= count

    wait_until(enough)
    return values


def test_what_is_sent_is_read_back_whole_and_a_refusal_does_not_spoil_the_sender(rig):
    began = wall_clock()
    with pytest.raises(RecordTooLargeError):
        rig.send(secrets.token_bytes(2 * LARGEST))
    rig.sender.send([Outgoing(rig.name, None, b"key", [("name", b"value")], 1)])
    (record,) = rig.records()
    assert (record.topic, record.partition, record.offset) == (rig.name, 1, 0)
    assert (record.key, record.value, record.headers) == (b"key", None, [("name", b"value")])
    assert began <= record.timestamp <= wall_clock()
    statuses = rig.broker.describe([rig.name, f"{rig.name}.missing"])
    assert (statuses[rig.name].topic.partitions, statuses[f"{rig.name}.missing"].topic) == (2, None)


def test_a_member_seeks_pauses_and_goes_back_to_its_commit_when_it_rejoins(rig):
    rig.send(b"a", b"b", b"c")
    member = rig.join()
    assert read(member, 3) == [b"a", b"b", b"c"]
    assert (member.assignment(), member.partition_count(rig.name)) == ({rig.first, rig.second}, 2)
    assert (member.position(rig.first), member.backlog(rig.first), member.committed(rig.first)) == (
        3,
        0,
        (0, ""),
    )

    member.pause(rig.first)
    member.seek(rig.first, 1)
    rig.send(b"other", partition=1)
    assert (read(member, 1), member.paused(), member.backlog(rig.first)) == ([b"other"], {rig.first}, 2)
    member.resume(rig.first)
    assert read(member, 2) == [b"b", b"c"]

    assert member.commit({rig.first: (2, "note"), rig.second: (1, "")})
    member.rejoin("a test")
    assert not member.stable
    assert (read(member, 1), member.committed(rig.first)) == ([b"c"], (2, "note"))


def test_members_share_the_partitions_and_a_stranger_is_turned_away(rig):
    old = rig.join()
    wait_until(lambda: old.poll(0.05).rebalanced)
    new, told = rig.join(), set()

    def shared():
        told.update(member for member in (new, old) if member.poll(0.05).rebalanced)
        return len(told) == 2 and len(old.assignment()) == len(new.assignment()) == 1

    wait_until(shared)
    assert old.assignment() | new.assignment() == {rig.first, rig.second}
    assert old.backlog(*new.assignment()) is None
    new.close()
    wait_until(lambda: old.poll(0.05).rebalanced and len(old.assignment()) == 2)

    stranger = rig.join(Group(rig.name, Route([rig.name], "elsewhere")))
    with pytest.raises(UserError, match="belongs to a running deployment"):
        wait_until(lambda: stranger.poll(0.05).records or old.poll(0.05).records)


def test_a_position_that_was_deleted_is_reported(rig):
    rig.send(b"a", b"b", b"c")
    rig.delete_before(rig.first, 2)
    member = rig.join()
    assert read(member, 1) == [b"c"]
    assert (member.extent(rig.first), member.extent(rig.second)) == ((2, 3), (0, 0))
    assert (member.oldest_time(rig.first), member.oldest_time(rig.second)) == (
        rig.records()[0].timestamp,
        None,
    )
    member.seek(rig.first, 1)
    assert wait_until(lambda: member.poll(0.05).out_of_range) == (rig.first,)


def test_a_publisher_commits_records_with_their_offset_until_a_newer_one_shuts_it_out(rig):
    old = rig.closed_later(rig.broker.publisher(rig.name, rig.first))
    old.write_unseen([Outgoing(rig.name, b"unseen")])
    old.publish([Outgoing(rig.name, b"first")], 7, "note")
    new = rig.closed_later(rig.broker.publisher(rig.name, rig.first))
    with pytest.raises(BrokerError):
        old.publish([Outgoing(rig.name, b"stale")], 8, "stale")
    with pytest.raises(RecordTooLargeError):
        new.publish([Outgoing(rig.name, secrets.token_bytes(2 * LARGEST))], 9, "refused")
    rig.closed_later(
        rig.broker.publisher(rig.name, rig.first)
    )  # Which ends the transaction that was left open.
    assert [record.value for record in rig.records()] == [b"first"]
    assert rig.join().committed(rig.first) == (7, "note")


@pytest.mark.parametrize("rig", ["kafka"], indirect=True)
def test_only_a_long_poll_on_kafka_has_its_fetches_held_until_the_first_record(rig, monkeypatch):
    member = rig.join()
    rig.send(b"first")
    read(member, 1)
    requests, fetcher = [], kafka.consumer.fetcher.Fetcher
    create = fetcher._create_fetch_requests

    def noting(self):
        created = create(self)
        requests.extend((request.max_wait_ms, request.min_bytes) for request, _ in created.values())
        return created

    monkeypatch.setattr(fetcher, "_create_fetch_requests", noting)
    wait_until(lambda: not member.poll(0.5).records and (500, 1) in requests)
    wait_until(lambda: not member.poll(0.05).records and requests[-1] == (50, 1 << 16))
