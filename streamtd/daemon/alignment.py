"""Watermark alignment: finding input partitions that have run far ahead in event time.

Nothing of theirs is lost, as the watermark waits for the slowest. But nothing expires either, and their
reactions wait for parents that the others still hold.
"""

import numpy as np
from numpy.typing import NDArray

from streamtd.events.columns import NO_TIME, Decoded

_MOST_LEAD = 50_000  # Events. A few fetches' worth, so that partitions that merely take turns run freely.


class Alignment:
    def __init__(self, window_length: int) -> None:
        self._length = window_length
        self._times: dict[int, float] = {}  # By partition: the middle of its last events.
        self._leads: dict[int, int] = {}  # Events read since it was last within a window of the slowest.

    def note(self, decoded: Decoded, record_lanes: NDArray[np.uint16]) -> None:
        if not decoded.scopes:
            return
        # Scopes have clocks of their own. The busiest is the one whose memory is at stake.
        rows = max(decoded.scopes.values(), key=len).rows
        dated = rows["time"] != NO_TIME
        times, lanes = rows["time"][dated], record_lanes[rows["record"][dated]]
        for lane in np.unique(lanes).tolist():
            self._times[lane] = float(np.median(own := times[lanes == lane]))
            self._leads[lane] = self._leads.get(lane, 0) + len(own)

    def far_ahead(self, behind: set[int]) -> set[int]:
        """Those to pause, given those that have a backlog. The slowest is never among them."""
        slowest = min((self._times.get(lane, NO_TIME) for lane in behind), default=float("inf"))
        for lane, time in self._times.items():
            if time <= slowest + self._length:
                self._leads[lane] = 0
        return {lane for lane in behind if self._leads.get(lane, 0) > _MOST_LEAD}
