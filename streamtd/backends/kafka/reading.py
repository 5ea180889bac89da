"""Reading a whole topic, outside any consumer group."""

import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing

from kafka import TopicPartition

from streamtd.backends.broker.records import Record
from streamtd.backends.broker.topics import Extent, Topic
from streamtd.backends.kafka.clients import Clients, broker_errors
from streamtd.backends.kafka.deadlines import Client, DeadlineError


class KafkaOffsets:
    def __init__(self, consumer: Client) -> None:
        self.consumer = consumer

    @broker_errors()
    def extent(self, partition: tuple[str, int]) -> Extent:
        key = TopicPartition(*partition)
        return Extent(self.consumer.beginning_offsets([key])[key], self.consumer.end_offsets([key])[key])

    @broker_errors()
    def oldest_time(self, partition: tuple[str, int]) -> int | None:
        key = TopicPartition(*partition)
        found = self.consumer.offsets_for_times({key: 0})[key]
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
