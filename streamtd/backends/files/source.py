"""A file or pipe, plain or compressed, as blocks of bytes and as lines."""

import codecs
import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from xopen import xopen

from streamtd.core.errors import UserError

_BLOCK_BYTES = 1 << 18


class FileError(Exception):
    """What is wrong with a file. `open_source` adds its name."""


class Source:
    def __init__(self, raw: IO[bytes]) -> None:
        self._raw = raw
        status = os.fstat(raw.fileno())
        self._size = status.st_size
        self.live = not stat.S_ISREG(status.st_mode)  # The next read may have to wait.
        self._done = False

    @property
    def progress(self) -> float | None:
        if self.live:
            return None
        return 1.0 if self._done else min(1.0, self._raw.tell() / max(self._size, 1))

    def blocks(self) -> Iterator[bytes]:
        """Whatever has arrived, less a byte order mark."""
        try:
            stream = cast(io.BufferedIOBase, xopen(self._raw, "rb", threads=0))
            block = stream.read1(_BLOCK_BYTES).removeprefix(codecs.BOM_UTF8) or stream.read1(_BLOCK_BYTES)
            while block:
                yield block
                block = stream.read1(_BLOCK_BYTES)
        except EOFError:
            raise FileError("the file is truncated: its compressed data ends early") from None
        except Exception as error:  # Each codec has an error type of its own.
            raise FileError(f"cannot be read: {error}") from None
        self._done = True


@contextmanager
def open_source(path: str | Path) -> Iterator[Source]:
    """Open a path, or standard input for "-"."""
    piped = str(path) == "-"
    name = "standard input" if piped else path
    with ExitStack() as stack:
        try:
            # Not sys.stdin itself: a thread waiting on that would abort the interpreter at exit.
            raw = stack.enter_context(open(sys.stdin.fileno() if piped else path, "rb", closefd=not piped))
        except OSError as error:
            raise UserError(f"{name}: {error.strerror or error}") from None
        try:
            yield Source(raw)
        except FileError as error:
            raise UserError(f"{name}: {error}") from None


def split_lines(blocks: Iterable[bytes], most_bytes: int) -> Iterator[list[bytes]]:
    """Each block's whole lines. An over-long one is cut short, but stays longer than `most_bytes`."""
    unfinished = b""
    after_return = False
    for block in blocks:
        if b"\r" in block:
            lines = (block + b".").splitlines()  # The dot keeps the last piece, even an empty one.
            lines[-1] = lines[-1][:-1]
        else:
            lines = block.split(b"\n")
        if after_return and block.startswith(b"\n"):
            del lines[0]
        after_return = block.endswith(b"\r")
        lines[0] = unfinished if len(unfinished) > most_bytes else (unfinished + lines[0])[: most_bytes + 1]
        unfinished = lines.pop()
        if lines:
            yield lines
    if unfinished:
        yield [unfinished]
