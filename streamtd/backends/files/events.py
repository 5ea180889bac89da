"""Rows of a CSV file as records in streamtd's own form."""

import re
from collections.abc import Iterator
from typing import Any

from streamtd.backends.files.csv import Layout, Row, has_value
from streamtd.backends.files.dates import DateColumn
from streamtd.backends.files.json import Numbered
from streamtd.backends.files.source import FileError
from streamtd.core.json import to_json
from streamtd.events.lenient import mend
from streamtd.events.misnamed import advice, misnamed

_IDS = ("id", "author", "repost_of", "reply_to", "quote_of", "follower", "followee")
_OPTIONAL = (
    "repost_of",
    "reply_to",
    "quote_of",
    "assertion",
    "scope",
    "type",
    "urls",
    "media",
    "lang",
    "edited_at",
)
_TIMES = ("created_at", "edited_at")
_URL = re.compile(r"""[^\s"'\[\],;|]+""")
_MOST_UNDECIDED_ROWS = 100_000  # Rows held back until a date shows whether day or month comes first.

EVENTS = Layout(
    columns={*_IDS, *_OPTIONAL, *_TIMES, "text"},
    ids=_IDS,
    is_header=lambda names: (
        names >= {"id", "author", "created_at"}
        or names >= {"follower", "followee"}
        or names in ({"type", "id"}, {"type", "author"})
    ),
    expected="id, author and created_at",
)


def event_records(batches: Iterator[list[Row]]) -> Iterator[Numbered]:
    dates = DateColumn()
    held: list[Row] = []
    try:
        for rows in batches:
            _check_names(rows)
            held += rows
            times = [fields[name] for name in _TIMES for _, fields in rows if name in fields]
            dates.learn(times)
            if len(held) > _MOST_UNDECIDED_ROWS or not any(map(dates.is_ambiguous, times)):
                ready, held = held, []
                yield from _records(ready, dates)
    except FileError:
        yield from _records(held, dates)
        raise
    yield from _records(held, dates)


def _check_names(rows: list[Row]) -> None:
    """Without its text or its parent, a post would count as something that it is not."""
    posts = [cells for _, cells in rows if not has_value("repost_of", cells.get("repost_of", ""))]
    columns = set[str]().union(*posts)
    samples = {
        name: max(
            (cell for cells in posts if has_value(name, cell := cells.get(name, ""))), key=len, default=""
        )
        for name in sorted(columns.difference(EVENTS.columns))
    }
    if "author" in columns and (found := misnamed(samples, columns)):
        raise FileError(advice(found, "column"))


def _records(rows: list[Row], dates: DateColumn) -> Iterator[Numbered]:
    records = []
    try:
        for line, cells in rows:
            records.append(as_record(_event(cells, line, dates)))
    except FileError:
        yield records, [line for line, _ in rows[: len(records)]]
        raise
    yield records, [line for line, _ in rows]


def _event(cells: dict[str, str], line: int, dates: DateColumn) -> dict[str, Any]:
    event: dict[str, Any] = {
        name: cell
        for name, cell in cells.items()
        if cell and name in EVENTS.columns and (name not in _OPTIONAL or has_value(name, cell))
    }
    for name in _TIMES:
        if name in event:
            event[name] = dates.standard(event[name], name, line)
    if "urls" in event:
        event["urls"] = _URL.findall(event["urls"])
    if "media" in event:
        event["media"] = event["media"].removesuffix(".0")
    if "type" in event:
        event["type"] = event["type"].lower()
    elif "follower" in event and "id" not in event:
        event["type"] = "follow"
    return event


def as_record(fields: dict[str, Any]) -> bytes:
    try:
        return to_json(fields)
    except TypeError:  # Half an emoji.
        return mend(fields)
