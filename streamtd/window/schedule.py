"""When a sweep is due. The posts' own times decide, so neither rounds nor restarts have a say."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from streamtd.events.columns import NO_TIME

FEWEST_EXPIRED = 12_000  # Posts that are worth a sweep ...
_SHARE_EXPIRED = (
    12  # ... if they are also one in so many of the window, since a sweep costs as much as all of it.
)
_BINS_PER_WINDOW = 24
REVIEW_ROWS = 4096  # The plan is looked at again after so many new rows.


@dataclass
class Schedule:
    last: int = NO_TIME  # The time as of which the last sweep was made.
    due: int = NO_TIME + 1  # The watermark at which to look again.
    until_review: int = field(default_factory=lambda: REVIEW_ROWS)
    open_rows: int = 0  # Posts and follows that the last sweep left open, and all that have come since.
    # The posts that no sweep has passed yet: the start of each bin that has any, and their number.
    bins: NDArray[np.int64] = field(default_factory=lambda: np.zeros((2, 0), np.int64))

    def __post_init__(self) -> None:
        self.bins = np.asarray(self.bins, np.int64)  # It is loaded as lists.

    def note(self, times: NDArray[np.int64], rows: int, length: int) -> None:
        """Posts that count have come with these times, and there are so many `rows` more."""
        self.until_review -= rows
        self.open_rows += rows
        bins = np.hstack([self.bins, np.unique(times - times % _bin(length), return_counts=True)])
        starts, positions = np.unique(bins[0], return_inverse=True)
        self.bins = np.array([starts, np.bincount(positions, bins[1])], np.int64)

    def plan(self, watermark: int, length: int, retention: int) -> None:
        """The next sweep is when enough has expired, or else after about half of all that is remembered."""
        self.until_review = REVIEW_ROWS
        if watermark == NO_TIME:
            return
        starts, counts = self.bins
        period = max((length + retention) // 2, 1)
        since = self.last if self.last != NO_TIME else int(starts.min(initial=watermark))
        self.due = ((since + period // 2) // period + 1) * period
        # One sweep does for a whole stretch without a post.
        quiet_until = int(starts[starts + _bin(length) > self.due].min(initial=watermark))
        self.due = max(self.due, min(quiet_until, watermark) // period * period)

        expired = counts.cumsum()
        in_window = expired[starts.searchsorted(starts + length, "right") - 1] - expired
        if len(enough := starts[expired >= np.maximum(FEWEST_EXPIRED, in_window / _SHARE_EXPIRED)]):
            self.due = min(self.due, max(int(enough[0]) + _bin(length) + length, self.last + 1))

    def note_sweep(self, time: int, length: int) -> None:
        self.last = max(self.last, time)
        self.bins = self.bins.compress(self.bins[0] > self.last - length - _bin(length), axis=1)


def _bin(length: int) -> int:
    return max(length // _BINS_PER_WINDOW, 1)
