"""Consumer groups in this process's memory.

A rebalance waits for nobody. A member learns of it at its next poll, and until then believes in partitions that
another may have taken, as one that was frozen does on Kafka.
"""

from collections.abc import Mapping

from streamtd.backends.broker.groups import Group, Route
from streamtd.backends.broker.protocols import Polled
from streamtd.backends.broker.topics import Extent, TopicPartition
from streamtd.backends.clock import Clock
from streamtd.backends.memory.log import Log
from streamtd.core.errors import UserError

SESSION_SECONDS = 10  # A member that has not polled for this long is put out.
_LONGEST_WAIT = 0.01  # Nothing can wake a poll, and several members may share one fake clock.


class Coordinator:
    """Of one group."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._heard: dict[object, float] = {}  # In the order of joining.
        self._route = Route([], None)
        self._offsets: dict[TopicPartition, tuple[int, str]] = {}
        self._generation = 0

    @property
    def generation(self) -> int:
        return self._generation

    def heartbeat(self, member: object, group: Group) -> None:
        """Also joins."""
        now = self._clock.monotonic()
        for silent in [other for other, heard in self._heard.items() if now - heard > SESSION_SECONDS]:
            self.leave(silent)
        if member not in self._heard:
            if self._heard and self._route.differs_from(group.route):
                raise UserError(group.taken_by(self._route))
            self._route, self._generation = group.route, self._generation + 1
        self._heard[member] = now

    def leave(self, member: object) -> None:
        if self._heard.pop(member, None) is not None:
            self._generation += 1

    def share(self, member: object, partitions: list[TopicPartition]) -> list[TopicPartition]:
        return partitions[list(self._heard).index(member) :: len(self._heard)]

    def commit(self, offsets: Mapping[TopicPartition, tuple[int, str]]) -> None:
        self._offsets.update(offsets)

    def committed(self, partition: TopicPartition) -> tuple[int, str] | None:
        return self._offsets.get(partition)


class MemoryMember:
    def __init__(
        self, log: Log, coordinator: Coordinator, group: Group, clock: Clock, most_records: int
    ) -> None:
        self._log, self._coordinator, self._group, self._clock = log, coordinator, group, clock
        self._most_records = most_records
        self._generation: int | None = None
        self._positions: dict[TopicPartition, int] = {}
        self._paused: set[TopicPartition] = set()

    @property
    def stable(self) -> bool:
        return self._generation is not None

    def poll(self, seconds: float) -> Polled:
        self._coordinator.heartbeat(self, self._group)
        if rebalanced := self._generation != self._coordinator.generation:
            self._take_assignment()
        records, out_of_range = {}, []
        for key in sorted(self._positions.keys() - self._paused):
            first, end = self._log.extent(key)
            if not first <= self._positions[key] <= end:
                out_of_range.append(key)
            elif found := self._log.read(key, self._positions[key], self._most_records):
                records[key], self._positions[key] = found, found[-1].offset + 1
        if not records:
            self._clock.sleep(min(seconds, _LONGEST_WAIT))
        return Polled(records, rebalanced, tuple(out_of_range))

    def rejoin(self, why: str) -> None:
        self.close()

    def assignment(self) -> set[TopicPartition]:
        return set(self._positions)

    def partition_count(self, topic: str) -> int:
        return len(self._log.partitions(topic))

    def position(self, partition: TopicPartition) -> int:
        return self._positions[partition]

    def seek(self, partition: TopicPartition, offset: int) -> None:
        self._positions[partition] = offset

    def pause(self, *partitions: TopicPartition) -> None:
        self._paused.update(partitions)

    def resume(self, *partitions: TopicPartition) -> None:
        self._paused.difference_update(partitions)

    def paused(self) -> set[TopicPartition]:
        return set(self._paused)

    def backlog(self, partition: TopicPartition) -> int | None:
        if partition not in self._positions:
            return None
        return max(0, self._log.extent(partition).end - self._positions[partition])

    def commit(self, offsets: Mapping[TopicPartition, tuple[int, str]]) -> bool:
        if current := self._generation == self._coordinator.generation:
            self._coordinator.commit(offsets)
        return current

    def committed(self, partition: TopicPartition) -> tuple[int, str]:
        return self._coordinator.committed(partition) or (0, "")

    def extent(self, partition: TopicPartition) -> Extent:
        return self._log.extent(partition)

    def oldest_time(self, partition: TopicPartition) -> int | None:
        oldest = self._log.read(partition, self._log.extent(partition).first, 1)
        return oldest[0].timestamp if oldest else None

    def close(self) -> None:
        self._coordinator.leave(self)
        self._generation, self._positions, self._paused = None, {}, set()

    def _take_assignment(self) -> None:
        partitions = [key for name in self._group.route.reads for key in self._log.partitions(name)]
        self._generation, self._positions, self._paused = self._coordinator.generation, {}, set()
        for key in self._coordinator.share(self, partitions):
            committed = self._coordinator.committed(key)
            self._positions[key] = committed[0] if committed else self._log.extent(key).first
