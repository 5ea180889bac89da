"""Event time for one scope.

Each input partition is a lane with its own progress, and the watermark is the least of them. Progress is a
time that the last few distinct accounts have all reached, so no single post or account can move it. A leap also
takes half of the lane's recent posts, so a few wrong dates move nothing, whether they come together or apart.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from streamtd.core.compiled import inner
from streamtd.core.table import Rows
from streamtd.events.columns import NO_TIME

QUORUM = 3
RECENT = 32
LEAP_QUORUM = RECENT // 2
_STEPS_PER_WINDOW = 24  # More than one such step at once is a leap.
_YEAR = 365 * 86_400_000
WHOLE_SCOPE = 0  # The first row hears every lane, as a thin stream may never fill one lane's quorum.

LANE = np.dtype(
    [
        ("progress", "<i8"),
        ("voters", "<i8", (QUORUM,)),  # Latest first.
        ("votes", "<i8", (QUORUM,)),
        ("offer", "<i8"),  # The scope's front when this lane was found drained ...
        ("offered_at", "<i8"),  # ... at this wall-clock time.
        ("heard", "<i8"),  # Posts so far ...
        ("recent", "<i8", (RECENT,)),  # ... and the times of the last ones, as a ring.
    ]
)


@inner
def _heard_between(lane: Any, first: int, last: int) -> int:
    count = 0
    for place in range(min(lane.heard, RECENT)):
        count += first <= lane.recent[place] <= last
    return count


@inner
def _reached_by_many(lane: Any) -> int:
    """The latest time that enough of the recent posts have reached, or the lane's progress if that is later."""
    best: int = lane.progress
    for place in range(min(lane.heard, RECENT)):
        time = lane.recent[place]
        if time > best and _heard_between(lane, time, -NO_TIME) >= LEAP_QUORUM:
            best = time
    return best


@inner
def vote(lanes: Rows, row: int, author: int, time: int, length: int, now: int) -> bool:
    """Count a post's time, and say whether the lane moved on."""
    lane = lanes[row]
    lane.recent[lane.heard % RECENT] = time
    lane.heard += 1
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
    # A lane that keeps up with the wall clock has no room ahead for a date that would make the rest late.
    if earliest > lane.progress + length // _STEPS_PER_WINDOW and lane.progress < now - length:
        earliest = min(earliest, _reached_by_many(lane))
    if earliest <= lane.progress:
        return False
    # Until there is progress nothing can be late, so posts dated 1970 could be among the first voters.
    if lane.progress == NO_TIME and _heard_between(lane, earliest, earliest + _YEAR) < LEAP_QUORUM:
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
        """Every lane has come this far. NO_TIME until there have been enough posts."""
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
