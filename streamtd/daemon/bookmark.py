"""How far a file has been read. A file is known by its content, so it may be renamed or grow."""

from collections.abc import Callable, Iterator
from itertools import chain

from xxhash import xxh3_64

from streamtd.backends.files import Chunk
from streamtd.backends.store import Checkpoint


class Bookmark:
    def __init__(self) -> None:
        self._records, self._digest = 0, xxh3_64()

    @property
    def place(self) -> tuple[int, str]:
        return self._records, self._digest.hexdigest()

    def advance(self, records: list[bytes]) -> None:
        self._records += len(records)
        self._digest.update(b"".join(records))

    @classmethod
    def resume(
        cls, read: Callable[[], Iterator[Chunk]], stored: Checkpoint
    ) -> tuple["Bookmark", Iterator[Chunk]]:
        """The rest of the file if it starts with what was read before, or else all of it."""
        bookmark, chunks = cls(), read()
        for chunk in chunks if stored.position else ():
            known = stored.position - bookmark._records
            bookmark.advance(chunk.records[:known])
            if bookmark.place == (stored.position, stored.log):
                rest = Chunk(chunk.records[known:], chunk.lines[known:], chunk.progress)
                return bookmark, chain([rest], chunks)
            if bookmark._records == stored.position:
                break
        return cls(), read()
