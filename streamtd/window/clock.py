"""Event time for one scope.

Each input partition is a lane with its own progress, and the watermark is the least of them. Progress is a
time that the last few distinct accounts have all reached, so no single post or account can move it.
"""

from collections.abc import Sequence

import numpy as np

from streamtd.core.compiled import inner
from streamtd.core.table import Rows
from streamtd.events.columns import NO_TIME

QUORUM = 3
_YEAR = 365 * 86_400_000
WHOLE_SCOPE = 0  # The first row hears every lane, as a thin stream may never fill one lane's quorum.

LANE = np.dtype(
    [
        ("progress", "<i8"),
        ("voters", "<i8", (QUORUM,)),  # Latest first.
        ("votes", "<i8", (QUORUM,)),
        ("offer", "<i8"),  # The scope's front when this lane was found drained ...
        ("offered_at", "<i8"),  # ... at this wall-clock time.
    ]
)


@inner
def vote(lanes: Rows, row: int, author: int, time: int) -> bool:
    """Count a post's time, and say whether the lane moved on."""
    lane = lanes[row]
    seat = 0
    while seat < QUORUM - 1 and lane.voters[seat] != author:
        seat += 1
    while seat > 0:
        lane.voters[seat], lane.votes[seat] = lane.voters[seat - 1], lane.votes[seat - 1]
        seat -= 1
    lane.voters[0], lane.votes[0] = author, time
    earliest = time
    for seat in range(1, QUORUM):
        earliest = min(earliest, lane.votes[seat])
    # Until there is progress nothing can be late, so a post dated 1970 could be among the first voters.
    if earliest <= lane.progress or (lane.progress == NO_TIME and earliest < time - _YEAR):
        return False
    lane.progress = earliest
    return True


@inner
def watermark(lanes: Rows) -> int:
    least: int = lanes[1].progress
    for row in range(2, len(lanes)):
        least = min(least, lanes[row].progress)
    return least


class Clock:
    def __init__(self) -> None:
        self.lanes = _new_lanes(2, NO_TIME)

    @property
    def watermark(self) -> int:
        """Every lane has come this far. NO_TIME until enough accounts have posted."""
        return int(self.lanes["progress"][1:].min())

    @property
    def front(self) -> int:
        """The furthest that any lane has come."""
        return int(self.lanes["progress"].max())

    def widen(self, lanes: int) -> None:
        if (missing := lanes + 1 - len(self.lanes)) > 0:
            self.lanes = np.concatenate([self.lanes, _new_lanes(missing, self.watermark)])

    def drained(self, lanes: Sequence[int], now: int, skew: int) -> bool:
        """These lanes have nothing more to read: bring them up to where the others were `skew` ago."""
        front = self.front
        if front == self.watermark:
            return False
        for row in (lane + 1 for lane in lanes if lane + 1 < len(self.lanes)):
            lane = self.lanes[row]
            if lane["offer"] > lane["progress"] and abs(now - lane["offered_at"]) >= skew:
                lane["progress"] = lane["offer"]
            if lane["offer"] <= lane["progress"]:
                lane["offer"], lane["offered_at"] = front, now
        return True


def _new_lanes(count: int, progress: int) -> Rows:
    lanes = np.zeros(count, LANE)
    lanes["progress"] = progress
    lanes["votes"] = lanes["offer"] = NO_TIME
    return lanes
