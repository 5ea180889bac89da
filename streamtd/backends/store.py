"""What the daemon asks of the place that keeps its state. `redis.store` and `memory.store` provide it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from streamtd.core.errors import UserError
from streamtd.core.table import Changes, Sections
from streamtd.settings import Settings


class StoreError(Exception):
    """The store refused, or did not answer. What was asked may still have been done, and may be asked again."""


class StoreUnreachableError(StoreError):
    """There is no connection to it."""


class FencedError(Exception):
    """Another process has claimed the partition, or the store has lost writes. What is in memory is void."""


class Layout(NamedTuple):
    """What stored state can only be read under."""

    source: str  # "topic NAME", or "files".
    partitions: int
    similarity: str

    def verify(self, stored: "Layout | None") -> None:
        """Refuse if state was stored under another layout."""
        for name, then, now in zip(self._fields, stored or self, self, strict=True):
            if then != now:
                raise UserError(
                    f"the state was stored with {name} {then} and would be misread with {now}: "
                    "go back to that, or start afresh under another kafka.group_id"
                )


def layout_for(settings: Settings, internal_partitions: int | None) -> Layout:
    """For Kafka or, without partitions, for files."""
    source = f"topic {settings.kafka.internal_topic}" if internal_partitions else "files"
    # `semantic` stores what `cosine` does, and merges on top of it.
    similarity = "jaccard" if settings.assertions.similarity == "jaccard" else "cosine"
    return Layout(source, internal_partitions or 1, similarity)


class Checkpoint(NamedTuple):
    sequence: int  # Of the last commit; 0 if there has been none.
    position: int  # The next offset, or record of the file.
    log: str  # Identifies what `position` is a position in.
    outbox: bytes  # What that commit had to send, unless it is known to have been sent.


class MemoryUse(NamedTuple):
    used: int  # Bytes.
    limit: int  # 0 for none.


class PartitionStore(Protocol):
    """One process's handle on a partition: a reader until it claims, and from then on a would-be owner.

    An owner's `commit`, `load` and `fetch` raise FencedError unless the store is just as that owner left it.
    """

    def claim(self) -> tuple[Checkpoint, bool]:
        """Shut out any other owner. Also says whether the state is just as this owner last wrote it."""

    def peek(self) -> Checkpoint:
        """Without its outbox, and without disturbing the owner."""

    def commit(self, checkpoint: Checkpoint, changes: Mapping[str, Mapping[str, Changes]]) -> None:
        """Write these scopes' changes and the checkpoint, all or nothing. Safe to call again after an error."""

    def clear_outbox(self) -> None:
        """Does nothing for one that is no longer the owner."""

    def version(self) -> tuple[object, ...]:
        """Differs after each commit. It begins with the owner, and so tells a fresh start from the old state."""

    def scopes(self) -> dict[str, list[str]]:
        """Each scope's sections: all that were ever written to."""

    def load(self, scope: str, sections: Iterable[str]) -> Sections:
        """These sections as of one moment, even while their owner is writing."""

    def fetch(self, scope: str, section: str, fields: Sequence[str]) -> list[bytes]:
        """Their values as last committed, empty where there is none. There may be any number."""

    def scan(self, scope: str, section: str) -> Iterator[tuple[int, bytes]]:
        """A section that is stored by key, a little at a time, so that its owner's commits are not held up."""


class Store(Protocol):
    """Any call here or on a partition may raise StoreError."""

    def partition(self, number: int) -> PartitionStore:
        """A new handle each time."""

    def layout(self) -> Layout | None:
        """None if nothing is stored."""

    def require(self, wanted: Layout) -> None:
        """Verify the layout, and record it."""

    def memory(self) -> MemoryUse:
        """Of the node that is nearest its limit."""
