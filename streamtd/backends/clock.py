"""Time, for the daemon's loops. The pipeline is always told the time, and never reads it."""

import time
from typing import Protocol


def wall_clock() -> int:
    """Milliseconds since 1970."""
    return time.time_ns() // 1_000_000


class Clock(Protocol):
    def monotonic(self) -> float:
        """Seconds, for measuring intervals."""

    def wall(self) -> int:
        """Milliseconds since 1970."""

    def sleep(self, seconds: float) -> None: ...


class SystemClock:
    def monotonic(self) -> float:
        return time.monotonic()

    def wall(self) -> int:
        return wall_clock()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class FakeClock:
    """Moves only when it is slept on, and then at once."""

    def __init__(self, wall: int = 1_700_000_000_000) -> None:
        self._start, self._elapsed = wall, 0.0

    def monotonic(self) -> float:
        return self._elapsed

    def wall(self) -> int:
        return self._start + round(self._elapsed * 1000)

    def sleep(self, seconds: float) -> None:
        self._elapsed += seconds
