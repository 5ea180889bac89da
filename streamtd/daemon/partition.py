"""One internal partition in its owner's hands: the only writer of its scopes."""

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import orjson
from kafka import TopicPartition

from streamtd.backends.clock import wall_clock
from streamtd.backends.kafka.letters import ORIGIN_TOPIC, REASON, dead_letter
from streamtd.backends.kafka.member import Member
from streamtd.backends.kafka.reading import Record
from streamtd.backends.kafka.sending import Outgoing, partition_of
from streamtd.backends.store import Checkpoint, Store, StoreError, layout_for
from streamtd.daemon.context import Context
from streamtd.daemon.holdings import Holdings
from streamtd.daemon.outbox import Outbox, Sent
from streamtd.daemon.outlet import Outlet
from streamtd.daemon.recovery import last_published, standing_labels
from streamtd.daemon.resuming import repartitioned, resume_point
from streamtd.daemon.rounds import Pools, Rounds
from streamtd.window.batch import Batch, Drained, unpack
from streamtd.window.labels import Refusal

log = logging.getLogger(__name__)

Value = TypeVar("Value")

_IDLE_COMMIT_SECONDS = 5  # With nothing new, a commit still shows whether Redis has kept our state.
_WARM_START_SECONDS = 30  # Warm starts are large and only save time, so not every commit has them.


