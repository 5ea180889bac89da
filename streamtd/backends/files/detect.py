"""Telling JSON from CSV by how a file starts, so that a pipe needs no flag."""

from collections.abc import Callable, Iterator
from itertools import chain

from streamtd.backends.files.csv import Layout, Row, read_header, read_rows
from streamtd.backends.files.json import SPANS_LINES, Numbered, line_records, spanning_records
from streamtd.backends.files.source import FileError, Source, split_lines

_MOST_TITLE_LINES = 100


def read_numbered(
    source: Source,
    layout: Layout,
    from_rows: Callable[[Iterator[list[Row]]], Iterator[Numbered]],
    most_bytes: int,
) -> Iterator[Numbered]:
    """A file's JSON records. If it is a table, `from_rows` makes them."""
    blocks = source.blocks()
    start = b""
    for block in blocks:
        start += block
        if start.strip() not in (b"", b"[", b"{") or len(start) > most_bytes:
            break
    blocks = chain([start], blocks)
    if SPANS_LINES.match(start):
        return spanning_records(blocks, most_bytes)

    batches = split_lines(blocks, most_bytes)
    head: list[bytes] = []
    for batch in batches:
        first = len(head) + 1
        head += batch
        for number, line in enumerate(batch[:_MOST_TITLE_LINES], first):
            if line.lstrip().startswith(b"{") and b"\0" not in line[:4]:
                return line_records(chain([head], batches))
            if header := read_header(line, layout):
                return from_rows(
                    read_rows(chain([head[number:]], batches), header, number, layout, most_bytes)
                )
        if len(head) > _MOST_TITLE_LINES:
            break
    else:
        if not any(map(bytes.strip, head)):
            return iter(())
    if b"\0" in start:
        raise FileError("not UTF-8 text; save the file as CSV or JSON Lines in UTF-8")
    raise FileError(f"neither JSON objects nor CSV with a header that has {layout.expected}")
