"""The daemon without a broker: a file or a pipe in, verdict updates out."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from queue import Empty, Queue
from typing import TypeVar

from streamtd.backends.clock import Clock
from streamtd.backends.files import Chunk
from streamtd.backends.files.input import FileInput
from streamtd.backends.store import Checkpoint, FencedError, Store, StoreError, layout_for
from streamtd.backends.toolkit import Toolkit
from streamtd.core.errors import UserError
from streamtd.daemon.bookmark import Bookmark
from streamtd.daemon.health import Health
from streamtd.daemon.memory import MemoryGuard, Owner
from streamtd.daemon.metrics import Metrics
from streamtd.daemon.outbox import Outbox
from streamtd.daemon.owned_scopes import Delta, OwnedScopes
from streamtd.daemon.waiting_labels import warn_of_waiting_labels
from streamtd.events.labels import Label
from streamtd.pipeline.cadence import Cadence
from streamtd.pipeline.scope import RoundKind
from streamtd.verdicts.ledger import Pace
from streamtd.verdicts.model import Update
from streamtd.window.batch import Batch

log = logging.getLogger(__name__)

Value = TypeVar("Value")

_COMMIT_SECONDS = 0.25
_IDLE_SECONDS = 1


class Replay:
    def __init__(
        self,
        toolkit: Toolkit,
        store: Store | None,
        emit: Callable[[list[Update]], None],
        metrics: Metrics,
        health: Health,
        clock: Clock,
        memory: MemoryGuard,
    ) -> None:
        self._toolkit, self._emit, self._metrics, self._health = toolkit, emit, metrics, health
        self._clock = clock
        self._scopes = OwnedScopes(toolkit, metrics, clock, 0, self._fetch if store else None)
        self._files, self._memory = FileInput(toolkit), memory
        self._step = toolkit.settings.window.step.total_seconds()
        self._state = store.partition(0) if store else None
        self._stored = Checkpoint(0, 0, "", b"")
        self._cadences: dict[str, Cadence] = defaultdict(partial(Cadence, self._step))
        self._bookmark = Bookmark()
        self._next_commit = 0.0
        self._late = 0
        self._unscored_since: float | None = None
        if store and self._state:
            store.require(layout_for(toolkit.settings, None))
            self._stored = self._state.claim()[0]
            self._scopes.load(self._state)
            self._send(Outbox.unpack(self._stored.outbox).updates)

    def run(
        self,
        name: str,
        read: Callable[[], Iterator[Chunk]],
        live: bool,
        labels: Iterable[Label],
        stop: threading.Event,
    ) -> None:
        """`read` starts the input. Unless it is `live`, it may be called twice and rounds follow only the events."""
        self._bookmark, chunks = (Bookmark(), read()) if live else Bookmark.resume(read, self._stored)
        for batch in self._files.label_batches(labels):
            scope = self._scopes.modify(batch.scope)
            events = scope.pacing.events  # They come again at each start, and must not shift the rounds.
            scope.add(batch, partial(self._score, batch.scope, "replay"))
            scope.pacing.events = events
        try:
            self._read_all(name, _without_blocking(chunks) if live else chunks, stop)
        except UserError:
            self._finish()  # What came before the damage still gets its verdicts.
            raise
        # A file that was interrupted will be taken up again, and an extra round would change its results.
        if live or not stop.is_set() or not self._state:
            self._finish()
        else:
            self._commit()
        self._files.finish()

    def log_summary(self) -> None:
        for scope in self._scopes:
            warn_of_waiting_labels(scope)
        self._files.log_summary(self._late)

    def _read_all(self, name: str, chunks: Iterable[Chunk | None], stop: threading.Event) -> None:
        last_live_round = 0.0
        for chunk in chunks:
            self._health.beat()
            if chunk:
                self._take(name, chunk)
            elif self._clock.monotonic() - last_live_round >= self._step and self._score_live():
                last_live_round = self._clock.monotonic()
            if self._scopes.has_changes and self._clock.monotonic() >= self._next_commit:
                self._commit()
                while self._memory.relieve([Owner(self._scopes, partial(self._score, pace="replay"))]):
                    self._commit()
            elif not chunk and self._clock.monotonic() >= self._next_commit + _IDLE_SECONDS:
                self._next_commit = self._clock.monotonic()
                self._scopes.report(Delta())  # Some warnings fall due while the pipe is quiet.
            if stop.is_set():
                return

    def _take(self, name: str, chunk: Chunk) -> None:
        skipped, rejected = self._files.skipped, self._files.rejected
        self._unscored_since = self._unscored_since or self._clock.monotonic()
        for batch in self._files.decode(name, chunk):
            self._add(batch)
        self._metrics.events.labels("skipped").inc(self._files.skipped - skipped)
        self._metrics.events.labels("dead_letter").inc(self._files.rejected - rejected)
        if self._state:
            self._bookmark.advance(chunk.records)

    def _add(self, batch: Batch) -> None:
        if self._scopes.has_room_for(batch.scope):
            self._cadences[batch.scope].note_event(self._clock.monotonic())
            self._scopes.modify(batch.scope).add(
                batch, partial(self._score, batch.scope, "replay"), paced=True
            )
        else:
            self._files.refuse_scope(batch)

    def _score(self, name: str, pace: Pace, kind: RoundKind = "full") -> None:
        round_ = self._scopes.modify(name).run_round(pace, kind)
        self._cadences[name].note_round(self._scopes[name], kind, self._clock.monotonic())
        self._scopes.note_round(round_)
        self._scopes.note_comparisons(round_)
        if self._unscored_since:
            self._metrics.latency.observe(self._clock.monotonic() - self._unscored_since)
            self._unscored_since = None

    def _score_live(self) -> bool:
        """Whether any scope needed a round."""
        now, scored = self._clock.monotonic(), False
        for name in self._scopes.unsettled():
            if kind := self._cadences[name].next_round(self._scopes[name], now):
                self._score(name, "settled" if kind == "settling" else "live", kind)
                scored = True
        return scored

    def _finish(self) -> None:
        while waiting := self._scopes.unsettled():
            for name in waiting:
                self._score(name, "final")
        self._commit()

    def _fetch(self, scope: str, section: str, fields: Sequence[str]) -> list[bytes]:
        assert self._state is not None
        return self._with_store(partial(self._state.fetch, scope, section, fields))

    def _with_store(self, action: Callable[[], Value]) -> Value:
        try:
            return self._health.persist("redis", StoreError, action)
        except FencedError:
            raise SystemExit("streamtd: another process took over the state, or Redis lost it") from None

    def _commit(self) -> None:
        """Stored first, then printed, so a revision that was printed is never made again with other content."""
        started = self._clock.monotonic()
        delta = self._scopes.take_delta()
        if self._state:
            outbox = Outbox(delta.updates, []).pack()
            self._stored = Checkpoint(self._stored.sequence + 1, *self._bookmark.place, outbox)
            self._with_store(partial(self._state.commit, self._stored, delta.changes))
        self._scopes.report(delta)
        self._late += delta.counts["late"]
        self._next_commit = self._clock.monotonic() + max(
            _COMMIT_SECONDS, 4 * (self._clock.monotonic() - started)
        )
        self._send(delta.updates)

    def _send(self, updates: list[Update]) -> None:
        if updates:
            with self._health.waiting_for("output"):
                self._emit(updates)
            self._scopes.report_sent(updates)
            if self._state:
                self._with_store(self._state.clear_outbox)


def _without_blocking(chunks: Iterator[Chunk]) -> Iterator[Chunk | None]:
    """The chunks, with None whenever the writer has nothing for us yet."""
    queue: Queue[Chunk | Exception | None] = Queue(4)

    def read() -> None:
        try:
            for chunk in chunks:
                queue.put(chunk)
            queue.put(None)
        except Exception as error:
            queue.put(error)

    threading.Thread(target=read, name="reader", daemon=True).start()
    while True:
        try:
            item = queue.get(timeout=0.02)
        except Empty:
            yield None
            continue
        if item is None:
            return
        if isinstance(item, Exception):
            raise item
        yield item
