"""The scopes of one partition, and what they have gathered since the last commit."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter

import numpy as np

from streamtd.backends.clock import Clock
from streamtd.backends.store import PartitionStore
from streamtd.backends.toolkit import Toolkit
from streamtd.core.table import Changes
from streamtd.daemon.metrics import Metrics
from streamtd.daemon.waiting_labels import WaitingLabels
from streamtd.events.columns import NO_TIME
from streamtd.pipeline.round import Round
from streamtd.pipeline.scope import LAZY_SECTIONS, Scope
from streamtd.verdicts.model import Update
from streamtd.window.batch import Drained
from streamtd.window.labels import Refusal

log = logging.getLogger(__name__)

ScopeFetch = Callable[[str, str, Sequence[str]], list[bytes]]  # By scope, section and fields.

_WARNING_SECONDS = 60


@dataclass
class Delta:
    """What one commit has to store, send and count."""

    changes: dict[str, dict[str, Changes]] = field(default_factory=dict)
    updates: list[Update] = field(default_factory=list)
    refusals: list[tuple[str, Refusal]] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


class OwnedScopes:
    """Whatever changes a scope gets it from `modify`. So no turn has to visit the scopes that are at rest."""

    def __init__(
        self, toolkit: Toolkit, metrics: Metrics, clock: Clock, partition: int, fetch: ScopeFetch | None
    ) -> None:
        """`fetch` reads the store, if there is one."""
        self._fetch = fetch
        self._toolkit, self._metrics, self._clock, self._partition = toolkit, metrics, clock, partition
        self._scopes: dict[str, Scope] = {}
        self._uncommitted: set[str] = set()
        self._may_need_round: dict[str, None] = {}  # A set that keeps its order.
        self._may_heed_drained: set[str] = set()
        self._sizes: dict[str, tuple[int, int, int, int]] = {}  # Watermark, posts, assertions and cold posts.
        self._bytes: dict[str, int] = {}
        self._waiting_labels = WaitingLabels(clock)
        self._next_late_warning = 0.0
        self._complaints: set[tuple[str, str]] = set()

    def __getitem__(self, name: str) -> Scope:
        """For reading."""
        return self._scopes[name]

    def __iter__(self) -> Iterator[Scope]:
        return iter(self._scopes.values())

    def load(self, store: PartitionStore) -> None:
        assert self._fetch is not None
        for name, sections in store.scopes().items():
            self._scopes[name] = self._new_scope(name)
            self._scopes[name].restore(store.load(name, set(sections) - LAZY_SECTIONS))
            if self._scopes[name].apply_settings():
                self.modify(name)
            self._measure(self._scopes[name])
            self._may_need_round[name] = None
            self._may_heed_drained.add(name)
        self.report(Delta())

    def has_room_for(self, name: str) -> bool:
        return name in self._scopes or len(self._scopes) < self._toolkit.settings.limits.scopes

    def modify(self, name: str) -> Scope:
        """The scope, which is about to change."""
        if name not in self._scopes:
            self._scopes[name] = self._new_scope(name)
        self._uncommitted.add(name)
        self._may_need_round[name] = None
        self._may_heed_drained.add(name)
        return self._scopes[name]

    def note_drained(self, drained: Drained) -> list[str]:
        """Returns the scopes that it changed. The others have no use for the next one, until they are modified."""
        heeding, self._may_heed_drained = self._may_heed_drained, set()
        changed = [name for name in sorted(heeding) if self._scopes[name].note_drained(drained)]
        for name in changed:
            self.modify(name)
        return changed

    def unsettled(self) -> list[str]:
        """Those that need a round, now or once they are quiet."""
        self._may_need_round = {name: None for name in self._may_need_round if not self._scopes[name].settled}
        return list(self._may_need_round)

    @property
    def bytes_by_scope(self) -> dict[str, int]:
        """As of the last commit."""
        return self._bytes

    @property
    def has_changes(self) -> bool:
        return bool(self._uncommitted)

    @property
    def has_updates(self) -> bool:
        return any(self._scopes[name].ledger.has_updates for name in self._uncommitted)

    def note_round(self, round_: Round) -> None:
        self._metrics.rounds.labels("completed").inc()
        self._metrics.round_seconds.observe(perf_counter() - round_.started)
        self._metrics.last_round.set(self._clock.wall() / 1000)
        self._metrics.note_fit(round_, round_.settings.algorithm)

    def note_comparisons(self, round_: Round) -> None:
        for algorithm in round_.settings.algorithms[1:]:
            self._metrics.note_fit(round_, algorithm)
        for algorithm, error in round_.errors.items():
            if (complaint := (algorithm, type(error).__name__)) not in self._complaints:
                self._complaints.add(complaint)
                log.warning("%s gave no scores: %s", algorithm, error)

    def take_delta(self, with_warm_starts: bool = True) -> Delta:
        """Take all that is new. It must now be committed, or these scopes thrown away."""
        delta = Delta()
        if self._fetch and with_warm_starts:
            self._uncommitted.update(scope.name for scope in self if scope.has_unsaved_warm_starts)
        for name in sorted(self._uncommitted):
            scope = self._scopes[name]
            output = scope.take_output()
            delta.changes[name] = scope.changes(with_warm_starts) if self._fetch else {}
            delta.updates += output.updates
            delta.refusals += [(name, refusal) for refusal in output.refusals]
            delta.counts.update(output.counts)
            for notice in output.notices:
                log.warning("scope %s: %s", name, notice)
            self._measure(scope)
        self._uncommitted.clear()
        return delta

    def report(self, delta: Delta) -> None:
        """Count a delta once it is stored, so that work that is done again is not counted again."""
        metrics, counts = self._metrics, delta.counts
        for outcome in ("accepted", "duplicate", "late"):
            metrics.events.labels(outcome).inc(counts[outcome])
        if counts["late"] and self._clock.monotonic() >= self._next_late_warning:
            self._next_late_warning = self._clock.monotonic() + _WARNING_SECONDS
            log.warning(
                "posts older than window.length arrived, and do not count: is the input in time order?"
            )
        metrics.expired_early.inc(counts["expired_early"])
        metrics.forgotten_early.inc(counts["forgotten_early"])
        metrics.flips.inc(counts["flips"])
        metrics.labels.labels("refused").inc(len(delta.refusals))
        for name, refusal in delta.refusals:
            log.warning("refused the label %s in scope %s: %s", refusal.label, name, refusal.reason)
        sizes = np.array([(NO_TIME, 0, 0, 0), *self._sizes.values()])
        if (watermark := sizes[:, 0].max()) != NO_TIME:
            metrics.watermark.labels(self._partition).set(watermark / 1000)
        metrics.window_events.labels(self._partition).set(sizes[:, 1].sum())
        metrics.window_assertions.labels(self._partition).set(sizes[:, 2].sum())
        metrics.cold_posts.labels(self._partition).set(sizes[:, 3].sum())
        metrics.scopes.labels(self._partition).set(len(self._sizes))
        metrics.labels_waiting.labels(self._partition).set(self._waiting_labels.total)
        self._waiting_labels.warn(self._scopes)

    def report_sent(self, updates: list[Update]) -> None:
        for status, count in Counter(update.status for update in updates).items():
            self._metrics.published.labels(status).inc(count)

    def _new_scope(self, name: str) -> Scope:
        return self._toolkit.new_scope(name, fetch=self._fetch and partial(self._fetch, name))

    def _measure(self, scope: Scope) -> None:
        self._waiting_labels.measure(scope)
        window, self._bytes[scope.name] = scope.window, scope.nbytes
        if window.lookup.has_posts or scope.name in self._sizes:  # A label alone founds no scope.
            self._sizes[scope.name] = (window.clock.watermark, *window.sizes, window.cold_posts)
