"""One member of a consumer group."""

import logging
import time
from typing import Any, NamedTuple

from kafka import OffsetAndMetadata, TopicPartition
from kafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from kafka.errors import KafkaError, NoOffsetForPartitionError, OffsetOutOfRangeError
from kafka.structs import MemberState

from streamtd.backends.kafka.clients import Clients, describe

log = logging.getLogger(__name__)

Record = Any  # kafka-python's ConsumerRecord.

_TIMEOUT_MS = 10_000


class Polled(NamedTuple):
    records: dict[TopicPartition, list[Record]]
    rebalanced: bool = False  # Every position went back to what was last committed.
    out_of_range: tuple[TopicPartition, ...] = ()  # Kafka no longer has the records that were next.


class Member:
    def __init__(self, clients: Clients, group: str, topics: list[str], **options: Any) -> None:
        self.consumer = clients.consumer(
            group_id=group, partition_assignment_strategy=[RoundRobinPartitionAssignor], **options
        )
        self.consumer.subscribe(topics)
        self._generation: tuple[int, str] | None = None

    @property
    def stable(self) -> bool:
        """Not in a rebalance. Until then it must keep polling: a join that ends between polls is discarded."""
        return bool(self.consumer.group_metadata().state == MemberState.STABLE)

    def poll(self, seconds: float) -> Polled:
        records, out_of_range = {}, ()
        try:
            records = self.consumer.poll(timeout_ms=int(seconds * 1000) if self.stable else 1000)
        except NoOffsetForPartitionError as error:
            partitions = error.args[0]
            self.consumer.seek_to_beginning(*([partitions] if isinstance(partitions, tuple) else partitions))
        except OffsetOutOfRangeError as error:
            out_of_range = tuple(error.args[0])
        except KafkaError as error:
            log.warning("polling failed: %s", describe(error))
            time.sleep(1)
        membership = self.consumer.group_metadata()
        generation = (membership.generation_id, membership.member_id)
        rebalanced = (bool(records) or self.stable) and generation != self._generation
        if rebalanced:
            self._generation = generation
        return Polled(records, rebalanced, out_of_range)

    def backlog(self, partition: TopicPartition) -> int | None:
        """Records not yet polled, as of the last fetch. None if that is not known."""
        if partition not in self.consumer.assignment() or (end := self.consumer.highwater(partition)) is None:
            return None
        position = self.consumer.position(partition, timeout_ms=100)
        return None if position is None else max(0, int(end - position))

    def commit(self, offsets: dict[TopicPartition, int]) -> bool:
        """False if it did not go through, as in a rebalance. The records then come again."""
        try:
            commits = {partition: OffsetAndMetadata(offset) for partition, offset in offsets.items()}
            self.consumer.commit(commits, timeout_ms=_TIMEOUT_MS)
        except KafkaError as error:
            log.info("offsets were not committed: %s", describe(error))
            return False
        return True

    def committed_note(self, partition: TopicPartition) -> tuple[int, str]:
        """The committed offset, and the note that went with it."""
        committed = self.consumer.committed(partition, metadata=True, timeout_ms=_TIMEOUT_MS)
        return (committed.offset, committed.metadata or "") if committed else (0, "")

    def extent(self, partition: TopicPartition) -> tuple[int, int]:
        """The first offset that Kafka still has, and the next to be written."""
        first = self.consumer.beginning_offsets([partition], timeout_ms=_TIMEOUT_MS)[partition]
        return first, self.consumer.end_offsets([partition], timeout_ms=_TIMEOUT_MS)[partition]

    def oldest_time(self, partition: TopicPartition) -> int | None:
        found = self.consumer.offsets_for_times({partition: 0})[partition]
        return int(found.timestamp) if found else None

    def close(self) -> None:
        self.consumer.close(autocommit=False, timeout_ms=3000)
