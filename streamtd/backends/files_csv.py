"""CSV as spreadsheets save it, and CSV that is safe to open in one."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from streamtd.backends.files_source import FileError
from streamtd.core.errors import UserError

Row = tuple[int, dict[str, str]]  # The line it starts on, and the cells that aren't empty.

_SEPARATORS = ",;\t|"
_NOT_A_NAME = re.compile(r"[\W_]+")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+|\d\.\d+[eE]\d+")
_FORMATTED = re.compile(r"\d{1,15}\.0+|\d{1,3}(?:,\d{3})+")
_KEPT_AS_TEXT = re.compile(r"""'(\d+|\s*[-=+@].*)|="(.*)\"""", re.DOTALL)
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")
_MAY_HOLD_FORMULA = re.compile(r'[,\n](?:[-=+@]|[^\S\n]|"[-=+@\s])')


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
    fields = {name: cell for name, cell in zip(header.names, map(str.strip, cells), strict=False) if cell}
    if cells[1:] == header.cells[1:]:
        return {}  # Files that were joined repeat their header, perhaps after a byte order mark.
    for name in layout.ids:
        if name in fields and not fields[name].isalnum():
            fields[name] = _restore_id(fields[name], name, number)
    return fields


def _restore_id(value: str, name: str, number: int) -> str:
    """Undo what a spreadsheet does to an id, where that can be undone."""
    if _ROUNDED.fullmatch(value):
        raise FileError(
            f"line {number}: {name} {value[:30]} was rounded by a spreadsheet; "
            "export it again with that column formatted as text"
        )
    if _FORMATTED.fullmatch(value):
        return value.partition(".")[0].replace(",", "")
    kept = _KEPT_AS_TEXT.fullmatch(value)
    return kept[1] or kept[2] if kept else value


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write UTF-8 CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    remaining = chain([header], rows)
    try:
        with Path(path).open("w", encoding="utf-8", errors="replace", newline="") as file:
            while batch := list(islice(remaining, 4096)):
                text = _as_csv(batch)
                if "\r" in text or _MAY_HOLD_FORMULA.search("\n" + text):
                    text = _as_csv([list(map(_inert, row)) for row in batch])
                file.write(text)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None


def _as_csv(rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        cell = "'" + cell
    return cell.replace("\r\n", "\n").replace("\r", "\n")  # The writer would leave a lone return unquoted.