class Partition:
    def __init__(self, context: Context, store: Store, pools: Pools, partition: TopicPartition) -> None:
        self._context, self._store, self._pools, self._partition = context, store, pools, partition
        self._state = store.partition(partition.partition)
        self._step = context.settings.window.step.total_seconds()
        self._outlet = Outlet(context, partition)
        self._in_step_with_redis = False  # Memory holds the last commit, and perhaps more.
        self._sequence = self._rebuild_until = 0
        self._committed_at = self._warm_starts_at = time.monotonic()
        self._dead_letters: list[Outgoing] = []
        self.position = 0
        self.last_read: int | None = None  # The timestamp of the last record.
        self._reset()

    @property
    def is_open(self) -> bool:
        return self._outlet.is_open

    @property
    def _rebuilding(self) -> bool:
        """No round is run meanwhile, as it might publish a text whose delete is further on in the log."""
        return self.position < self._rebuild_until

    def open(self, member: Member) -> None:
        """Shut out any earlier owner, then take up from the last commit. Also the way back from any error."""
        context, internal = self._context, self._context.topics["internal"]
        with context.health.waiting_for("kafka"):
            self._outlet.open()
            committed_offset, note = member.committed_note(self._partition)
        sent = Sent.from_note(note)
        self._rebuild_until = max(committed_offset, sent.rebuilding_until)

        layout = layout_for(context.settings, internal.partitions)
        self._with_redis(partial(self._store.require, layout))
        stored, untouched = self._with_redis(self._state.claim)
        if not (untouched and self._in_step_with_redis):
            self._in_step_with_redis = False
            self._restore(member, stored, sent)
            self._in_step_with_redis = True
        self._sequence = max(stored.sequence, sent.sequence)
        if (start := sent.first_unsent(stored.sequence)) is not None:
            self._send(Outbox.unpack(stored.outbox), stored, start)

    def close(self) -> None:
        self._outlet.close()

    def start_over(self) -> None:
        """Have the next `open` go by Redis and the log alone."""
        self._in_step_with_redis = False
        self.close()

    def consume(self, records: list[Record]) -> None:
        for record in records:
            if record.offset >= self.position:
                self._apply(record)
                self.position, self.last_read = record.offset + 1, record.timestamp

    def advance(self) -> None:
        """Start and finish rounds, and commit when there is reason to."""
        if not self._rebuilding:
            self.rounds.start_due()
        self.rounds.finish_done()
        self._outlet.prompt_compaction()
        now = time.monotonic()
        self._context.metrics.unscored_seconds.labels(self._partition.partition).set(self.rounds.longest_wait)
        if self.rounds.busy and now - self.rounds.last_start < self._step / 4:
            return  # Let this step's other scopes join the same commit.
        ready = self.rounds.scored_arrivals or self._holdings.has_updates
        patience = min(self._step, _IDLE_COMMIT_SECONDS) if self._holdings.touched else _IDLE_COMMIT_SECONDS
        if ready or self._dead_letters or now - self._committed_at >= patience:
            self.commit(with_warm_starts=now - self._warm_starts_at >= _WARM_START_SECONDS)

    def finish(self) -> None:
        """Score what has been read, and commit it all."""
        if not self._rebuilding:
            self.rounds.settle()
        self.commit(with_warm_starts=True)

    def commit(self, with_warm_starts: bool) -> None:
        if with_warm_starts:
            self._warm_starts_at = time.monotonic()
            self._holdings.touched |= {
                name for name, s in self._holdings.scopes.items() if s.warm_starts.unsaved
            }
        harvest = self._holdings.harvest(with_warm_starts=with_warm_starts)
        refused = [self._refused_label(scope, refusal) for scope, refusal in harvest.refusals]
        sources = [
            Outgoing(self._context.topics["sources"].name, value, key)
            for key, value in self.rounds.source_updates
        ]
        self.rounds.source_updates = []
        outbox, self._dead_letters = Outbox(harvest.updates, self._dead_letters + refused + sources), []
        arrivals, self.rounds.scored_arrivals = self.rounds.scored_arrivals, []
        checkpoint = Checkpoint(
            self._sequence + 1, self.position, self._context.topics["internal"].id, outbox.pack()
        )

        # 1. State, position and outbox go to Redis together, if we are still the owner.
        self._with_redis(partial(self._state.commit, checkpoint, harvest.changes))
        self._sequence = checkpoint.sequence
        self._holdings.report(harvest)
        self._send(outbox, checkpoint)
        self._committed_at, now = time.monotonic(), wall_clock()
        for produced_at in arrivals:
            self._context.metrics.latency.observe(max(0, now - produced_at) / 1000)

    def _send(self, outbox: Outbox, checkpoint: Checkpoint, start: int = 0) -> None:
        # 2. The outbox and the offset go to Kafka together, noting which commit they belong to.
        self._outlet.send(outbox, checkpoint, start, self._rebuild_until * self._rebuilding)
        self._holdings.report_sent(outbox.updates)
        # 3. The outbox is cleared. If we die first, that note keeps the next owner from sending it again.
        if checkpoint.outbox:
            self._with_redis(self._state.clear_outbox)

    def _apply(self, record: Record) -> None:
        try:
            message = unpack(record.value or b"")
        except ValueError:
            self._refuse(record, "not a batch from streamtd's ingest", 1)
            return
        if isinstance(message, Drained):
            scopes = self._holdings.scopes.items()
            self._holdings.touched |= {name for name, scope in scopes if scope.note_drained(message)}
        elif partition_of(message.scope, self._context.topics["internal"].partitions) != record.partition:
            raise repartitioned(record.topic)
        elif self._holdings.has_room_for(message.scope):
            self._add(message)
            self.rounds.note_arrival(message.scope, message.produced_at)
        else:
            most = self._context.settings.limits.scopes
            self._refuse(record, f"there are already {most} scopes (limits.scopes)", len(message.events))

    def _add(self, batch: Batch) -> None:
        self._holdings.touch(batch.scope).add(batch, partial(self.rounds.score_now, batch.scope))

    def _refuse(self, record: Record, reason: str, events: int) -> None:
        self._dead_letters.append(dead_letter(self._context.topics["dead_letter"].name, record, reason))
        self._context.metrics.events.labels("dead_letter").inc(events)

    def _refused_label(self, scope: str, refusal: Refusal) -> Outgoing:
        topics = self._context.topics
        headers = [(ORIGIN_TOPIC, topics["labels"].name.encode()), (REASON, refusal.reason.encode())]
        return Outgoing(
            topics["dead_letter"].name, orjson.dumps(refusal.label | {"scope": scope}), None, headers
        )

    def _reset(self) -> None:
        self._holdings = Holdings(self._context.toolkit, self._context.metrics, self._partition.partition)
        self.rounds = Rounds(self._holdings, self._pools, self._context.metrics, self._step)
        self._dead_letters = []

    def _load(self) -> None:
        self._reset()
        self._holdings.load(self._state)

    def _restore(self, member: Member, stored: Checkpoint, sent: Sent) -> None:
        context = self._context
        with context.health.waiting_for("kafka"):
            resume = resume_point(
                context.settings,
                member.consumer,
                context.topics["internal"],
                self._partition.partition,
                stored,
            )
        if resume.gap:
            log.warning("%s: going on from offset %d", resume.gap, resume.offset)
            context.metrics.records_missed.inc(resume.missed)
        self.position = resume.offset
        self._with_redis(self._load)
        log_is_whole = not resume.gap
        if stored.sequence < sent.sequence or not stored.sequence:
            # Verdicts of which neither Redis nor the group has heard came from a log that is gone.
            published = self._prepare_rebuild()
            log_is_whole &= bool(sent.sequence or not published)
        if not log_is_whole:
            for batch in standing_labels(context, self._partition.partition):
                if self._holdings.has_room_for(batch.scope):
                    self._add(batch)

    def _prepare_rebuild(self) -> bool:
        """Redis is new, or has lost commits. Returns whether any verdict is already out."""
        if self._rebuilding:
            where = (*self._partition, self.position, self._rebuild_until)
            log.warning("Redis is behind Kafka on %s[%d]: rebuilding from offset %d to %d", *where)
        with self._context.health.waiting_for("kafka"):
            published = last_published(self._context, self._partition.partition)
        for name, records in published.items():
            ledger = self._holdings.touch(name).ledger
            ledger.records.update(records)
            ledger.adopt(records)
        return bool(published)

    def _with_redis(self, action: Callable[[], Value]) -> Value:
        return self._context.health.persist("redis", StoreError, action)
