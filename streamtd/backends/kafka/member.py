"""One member of a consumer group. It replaces its client when that has timed out, or has stalled."""

import logging
import time
from typing import Any, NamedTuple

from kafka import OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError, LogTruncationError, NoOffsetForPartitionError, OffsetOutOfRangeError
from kafka.structs import MemberState

from streamtd.backends.kafka.clients import Clients, describe
from streamtd.backends.kafka.deadlines import Client, DeadlineError
from streamtd.backends.kafka.groups import Assignor, Group
from streamtd.backends.kafka.reading import Record
from streamtd.core.errors import UserError

log = logging.getLogger(__name__)

_LONGEST_JOIN = 3  # Session timeouts, and as many deadlines.


class Polled(NamedTuple):
    records: dict[TopicPartition, list[Record]]
    rebalanced: bool = False  # Every position went back to what was last committed.
    out_of_range: tuple[TopicPartition, ...] = ()  # Kafka no longer has the records that were next.


class Member:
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
        """Not in a rebalance. Until then it must keep polling: a join that ends between polls is discarded."""
        return not self.consumer.spent and self.consumer.group_metadata().state == MemberState.STABLE

    def poll(self, seconds: float) -> Polled:
        """After an error, call `rejoin`."""
        if self.consumer.spent:
            self.consumer.close()
            self._join()
        self._watch_for_stall()
        records, out_of_range = {}, ()
        try:
            records = self.consumer.poll(timeout_ms=int(seconds * 1000) if self.stable else 1000)
        except NoOffsetForPartitionError as error:
            partitions = error.args[0]
            self.consumer.seek_to_beginning(*([partitions] if isinstance(partitions, tuple) else partitions))
        except OffsetOutOfRangeError as error:
            out_of_range = tuple(error.args[0])
        except LogTruncationError as error:
            out_of_range = tuple(error.divergent_offsets)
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
        return Polled(records, rebalanced, out_of_range)

    def rejoin(self, why: KafkaError | str) -> None:
        """Have the next poll begin again with a new client, from what was last committed."""
        reason = why if isinstance(why, str) else describe(why)
        if reason != self._last_reason:
            log.warning("joining the group %s again: %s", self._group.name, reason)
        self._last_reason = reason
        self.consumer.close()
        time.sleep(1)

    def backlog(self, partition: TopicPartition) -> int | None:
        """Records not yet polled, as of the last fetch. None if that is not known."""
        if partition not in self.consumer.assignment() or (end := self.consumer.highwater(partition)) is None:
            return None
        position = self.consumer.position(partition, timeout_ms=100)
        return None if position is None else max(0, int(end - position))

    def commit(self, offsets: dict[TopicPartition, tuple[int, str]]) -> bool:
        """Offsets with their notes. False if it was refused, as in a rebalance. The records then come again."""
        try:
            self.consumer.commit({part: OffsetAndMetadata(*noted) for part, noted in offsets.items()})
        except DeadlineError:
            raise
        except KafkaError as error:
            log.info("offsets were not committed: %s", describe(error))
            return False
        return True

    def committed_note(self, partition: TopicPartition) -> tuple[int, str]:
        """The committed offset, and the note that went with it."""
        committed = self.consumer.committed(partition, metadata=True)
        return (committed.offset, committed.metadata or "") if committed else (0, "")

    def close(self) -> None:
        self.consumer.close()

    def _join(self) -> None:
        self.consumer: Client = self._clients.consumer(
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
