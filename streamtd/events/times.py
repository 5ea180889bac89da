"""The ways that payloads spell a time, read as milliseconds since 1970."""

import re
from datetime import UTC, datetime
from math import floor

# Far enough inside what datetime can hold that a window can be added to either end.
_EARLIEST = datetime(1900, 1, 1, tzinfo=UTC).timestamp()
_LATEST = datetime(3000, 1, 1, tzinfo=UTC).timestamp()

_MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTHS = {name: f"{number:02}" for number, name in enumerate(_MONTH_NAMES, 1)}
_EPOCH_NUMBER = re.compile(r"(?!(?:19|20)\d{6}(?:\d{6})?$)\d+(?:\.\d+)?")  # 20141022 is a date.
_from_iso = datetime.fromisoformat


def milliseconds(value: str | float, field: str = "created_at") -> int:
    """Read ISO 8601, Twitter's form or an epoch number. A time without a zone is UTC."""
    try:
        if not isinstance(value, str):
            seconds = _epoch_seconds(value)
        elif value and value[-1] == "Z":
            seconds = _from_iso(value).timestamp()
        else:
            seconds = _spelled_seconds(value.strip())
    except (ValueError, KeyError, OverflowError):
        raise ValueError(f"{field}: not a time; write it as 2014-10-22T13:56:00Z") from None
    if not _EARLIEST <= seconds < _LATEST:
        raise ValueError(f"{field}: not between the years 1900 and 2999")
    return floor(seconds * 1000 + 0.5)


def _spelled_seconds(text: str) -> float:
    if len(text) == 30 and text[3] == " ":  # Wed Oct 22 13:55:50 +0000 2014
        return _from_iso(f"{text[26:]}-{_MONTHS[text[4:7]]}-{text[8:19]}{text[20:25]}").timestamp()
    if _EPOCH_NUMBER.fullmatch(text):
        return _epoch_seconds(float(text))
    if len(text) == 14 and text.isdigit():
        text = f"{text[:8]}T{text[8:]}"
    moment = _from_iso(text.upper().removesuffix(" UTC"))
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _epoch_seconds(number: float) -> float:
    """The unit shows in the size: 1e11 seconds is the year 5138, and 1e11 milliseconds is 1973."""
    for per_second in (1, 1e3, 1e6):
        if number < 1e11 * per_second:
            return number / per_second
    return number / 1e9
