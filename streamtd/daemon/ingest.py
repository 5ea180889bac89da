"""The ingest role: input and labels in, batches and dead letters out. It keeps no state."""

import logging
import threading
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from kafka import KafkaProducer, TopicPartition
from kafka.errors import KafkaError

from streamtd.backends.clock import wall_clock
from streamtd.backends.kafka.member import Member, Record
from streamtd.backends.kafka.reading import header
from streamtd.backends.kafka.records import dead_letter
from streamtd.backends.kafka.sending import Outgoing, close_at_once, partition_of, send_all
from streamtd.core.times import milliseconds
from streamtd.daemon.context import Context
from streamtd.daemon.leads import Leads
from streamtd.events.columns import Decoded
from streamtd.pipeline.intake import packed_batches
from streamtd.window.batch import Drained, pack

log = logging.getLogger(__name__)

_TICK_SECONDS = 1


class Ingest:
    def __init__(self, context: Context) -> None:
        self._context, self._topics, self._metrics = context, context.topics, context.metrics
        names = [self._topics["input"].name, self._topics["labels"].name]
        self._member = Member(context.clients, context.settings.kafka.group_id, names)
        self._producer: KafkaProducer | None = None
        self._leads = Leads(milliseconds(context.settings.window.length))
        self._scopes: set[str] = set()
        self._uncommitted: dict[TopicPartition, int] = {}
        self._assigned: set[TopicPartition] = set()
        self._last_read: dict[TopicPartition, int] = {}  # The timestamp of each partition's last record.

    def run(self, stop: threading.Event) -> None:
        next_tick = 0.0
        while not stop.is_set():
            polled = self._member.poll(0.1)
            self._context.health.report(
                "ingest", None if self._member.stable else "joining the consumer group"
            )
            self._context.health.beat()
            if polled.rebalanced:
                self._note_assignment()
            for partition in polled.out_of_range:
                self._skip_gap(partition)
            if polled.records:
                self._forward(polled.records)
                self._hold_back_leaders()
            if self._member.stable and time.monotonic() >= next_tick:
                next_tick = time.monotonic() + _TICK_SECONDS
                self._tick()
        self._commit()
        self._member.close()
        if self._producer:
            self._producer.close()

    def _forward(self, polled: dict[TopicPartition, list[Record]]) -> None:
        decoder, outgoing = self._context.toolkit.decoder, list[Outgoing]()
        counts = []
        for role, decode in (("input", decoder.decode), ("labels", decoder.decode_labels)):
            groups = {part: found for part, found in polled.items() if part.topic == self._topics[role].name}  # type: ignore[index]
            records = [record for found in groups.values() for record in found]
            if not records:
                continue
            scopes = [header(record, "scope") if record.headers else None for record in records]
            decoded = self._within_scope_limit(decode([record.value for record in records], scopes))
            numbers = [partition.partition if role == "input" else 0 for partition in groups]
            lanes = np.repeat(numbers, [len(found) for found in groups.values()]).astype(np.uint16)
            outgoing += self._batches(decoded, lanes, min(found[0].timestamp for found in groups.values()))
            dead_letters = self._topics["dead_letter"].name
            outgoing += [dead_letter(dead_letters, records[at], reason) for at, reason in decoded.rejected]
            if role == "input":
                self._leads.note(decoded, lanes)
                counts += [(self._metrics.events, "skipped", decoded.skipped)]
                counts += [(self._metrics.events, "dead_letter", len(decoded.rejected))]
            else:
                counts += [(self._metrics.labels, "received", len(records) - decoded.skipped)]
                counts += [(self._metrics.labels, "refused", len(decoded.rejected))]

        # 1. Batches and dead letters are acknowledged. 2. Only then may the offsets be committed.
        self._send(outgoing)
        for partition, found in polled.items():
            self._uncommitted[partition], self._last_read[partition] = (
                found[-1].offset + 1,
                found[-1].timestamp,
            )
        for counter, outcome, count in counts:
            counter.labels(outcome).inc(count)
        self._commit()

    def _batches(self, decoded: Decoded, lanes: np.ndarray, produced_at: int) -> Iterator[Outgoing]:
        internal = self._topics["internal"]
        lane_count = max(
            len(self._member.consumer.partitions_for_topic(self._topics["input"].name)), int(lanes.max()) + 1
        )
        reader = self._context.toolkit.reader
        for scope, packed in packed_batches(reader, decoded, lanes, lane_count, wall_clock(), produced_at):
            yield Outgoing(
                internal.name, packed, scope.encode(), partition=partition_of(scope, internal.partitions)
            )

    def _within_scope_limit(self, decoded: Decoded) -> Decoded:
        """Refused here, records still have their bytes. The scorer has the last word, as it outlives us."""
        most = self._context.settings.limits.scopes
        scopes, rejected = {}, list(decoded.rejected)
        for scope, events in decoded.scopes.items():
            if scope in self._scopes or len(self._scopes) < most:
                self._scopes.add(scope)
                scopes[scope] = events
            else:
                reason = f"there are already {most} scopes (limits.scopes)"
                rejected += [(record, reason) for record in np.unique(events.rows["record"]).tolist()]
        return Decoded(scopes, decoded.skipped, rejected)

    def _send(self, outgoing: list[Outgoing]) -> None:
        self._context.health.persist("kafka", (KafkaError,), partial(self._try_sending, outgoing))

    def _try_sending(self, outgoing: list[Outgoing]) -> None:
        """Sends dead letters first and only once, so that one that can't go does not have the rest repeated."""
        self._producer = producer = self._producer or self._context.clients.producer()
        try:
            for topic in (self._topics["dead_letter"].name, self._topics["internal"].name):
                send_all(producer, (record for record in outgoing if record.topic == topic))
                outgoing[:] = [record for record in outgoing if record.topic != topic]
        except KafkaError:
            self._producer = None
            close_at_once(producer)
            raise

    def _commit(self) -> None:
        if self._uncommitted:
            with self._context.health.waiting_for("kafka"):
                if self._member.commit(self._uncommitted):
                    self._uncommitted = {}

    def _backlogs(self) -> dict[int, int | None]:
        inputs = (partition for partition in self._assigned if partition.topic == self._topics["input"].name)
        return {partition.partition: self._member.backlog(partition) for partition in inputs}

    def _hold_back_leaders(self) -> None:
        behind = {lane for lane, backlog in self._backlogs().items() if backlog}
        leaders = {TopicPartition(self._topics["input"].name, lane) for lane in self._leads.far_ahead(behind)}
        paused = self._member.consumer.paused()
        self._member.consumer.resume(*paused - leaders)
        self._member.consumer.pause(*leaders - paused)

    def _tick(self) -> None:
        now = wall_clock()
        for partition in self._assigned:
            if (backlog := self._member.backlog(partition)) is not None:
                self._metrics.note_lag(partition, backlog, (now - self._last_read.get(partition, now)) / 1000)
        self._hold_back_leaders()
        self._commit()
        paused = {partition.partition for partition in self._member.consumer.paused()}
        if drained := [
            lane for lane, backlog in self._backlogs().items() if backlog == 0 and lane not in paused
        ]:
            internal, packed = self._topics["internal"], pack(Drained(drained, now))
            self._send(
                [Outgoing(internal.name, packed, partition=number) for number in range(internal.partitions)]
            )

    def _note_assignment(self) -> None:
        assigned = self._member.consumer.assignment()
        for partition in self._assigned - assigned:
            self._metrics.forget_lag(*partition)
        self._assigned, self._uncommitted = assigned, {}

    def _skip_gap(self, partition: TopicPartition) -> None:
        with self._context.health.waiting_for("kafka"):
            position = self._member.consumer.position(partition)
            first, _ = self._member.extent(partition)
        self._metrics.records_missed.inc(max(0, first - position))
        log.error("%s[%d] no longer has offset %d: going on from %d", *partition, position, first)
        self._member.consumer.seek(partition, first)
