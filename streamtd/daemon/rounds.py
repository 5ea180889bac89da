"""Live rounds for one partition's scopes. Fits run on other threads; all else on the caller's."""

import logging
from collections import defaultdict
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

from streamtd.backends.clock import Clock
from streamtd.core.errors import UserError
from streamtd.daemon.executors import Executors, InlineExecutor
from streamtd.daemon.metrics import Metrics
from streamtd.daemon.owned_scopes import OwnedScopes
from streamtd.estimators.catalogue import ALGORITHMS
from streamtd.pipeline.cadence import Cadence
from streamtd.pipeline.reliability_feed import ReliabilityFeed
from streamtd.pipeline.round import Round
from streamtd.pipeline.scope import RoundKind

log = logging.getLogger(__name__)

_QUICK = 5000  # Up to this many entries, comparisons take milliseconds and go out with the verdict.
_REST = 3  # Larger ones then rest for this many times as long as they took, to leave the CPU to the verdicts.


class Finished(NamedTuple):
    """What rounds have left for the next commit."""

    arrivals: list[int]  # When the batches that they were the first to score were produced.
    source_updates: list[tuple[bytes, bytes | None]]


class _Running(NamedTuple):
    round: Round
    kind: RoundKind
    future: Future[None]
    arrivals: list[int]  # When the batches that it is the first to score were produced.
    compare_later: bool


