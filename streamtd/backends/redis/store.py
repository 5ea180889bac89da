"""The layout of stored state.

    streamtd:GROUP:layout                     format version, and what the rest was written under
    streamtd:v1:{GROUP/P}:head                owner, sequence, position and unsent output of partition P
    streamtd:v1:{GROUP/P}:sections            the names of the hashes below
    streamtd:v1:{GROUP/P}:SECTION:SCOPE       one section of one scope
    streamtd:v1:{GROUP/P}:outbox              the pieces of unsent output after the first, which is in the head
    streamtd:v1:{GROUP/P}:journal             pieces of a large commit that are yet to reach their sections
    streamtd:v1:{GROUP/P}:staged-*            those two, before their commit

A partition's keys share a hash tag, so that one script can write them all, on a cluster too. "v1" is the
version of these names, and stays when the format of the values changes.

No request is much larger than a piece. A large commit is staged piece by piece, and takes effect in the one script
that makes the pieces the journal. They are then applied one by one, by the next owner if need be, and a reader lays
what is left of the journal over the sections.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import orjson

from streamtd.backends.redis import checks, pieces, scripts
from streamtd.backends.redis.connection import Client, store_errors
from streamtd.backends.redis.pieces import Writes
from streamtd.backends.store import Checkpoint, FencedError, Layout, MemoryUse, StoreError
from streamtd.core.errors import UserError
from streamtd.core.table import Changes, Sections
from streamtd.window.batch import FORMAT_VERSION

_FIXED_KEYS = ("head", "sections", "journal", "outbox", "staged-journal", "staged-outbox")
_PIECES_IN_ONE_SCRIPT = 4  # Up to here a commit needs no journal, which would have it sent twice.
_FIELDS_AT_ONCE = 2000


class RedisPartitionStore:
    def __init__(self, client: Client, group: str, number: int) -> None:
        self._client = client
        self._prefix = _prefix(group, number)
        self._head = self._prefix + "head"
        self._owner = secrets.token_hex(8)
        self._sequence = 0
        self._claimed = False
        self._journal_read: tuple[object, Writes] = (None, {})  # A reader's copy, and whose commit it is.

    @store_errors()
    def claim(self) -> tuple[Checkpoint, bool]:
        owner, *head = self._run(scripts.CLAIM)
        checkpoint = _checkpoint(*head)
        for number in self._client.hkeys(self._prefix + "journal"):
            self._apply(int(number), pieces.unpack(self._piece("journal", int(number))))
        rest = [self._piece("outbox", number) for number in range(self._client.hlen(self._prefix + "outbox"))]
        untouched = owner == self._owner.encode() and checkpoint.sequence == self._sequence
        self._sequence, self._claimed = checkpoint.sequence, True
        return checkpoint._replace(outbox=b"".join([checkpoint.outbox, *rest])), untouched

    @store_errors()
    def peek(self) -> Checkpoint:
        return _checkpoint(*self._client.hmget(self._head, "sequence", "position", "log"), None)

    @store_errors()
    def commit(self, checkpoint: Checkpoint, changes: Mapping[str, Mapping[str, Changes]]) -> None:
        writes = {
            f"{section}:{scope}": fields
            for scope, sections in changes.items()
            for section, fields in sections.items()
            if fields
        }
        journal = pieces.split(writes)
        if len(journal) <= _PIECES_IN_ONE_SCRIPT:
            journal = []
        else:
            writes = {name: {} for name in writes}
        outbox, *more_outbox = pieces.cut(checkpoint.outbox)
        step = (self._sequence, checkpoint.sequence)
        for kind, contents in (("journal", map(pieces.pack, journal)), ("outbox", more_outbox)):
            for number, content in enumerate(contents):
                self._run(scripts.STAGE, *step, kind, number, content)
        head = (checkpoint.position, checkpoint.log, outbox)
        self._run(scripts.COMMIT, *step, *head, len(journal), len(more_outbox), writes=writes)
        for number, piece in enumerate(journal):
            self._apply(number, piece)
        self._sequence = checkpoint.sequence

    @store_errors()
    def clear_outbox(self) -> None:
        self._run(scripts.CLEAR_OUTBOX)

    @store_errors()
    def version(self) -> tuple[object, ...]:
        head = self._client.hmget(self._head, "owner", "sequence")
        return (*head, self._client.hlen(self._prefix + "journal"))

    @store_errors()
    def scopes(self) -> dict[str, list[str]]:
        scopes = defaultdict(list)
        for name in sorted(self._client.smembers(self._prefix + "sections")):
            section, _, scope = name.decode().partition(":")
            scopes[scope].append(section)
        return dict(scopes)

    @store_errors()
    def load(self, scope: str, sections: Iterable[str]) -> Sections:
        names = list(sections)

        def read(pipeline: Any) -> None:
            pipeline.multi()
            pipeline.hmget(self._head, "owner", "sequence")
            pipeline.hvals(self._prefix + "journal")
            for section in names:
                pipeline.hgetall(self._key(section, scope))

        head, journal, *hashes = self._client.transaction(read)
        if self._claimed:
            self._require_as_left(head, len(journal))
        loaded = {
            section: {field.decode(): value for field, value in fields.items()}
            for section, fields in zip(names, hashes, strict=True)
        }
        for piece in map(pieces.unpack, journal):
            for section, fields in loaded.items():
                pieces.lay_over(fields, piece.get(f"{section}:{scope}", {}))
        return loaded

    @store_errors()
    def fetch(self, scope: str, section: str, fields: Sequence[str]) -> list[bytes]:
        # The journal first: a piece that has left it by then is in its section.
        unapplied = self._unapplied().get(f"{section}:{scope}") if fields and not self._claimed else None
        read = self._read_as_owner if self._claimed else self._client.hmget
        values: list[bytes | None] = []
        for start in range(0, len(fields), _FIELDS_AT_ONCE):
            values += read(self._key(section, scope), fields[start : start + _FIELDS_AT_ONCE])
        if unapplied:
            values = list(map(unapplied.get, fields, values))
        return [value or b"" for value in values]

    def scan(self, scope: str, section: str) -> Iterator[tuple[int, bytes]]:
        with store_errors():
            for field, value in self._client.hscan_iter(self._key(section, scope), count=_FIELDS_AT_ONCE):
                yield int(field), value

    def _read_as_owner(self, key: str, fields: Sequence[str]) -> Any:
        def read(pipeline: Any) -> None:
            pipeline.multi()
            pipeline.hmget(self._head, "owner", "sequence")
            pipeline.hlen(self._prefix + "journal")
            pipeline.hmget(key, fields)

        head, journal_pieces, values = self._client.transaction(read)
        self._require_as_left(head, journal_pieces)
        return values

    def _require_as_left(self, head: list[bytes | None], journal_pieces: int) -> None:
        """An owner leaves no journal, so one that is there has come back with a failover."""
        owner, sequence = head
        if owner != self._owner.encode() or int(sequence or 0) != self._sequence or journal_pieces:
            raise FencedError

    def _unapplied(self) -> Writes:
        """What is left of the journal. It can be large, so it is read once for each commit."""
        *commit, journal_pieces = self.version()
        if not journal_pieces:
            self._journal_read = (None, {})
        elif commit != self._journal_read[0]:
            writes: Writes = defaultdict(dict)
            for piece in map(pieces.unpack, self._client.hvals(self._prefix + "journal")):
                for name, fields in piece.items():
                    writes[name].update(fields)
            self._journal_read = (commit, writes)
        return self._journal_read[1]

    def _key(self, section: str, scope: str) -> str:
        return f"{self._prefix}{section}:{scope}"

    def _piece(self, kind: str, number: int) -> bytes:
        if (content := self._client.hget(self._prefix + kind, number)) is None:
            raise FencedError
        return bytes(content)

    def _apply(self, number: int, piece: Writes) -> None:
        self._run(scripts.APPLY, number, writes=piece)

    def _run(self, script: str, *arguments: object, writes: Writes | None = None) -> Any:
        keys = [self._prefix + name for name in (*_FIXED_KEYS, *(writes or ()))]
        flat: list[object] = [self._owner, *arguments]
        for name, fields in (writes or {}).items():
            flat += [name, len(fields)]
            flat += [item for field, value in fields.items() for item in (field, value or b"")]
        if (answer := self._client.eval(script, len(keys), *keys, *flat)) == 0:
            raise FencedError
        return answer


def _prefix(group: str, partition: int) -> str:
    return f"streamtd:v1:{{{group}/{partition}}}:"


def _checkpoint(*fields: bytes | None) -> Checkpoint:
    sequence, position, log, outbox = fields
    return Checkpoint(int(sequence or 0), int(position or 0), (log or b"").decode(), outbox or b"")


class RedisStore:
    def __init__(self, client: Client, group: str) -> None:
        self._client, self._group = client, group
        self._layout_key = f"streamtd:{group}:layout"

    def partition(self, number: int) -> RedisPartitionStore:
        return RedisPartitionStore(self._client, self._group, number)

    @store_errors()
    def memory(self) -> MemoryUse:
        """Also raises if a node is one that we can't or must not write to."""
        return checks.memory(self._client)

    @store_errors()
    def require_usable(self) -> MemoryUse:
        usage, head = self.memory(), f"{_prefix(self._group, 0)}head"
        if forbidden := self._client.eval(scripts.TRY_RIGHTS, 1, head, self._layout_key):
            raise StoreError(f"this user may not run {b', '.join(forbidden).decode()} on the keys streamtd:*")
        return usage

    @store_errors()
    def layout(self) -> Layout | None:
        stored = self._client.get(self._layout_key)
        if stored is None:
            return None
        fields = orjson.loads(stored)
        if (version := fields.pop("version")) > FORMAT_VERSION:
            raise UserError(
                f"the stored state has format {version}, and this streamtd reads {FORMAT_VERSION}: upgrade"
            )
        return Layout(**fields)

    @store_errors()
    def require(self, wanted: Layout) -> None:
        current = orjson.dumps({"version": FORMAT_VERSION, **wanted._asdict()})
        if self.layout() is None:
            self._client.set(self._layout_key, current, nx=True)
        wanted.verify(self.layout())
        # Scopes are migrated one by one as they are loaded, and from now on an older release must keep away.
        if self._client.get(self._layout_key) != current:
            self._client.set(self._layout_key, current)
