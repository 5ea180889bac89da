"""One round of fitting. It works on a snapshot alone, so it may run on another thread."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from streamtd.core.errors import UserError
from streamtd.estimators.catalogue import ALGORITHMS
from streamtd.estimators.exposure import Exposure
from streamtd.estimators.fitting import fit, without_rare_sources
from streamtd.estimators.model import Evidence, Result, is_chatter
from streamtd.settings import EstimationSettings
from streamtd.window.merging import Merge
from streamtd.window.snapshot import Snapshot


def exposure_in(snapshot: Snapshot) -> Exposure:
    assert snapshot.influence is not None, "the snapshot was taken without the influence graph"
    shape = len(snapshot.accounts), len(snapshot.assertions)
    return Exposure(snapshot.influence, snapshot.source, snapshot.assertion, snapshot.window.marks, shape)


@dataclass
class Round:
    snapshot: Snapshot
    settings: EstimationSettings
    warm_starts: dict[str, Result]
    find_merges: Callable[[], list[Merge]] = list
    rates_sources: bool = True
    compares_expired: bool = True  # Some expired assertion has no `scores` from when it was active.
    results: dict[str, Result] = field(default_factory=dict)
    errors: dict[str, Exception] = field(default_factory=dict)  # Of the estimators that are only compared.
    merges: list[Merge] = field(default_factory=list)
    started: float = field(default_factory=perf_counter)
    # Estimators of a kind share their evidence, since working out D takes as long as a fit.
    _prepared: dict[tuple[bool, ...], Evidence] = field(default_factory=dict, init=False)

    @property
    def headline(self) -> Result:
        return self.results[self.settings.algorithm]

    @property
    def withheld(self) -> NDArray[np.bool_]:
        """The assertions that get no verdict, whatever their probability: chatter, under any estimator."""
        chatter = is_chatter(self.snapshot.claim, self.snapshot.labels)
        return chatter if self.headline.thin is None else chatter | self.headline.thin

    def evidence(self, name: str) -> tuple[Evidence, NDArray[np.intp]]:
        """What this estimator is given, and the positions of its sources in the snapshot."""
        algorithm, snapshot = ALGORITHMS[name], self.snapshot
        reports = snapshot.remembered if algorithm.remembers else snapshot.window
        entries = slice(None) if algorithm.remembers else np.flatnonzero(reports.marks)
        finds_exposed = algorithm.remembers and snapshot.influence is not None
        evidence = Evidence(
            source=snapshot.source[entries],
            assertion=snapshot.assertion[entries],
            marks=reports.marks[entries],
            source_ids=snapshot.account_keys,
            assertion_ids=snapshot.assertion_keys,
            features=reports.features,
            labels=snapshot.labels,
            claim=snapshot.claim,
            rates_sources=self.rates_sources,
            source_labels=snapshot.source_labels,
            words=snapshot.words,
            find_exposed=exposure_in(snapshot).factored if finds_exposed else None,
            history=snapshot.history if algorithm.remembers else None,
        )
        sources = np.arange(len(snapshot.accounts))
        if algorithm.drops_rare_sources:
            evidence, sources = without_rare_sources(evidence, self.settings.min_claims)
        if algorithm.needs_exposure:
            evidence = replace(evidence, exposed=exposure_in(snapshot).factored(sources))
        return evidence, sources

    def fit_headline(self) -> None:
        self.results[self.settings.algorithm] = self._fit(self.settings.algorithm, with_expired=True)
        self._prepared.clear()
        self.merges = self.find_merges()

    def for_comparisons(self) -> "Round":
        """Without what they don't read, as it may wait for long and a snapshot is large."""
        snapshot = replace(self.snapshot, first_claim=np.zeros(0, np.int32))
        if not any(ALGORITHMS[name].remembers for name in self.settings.algorithms[1:]):
            snapshot = replace(snapshot, remembered=snapshot.window, history=np.zeros((0, 2)))
        return Round(snapshot, self.settings, {}, rates_sources=False, compares_expired=self.compares_expired)

    def fit_comparisons(self) -> None:
        for name in self.settings.algorithms[1:]:
            try:
                self.results[name] = self._fit(name, self.compares_expired)
            except Exception as error:  # It is only a second opinion: the verdicts go out without it.
                self.errors[name] = error
        self._prepared.clear()

    def _fit(self, name: str, with_expired: bool) -> Result:
        """Under an estimator that sees only the window, expired assertions have no say in the active ones.

        They get their own probabilities from a second fit, of all. Without `with_expired`, theirs are NaN.
        """
        active = self.snapshot.active
        if ALGORITHMS[name].remembers or active.all() or not active.any():
            return self._fit_on(name, only_active=False)
        whole = self._fit_on(name, only_active=False) if with_expired else None
        try:
            in_window = self._fit_on(name, only_active=True)
        except UserError:  # It needs labels, and those are all on expired ones.
            if whole is None:
                raise
            return whole
        probability = np.full(len(active), np.nan) if whole is None else whole.probability.copy()
        probability[active] = in_window.probability
        return replace(whole or in_window, probability=probability, state=in_window.state)

    def _fit_on(self, name: str, only_active: bool) -> Result:
        algorithm, start = ALGORITHMS[name], self.warm_starts.get(name)
        if not len(self.snapshot.assertions):
            return Result(np.zeros(0), np.zeros(0), 0, True, name, start.state if start else {})
        wants = (only_active, algorithm.remembers, algorithm.drops_rare_sources, algorithm.needs_exposure)
        if wants not in self._prepared:
            round_ = replace(self, snapshot=self.snapshot.of_active()) if only_active else self
            self._prepared[wants] = round_.evidence(name)[0]
        return fit(name, self._prepared[wants], self.settings, start)
