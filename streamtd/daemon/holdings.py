"""The scopes of one partition, and what they have gathered since the last commit."""

import logging
from collections import Counter
from dataclasses import dataclass, field
from time import monotonic, perf_counter

import numpy as np

from streamtd.backends.store import PartitionStore
from streamtd.backends.toolkit import Toolkit
from streamtd.core.table import Changes
from streamtd.daemon.metrics import Metrics
from streamtd.daemon.waiting_labels import WaitingLabels
from streamtd.events.columns import NO_TIME
from streamtd.pipeline.round import Round
from streamtd.pipeline.scope import Scope
from streamtd.verdicts.model import Update
from streamtd.window.labels import Refusal

log = logging.getLogger(__name__)


@dataclass
class Harvest:
    changes: dict[str, dict[str, Changes]] = field(default_factory=dict)
    updates: list[Update] = field(default_factory=list)
    refusals: list[tuple[str, Refusal]] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


class Holdings:
    def __init__(self, toolkit: Toolkit, metrics: Metrics, partition: int) -> None:
        self._toolkit, self._metrics, self._partition = toolkit, metrics, partition
        self.scopes: dict[str, Scope] = {}
        self.touched: set[str] = set()
        self._sizes: dict[str, tuple[int, int, int]] = {}  # Watermark, posts and assertions.
        self._waiting_labels = WaitingLabels()
        self._next_late_warning = 0.0
        self._complaints: set[tuple[str, str]] = set()

    def load(self, store: PartitionStore) -> None:
        for name, sections in store.scopes().items():
            self.scopes[name] = self._toolkit.new_scope(name)
            self.scopes[name].restore(store.load(name, sections))
            self._measure(self.scopes[name])
        self.report(Harvest())

    def has_room_for(self, name: str) -> bool:
        return name in self.scopes or len(self.scopes) < self._toolkit.settings.limits.scopes

    def touch(self, name: str) -> Scope:
        """The scope, which is about to change."""
        if name not in self.scopes:
            self.scopes[name] = self._toolkit.new_scope(name)
        self.touched.add(name)
        return self.scopes[name]

    @property
    def has_updates(self) -> bool:
        return any(self.scopes[name].ledger.updates for name in self.touched)

    def note_round(self, round_: Round) -> None:
        self._metrics.rounds.labels("completed").inc()
        self._metrics.round_seconds.observe(perf_counter() - round_.started)
        self._metrics.last_round.set_to_current_time()
        self._metrics.note_fit(round_, round_.settings.algorithm)

    def note_comparisons(self, round_: Round) -> None:
        for algorithm in round_.settings.algorithms[1:]:
            self._metrics.note_fit(round_, algorithm)
        for algorithm, error in round_.errors.items():
            if (complaint := (algorithm, type(error).__name__)) not in self._complaints:
                self._complaints.add(complaint)
                log.warning("%s gave no scores: %s", algorithm, error)

    def harvest(self, with_state: bool = True, with_warm_starts: bool = True) -> Harvest:
        """Take all that is new. It must now be committed, or these holdings thrown away."""
        harvest = Harvest()
        for name in sorted(self.touched):
            scope = self.scopes[name]
            window, ledger = scope.window, scope.ledger
            changes = scope.changes(with_state and with_warm_starts)
            harvest.changes[name] = changes if with_state else {}
            harvest.updates += ledger.updates
            harvest.refusals += [(name, refusal) for refusal in window.labels.refusals]
            harvest.counts.update(window.outcomes + Counter(flips=ledger.flips))
            if early := window.outcomes["expired_early"]:
                log.warning("scope %s is at window.max_events: %d posts expired early", name, early)
            ledger.updates, ledger.flips, window.labels.refusals = [], 0, []
            window.outcomes.clear()
            self._measure(scope)
        self.touched.clear()
        return harvest

    def report(self, harvest: Harvest) -> None:
        """Count a harvest once it is stored, so that work that is done again is not counted again."""
        metrics, counts = self._metrics, harvest.counts
        for outcome in ("accepted", "duplicate", "late"):
            metrics.events.labels(outcome).inc(counts[outcome])
        if counts["late"] and monotonic() >= self._next_late_warning:
            self._next_late_warning = monotonic() + 60
            log.warning(
                "posts older than window.length arrived, and do not count: is the input in time order?"
            )
        metrics.expired_early.inc(counts["expired_early"])
        metrics.flips.inc(counts["flips"])
        metrics.labels.labels("refused").inc(len(harvest.refusals))
        for name, refusal in harvest.refusals:
            log.warning("refused the label %s in scope %s: %s", refusal.label, name, refusal.reason)
        sizes = np.array([(NO_TIME, 0, 0), *self._sizes.values()])
        if (watermark := sizes[:, 0].max()) != NO_TIME:
            metrics.watermark.labels(self._partition).set(watermark / 1000)
        metrics.window_events.labels(self._partition).set(sizes[:, 1].sum())
        metrics.window_assertions.labels(self._partition).set(sizes[:, 2].sum())
        metrics.scopes.labels(self._partition).set(len(self._sizes))
        metrics.labels_waiting.labels(self._partition).set(self._waiting_labels.total)
        self._waiting_labels.warn(self.scopes)

    def report_sent(self, updates: list[Update]) -> None:
        for status, count in Counter(update.status for update in updates).items():
            self._metrics.published.labels(status).inc(count)

    def _measure(self, scope: Scope) -> None:
        self._waiting_labels.measure(scope)
        if len(scope.window.tables.posts) or scope.name in self._sizes:  # A label alone founds no scope.
            self._sizes[scope.name] = (scope.window.clock.watermark, *scope.window.sizes)
