"""Live rounds for one partition's scopes. Fits run on other threads; all else on the caller's."""

import logging
from collections import defaultdict
from concurrent.futures import Future
from typing import NamedTuple

from streamtd.backends.clock import Clock
from streamtd.core.errors import UserError
from streamtd.daemon.executors import Executors, InlineExecutor
from streamtd.daemon.metrics import Metrics
from streamtd.daemon.owned_scopes import OwnedScopes
from streamtd.estimators.catalogue import ALGORITHMS
from streamtd.pipeline.reliability_feed import ReliabilityFeed
from streamtd.pipeline.round import Round
from streamtd.verdicts.ledger import Pace

log = logging.getLogger(__name__)

_QUICK = 5000  # Up to this many entries, comparisons take milliseconds and go out with the verdict.
_REST = 3  # Larger ones then rest for this many times as long as they took, to leave the CPU to the verdicts.


class Finished(NamedTuple):
    """What rounds have left for the next commit."""

    arrivals: list[int]  # When the batches that they were the first to score were produced.
    source_updates: list[tuple[bytes, bytes | None]]


class _Running(NamedTuple):
    round: Round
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
        self._waiting_since: dict[str, float] = {}
        self._arrivals: dict[str, list[int]] = {}
        self._failing: set[str] = set()
        self._feeds: dict[str, ReliabilityFeed] = defaultdict(ReliabilityFeed)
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
        arrivals = self._arrivals.setdefault(name, [])
        arrivals.append(produced_at)
        del arrivals[1000:]  # Rounds may be failing.

    def start_due(self) -> None:
        """Once a step, begin a round for each scope that needs one. Rounds neither overlap nor queue."""
        if self._clock.monotonic() - self._last_start < self._step:
            return
        for name in self._in_need():
            self._last_start = self._clock.monotonic()
            if name in self._running:
                self._metrics.rounds.labels("skipped").inc()
            else:
                self._start(name)

    def finish_done(self) -> None:
        for name, (round_, future) in list(self._comparing.items()):
            if future.done():
                del self._comparing[name]
                self._take_scores(name, round_)
                self._new_scores.add(name)
        for name in [name for name, running in self._running.items() if running.future.done()]:
            self._finish(name, "live")
        if self._clock.monotonic() < self._rest_until:
            return
        for name in sorted(self._to_compare.keys() - self._comparing.keys()):
            round_ = self._to_compare.pop(name)
            round_.warm_starts = dict(self._scopes[name].warm_starts.results)
            self._comparing[name] = (round_, self._executors.comparisons.submit(self._compare, round_))

    def score_now(self, name: str, pace: Pace = "live") -> None:
        """A whole round before returning, after any that is under way."""
        if name in self._running:
            self._finish(name, pace)
        self._start(name, here=True)
        self._finish(name, pace)

    def settle(self) -> None:
        """Score all that is waiting."""
        for name in sorted({*self._running, *self._in_need()}):
            self.score_now(name, "final")

    def take_finished(self) -> Finished:
        finished, self._finished = self._finished, Finished([], [])
        return finished

    def _in_need(self) -> list[str]:
        return list(dict.fromkeys([*self._scopes.needing_round(), *sorted(self._new_scores)]))

    def _start(self, name: str, here: bool = False) -> None:
        scope = self._scopes.modify(name)
        compare = scope.changed and len(scope.settings.estimation.algorithms) > 1
        self._new_scores.discard(name)
        round_ = scope.begin_round()
        trains = any(ALGORITHMS[algorithm].needs_labels for algorithm in round_.settings.compare)
        quick = len(round_.snapshot.source) <= _QUICK and not trains and name not in self._comparing

        def fit() -> None:
            round_.fit_headline()
            if compare and quick:
                round_.fit_comparisons()

        future = (InlineExecutor() if here else self._executors.headline).submit(fit)
        self._running[name] = _Running(round_, future, self._arrivals.pop(name, []), compare and not quick)

    def _finish(self, name: str, pace: Pace) -> None:
        round_, future, arrivals, compare_later = self._running.pop(name)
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
        scope.finish_round(round_, pace)
        self._scopes.note_round(round_)
        self._finished.arrivals.extend(arrivals)
        if scope.settings.kafka.topics.sources:
            self._finished.source_updates.extend(self._feeds[name].updates(scope, round_))
        if name in self._arrivals:
            self._waiting_since[name] = self._clock.monotonic()
        else:
            self._waiting_since.pop(name, None)
        if compare_later:
            self._to_compare[name] = round_

    def _compare(self, round_: Round) -> None:
        started = self._clock.monotonic()
        round_.fit_comparisons()
        now = self._clock.monotonic()
        self._rest_until = max(now, self._rest_until) + _REST * (now - started)

    def _take_scores(self, name: str, round_: Round) -> None:
        self._scopes.modify(name).note_comparisons(round_)
        self._scopes.note_comparisons(round_)
