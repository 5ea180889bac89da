"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path

from streamtd.core.errors import UserError

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")
_MAY_HOLD_FORMULA = re.compile(r'[,\n](?:[-=+@]|[^\S\n]|"[-=+@\s])')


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
