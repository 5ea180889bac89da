"""The store in this process's memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from streamtd.backends.store import Checkpoint, FencedError, Layout, MemoryUse
from streamtd.core.table import Changes, Sections


@dataclass(frozen=True)
class _Stored:
    """One partition. A write replaces it and changes nothing in place, so a backup costs nothing."""

    owner: int | None = None
    checkpoint: Checkpoint = field(default=Checkpoint(0, 0, "", b""))
    scopes: Mapping[str, Sections] = field(default_factory=dict)


Backup = tuple[Layout | None, dict[int, _Stored]]


class MemoryStore:
    def __init__(self) -> None:
        self._layout: Layout | None = None
        self._partitions: dict[int, _Stored] = defaultdict(_Stored)
        self._handles = count()

    def partition(self, number: int) -> "MemoryPartitionStore":
        return MemoryPartitionStore(self._partitions, number, next(self._handles))

    def layout(self) -> Layout | None:
        return self._layout

    def require(self, wanted: Layout) -> None:
        wanted.verify(self._layout)
        self._layout = wanted

    def memory(self) -> MemoryUse:
        scopes = (scope for stored in self._partitions.values() for scope in stored.scopes.values())
        sections = (fields for scope in scopes for fields in scope.values())
        return MemoryUse(
            sum(len(name) + len(value) for fields in sections for name, value in fields.items()), 0
        )

    def backup(self) -> Backup:
        return self._layout, dict(self._partitions)

    def restore(self, backup: Backup) -> None:
        """Lose every write since, as a failover to a lagging replica does."""
        self._layout, partitions = backup
        self._partitions.clear()
        self._partitions.update(partitions)


class MemoryPartitionStore:
    def __init__(self, partitions: dict[int, _Stored], number: int, handle: int) -> None:
        self._partitions, self._number, self._handle = partitions, number, handle
        self._sequence: int | None = None  # None until it has claimed.

    def claim(self) -> tuple[Checkpoint, bool]:
        stored, untouched = self._stored, self._is_as_left()
        self._partitions[self._number] = replace(stored, owner=self._handle)
        self._sequence = stored.checkpoint.sequence
        return stored.checkpoint, untouched

    def peek(self) -> Checkpoint:
        return self._stored.checkpoint._replace(outbox=b"")

    def commit(self, checkpoint: Checkpoint, changes: Mapping[str, Mapping[str, Changes]]) -> None:
        if self.version() != (self._handle, checkpoint.sequence):  # Or else only the reply was lost.
            if not self._is_as_left():
                raise FencedError
            scopes = dict(self._stored.scopes)
            for scope, sections in changes.items():
                for section, changed in sections.items():
                    if changed:
                        before = scopes.get(scope, {})
                        merged = {**before.get(section, {}), **changed}
                        kept = {name: bytes(value) for name, value in merged.items() if value}
                        scopes[scope] = before | {section: kept}
            self._partitions[self._number] = _Stored(self._handle, checkpoint, scopes)
        self._sequence = checkpoint.sequence

    def clear_outbox(self) -> None:
        if self._stored.owner == self._handle:
            self._partitions[self._number] = replace(self._stored, checkpoint=self.peek())

    def version(self) -> tuple[object, ...]:
        return self._stored.owner, self._stored.checkpoint.sequence

    def scopes(self) -> dict[str, list[str]]:
        return {scope: sorted(sections) for scope, sections in self._stored.scopes.items()}

    def load(self, scope: str, sections: Iterable[str]) -> Sections:
        stored = self._read(scope)
        return {section: dict(stored.get(section, {})) for section in sections}

    def fetch(self, scope: str, section: str, fields: Sequence[str]) -> list[bytes]:
        stored = self._read(scope).get(section, {}) if fields else {}
        return [stored.get(name, b"") for name in fields]

    def scan(self, scope: str, section: str) -> Iterator[tuple[int, bytes]]:
        for name, value in self._stored.scopes.get(scope, {}).get(section, {}).items():
            yield int(name), value

    @property
    def _stored(self) -> _Stored:
        return self._partitions[self._number]

    def _is_as_left(self) -> bool:
        return self.version() == (self._handle, self._sequence)

    def _read(self, scope: str) -> Sections:
        if self._sequence is not None and not self._is_as_left():
            raise FencedError
        return self._stored.scopes.get(scope, {})
