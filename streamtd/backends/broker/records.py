"""Records, as they are read and as they are sent."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

Headers = list[tuple[str, bytes]]


class Record(Protocol):
    """By its shape, so that a client's own records pass without being copied."""

    @property
    def topic(self) -> str: ...
    @property
    def partition(self) -> int: ...
    @property
    def offset(self) -> int: ...
    @property
    def timestamp(self) -> int: ...
    @property
    def key(self) -> bytes | None: ...
    @property
    def value(self) -> bytes | None: ...
    @property
    def headers(self) -> Sequence[tuple[str, bytes | None]]: ...


class Outgoing(NamedTuple):
    topic: str
    value: bytes | None
    key: bytes | None = None
    headers: Headers | None = None
    partition: int | None = None

    @property
    def size(self) -> int:
        headers = sum(len(name) + len(value) for name, value in self.headers or ())
        return len(self.value or b"") + len(self.key or b"") + headers


def header(record: Record, name: str) -> str | None:
    """The last header of this name, as text. Bytes that are not UTF-8 come out unprintable."""
    for key, value in reversed(record.headers):
        if key == name and value is not None:
            return value.decode(errors="surrogateescape")
    return None
