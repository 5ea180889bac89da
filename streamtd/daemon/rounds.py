"""Live rounds for one partition's scopes. Fits run on other threads; all else on the caller's."""

import logging
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from streamtd.core.errors import UserError
from streamtd.daemon.holdings import Holdings
from streamtd.daemon.metrics import Metrics
from streamtd.estimators.catalogue import ALGORITHMS
from streamtd.pipeline.reliability_feed import ReliabilityFeed
from streamtd.pipeline.round import Round
from streamtd.verdicts.ledger import Pace

log = logging.getLogger(__name__)

_QUICK = 5000  # Up to this many entries, comparisons take milliseconds and go out with the verdict.
_REST = 3  # Larger ones then rest for this many times as long as they took, to leave the CPU to the verdicts.


def _give_way() -> None:
    """Lower this thread's priority, but not so far that it starves while it holds the GIL."""
    if sys.platform == "linux":  # Elsewhere it would be the whole process's.
        with suppress(OSError):
            os.nice(10)


class Pools(NamedTuple):
    headline: ThreadPoolExecutor
    comparisons: ThreadPoolExecutor

    @classmethod
    def start(cls) -> "Pools":
        return cls(ThreadPoolExecutor(8, "fit"), ThreadPoolExecutor(1, "compare", _give_way))


class _Running(NamedTuple):
    round: Round
    future: Future[None]
    arrivals: list[int]  # When the batches that it is the first to score were produced.
    compare_later: bool


class Rounds:
    def __init__(self, holdings: Holdings, pools: Pools, metrics: Metrics, step: float) -> None:
        self._holdings, self._pools, self._metrics, self._step = holdings, pools, metrics, step
        self._running: dict[str, _Running] = {}
        self._comparing: dict[str, tuple[Round, Future[None]]] = {}
        self._to_compare: dict[str, Round] = {}  # Only the latest is worth it.
        self._rest_until = 0.0
        self._new_scores: set[str] = set()
        self._waiting_since: dict[str, float] = {}
        self._arrivals: dict[str, list[int]] = {}
        self._failing: set[str] = set()
        self.scored_arrivals: list[int] = []  # For the caller to clear, once the verdicts are out.
        self._feeds: dict[str, ReliabilityFeed] = defaultdict(ReliabilityFeed)
        self.source_updates: list[tuple[bytes, bytes | None]] = []  # Likewise.
        self.last_start = -step

    @property
    def busy(self) -> bool:
        return bool(self._running)

    @property
    def longest_wait(self) -> float:
        now = time.monotonic()
        return now - min(self._waiting_since.values(), default=now)

    def note_arrival(self, name: str, produced_at: int) -> None:
        self._waiting_since.setdefault(name, time.monotonic())
        arrivals = self._arrivals.setdefault(name, [])
        arrivals.append(produced_at)
        del arrivals[1000:]  # Rounds may be failing.

    def start_due(self) -> None:
        """Once a step, begin a round for each scope that needs one. Rounds neither overlap nor queue."""
        if time.monotonic() - self.last_start < self._step:
            return
        for name in self._in_need():
            self.last_start = time.monotonic()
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
        if time.monotonic() < self._rest_until:
            return
        for name in self._to_compare.keys() - self._comparing.keys():
            round_ = self._to_compare.pop(name)
            round_.warm_starts = dict(self._holdings.scopes[name].warm_starts.results)
            self._comparing[name] = (round_, self._pools.comparisons.submit(self._compare, round_))

    def score_now(self, name: str, pace: Pace = "live") -> None:
        """A whole round before returning, after any that is under way."""
        if name in self._running:
            self._finish(name, pace)
        self._start(name, here=True)
        self._finish(name, pace)

    def settle(self) -> None:
        """Score all that is waiting."""
        for name in {*self._running, *self._in_need()}:
            self.score_now(name, "final")

    def _in_need(self) -> list[str]:
        scopes = self._holdings.scopes.items()
        return [name for name, s in scopes if s.needs_round or name in self._new_scores]

    def _start(self, name: str, here: bool = False) -> None:
        scope = self._holdings.touch(name)
        compare = scope.changed and len(scope.settings.estimation.algorithms) > 1
        self._new_scores.discard(name)
        round_ = scope.begin_round()
        trains = any(ALGORITHMS[algorithm].needs_labels for algorithm in round_.settings.compare)
        quick = len(round_.snapshot.source) <= _QUICK and not trains and name not in self._comparing

        def fit() -> None:
            round_.fit_headline()
            if compare and quick:
                round_.fit_comparisons()

        future = _run_here(fit) if here else self._pools.headline.submit(fit)
        self._running[name] = _Running(round_, future, self._arrivals.pop(name, []), compare and not quick)

    def _finish(self, name: str, pace: Pace) -> None:
        round_, future, arrivals, compare_later = self._running.pop(name)
        scope = self._holdings.touch(name)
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
        self._holdings.note_round(round_)
        self.scored_arrivals += arrivals
        if scope.settings.kafka.topics.sources:
            self.source_updates += self._feeds[name].updates(scope, round_)
        if name in self._arrivals:
            self._waiting_since[name] = time.monotonic()
        else:
            self._waiting_since.pop(name, None)
        if compare_later:
            self._to_compare[name] = round_

    def _compare(self, round_: Round) -> None:
        started = time.monotonic()
        round_.fit_comparisons()
        now = time.monotonic()
        self._rest_until = max(now, self._rest_until) + _REST * (now - started)

    def _take_scores(self, name: str, round_: Round) -> None:
        self._holdings.touch(name).note_comparisons(round_)
        self._holdings.note_comparisons(round_)


def _run_here(action: Callable[[], None]) -> Future[None]:
    future: Future[None] = Future()
    try:
        action()
        future.set_result(None)
    except Exception as error:
        future.set_exception(error)
    return future
