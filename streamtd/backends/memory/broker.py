"""The broker in this process's memory. It is for one thread."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from streamtd.backends.broker.groups import Group
from streamtd.backends.broker.protocols import BrokerError
from streamtd.backends.broker.records import Outgoing, Record
from streamtd.backends.broker.topics import Topic, TopicPartition, TopicStatus
from streamtd.backends.clock import Clock
from streamtd.backends.memory.groups import Coordinator, MemoryMember
from streamtd.backends.memory.log import Log


class MemoryBroker:
    def __init__(self, log: Log, clock: Clock) -> None:
        self._log, self._clock = log, clock
        self._coordinators: dict[str, Coordinator] = defaultdict(partial(Coordinator, clock))
        self._epochs: dict[tuple[str, TopicPartition], int] = defaultdict(int)

    def join(self, group: Group, large_records: bool = False) -> MemoryMember:
        most_records = 200 if large_records else 12_000
        return MemoryMember(self._log, self._coordinators[group.name], group, self._clock, most_records)

    def sender(self) -> "MemorySender":
        return MemorySender(self._log)

    def publisher(self, group: str, partition: TopicPartition) -> "MemoryPublisher":
        epoch = self._epochs[group, partition] = self._epochs[group, partition] + 1
        return MemoryPublisher(
            self._log, self._coordinators[group], partition, lambda: self._epochs[group, partition] == epoch
        )

    def read_to_end(self, topic: Topic) -> Iterator[Record]:
        partitions = self._log.partitions(topic.name)
        return iter(
            [record for key in partitions for record in self._log.read(key, self._log.extent(key).first)]
        )

    def describe(self, names: Iterable[str]) -> dict[str, TopicStatus]:
        return {name: TopicStatus(self._log.topic(name), False, set(), False) for name in names}


class MemorySender:
    def __init__(self, log: Log) -> None:
        self._log = log

    def send(self, records: Iterable[Outgoing]) -> None:
        for record in records:
            self._log.append([record])

    def close(self) -> None:
        """It holds nothing."""


class MemoryPublisher:
    def __init__(
        self, log: Log, coordinator: Coordinator, partition: TopicPartition, is_latest: Callable[[], bool]
    ) -> None:
        self._log, self._coordinator, self._partition, self._is_latest = (
            log,
            coordinator,
            partition,
            is_latest,
        )
        self._closed = False

    def publish(self, records: Iterable[Outgoing], offset: int, note: str) -> None:
        self._require_current()
        self._log.append(records)
        self._coordinator.commit({self._partition: (offset, note)})

    def write_unseen(self, records: Iterable[Outgoing]) -> None:
        """This log has no segments for them to close, so they are not kept."""
        self._require_current()

    def close(self) -> None:
        self._closed = True

    def _require_current(self) -> None:
        if self._closed or not self._is_latest():
            raise BrokerError("this publisher is closed, or a newer one has shut it out")
