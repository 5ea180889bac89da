"""Reading a whole topic, outside any consumer group."""

from collections.abc import Iterator, Mapping

from kafka import TopicPartition

from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.member import Record
from streamtd.backends.kafka.topics import Topic


def follow(clients: Clients, topic: Topic, from_start: bool) -> Iterator[list[Record]]:
    """Records as they come, without end. Yields an empty list now and then when there are none."""
    reset = "earliest" if from_start else "latest"
    with clients.consumer(auto_offset_reset=reset, fetch_min_bytes=1, fetch_max_wait_ms=200) as consumer:
        consumer.subscribe([topic.name])
        while True:
            yield [record for records in consumer.poll(timeout_ms=250).values() for record in records]


def read_to_end(clients: Clients, topic: Topic, starts: Mapping[int, int] | None = None) -> Iterator[Record]:
    """What the topic holds now, from its start or from these offsets by partition."""
    with clients.consumer(auto_offset_reset="earliest") as consumer:
        partitions = [TopicPartition(topic.name, number) for number in range(topic.partitions)]
        consumer.assign(partitions)
        for number, offset in (starts or {}).items():
            consumer.seek(partitions[number], offset)
        # The true ends. Committed records may lie beyond a transaction that a dead worker left open.
        with clients.consumer(isolation_level="read_uncommitted") as uncommitted:
            ends = uncommitted.end_offsets(partitions)
        while any(consumer.position(partition) < end for partition, end in ends.items()):
            for partition, records in consumer.poll(timeout_ms=250).items():
                yield from (record for record in records if record.offset < ends[partition])


def header(record: Record, name: str) -> str | None:
    """The last header of this name, as text. Bytes that are not UTF-8 come out unprintable."""
    for key, value in reversed(record.headers):
        if key == name and value is not None:
            return str(value.decode(errors="surrogateescape"))
    return None
