"""What a commit has to send, in the form that is stored with it until it has been sent."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from typing import NamedTuple

import orjson

from streamtd.backends.broker.records import Outgoing
from streamtd.verdicts.model import Update

_TRANSACTION_BYTES = 900_000  # So that none comes near its timeout.
_NOTE = re.compile(r"(\d+)(?:/(\d+))?(?:<(\d+))?")


class Sent(NamedTuple):
    """How far the output has got. Kafka keeps it, as the note of the offset that goes with each transaction."""

    sequence: int  # The last commit of which anything is out.
    records: int | None = None  # How many of its records are, if not all.
    rebuilding_until: int = 0  # The offset that an unfinished rebuild has to reach.

    @property
    def note(self) -> str:
        sent = str(self.sequence) if self.records is None else f"{self.sequence}/{self.records}"
        return f"{sent}<{self.rebuilding_until}" if self.rebuilding_until else sent

    @classmethod
    def from_note(cls, note: str) -> "Sent":
        if (found := _NOTE.fullmatch(note)) is None:
            return cls(0)
        return cls(int(found[1]), int(found[2]) if found[2] else None, int(found[3] or 0))

    def first_unsent(self, sequence: int) -> int | None:
        """Of that commit's records. None if all are out."""
        return 0 if sequence > self.sequence else self.records if sequence == self.sequence else None


def transactions(records: list[Outgoing], sequence: int, start: int) -> Iterator[tuple[list[Outgoing], Sent]]:
    """A commit's records from `start` on, in at least one lot, each with what is out once it is."""
    size = 0
    for position in range(start, len(records) - 1):
        size += records[position].size
        if size >= _TRANSACTION_BYTES:
            yield records[start : position + 1], Sent(sequence, position + 1)
            start, size = position + 1, 0
    yield records[start:], Sent(sequence)


class Outbox(NamedTuple):
    updates: list[Update]
    others: list[Outgoing]  # Dead letters and source reliabilities.

    def pack(self) -> bytes:
        """A line of the others, then a line for each update. Empty if there is neither."""
        if not self.updates and not self.others:
            return b""
        others = [[topic, value, key or b"", headers] for topic, value, key, headers, _ in self.others]
        first = orjson.dumps(others, default=lambda raw: b64encode(raw).decode())
        return b"\n".join([first, *(update.line for update in self.updates)])

    @classmethod
    def unpack(cls, packed: bytes) -> "Outbox":
        first, *lines = (packed or b"[]").split(b"\n")
        others = [
            Outgoing(
                topic,
                None if value is None else b64decode(value),
                b64decode(key) or None,
                headers and [(name, b64decode(raw)) for name, raw in headers],
            )
            for topic, value, key, headers in orjson.loads(first)
        ]
        return cls([Update.of(orjson.loads(line)) for line in lines], others)
