"""How fast an assertion is gaining supporters."""

from bisect import bisect_right
from collections.abc import Sequence

from streamtd.verdicts.trail import Point

_UNPUBLISHED_GROWTH = 1.1  # A count may creep up this far without a new point on the trail.


def gain(trail: Sequence[Point], since: int) -> int:
    """Supporters gained after this event time."""
    split = bisect_right(trail, since, key=lambda point: point.time)
    if split == len(trail):
        return 0
    if split == 0:
        return trail[-1].sources
    before, after = trail[split - 1], trail[split]
    crept = min(after.sources, before.sources * _UNPUBLISHED_GROWTH) - before.sources
    then = before.sources + crept * (since - before.time) / (after.time - before.time)
    # A revived assertion counts up afresh, from far below the total that it expired with.
    return round(trail[-1].sources - min(then, *(point.sources for point in trail[split:])))
