"""One member of a consumer group. It replaces its client when that has timed out, or has stalled."""

import logging
import time
from collections.abc import Iterable, Mapping
from typing import Any

import kafka
from kafka.errors import KafkaError, LogTruncationError, NoOffsetForPartitionError, OffsetOutOfRangeError
from kafka.structs import MemberState

from streamtd.backends.broker.groups import Group
from streamtd.backends.broker.protocols import Polled
from streamtd.backends.broker.topics import TopicPartition
from streamtd.backends.kafka.assignor import Assignor
from streamtd.backends.kafka.clients import Clients, broker_errors, describe
from streamtd.backends.kafka.deadlines import DeadlineError
from streamtd.backends.kafka.reading import KafkaOffsets
from streamtd.core.errors import UserError

log = logging.getLogger(__name__)

_LONGEST_JOIN = 3  # Session timeouts, and as many deadlines.
_LONG_POLL = 0.2  # Seconds.


def _theirs(partition: TopicPartition) -> Any:
    """The library insists on its own type."""
    return kafka.TopicPartition(*partition)


def _ours(partitions: Iterable[tuple[str, int]]) -> set[TopicPartition]:
    return set(map(TopicPartition._make, partitions))


class KafkaMember(KafkaOffsets):
    @broker_errors()
    def __init__(self, clients: Clients, group: Group, **options: Any) -> None:
        self._clients, self._group, self._options = clients, group, options
        self._assignor = Assignor(group.route)
        self._generation: tuple[int, str] | None = None
        self._joining_since: float | None = None
        self._waiting: dict[TopicPartition, int] = {}  # The ends, as of the last look in a quiet spell.
        self._last_reason = ""
        self._join()

    @property
    def stable(self) -> bool:
        """A join that ends between polls is discarded."""
        return not self.consumer.spent and self.consumer.group_metadata().state == MemberState.STABLE

    @broker_errors()
    def poll(self, seconds: float) -> Polled:
        if self.consumer.spent:
            self.consumer.close()
            self._join()
        self._watch_for_stall()
        self.consumer.hold_fetches(int(seconds * 1000) if seconds >= _LONG_POLL else None)
        records, out_of_range = {}, set()
        try:
            records = self.consumer.poll(timeout_ms=int(seconds * 1000) if self.stable else 1000)
        except NoOffsetForPartitionError as error:
            partitions = error.args[0]
            self.consumer.seek_to_beginning(*([partitions] if isinstance(partitions, tuple) else partitions))
        except OffsetOutOfRangeError as error:
            out_of_range = _ours(error.args[0])
        except LogTruncationError as error:
            out_of_range = _ours(error.divergent_offsets)
        if self._assignor.holder:
            self.close()
            raise UserError(self._group.taken_by(self._assignor.holder))
        if records:
            self._quiet_since, self._waiting = time.monotonic(), {}
        membership = self.consumer.group_metadata()
        generation = (membership.generation_id, membership.member_id)
        rebalanced = (bool(records) or self.stable) and generation != self._generation
        if rebalanced:
            self._generation = generation
        by_partition = {TopicPartition(*partition): found for partition, found in records.items()}
        return Polled(by_partition, rebalanced, tuple(out_of_range))

    def rejoin(self, why: str) -> None:
        if why != self._last_reason:
            log.warning("joining the group %s again: %s", self._group.name, why)
        self._last_reason = why
        self.consumer.close()
        time.sleep(1)

    def assignment(self) -> set[TopicPartition]:
        return _ours(self.consumer.assignment())

    @broker_errors()
    def partition_count(self, topic: str) -> int:
        return len(self.consumer.partitions_for_topic(topic))

    @broker_errors()
    def position(self, partition: TopicPartition) -> int:
        return int(self.consumer.position(_theirs(partition)))

    @broker_errors()
    def seek(self, partition: TopicPartition, offset: int) -> None:
        self.consumer.seek(_theirs(partition), offset)

    @broker_errors()
    def pause(self, *partitions: TopicPartition) -> None:
        self.consumer.pause(*map(_theirs, partitions))

    @broker_errors()
    def resume(self, *partitions: TopicPartition) -> None:
        self.consumer.resume(*map(_theirs, partitions))

    def paused(self) -> set[TopicPartition]:
        return _ours(self.consumer.paused())

    @broker_errors()
    def backlog(self, partition: TopicPartition) -> int | None:
        key = _theirs(partition)
        if key not in self.consumer.assignment() or (end := self.consumer.highwater(key)) is None:
            return None
        position = self.consumer.position(key, timeout_ms=100)
        return None if position is None else max(0, int(end - position))

    @broker_errors()
    def commit(self, offsets: Mapping[TopicPartition, tuple[int, str]]) -> bool:
        try:
            self.consumer.commit(
                {_theirs(part): kafka.OffsetAndMetadata(*noted) for part, noted in offsets.items()}
            )
        except DeadlineError:
            raise
        except KafkaError as error:
            log.info("offsets were not committed: %s", describe(error))
            return False
        return True

    @broker_errors()
    def committed(self, partition: TopicPartition) -> tuple[int, str]:
        committed = self.consumer.committed(_theirs(partition), metadata=True)
        return (committed.offset, committed.metadata or "") if committed else (0, "")

    def close(self) -> None:
        self.consumer.close()

    def _join(self) -> None:
        self.consumer = self._clients.consumer(
            group_id=self._group.name, partition_assignment_strategy=[self._assignor], **self._options
        )
        self.consumer.subscribe(self._group.route.reads)
        self._joining_since, self._quiet_since, self._waiting = None, time.monotonic(), {}
        self._last_reason = ""

    def _watch_for_stall(self) -> None:
        """A poll that returns nothing in time looks the same whether the topic is quiet or the client is stuck."""
        now, deadline = time.monotonic(), self._clients.deadline
        if not self.stable:
            self._joining_since = self._joining_since or now
            longest = _LONGEST_JOIN * (self._clients.seconds("session_timeout_ms") + deadline)
            if now - self._joining_since > longest:
                raise DeadlineError("the rebalance did not end")
            self._quiet_since, self._waiting = now, {}
            return
        self._joining_since = None
        if now - self._quiet_since > deadline:
            reading = self.consumer.assignment() - self.consumer.paused()
            for partition in reading & self._waiting.keys():
                if (self.consumer.position(partition) or 0) < self._waiting[partition]:
                    raise DeadlineError("records are waiting, and none has come")
            self._waiting = self.consumer.end_offsets(list(reading)) if reading else {}
            self._quiet_since = time.monotonic()
