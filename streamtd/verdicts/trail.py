"""An assertion's probability and reach over time, in bounded space."""

import struct
from typing import NamedTuple

_POINT = struct.Struct("<qfi")
_MOST_POINTS = 64


class Point(NamedTuple):
    time: int
    probability: float
    sources: int


def extend(trail: bytes, time: int, probability: float, sources: int) -> bytes:
    """Add a point. A full trail loses every other point of its older half."""
    if len(trail) >= _MOST_POINTS * _POINT.size:
        half = len(trail) // 2
        trail = (
            b"".join(trail[at : at + _POINT.size] for at in range(0, half, 2 * _POINT.size)) + trail[half:]
        )
    return trail + _POINT.pack(time, probability, sources)


def points(trail: bytes) -> list[Point]:
    return [Point(*point) for point in _POINT.iter_unpack(trail)]
