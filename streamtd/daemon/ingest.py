"""The ingest role: input and labels in, batches and dead letters out. It keeps no state."""

import logging
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from streamtd.backends.broker.groups import ingest_group
from streamtd.backends.broker.letters import SMALL_LETTER, abridged, dead_letter
from streamtd.backends.broker.protocols import BrokerError
from streamtd.backends.broker.records import Outgoing, Record, header
from streamtd.backends.broker.topics import LARGEST_BATCH, TopicPartition, partition_of
from streamtd.core.times import milliseconds
from streamtd.daemon.alignment import Alignment
from streamtd.daemon.context import Context
from streamtd.daemon.retrying_sender import Delivery, RetryingSender
from streamtd.events.columns import Decoded
from streamtd.pipeline.intake import packed_batches
from streamtd.window.batch import Batch, Drained, pack, unpack

log = logging.getLogger(__name__)

_TICK_SECONDS = 1
_BUSY_POLL_SECONDS = 0.1


class Ingest:
    def __init__(self, context: Context) -> None:
        self._context, self._topics, self._metrics = context, context.topics, context.metrics
        self._member = context.broker.join(ingest_group(context.settings.kafka))
        self._sender = RetryingSender(context.broker.sender(), context.health)
        self._topic_ids = self._current_topic_ids()
        self._alignment = Alignment(milliseconds(context.settings.window.length))
        self._scopes: set[str] = set()
        self._uncommitted: dict[TopicPartition, tuple[int, str]] = {}
        self._clock = context.clock
        self._next_tick = self._busy_until = 0.0
        self._assigned: set[TopicPartition] = set()
        self._last_read: dict[TopicPartition, int] = {}  # The timestamp of each partition's last record.

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            self.turn()
        self.close()

    def turn(self) -> None:
        """Poll once, and hand on what came."""
        health = self._context.health
        try:
            self._read()
        except BrokerError as error:
            health.note_failure(error)
            self._member.rejoin(str(error))
        health.report("ingest", None if self._member.stable else "joining the consumer group")
        if self._member.stable:
            health.beat()

    def close(self) -> None:
        with suppress(BrokerError):  # The records then come again.
            self._commit()
        self._member.close()
        self._sender.close()

    def _read(self) -> None:
        if (topic_ids := self._current_topic_ids()) != self._topic_ids:
            self._topic_ids = topic_ids
            self._member.rejoin("one of its topics was replaced")
        now = self._clock.monotonic()
        polled = self._member.poll(_BUSY_POLL_SECONDS if now < self._busy_until else _TICK_SECONDS)
        if polled.rebalanced:
            for partition in self._take_assignment():
                polled.records.pop(partition, None)
        for partition in polled.out_of_range:
            self._skip_gap(partition)
        if polled.records:
            self._forward(polled.records)
            self._hold_back_leaders(self._backlogs())
            self._busy_until = self._clock.monotonic() + _TICK_SECONDS
        if self._member.stable and self._clock.monotonic() >= self._next_tick:
            self._next_tick = self._clock.monotonic() + _TICK_SECONDS
            self._tick()

    def _forward(self, polled: dict[TopicPartition, list[Record]]) -> None:
        decoder, letters, batches = self._context.toolkit.decoder, list[Delivery](), list[Delivery]()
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
                batches.append(Delivery(batch, partial(self._refuse, batch, records) if too_large else None))
            letters += [self._letter(records[at], reason) for at, reason in decoded.rejected]
            if role == "input":
                self._alignment.note(decoded, lanes)
                counts += [(self._metrics.events, "skipped", decoded.skipped)]
                counts += [(self._metrics.events, "dead_letter", len(decoded.rejected))]
            else:
                counts += [(self._metrics.labels, "received", len(records) - decoded.skipped)]
                counts += [(self._metrics.labels, "refused", len(decoded.rejected))]

        # 1. Batches and dead letters are acknowledged. 2. Only then may the offsets be committed.
        self._sender.deliver(letters)
        self._sender.deliver(batches)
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
        for scope, packed in packed_batches(
            reader, decoded, lanes, lane_count, self._clock.wall(), produced_at
        ):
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

    def _letter(self, record: Record, reason: str) -> Delivery:
        letter = dead_letter(self._topics["dead_letter"].name, record, reason)
        return Delivery(letter, partial(abridged, letter) if letter.size > SMALL_LETTER else None)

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

    def _backlogs(self) -> dict[TopicPartition, int]:
        """Those that are known."""
        backlogs = {partition: self._member.backlog(partition) for partition in sorted(self._assigned)}
        return {partition: backlog for partition, backlog in backlogs.items() if backlog is not None}

    def _hold_back_leaders(self, backlogs: dict[TopicPartition, int]) -> None:
        topic = self._topics["input"].name
        behind = {key.partition for key, backlog in backlogs.items() if backlog and key.topic == topic}
        leaders = {TopicPartition(topic, number) for number in self._alignment.far_ahead(behind)}
        paused = self._member.paused()
        self._member.resume(*paused - leaders)
        self._member.pause(*leaders - paused)

    def _tick(self) -> None:
        now, backlogs = self._clock.wall(), self._backlogs()
        for partition, backlog in backlogs.items():
            self._metrics.note_lag(partition, backlog, (now - self._last_read.get(partition, now)) / 1000)
        self._hold_back_leaders(backlogs)
        self._commit()
        topic = self._topics["input"].name
        if drained := [
            key.partition for key, backlog in backlogs.items() if not backlog and key.topic == topic
        ]:
            internal, packed = self._topics["internal"], pack(Drained(drained, now))
            self._sender.deliver(
                Delivery(Outgoing(internal.name, packed, partition=number))
                for number in range(internal.partitions)
            )

    def _current_topic_ids(self) -> dict[str, str]:
        return {topic.name: topic.id for topic in (self._topics["input"], self._topics["labels"])}

    def _take_assignment(self) -> list[TopicPartition]:
        """Returns the partitions that start again, as their offsets were in an earlier topic of that name."""
        assigned = self._member.assignment()
        for partition in self._assigned - assigned:
            self._metrics.forget_lag(*partition)
        self._assigned, self._uncommitted = assigned, {}
        replaced = [
            partition
            for partition in assigned
            if self._member.committed(partition)[1] not in ("", self._topic_ids[partition.topic])
        ]
        for partition in replaced:
            self._member.seek(partition, self._member.extent(partition).first)
        return replaced

    def _skip_gap(self, partition: TopicPartition) -> None:
        with self._context.health.waiting_for("kafka"):
            position = self._member.position(partition)
            first = self._member.extent(partition).first
        self._metrics.records_missed.inc(max(0, first - position))
        log.error("%s[%d] no longer has offset %d: going on from %d", *partition, position, first)
        self._member.seek(partition, first)
