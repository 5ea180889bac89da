"""Durations as people write them, and event times as the output shows them."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import BeforeValidator

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_PART = r"(\d+(?:\.\d+)?) ?(ms|[smhdw]) ?"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LONGEST = timedelta(days=365 * 1000)


def _duration(value: object) -> timedelta:
    if isinstance(value, timedelta):
        return value
    text = str(value).strip().lower()
    if re.fullmatch(r"\d+(\.\d+)?", text):
        text += "s"
    if not re.fullmatch(f"({_PART})+", text):
        raise ValueError("expected a duration such as 500ms, 90s, 15m, 24h or 30d")
    seconds = sum(float(amount) * _SECONDS[unit] for amount, unit in re.findall(_PART, text))
    return timedelta(seconds=min(seconds, _LONGEST.total_seconds()))


Duration = Annotated[timedelta, BeforeValidator(_duration)]


def milliseconds(duration: timedelta) -> int:
    return duration // timedelta(milliseconds=1)


def iso_time(time: int) -> str:
    """`time` is in milliseconds since 1970."""
    moment = _EPOCH + timedelta(milliseconds=time)
    return moment.isoformat(timespec="milliseconds" if time % 1000 else "seconds").replace("+00:00", "Z")
