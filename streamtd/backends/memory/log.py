"""Topics in this process's memory."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from streamtd.backends.broker.protocols import BrokerError, RecordTooLargeError
from streamtd.backends.broker.records import Headers, Outgoing, Record
from streamtd.backends.broker.topics import Extent, Topic, TopicPartition
from streamtd.backends.clock import Clock


class _Record(NamedTuple):
    topic: str
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Headers


@dataclass
class _Partition:
    largest_record: int
    first: int = 0
    records: list[Record] = field(default_factory=list)  # By offset, with those before `first`.


class Log:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._topics: dict[str, Topic] = {}
        self._partitions: dict[TopicPartition, _Partition] = {}
        self._ids = count(1)

    def create_topic(self, name: str, partitions: int, largest_record: int = 1 << 20) -> Topic:
        """In place of any that has this name."""
        self._topics[name] = Topic(name, partitions, f"topic-{next(self._ids)}")
        self._partitions |= {key: _Partition(largest_record) for key in self.partitions(name)}
        return self._topics[name]

    def topic(self, name: str) -> Topic | None:
        return self._topics.get(name)

    def partitions(self, name: str) -> list[TopicPartition]:
        if name not in self._topics:
            raise BrokerError(f"there is no topic {name}")
        return [TopicPartition(name, number) for number in range(self._topics[name].partitions)]

    def append(self, records: Iterable[Outgoing]) -> None:
        """All of them, or none."""
        placed = [(self._place(record), record) for record in records]
        for key, (_, value, record_key, headers, _) in placed:
            stored = self._partitions[key].records
            stored.append(_Record(*key, len(stored), self._clock.wall(), record_key, value, headers or []))

    def read(self, key: TopicPartition, start: int, most: int | None = None) -> list[Record]:
        return self._partitions[key].records[start : None if most is None else start + most]

    def extent(self, key: TopicPartition) -> Extent:
        return Extent(self._partitions[key].first, len(self._partitions[key].records))

    def delete_before(self, key: TopicPartition, offset: int) -> None:
        self._partitions[key].first = offset

    def _place(self, record: Outgoing) -> TopicPartition:
        partitions, number = self.partitions(record.topic), record.partition
        key = partitions[xxh3_64_intdigest(record.key or b"") % len(partitions) if number is None else number]
        if record.size > self._partitions[key].largest_record:
            raise RecordTooLargeError(f"{record.size} bytes are too many for {record.topic}")
        return key
