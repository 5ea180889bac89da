"""A file of events as chunks of JSON records."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from streamtd.backends.files.detect import read_numbered
from streamtd.backends.files.events import EVENTS, event_records
from streamtd.backends.files.source import FileError, open_source
from streamtd.events.limits import Limits

_CHUNK_BYTES = 16 << 20


class Chunk(NamedTuple):
    records: list[bytes]  # JSON, for the decoder or the input topic.
    lines: Sequence[int]  # The line that each record starts on.
    progress: float | None  # Share of the file read so far. None for a pipe.


def read_records(path: str | Path, limits: Limits, chunk: int = 8192) -> Iterator[Chunk]:
    """A file's records, at most `chunk` at a time. "-" is standard input. A pipe's come as they arrive.

    An over-long line comes cut short but still over the limit, for the decoder to reject. If the file is
    damaged, the records before the damage come first, then a UserError.
    """
    records: list[bytes] = []
    lines: list[int] = []
    size = 0
    with open_source(path) as source:
        try:
            for more, numbers in read_numbered(source, EVENTS, event_records, limits.record_bytes):
                records += more
                lines += numbers
                size += sum(map(len, more))
                ready = len(records) if source.live or size > _CHUNK_BYTES else len(records) // chunk * chunk
                for start in range(0, ready, chunk):
                    yield Chunk(records[start : start + chunk], lines[start : start + chunk], source.progress)
                if ready:
                    del records[:ready], lines[:ready]
                    size = sum(map(len, records))
        except FileError:
            if records:
                yield Chunk(records, lines, source.progress)
            raise
        if records:
            yield Chunk(records, lines, source.progress)
