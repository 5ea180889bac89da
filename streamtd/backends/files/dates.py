"""Dates as spreadsheets spell them."""

import re
import warnings
from collections.abc import Iterable
from datetime import datetime

from dateutil import parser

from streamtd.backends.files.source import FileError
from streamtd.events.times import milliseconds

_DAY_AND_MONTH = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)\b")
_DAY_COUNT = re.compile(r"[3-5]\d{4}[.,]\d+|4\d{4}")  # Days since 1900, for the years of social media.
_ZONE_NAME = re.compile(
    r"(?:GMT|UTC)(?=[-+]\d)"
)  # dateutil would read GMT+2 as POSIX does: two hours behind.
_FIX = "write it as 2014-10-22T13:56:00Z"


class DateColumn:
    """Whether day or month comes first is learned from the dates that can be read only one way."""

    def __init__(self) -> None:
        self._day_first: bool | None = None

    def learn(self, values: Iterable[str]) -> None:
        if self._day_first is None:
            orders = (_order(match) for match in map(_DAY_AND_MONTH.match, values) if match)
            self._day_first = next((order for order in orders if order is not None), None)

    def is_ambiguous(self, value: str) -> bool:
        match = _DAY_AND_MONTH.match(value)
        return self._day_first is None and match is not None and int(match[1]) != int(match[3])

    def standard(self, value: str, column: str, line: int) -> str:
        """The value in a form that the decoder reads. What is no date at all is left for it to reject."""
        if _DAY_COUNT.fullmatch(value):
            raise FileError(
                f"line {line}: {column} {value[:30]} looks like a spreadsheet's day count; {_FIX}"
            )
        try:
            milliseconds(value)
        except ValueError:
            return self._respell(value, column, line)
        return value

    def _respell(self, value: str, column: str, line: int) -> str:
        match = _DAY_AND_MONTH.match(value)
        if match and (self.is_ambiguous(value) or _order(match) not in (None, self._day_first)):
            raise FileError(f"line {line}: in {column} {match[0]}, day or month could come first; {_FIX}")
        day_first = bool(match and self._day_first)
        try:
            with warnings.catch_warnings(action="error"):  # An unknown zone is only a warning.
                # Whatever is missing comes from the default, so two defaults show a partial date.
                one, other = (
                    parser.parse(
                        _ZONE_NAME.sub("", value[:100]), default=datetime(year, day, day), dayfirst=day_first
                    )
                    for year, day in ((2000, 1), (2004, 3))
                )
                return one.isoformat() if one == other else value
        except (ValueError, ArithmeticError, Warning):
            return value


def _order(match: re.Match[str]) -> bool | None:
    """Whether the day is first, if this date shows it. Dots are used only where it is."""
    if match[2] == "." or int(match[1]) > 12:
        return True
    return False if int(match[3]) > 12 else None
