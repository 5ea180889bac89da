"""The score role: follows the consumer group's assignment, and keeps each of its partitions going."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from kafka import TopicPartition
from kafka.errors import KafkaError

from streamtd.backends.clock import wall_clock
from streamtd.backends.kafka.clients import describe
from streamtd.backends.kafka.deadlines import DeadlineError
from streamtd.backends.kafka.groups import score_group
from streamtd.backends.kafka.member import Member
from streamtd.backends.kafka.reading import extent
from streamtd.backends.store import FencedError, Store
from streamtd.core.errors import UserError
from streamtd.daemon.context import Context
from streamtd.daemon.partition import Partition
from streamtd.daemon.resuming import repartitioned
from streamtd.daemon.rounds import Pools

log = logging.getLogger(__name__)

# After an error, wait two heartbeats before opening again. One that has lost its partitions to a
# successor finds that out meanwhile, and does not take them back.
_REOPEN_SECONDS = 2.5
_DRAIN_SECONDS = 10
_LAG_SECONDS = 0.5


class Scorer:
    def __init__(self, context: Context, store: Store) -> None:
        self._context, self._store = context, store
        group = score_group(context.settings.kafka)
        self._member = Member(context.clients, group, max_poll_records=200, fetch_min_bytes=1)
        self._pools = Pools.start()
        self._partitions: dict[TopicPartition, Partition] = {}
        self._open_after: dict[TopicPartition, float] = {}
        self._failures: dict[TopicPartition, KafkaError] = {}  # Of those that have not worked since.
        self._next_lag_report = 0.0

    def run(self, stop: threading.Event) -> None:
        self._context.health.report("score", "starting")
        while not stop.is_set():
            self._turn()
        self._drain()

    def _turn(self) -> None:
        health = self._context.health
        try:
            self._read()
            if self._member.stable:
                for key, partition in self._partitions.items():
                    with self._recovering(key):
                        self._tend(key, partition)
                self._report_lag()
        except KafkaError as error:
            health.note_failure(error)
            self._member.rejoin(error)
        closed = [key.partition for key, partition in self._partitions.items() if not partition.is_open]
        problem = f"opening partitions {closed}" if closed else None
        health.report("score", problem if self._member.stable else "joining the consumer group")
        if self._member.stable and not self._failures:
            health.beat()

    def _read(self) -> None:
        polled = self._member.poll(0.03)
        if polled.rebalanced:
            self._follow_assignment()  # It seeks, so these records will come again.
        else:
            for key in self._partitions.keys() & polled.out_of_range:
                self._partitions[key].start_over()
            for key, records in polled.records.items():
                if self._partitions[key].is_open:
                    self._partitions[key].consume(records)

    def _tend(self, key: TopicPartition, partition: Partition) -> None:
        consumer = self._member.consumer
        if key not in consumer.assignment():
            return
        if not partition.is_open:
            consumer.pause(key)
            if time.monotonic() < self._open_after.get(key, 0):
                return
            partition.open(self._member)
            consumer.seek(key, partition.position)
            consumer.resume(key)
        partition.advance()
        self._failures.pop(key, None)

    def _report_lag(self) -> None:
        if time.monotonic() < self._next_lag_report or not self._member.stable:
            return
        self._next_lag_report, now = time.monotonic() + _LAG_SECONDS, wall_clock()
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
            self._open_after[key] = time.monotonic() + _REOPEN_SECONDS
        except KafkaError as error:
            log.warning("%s[%d] is paused, and keeps what it could not send: %s", *key, describe(error))
            self._context.health.note_failure(error)
            self._failures[key] = error
            # After a timeout the other partitions' clients would most likely each wait as long again.
            for paused in self._partitions if isinstance(error, DeadlineError) else [key]:
                self._partitions[paused].close()
                self._open_after[paused] = time.monotonic() + _REOPEN_SECONDS

    def _follow_assignment(self) -> None:
        """Revoked and lost partitions are simply dropped: their new owner redoes what was not committed."""
        assigned, internal = self._member.consumer.assignment(), self._context.topics["internal"]
        if len(self._member.consumer.partitions_for_topic(internal.name)) > internal.partitions:
            raise repartitioned(internal.name)
        for key in self._partitions.keys() - assigned:
            self._partitions.pop(key).close()
            self._failures.pop(key, None)
            self._context.metrics.forget_lag(*key)
            self._context.metrics.forget_window(key.partition)
        for key in sorted(assigned):
            if key not in self._partitions:
                self._partitions[key] = Partition(self._context, self._store, self._pools, key)
            self._member.consumer.seek(key, self._partitions[key].position)
        log.info("scoring partitions %s", sorted(key.partition for key in assigned))

    def _drain(self) -> None:
        """Score what ingest has already handed over, commit, and leave the group."""
        deadline = time.monotonic() + _DRAIN_SECONDS
        ends = {}
        for key, partition in self._partitions.items():
            with self._recovering(key):
                if partition.is_open:
                    ends[key] = extent(self._member.consumer, key).end
        while time.monotonic() < deadline and any(
            key in self._partitions and self._partitions[key].position < end for key, end in ends.items()
        ):
            self._turn()
        for key, partition in self._partitions.items():
            with self._recovering(key):
                if partition.is_open:
                    partition.finish()
            partition.close()
        self._member.close()
        if self._failures:
            reason = describe(next(iter(self._failures.values())))
            raise UserError(f"stopped without draining ({reason}); the next start redoes the rest")
