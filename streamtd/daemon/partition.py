"""One internal partition in its owner's hands: the only writer of its scopes."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import orjson

from streamtd.backends.broker.letters import ORIGIN_TOPIC, REASON, dead_letter
from streamtd.backends.broker.protocols import Member
from streamtd.backends.broker.records import Outgoing, Record
from streamtd.backends.broker.topics import TopicPartition, partition_of
from streamtd.backends.store import Checkpoint, Store, StoreError, layout_for
from streamtd.daemon.context import Context
from streamtd.daemon.executors import Executors
from streamtd.daemon.memory import Owner
from streamtd.daemon.outbox import Outbox, Sent
from streamtd.daemon.outbox_publisher import OutboxPublisher
from streamtd.daemon.owned_scopes import OwnedScopes
from streamtd.daemon.recovery import last_published, standing_labels
from streamtd.daemon.resuming import repartitioned, resume_point
from streamtd.daemon.rounds import Rounds
from streamtd.events.ids import parse_assertion_id
from streamtd.window.batch import Batch, Drained, unpack
from streamtd.window.labels import Refusal

log = logging.getLogger(__name__)

Value = TypeVar("Value")

_IDLE_COMMIT_SECONDS = 5  # With nothing new, a commit still shows whether Redis has kept our state.
_WARM_START_SECONDS = 30  # Unlike what is learned, which is in every commit, warm starts only save time.


class Partition:
    def __init__(
        self, context: Context, store: Store, executors: Executors, partition: TopicPartition
    ) -> None:
        self._context, self._store, self._executors = context, store, executors
        self._partition, self._clock = partition, context.clock
        self._state = store.partition(partition.partition)
        self._step = context.settings.window.step.total_seconds()
        self._publisher = OutboxPublisher(context, partition)
        self._in_step_with_store = False  # Memory holds the last commit, and perhaps more.
        self._sequence = self._rebuild_until = 0
        self._committed_at = self._warm_starts_at = self._clock.monotonic()
        self._dead_letters: list[Outgoing] = []
        self.position = 0
        self.last_read: int | None = None  # The timestamp of the last record.
        self._reset()

    @property
    def is_open(self) -> bool:
        return self._publisher.is_open

    @property
    def is_idle(self) -> bool:
        """It has nothing to do until a record comes, except what can wait for a second."""
        return self.is_open and not self._scopes.has_changes and self._rounds.is_idle

    @property
    def _rebuilding(self) -> bool:
        """No round is run meanwhile, as it might publish a text whose delete is further on in the log."""
        return self.position < self._rebuild_until

    @property
    def owner(self) -> Owner:
        return Owner(self._scopes, self._rounds.score_now)

    def open(self, member: Member) -> None:
        """Shut out any earlier owner, then take up from the last commit. Also the way back from any error."""
        context, internal = self._context, self._context.topics["internal"]
        with context.health.waiting_for("kafka"):
            self._publisher.open()
            committed_offset, note = member.committed(self._partition)
        sent = Sent.from_note(note)
        self._rebuild_until = max(committed_offset, sent.rebuilding_until)

        layout = layout_for(context.settings, internal.partitions)
        self._with_store(partial(self._store.require, layout))
        stored, untouched = self._with_store(self._state.claim)
        # An owner that was shut out of Kafka can still commit once to a Redis that has gone back to its time.
        forked = stored.sequence == sent.sequence and stored.position != committed_offset
        lost_commits = forked or stored.sequence < sent.sequence
        if lost_commits or not (untouched and self._in_step_with_store):
            self._in_step_with_store = False
            self._restore(member, stored, sent, lost_commits)
            self._in_step_with_store = True
        self._sequence = max(stored.sequence, sent.sequence)
        if not forked and (start := sent.first_unsent(stored.sequence)) is not None:
            self._send(Outbox.unpack(stored.outbox), stored, start)

    def close(self) -> None:
        self._publisher.close()

    def start_over(self) -> None:
        """Have the next `open` go by Redis and the log alone."""
        self._in_step_with_store = False
        self.close()

    def consume(self, records: list[Record]) -> None:
        for record in records:
            if record.offset >= self.position:
                self._apply(record)
                self.position, self.last_read = record.offset + 1, record.timestamp

    def advance(self) -> None:
        """Start and finish rounds, and commit when there is reason to."""
        if not self._rebuilding:
            self._rounds.start_due()
        self._rounds.finish_done()
        self._publisher.prompt_compaction()
        now = self._clock.monotonic()
        self._context.metrics.unscored_seconds.labels(self._partition.partition).set(
            self._rounds.longest_wait
        )
        if self._rounds.is_gathering:
            return
        ready = self._rounds.has_scored_arrivals or self._scopes.has_updates
        patience = min(self._step, _IDLE_COMMIT_SECONDS) if self._scopes.has_changes else _IDLE_COMMIT_SECONDS
        if ready or self._dead_letters or now - self._committed_at >= patience:
            self.commit(with_warm_starts=now - self._warm_starts_at >= _WARM_START_SECONDS)

    def finish(self) -> None:
        """Score what has been read, and commit it all."""
        if not self._rebuilding:
            self._rounds.settle()
        self.commit(with_warm_starts=True)

    def commit(self, with_warm_starts: bool) -> None:
        if with_warm_starts:
            self._warm_starts_at = self._clock.monotonic()
        delta = self._scopes.take_delta(with_warm_starts=with_warm_starts)
        refused = [self._refused_label(scope, refusal) for scope, refusal in delta.refusals]
        arrivals, source_updates = self._rounds.take_finished()
        sources = [
            Outgoing(self._context.topics["sources"].name, value, key) for key, value in source_updates
        ]
        outbox, self._dead_letters = Outbox(delta.updates, self._dead_letters + refused + sources), []
        checkpoint = Checkpoint(
            self._sequence + 1, self.position, self._context.topics["internal"].id, outbox.pack()
        )

        # 1. State, position and outbox go to Redis together, if we are still the owner.
        self._with_store(partial(self._state.commit, checkpoint, delta.changes))
        self._sequence = checkpoint.sequence
        self._scopes.report(delta)
        self._send(outbox, checkpoint)
        self._committed_at, now = self._clock.monotonic(), self._clock.wall()
        for produced_at in arrivals:
            self._context.metrics.latency.observe(max(0, now - produced_at) / 1000)

    def _send(self, outbox: Outbox, checkpoint: Checkpoint, start: int = 0) -> None:
        # 2. The outbox and the offset go to Kafka together, noting which commit they belong to.
        self._publisher.send(outbox, checkpoint, start, self._rebuild_until * self._rebuilding)
        self._scopes.report_sent(outbox.updates)
        # 3. The outbox is cleared. If we die first, that note keeps the next owner from sending it again.
        if checkpoint.outbox:
            self._with_store(self._state.clear_outbox)

    def _apply(self, record: Record) -> None:
        try:
            message = unpack(record.value or b"")
        except ValueError:
            self._refuse(record, "not a batch from streamtd's ingest", 1)
            return
        if isinstance(message, Drained):
            for name in self._scopes.note_drained(message):
                self._rounds.sweep_due(name)
        elif partition_of(message.scope, self._context.topics["internal"].partitions) != record.partition:
            raise repartitioned(record.topic)
        elif self._scopes.has_room_for(message.scope):
            self._add(message)
            self._rounds.note_arrival(message.scope, message.produced_at)
        else:
            most = self._context.settings.limits.scopes
            self._refuse(record, f"there are already {most} scopes (limits.scopes)", len(message.events))

    def _add(self, batch: Batch) -> None:
        self._scopes.modify(batch.scope).add(batch, partial(self._rounds.score_now, batch.scope))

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
        context = self._context
        self._scopes = OwnedScopes(
            context.toolkit, context.metrics, self._clock, self._partition.partition, self._fetch
        )
        self._rounds = Rounds(self._scopes, self._executors, self._context.metrics, self._clock, self._step)
        self._dead_letters = []

    def _load(self) -> None:
        self._reset()
        self._scopes.load(self._state)

    def _restore(self, member: Member, stored: Checkpoint, sent: Sent, lost_commits: bool) -> None:
        context = self._context
        with context.health.waiting_for("kafka"):
            resume = resume_point(
                context.settings,
                member,
                context.topics["internal"],
                self._partition.partition,
                stored,
                self._clock.wall(),
            )
        if resume.gap:
            log.warning("%s: going on from offset %d", resume.gap, resume.offset)
            context.metrics.records_missed.inc(resume.missed)
        self.position = resume.offset
        self._with_store(self._load)
        if lost_commits:  # Whether they went out, only the output topic can tell.
            for update in Outbox.unpack(stored.outbox).updates:
                self._scopes.modify(parse_assertion_id(update.assertion_id)[0]).take_back(update)
        log_is_whole = not resume.gap
        if lost_commits or not stored.sequence:
            # Verdicts of which neither Redis nor the group has heard came from a log that is gone.
            published = self._prepare_rebuild()
            log_is_whole &= bool(sent.sequence or not published)
        if not log_is_whole:
            for batch in standing_labels(context, self._partition.partition):
                if self._scopes.has_room_for(batch.scope):
                    self._add(batch)

    def _prepare_rebuild(self) -> bool:
        """Redis is new, or has lost commits. Returns whether any verdict is already out."""
        if self._rebuilding:
            where = (*self._partition, self.position, self._rebuild_until)
            log.warning("Redis is behind Kafka on %s[%d]: rebuilding from offset %d to %d", *where)
        with self._context.health.waiting_for("kafka"):
            published = last_published(self._context, self._partition.partition)
        for name, records in published.items():
            self._scopes.modify(name).adopt_published(records)
        return bool(published)

    def _fetch(self, scope: str, section: str, fields: Sequence[str]) -> list[bytes]:
        return self._with_store(partial(self._state.fetch, scope, section, fields))

    def _with_store(self, action: Callable[[], Value]) -> Value:
        return self._context.health.persist("redis", StoreError, action)
