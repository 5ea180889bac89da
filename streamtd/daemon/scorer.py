"""The score role: follows the consumer group's assignment, and keeps each of its partitions going."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from streamtd.backends.broker.groups import score_group
from streamtd.backends.broker.protocols import BrokerError, BrokerTimeoutError
from streamtd.backends.broker.topics import TopicPartition
from streamtd.backends.store import FencedError, Store
from streamtd.core.errors import UserError
from streamtd.daemon.context import Context
from streamtd.daemon.executors import Executors
from streamtd.daemon.memory import MemoryGuard
from streamtd.daemon.partition import Partition
from streamtd.daemon.resuming import repartitioned

log = logging.getLogger(__name__)

# After an error, wait two heartbeats before opening again. One that has lost its partitions to a
# successor finds that out meanwhile, and does not take them back.
_REOPEN_SECONDS = 2.5
_DRAIN_SECONDS = 10
_LAG_SECONDS = 0.5
_MEMORY_SECONDS = 0.5
_BUSY_POLL_SECONDS = 0.03  # How soon the end of a fit is noticed.
_IDLE_POLL_SECONDS = 1


class Scorer:
    def __init__(self, context: Context, store: Store, executors: Executors, memory: MemoryGuard) -> None:
        self._memory, self._next_memory_check = memory, 0.0
        self._context, self._store, self._executors, self._clock = context, store, executors, context.clock
        group = score_group(context.settings.kafka)
        self._member = context.broker.join(group, large_records=True)
        self._partitions: dict[TopicPartition, Partition] = {}
        self._open_after: dict[TopicPartition, float] = {}
        self._failures: dict[TopicPartition, BrokerError] = {}  # Of those that have not worked since.
        self._next_lag_report = 0.0

    def run(self, stop: threading.Event) -> None:
        self._context.health.report("score", "starting")
        while not stop.is_set():
            self.turn()
        self.drain()

    def turn(self) -> None:
        """Poll once, and take each partition as far as it can go."""
        health = self._context.health
        try:
            self._read()
            if self._member.stable:
                for key, partition in self._partitions.items():
                    with self._recovering(key):
                        self._advance(key, partition)
                self._keep_within_memory()
                self._report_lag()
        except BrokerError as error:
            health.note_failure(error)
            self._member.rejoin(str(error))
        closed = [key.partition for key, partition in self._partitions.items() if not partition.is_open]
        problem = f"opening partitions {closed}" if closed else None
        health.report("score", problem if self._member.stable else "joining the consumer group")
        if self._member.stable and not self._failures:
            health.beat()

    def drain(self) -> None:
        """Score what ingest has already handed over, commit, and leave the group."""
        deadline = self._clock.monotonic() + _DRAIN_SECONDS
        ends = {}
        for key, partition in self._partitions.items():
            with self._recovering(key):
                if partition.is_open:
                    ends[key] = self._member.extent(key).end
        while self._clock.monotonic() < deadline and any(
            key in self._partitions and self._partitions[key].position < end for key, end in ends.items()
        ):
            self.turn()
        for key, partition in self._partitions.items():
            with self._recovering(key):
                if partition.is_open:
                    partition.finish()
            partition.close()
        self._member.close()
        if self._failures:
            reason = next(iter(self._failures.values()))
            raise UserError(f"stopped without draining ({reason}); the next start redoes the rest")

    def _read(self) -> None:
        idle = self._member.stable and all(partition.is_idle for partition in self._partitions.values())
        polled = self._member.poll(_IDLE_POLL_SECONDS if idle else _BUSY_POLL_SECONDS)
        if polled.rebalanced:
            self._follow_assignment()  # It seeks, so these records will come again.
        else:
            for key in self._partitions.keys() & polled.out_of_range:
                self._partitions[key].start_over()
            for key, records in polled.records.items():
                if self._partitions[key].is_open:
                    with self._recovering(key):
                        self._partitions[key].consume(records)

    def _advance(self, key: TopicPartition, partition: Partition) -> None:
        if key not in self._member.assignment():
            return
        if not partition.is_open:
            self._member.pause(key)
            if self._clock.monotonic() < self._open_after.get(key, 0):
                return
            partition.open(self._member)
            self._member.seek(key, partition.position)
            self._member.resume(key)
        partition.advance()
        self._failures.pop(key, None)

    def _keep_within_memory(self) -> None:
        if self._clock.monotonic() < self._next_memory_check:
            return
        self._next_memory_check = self._clock.monotonic() + _MEMORY_SECONDS
        opened = {key: partition for key, partition in self._partitions.items() if partition.is_open}
        try:
            relieved = self._memory.relieve([partition.owner for partition in opened.values()])
        except FencedError:
            relieved = False
            for partition in opened.values():
                partition.start_over()
        for key, partition in opened.items() if relieved else ():
            self._next_memory_check = 0
            with self._recovering(key):
                partition.commit(with_warm_starts=False)

    def _report_lag(self) -> None:
        if self._clock.monotonic() < self._next_lag_report or not self._member.stable:
            return
        self._next_lag_report, now = self._clock.monotonic() + _LAG_SECONDS, self._clock.wall()
        for key, partition in self._partitions.items():
            if (backlog := self._member.backlog(key)) is not None:
                self._context.metrics.note_lag(key, backlog, (now - (partition.last_read or now)) / 1000)

    @contextmanager
    def _recovering(self, key: TopicPartition) -> Iterator[None]:
        try:
            yield
        except FencedError:
            log.warning("%s[%d] has another owner, or Redis lost writes: dropping what is in memory", *key)
            self._partitions[key].start_over()
            self._open_after[key] = self._clock.monotonic() + _REOPEN_SECONDS
        except BrokerError as error:
            log.warning("%s[%d] is paused, and keeps what it could not send: %s", *key, error)
            self._context.health.note_failure(error)
            self._failures[key] = error
            # After a timeout the other partitions' clients would most likely each wait as long again.
            for paused in self._partitions if isinstance(error, BrokerTimeoutError) else [key]:
                self._partitions[paused].close()
                self._open_after[paused] = self._clock.monotonic() + _REOPEN_SECONDS

    def _follow_assignment(self) -> None:
        """Revoked and lost partitions are simply dropped: their new owner redoes what was not committed."""
        assigned, internal = self._member.assignment(), self._context.topics["internal"]
        if self._member.partition_count(internal.name) > internal.partitions:
            raise repartitioned(internal.name)
        for key in self._partitions.keys() - assigned:
            self._partitions.pop(key).close()
            self._failures.pop(key, None)
            self._context.metrics.forget_lag(*key)
            self._context.metrics.forget_window(key.partition)
        for key in sorted(assigned):
            if key not in self._partitions:
                self._partitions[key] = Partition(self._context, self._store, self._executors, key)
            self._member.seek(key, self._partitions[key].position)
        log.info("scoring partitions %s", sorted(key.partition for key in assigned))
