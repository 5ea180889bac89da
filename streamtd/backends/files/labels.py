"""Files of labels, or of known answers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from streamtd.backends.files.csv import Layout, Row, has_value
from streamtd.backends.files.detect import read_numbered
from streamtd.backends.files.events import as_record
from streamtd.backends.files.json import Numbered
from streamtd.backends.files.source import FileError, open_source
from streamtd.events.labels import TARGETS, Label, read_label
from streamtd.events.lenient import parse
from streamtd.events.limits import Limits

_LABELS = Layout(
    columns={*TARGETS, "label", "scope"},
    ids=TARGETS,
    is_header=lambda names: "label" in names and not names.isdisjoint(TARGETS),
    expected="label and one of post_id, assertion_id and source",
)


def read_labels(path: str | Path) -> list[Label]:
    """A file's labels in order. A bad one is an error, since a fact-check must not go missing unseen."""
    return [label for label, _ in read_label_table(path)]


def read_label_table(path: str | Path) -> list[tuple[Label, dict[str, Any]]]:
    """Each label with all the fields of its row, other columns included."""
    limits = Limits()
    with open_source(path) as source:
        return [
            _label(record, line, limits)
            for records, lines in read_numbered(source, _LABELS, _label_records, limits.record_bytes)
            for record, line in zip(records, lines, strict=True)
            if record.strip()
        ]


def _label_records(batches: Iterator[list[Row]]) -> Iterator[Numbered]:
    for rows in batches:
        for _, cells in rows:
            if not has_value("scope", cells.get("scope", "")):
                cells.pop("scope", None)
        yield [as_record(cells) for _, cells in rows], [line for line, _ in rows]


def _label(record: bytes, line: int, limits: Limits) -> tuple[Label, dict[str, Any]]:
    try:
        fields = parse(record, limits.nesting)
        return read_label(record, fields), fields
    except ValueError as error:
        raise FileError(f"line {line}: {error}") from None
