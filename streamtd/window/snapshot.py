"""The matrices of some assertions at one moment, copied out so that a fit can run while posts keep arriving."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from streamtd.core.keys import Keys
from streamtd.core.table import Slots

FEATURE_NAMES = ("url", "image", "multi_source")
SOURCES, INDEPENDENT, DISPUTING, HEDGING, WITH_URL, WITH_IMAGE = range(6)  # The columns of `Reports.counts`.


class Reports(NamedTuple):
    """What the sources say over one span of time."""

    marks: NDArray[np.uint8]  # Per entry; 0 where the span holds no post of it.
    counts: NDArray[np.int32]  # Per assertion: distinct sources of each kind.

    @property
    def features(self) -> NDArray[np.bool_]:
        """FC."""
        counts = self.counts.T
        majority = counts[SOURCES] // 2
        return np.stack(
            [counts[WITH_URL] > majority, counts[WITH_IMAGE] > majority, counts[INDEPENDENT] >= 2]
        )


@dataclass(frozen=True)
class Snapshot:
    assertions: Slots  # Slots hold until the next sweep.
    assertion_keys: Keys
    accounts: Slots
    account_keys: Keys
    source: NDArray[np.int32]  # With `assertion`: the entries, as positions in the arrays above.
    assertion: NDArray[np.int32]
    first_claim: Slots  # Per entry: the post by which the source first supported it, or NONE.
    active: NDArray[np.bool_]  # Per assertion: it has a post in the window.
    window: Reports  # An expired assertion has no window, so here too it has all that is remembered.
    remembered: Reports
    history: NDArray[np.float64]  # Per source: true and false mass from closed assertions.
    claim: NDArray[np.float64]  # Per assertion: P(its text states something that could be checked).
    labels: NDArray[np.float64]
    source_labels: NDArray[np.float64] | None
    influence: tuple[NDArray[np.int32], NDArray[np.int32]] | None  # Followers and followees.
    words: tuple[NDArray[np.int32], NDArray[np.uint32]] | None  # Only labels travel by them.

    def of_active(self) -> "Snapshot":
        """Without the expired assertions, for the estimators that see only the window. Every source stays."""
        kept, entries = self.active, self.active.take(self.assertion)
        window = Reports(self.window.marks[entries], self.window.counts[kept])
        return replace(
            self,
            assertions=self.assertions[kept],
            assertion_keys=self.assertion_keys[kept],
            source=self.source[entries],
            assertion=(kept.cumsum(dtype=np.int32) - 1).take(self.assertion[entries]),
            first_claim=self.first_claim[:0],
            active=kept[kept],
            window=window,
            remembered=window,
            claim=self.claim[kept],
            labels=self.labels[kept],
            words=None,
        )

    def matrix(self, entries: NDArray[np.bool_]) -> sparse.csr_array:
        """Sources × assertions, with a one at the chosen entries."""
        chosen = np.flatnonzero(entries)
        ones = np.ones(len(chosen), np.bool_)
        shape = (len(self.accounts), len(self.assertions))
        return sparse.csr_array((ones, (self.source[chosen], self.assertion[chosen])), shape=shape)
