"""The wall clock. The pipeline is always told the time, and never reads it."""

import time


def wall_clock() -> int:
    """Milliseconds since 1970."""
    return time.time_ns() // 1_000_000