class Rounds:
    def __init__(
        self, scopes: OwnedScopes, executors: Executors, metrics: Metrics, clock: Clock, step: float
    ) -> None:
        self._scopes, self._executors, self._metrics = scopes, executors, metrics
        self._clock, self._step = clock, step
        self._running: dict[str, _Running] = {}
        self._comparing: dict[str, tuple[Round, Future[None]]] = {}
        self._to_compare: dict[str, Round] = {}  # Only the latest is worth it.
        self._rest_until = 0.0
        self._new_scores: set[str] = set()
        self._uncompared: set[str] = set()  # Changed since the compared estimators last took them up.
        self._waiting_since: dict[str, float] = {}
        self._arrivals: dict[str, list[int]] = {}
        self._failing: set[str] = set()
        self._feeds: dict[str, ReliabilityFeed] = defaultdict(ReliabilityFeed)
        self._cadences: dict[str, Cadence] = defaultdict(partial(Cadence, step))
        self._finished = Finished([], [])
        self._last_start = -step

    @property
    def is_idle(self) -> bool:
        """No round is under way, or waits to begin."""
        return not (self._running or self._comparing or self._to_compare or self._in_need())

    @property
    def is_gathering(self) -> bool:
        """More of this step's rounds may end in time to share a commit."""
        return bool(self._running) and self._clock.monotonic() - self._last_start < self._step / 4

    @property
    def has_scored_arrivals(self) -> bool:
        return bool(self._finished.arrivals)

    @property
    def longest_wait(self) -> float:
        now = self._clock.monotonic()
        return now - min(self._waiting_since.values(), default=now)

    def note_arrival(self, name: str, produced_at: int) -> None:
        self._waiting_since.setdefault(name, self._clock.monotonic())
        self._cadences[name].note_event(self._clock.monotonic())
        arrivals = self._arrivals.setdefault(name, [])
        arrivals.append(produced_at)
        del arrivals[1000:]  # Rounds may be failing.

    def start_due(self) -> None:
        """Once a step, begin a round for each scope that needs one. Rounds neither overlap nor queue."""
        if self._clock.monotonic() - self._last_start < self._step:
            return
        for name, kind in self._in_need().items():
            self._last_start = self._clock.monotonic()
            if name in self._running:
                self._metrics.rounds.labels("skipped").inc(kind != "settling")
            else:
                self._start(name, kind)

    def finish_done(self) -> None:
        for name, (round_, future) in list(self._comparing.items()):
            if future.done():
                del self._comparing[name]
                self._take_scores(name, round_)
                self._new_scores.add(name)
        for name in [name for name, running in self._running.items() if running.future.done()]:
            self._finish(name)
        if self._clock.monotonic() < self._rest_until:
            return
        for name in sorted(self._to_compare.keys() - self._comparing.keys()):
            round_ = self._to_compare.pop(name)
            round_.warm_starts = self._scopes[name].warm_starts
            self._comparing[name] = (round_, self._executors.comparisons.submit(self._compare, round_))

    def score_now(self, name: str, kind: RoundKind = "full") -> None:
        """A whole round before returning, after any that is under way."""
        if name in self._running:
            self._finish(name)
        self._start(name, kind, here=True)
        self._finish(name)

    def sweep_due(self, name: str) -> None:
        """A drained partition has moved its watermark, which may call for a sweep."""
        self._scopes[name].sweep_if_due(partial(self.score_now, name))

    def settle(self) -> None:
        """Score all that is waiting."""
        for name in sorted({*self._running, *self._new_scores, *self._scopes.unsettled()}):
            self.score_now(name, "settling")

    def take_finished(self) -> Finished:
        finished, self._finished = self._finished, Finished([], [])
        return finished

    def _in_need(self) -> dict[str, RoundKind]:
        now = self._clock.monotonic()
        kinds = {
            name: self._cadences[name].next_round(self._scopes[name], now, name in self._new_scores)
            for name in (*self._scopes.unsettled(), *sorted(self._new_scores))
        }
        return {name: kind for name, kind in kinds.items() if kind}

    def _start(self, name: str, kind: RoundKind, here: bool = False) -> None:
        scope = self._scopes.modify(name)
        if scope.changed and len(scope.settings.estimation.algorithms) > 1:
            self._uncompared.add(name)
        if compare := name in self._uncompared and self._cadences[name].take_comparison(scope, kind):
            self._uncompared.discard(name)
        if kind != "interim":
            self._new_scores.discard(name)
        round_ = scope.begin_round(kind)
        self._cadences[name].note_round(scope, kind, self._clock.monotonic())
        trains = any(ALGORITHMS[algorithm].needs_labels for algorithm in round_.settings.compare)
        quick = len(round_.snapshot.source) <= _QUICK and not trains and name not in self._comparing

        def fit() -> None:
            round_.fit_headline()
            if compare and quick:
                round_.fit_comparisons()

        future = (InlineExecutor() if here else self._executors.headline).submit(fit)
        self._running[name] = _Running(
            round_, kind, future, self._arrivals.pop(name, []), compare and not quick
        )

    def _finish(self, name: str) -> None:
        round_, kind, future, arrivals, compare_later = self._running.pop(name)
        scope = self._scopes.modify(name)
        if error := future.exception():
            scope.abandon_round()
            self._metrics.rounds.labels("failed").inc()
            if name not in self._failing:
                self._failing.add(name)
                trace = None if isinstance(error, UserError) else error
                log.error("rounds of scope %s are failing: %s", name, error, exc_info=trace)
            return
        self._failing.discard(name)
        self._take_scores(name, round_)
        scope.finish_round(round_, "settled" if kind == "settling" else "live")
        self._scopes.note_round(round_)
        self._finished.arrivals.extend(arrivals)
        if scope.settings.kafka.topics.sources and kind != "interim":
            self._finished.source_updates.extend(self._feeds[name].updates(scope, round_))
        if name in self._arrivals:
            self._waiting_since[name] = self._clock.monotonic()
        else:
            self._waiting_since.pop(name, None)
        if compare_later and not scope.is_sweeping:  # Its scores would come after its assertions have closed.
            self._to_compare[name] = round_.for_comparisons()

    def _compare(self, round_: Round) -> None:
        started = self._clock.monotonic()
        round_.fit_comparisons()
        now = self._clock.monotonic()
        self._rest_until = max(now, self._rest_until) + _REST * (now - started)

    def _take_scores(self, name: str, round_: Round) -> None:
        self._scopes.modify(name).note_comparisons(round_)
        self._scopes.note_comparisons(round_)
