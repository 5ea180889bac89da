"""Reading a whole topic, outside any consumer group."""

import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from typing import Any, NamedTuple

from kafka import TopicPartition

from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.deadlines import Client, DeadlineError
from streamtd.backends.kafka.topics import Topic

Record = Any  # kafka-python's ConsumerRecord.


class Extent(NamedTuple):
    first: int  # The first offset that Kafka still has.
    end: int  # The next to be written.


def extent(consumer: Client, partition: TopicPartition) -> Extent:
    return Extent(
        consumer.beginning_offsets([partition])[partition], consumer.end_offsets([partition])[partition]
    )


def oldest_time(consumer: Client, partition: TopicPartition) -> int | None:
    found = consumer.offsets_for_times({partition: 0})[partition]
    return int(found.timestamp) if found else None


def follow(clients: Clients, topic: Topic, from_start: bool) -> Iterator[list[Record]]:
    """Records as they come, without end. Yields an empty list now and then when there are none."""
    reset = "earliest" if from_start else "latest"
    with clients.consumer(auto_offset_reset=reset, fetch_min_bytes=1, fetch_max_wait_ms=200) as consumer:
        consumer.subscribe([topic.name])
        while True:
            yield [record for records in consumer.poll(timeout_ms=250).values() for record in records]


def read_to_end(
    clients: Clients, topic: Topic, starts: Mapping[int, int] | None = None
) -> Generator[Record, None, None]:
    """What the topic holds now: all of it, or only these partitions, from these offsets."""
    # Long enough for the broker to abort a transaction that a dead worker left open.
    patience = clients.seconds("transaction_timeout_ms") + 2 * clients.deadline
    with clients.consumer(auto_offset_reset="earliest") as consumer:
        partitions = [TopicPartition(topic.name, number) for number in starts or range(topic.partitions)]
        consumer.assign(partitions)
        for number, offset in (starts or {}).items():
            consumer.seek(TopicPartition(topic.name, number), offset)
        # The true ends. Committed records may lie beyond such a transaction.
        with clients.consumer(isolation_level="read_uncommitted") as uncommitted:
            ends = uncommitted.end_offsets(partitions)
        last_left, moved_at = 0, time.monotonic()
        while left := sum(max(0, end - (consumer.position(part) or 0)) for part, end in ends.items()):
            if left != last_left:
                last_left, moved_at = left, time.monotonic()
            elif time.monotonic() - moved_at > patience:
                raise DeadlineError(f"nothing came from {topic.name} in {patience:g} s")
            for partition, records in consumer.poll(timeout_ms=250).items():
                yield from (record for record in records if record.offset < ends[partition])


def read_one(clients: Clients, topic: Topic, partition: int, offset: int) -> Record | None:
    """None if Kafka no longer has it."""
    if partition >= topic.partitions:
        return None
    with closing(read_to_end(clients, topic, {partition: offset})) as records:
        record = next(records, None)
    return record if record and record.offset == offset else None


def header(record: Record, name: str) -> str | None:
    """The last header of this name, as text. Bytes that are not UTF-8 come out unprintable."""
    for key, value in reversed(record.headers):
        if key == name and value is not None:
            return str(value.decode(errors="surrogateescape"))
    return None
