"""CSV as spreadsheets save it."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from streamtd.backends.files.ids import restore_id
from streamtd.backends.files.source import FileError

Row = tuple[int, dict[str, str]]  # The line it starts on, and its cells by column.

_SEPARATORS = ",;\t|"
_NO_VALUE = frozenset({"", "null", "none", "nan", "na", "n/a", "#n/a", "\\n", "-", "[]"})
_NOT_A_NAME = re.compile(r"[\W_]+")


class Layout(NamedTuple):
    """What a kind of table holds."""

    columns: Collection[str]
    ids: Collection[str]
    is_header: Callable[[set[str]], bool]
    expected: str


class Header(NamedTuple):
    separator: str
    cells: list[str]
    names: list[str]


def has_value(column: str, cell: str) -> bool:
    """For an optional column. A scope called NA is North America or Namibia."""
    return cell.lower() not in _NO_VALUE or (column == "scope" and cell.lower() == "na")


def read_header(line: bytes, layout: Layout) -> Header | None:
    """The line as a header, if it is one. "Post ID" and "postId" both name post_id."""
    if b"\0" in line:
        return None
    known = {_NOT_A_NAME.sub("", name): name for name in layout.columns}
    for separator in _SEPARATORS:
        try:
            cells = next(
                csv.reader([line.decode(errors="replace")], delimiter=separator, skipinitialspace=True), []
            )
        except csv.Error:
            continue
        names = [known.get(_NOT_A_NAME.sub("", cell.lower()), cell.strip()) for cell in cells]
        if layout.is_header(set(names)):
            if repeated := [name for name in layout.columns if names.count(name) > 1]:
                raise FileError(f"the header has more than one {repeated[0]} column")
            return Header(separator, cells, names)
    return None


def read_rows(
    batches: Iterable[list[bytes]], header: Header, header_line: int, layout: Layout, most_bytes: int
) -> Iterator[list[Row]]:
    """The rows below a header, handed over whenever the lines at hand are used up."""
    supplied = 0

    def lines() -> Iterator[str]:
        nonlocal supplied
        for batch in batches:
            first, supplied = header_line + supplied + 1, supplied + len(batch)
            for number, line in enumerate(batch, first):
                if len(line) > most_bytes:
                    raise FileError(f"line {number}: longer than {most_bytes} bytes (limits.record_bytes)")
                yield _as_text(line, number) + "\n"

    csv.field_size_limit(max(csv.field_size_limit(), most_bytes))
    reader = csv.reader(lines(), delimiter=header.separator, strict=True, skipinitialspace=True)
    rows: list[Row] = []
    number = header_line + 1
    try:
        for cells in reader:
            if fields := _fields(cells, header, layout, number):
                rows.append((number, fields))
            number = header_line + reader.line_num + 1
            if reader.line_num == supplied or len(rows) >= 4096:
                yield rows
                rows = []
    except csv.Error as error:
        yield rows
        raise FileError(
            f"line {number}: a quotation mark is unmatched, or the file is truncated ({error})"
        ) from None
    except FileError:
        yield rows
        raise


def _as_text(line: bytes, number: int) -> str:
    try:
        return line.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        raise FileError(f"line {number}: not UTF-8 text; save the file as UTF-8") from None


def _fields(cells: list[str], header: Header, layout: Layout, number: int) -> dict[str, str]:
    if any(map(str.strip, cells[len(header.names) :])):
        raise FileError(
            f"line {number}: more cells than the header has; quote text that holds {header.separator!r}"
        )
    fields = dict(zip(header.names, map(str.strip, cells), strict=False))
    if not any(fields.values()):
        return {}
    if cells[1:] == header.cells[1:]:
        return {}  # Files that were joined repeat their header, perhaps after a byte order mark.
    for name in layout.ids:
        if (value := fields.get(name)) and not (value.isascii() and value.isalnum()):
            fields[name] = restore_id(value, name, number)
    return fields
