"""What every estimator takes and returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamtd.core.marks import SUPPORT
from streamtd.estimators.factored import FactoredMatrix
from streamtd.estimators.options import Options as Options

Floats = NDArray[np.float64]

LEAST_CLAIM = 0.5


def is_chatter(claim: Floats, labels: Floats) -> NDArray[np.bool_]:
    """What has been fact-checked is a claim, whatever was guessed from its words."""
    return (claim < LEAST_CLAIM) & np.isnan(labels)


@dataclass(frozen=True)
class Evidence:
    """SC, D and the reactions as one list of reports: an entry per (source, assertion) pair, unordered."""

    source: NDArray[np.int32]
    assertion: NDArray[np.int32]
    marks: NDArray[np.uint8]  # Bits of `streamtd.core.marks`.
    source_ids: NDArray[Any]  # Unique and unordered. They line up a warm start, and are never evidence.
    assertion_ids: NDArray[Any]
    features: NDArray[np.bool_]  # FC: features × assertions.
    labels: Floats  # Per assertion: 1, 0 or NaN.
    source_labels: Floats | None = None  # Per source: 1, 0 or NaN.
    exposed: FactoredMatrix | None = None  # The entries of D at which the source made no claim.
    find_exposed: Callable[[NDArray[Any]], FactoredMatrix] | None = None  # Or its rows, on demand.
    # Per source, the decayed sum of `Result.record` over assertions that it supported and that have expired.
    history: Floats | None = None
    # An entry for each distinct word of each assertion's text: the assertion, and the word's hash.
    words: tuple[NDArray[np.int32], NDArray[np.uint32]] | None = None
    claim: Floats | None = None  # Per assertion: P(it states something that could be checked).
    # The same assertions before rare sources were left out. Independent sources are counted here.
    unfiltered: "Evidence | None" = None
    rates_sources: bool = (
        True  # If not, `Result.reliability` may be left empty, which saves passes over the reports.
    )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.source_ids), len(self.assertion_ids)

    @cached_property
    def chatter(self) -> NDArray[np.bool_]:
        return is_chatter(np.ones(len(self.labels)) if self.claim is None else self.claim, self.labels)

    @cached_property
    def past(self) -> Floats:
        return np.zeros((self.shape[0], 2)) if self.history is None else self.history

    def claims(self, unless: int = 0) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The source and the assertion of each supporting report that has none of the marks `unless`."""
        chosen = self.marks & (SUPPORT | unless) == SUPPORT
        if chosen.all():
            return self.source, self.assertion
        return self.source[chosen], self.assertion[chosen]

    def as_labelled(self, probability: Floats) -> Floats:
        return np.where(np.isnan(self.labels), probability, self.labels)

    def reliability(self, probability: Floats) -> Floats:
        """Each source's expected share of true claims. With no claims, the share of all assertions."""
        source, assertion = self.claims()
        claims = np.bincount(source, minlength=self.shape[0])
        true_claims = np.bincount(source, probability.take(assertion), self.shape[0])
        shares = np.full(self.shape[0], probability.mean() if len(probability) else 0.5)
        np.divide(true_claims, claims, out=shares, where=claims > 0)
        return shares


@dataclass(frozen=True)
class Result:
    probability: Floats  # Per assertion: P(true).
    reliability: Floats  # Per source: P(true | this source claims it).
    iterations: int
    converged: bool
    algorithm: str = ""
    state: dict[str, NDArray[Any]] = field(default_factory=dict)  # All that a warm start needs.
    parts: dict[str, Floats] = field(default_factory=dict)  # Log-odds that add up to `probability`.
    thin: NDArray[np.bool_] | None = None  # Per assertion: its verdict is withheld, whatever its probability.
    record: Floats | None = None  # Assertions × 2: the true and false mass a supporter's history gains.
    # What `calibrated.update` needs of this fit, or None if there can be no interim update. It is never stored.
    basis: object | None = None
