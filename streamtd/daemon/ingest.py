"""The ingest role: input and labels in, batches and dead letters out. It keeps no state."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from kafka import TopicPartition
from kafka.errors import KafkaError

from streamtd.backends.clock import wall_clock
from streamtd.backends.kafka.groups import ingest_group
from streamtd.backends.kafka.letters import SMALL_LETTER, abridged, dead_letter
from streamtd.backends.kafka.member import Member
from streamtd.backends.kafka.reading import Record, extent, header
from streamtd.backends.kafka.sending import Outgoing, partition_of
from streamtd.backends.kafka.topics import LARGEST_BATCH
from streamtd.core.times import milliseconds
from streamtd.daemon.context import Context
from streamtd.daemon.courier import Courier, Parcel
from streamtd.daemon.leads import Leads
from streamtd.events.columns import Decoded
from streamtd.pipeline.intake import packed_batches
from streamtd.window.batch import Batch, Drained, pack, unpack

log = logging.getLogger(__name__)

_TICK_SECONDS = 1


class Ingest:
    def __init__(self, context: Context) -> None:
        self._context, self._topics, self._metrics = context, context.topics, context.metrics
        self._member = Member(context.clients, ingest_group(context.settings.kafka))
        self._courier = Courier(context.clients, context.health)
        self._topic_ids = self._current_topic_ids()
        self._leads = Leads(milliseconds(context.settings.window.length))
        self._scopes: set[str] = set()
        self._uncommitted: dict[TopicPartition, tuple[int, str]] = {}
        self._next_tick = 0.0
        self._assigned: set[TopicPartition] = set()
        self._last_read: dict[TopicPartition, int] = {}  # The timestamp of each partition's last record.

    def run(self, stop: threading.Event) -> None:
        health = self._context.health
        while not stop.is_set():
            try:
                self._turn()
            except KafkaError as error:
                health.note_failure(error)
                self._member.rejoin(error)
            health.report("ingest", None if self._member.stable else "joining the consumer group")
            if self._member.stable:
                health.beat()
        with suppress(KafkaError):  # The records then come again.
            self._commit()
        self._member.close()
        self._courier.close()

    def _turn(self) -> None:
        if (topic_ids := self._current_topic_ids()) != self._topic_ids:
            self._topic_ids = topic_ids
            self._member.rejoin("one of its topics was replaced")
        polled = self._member.poll(0.1)
        if polled.rebalanced:
            for partition in self._take_assignment():
                polled.records.pop(partition, None)
        for partition in polled.out_of_range:
            self._skip_gap(partition)
        if polled.records:
            self._forward(polled.records)
            self._hold_back_leaders()
        if self._member.stable and time.monotonic() >= self._next_tick:
            self._next_tick = time.monotonic() + _TICK_SECONDS
            self._tick()

    def _forward(self, polled: dict[TopicPartition, list[Record]]) -> None:
        decoder, letters, batches = self._context.toolkit.decoder, list[Parcel](), list[Parcel]()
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
            produced_at = min(found[0].timestamp for found in groups.values())
            for batch in self._batches(decoded, lanes, produced_at):
                too_large = batch.size > LARGEST_BATCH
                batches.append(Parcel(batch, partial(self._refuse, batch, records) if too_large else None))
            letters += [self._letter(records[at], reason) for at, reason in decoded.rejected]
            if role == "input":
                self._leads.note(decoded, lanes)
                counts += [(self._metrics.events, "skipped", decoded.skipped)]
                counts += [(self._metrics.events, "dead_letter", len(decoded.rejected))]
            else:
                counts += [(self._metrics.labels, "received", len(records) - decoded.skipped)]
                counts += [(self._metrics.labels, "refused", len(decoded.rejected))]

        # 1. Batches and dead letters are acknowledged. 2. Only then may the offsets be committed.
        self._courier.deliver(letters)
        self._courier.deliver(batches)
        for partition, found in polled.items():
            self._uncommitted[partition] = (found[-1].offset + 1, self._topic_ids[partition.topic])
            self._last_read[partition] = found[-1].timestamp
        for counter, outcome, count in counts:
            counter.labels(outcome).inc(count)
        self._commit()

    def _batches(self, decoded: Decoded, lanes: np.ndarray, produced_at: int) -> Iterator[Outgoing]:
        internal = self._topics["internal"]
        lane_count = max(self._topics["input"].partitions, int(lanes.max()) + 1)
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

    def _letter(self, record: Record, reason: str) -> Parcel:
        letter = dead_letter(self._topics["dead_letter"].name, record, reason)
        return Parcel(letter, partial(abridged, letter) if letter.size > SMALL_LETTER else None)

    def _refuse(self, packed: Outgoing, records: list[Record]) -> Outgoing:
        """A batch that is over the usual size holds one event, which only raised limits let through."""
        batch = unpack(packed.value or b"")
        assert isinstance(batch, Batch)
        self._metrics.events.labels("dead_letter").inc()
        reason = "too large for the internal topic: raise its max.message.bytes"
        return abridged(self._letter(records[batch.events.rows["record"][0]], reason).record)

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
            self._courier.deliver(
                Parcel(Outgoing(internal.name, packed, partition=number))
                for number in range(internal.partitions)
            )

    def _current_topic_ids(self) -> dict[str, str]:
        return {topic.name: topic.id for topic in (self._topics["input"], self._topics["labels"])}

    def _take_assignment(self) -> list[TopicPartition]:
        """Returns the partitions that start again, as their offsets were in an earlier topic of that name."""
        assigned = self._member.consumer.assignment()
        for partition in self._assigned - assigned:
            self._metrics.forget_lag(*partition)
        self._assigned, self._uncommitted = assigned, {}
        replaced = [
            partition
            for partition in assigned
            if self._member.committed_note(partition)[1] not in ("", self._topic_ids[partition.topic])
        ]
        if replaced:
            self._member.consumer.seek_to_beginning(*replaced)
        return replaced

    def _skip_gap(self, partition: TopicPartition) -> None:
        with self._context.health.waiting_for("kafka"):
            position = self._member.consumer.position(partition)
            first = extent(self._member.consumer, partition).first
        self._metrics.records_missed.inc(max(0, first - position))
        log.error("%s[%d] no longer has offset %d: going on from %d", *partition, position, first)
        self._member.consumer.seek(partition, first)
