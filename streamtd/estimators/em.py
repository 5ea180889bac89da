"""The EM family: what sets each variant apart, and how evidence is laid out for their one kernel."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamtd.core.marks import DENY, DEPENDENT, HEDGED, SUPPORT
from streamtd.estimators import em_kernel
from streamtd.estimators.alignment import carried_over
from streamtd.estimators.em_kernel import EXPOSED, LEAST, Constraints, Indices
from streamtd.estimators.model import Evidence, Floats, Options, Result
from streamtd.estimators.penalty import penalised_features

Counts = NDArray[np.integer]


def _feature_counts(evidence: Evidence) -> Counts:
    return np.count_nonzero(evidence.features, axis=0)  # type: ignore[no-any-return]


def _independent_sources(evidence: Evidence) -> Counts:
    _, assertion = (evidence.unfiltered or evidence).claims(unless=DEPENDENT)
    return np.bincount(assertion, minlength=evidence.shape[1])


@dataclass(frozen=True)
class Variant:
    second_kind: int = 0  # The mark of reports that have rates of their own. DEPENDENT brings in D.
    uses_features: bool = False
    penalised: bool = False
    corroboration: Callable[[Evidence], Counts] | None = None  # The n of Eq. 17's floor.

    def fit(self, evidence: Evidence, options: Options, warm_start: Result | None) -> Result:
        sources, assertions = evidence.shape
        if not assertions:
            return Result(np.empty(0), np.full(sources, 0.5), 0, True)
        features = evidence.features if self.uses_features else evidence.features[:0]
        reporters = sources + len(features)
        kinds = {0: 1, DEPENDENT: 3}.get(self.second_kind, 2)
        slot, assertion = self._reports(evidence, features)
        counts = np.bincount(slot, minlength=kinds * reporters).reshape(kinds, reporters)
        rates, prior = self._start(counts / assertions), 0.5
        if warm_start is not None and "prior" in warm_start.state:
            prior = _resume(warm_start.state, evidence, rates)

        boost, floor = np.zeros(assertions), np.zeros(assertions)
        if self.penalised:
            boost -= math.log(options.alpha) * penalised_features(evidence, options.penalty_limit)
        if self.corroboration:
            floor = 1 - options.lam ** np.maximum(self.corroboration(evidence) - 1, 0)
        constraints = Constraints(
            boost, evidence.as_labelled(floor), evidence.as_labelled(np.ones(assertions))
        )
        exposed = evidence.exposed if self.second_kind == DEPENDENT else None
        probability, prior, iterations, converged = em_kernel.run(
            slot, assertion, kinds, exposed, constraints, rates, prior, options
        )
        state = {
            "source_ids": evidence.source_ids,
            "source_rates": rates[:, :sources],
            "feature_rates": rates[:, sources:],
            "prior": np.array([prior]),
        }
        return Result(probability, evidence.reliability(probability), iterations, converged, state=state)

    def _reports(self, evidence: Evidence, features: NDArray[np.bool_]) -> tuple[Indices, Indices]:
        """The slot and the assertion of each."""
        sources = evidence.shape[0]
        reporters = sources + len(features)
        feature, featured = np.nonzero(features)
        slots: list[NDArray[Any]] = [sources + feature]
        assertions: list[NDArray[Any]] = [featured]
        counted = evidence.marks & (SUPPORT | (self.second_kind & DENY)) != 0
        reports = slice(None) if counted.all() else np.flatnonzero(counted)
        slots.append(evidence.source[reports])
        assertions.append(evidence.assertion[reports])
        if self.second_kind:
            slots[-1] = slots[-1] + (evidence.marks[reports] & self.second_kind != 0) * np.int32(reporters)
        slot, assertion = (
            np.concatenate(parts, dtype=np.uint32, casting="unsafe") for parts in (slots, assertions)
        )
        return slot, assertion

    def _start(self, reporting: Floats) -> Floats:
        """Reporting rates, halved for false assertions: Algorithm 1's equal pairs would never move."""
        if self.second_kind == DEPENDENT:
            reporting = np.tile(reporting[:EXPOSED].sum(axis=0), (2, 1))
        rates = np.repeat(reporting, 2, axis=0)
        halved = [1, 2] if self.second_kind == DENY else range(1, len(rates), 2)
        for row in halved:
            rates[row] /= 2
        return rates.clip(LEAST, 1 - LEAST, out=rates)


def _resume(state: dict[str, NDArray[Any]], evidence: Evidence, rates: Floats) -> float:
    """Put the rates of reporters that were fitted before into `rates`, and give d."""
    of_sources, of_features = np.split(rates, [evidence.shape[0]], axis=1)
    of_sources[:] = carried_over(state["source_ids"], state["source_rates"], evidence.source_ids, of_sources)
    if state["feature_rates"].shape == of_features.shape:
        of_features[:] = state["feature_rates"]
    return float(state["prior"][0])


EM_MULTIF = Variant(DEPENDENT, uses_features=True)
PEM_MULTIF = Variant(DEPENDENT, uses_features=True, penalised=True)
CEM_MULTIF = Variant(DEPENDENT, uses_features=True, corroboration=_feature_counts)
CEM = Variant(DEPENDENT, corroboration=_independent_sources)
EM_SOCIAL = Variant(DEPENDENT)
EM_REGULAR = Variant()
CONFLICT_EM = Variant(DENY)
CONFIDENCE_EM = Variant(HEDGED)
