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
from typing import Any, NamedTuple

import orjson

from streamtd.backends.redis import pieces, scripts
from streamtd.backends.redis.connection import Client
from streamtd.backends.redis.pieces import Writes
from streamtd.core.errors import UserError
from streamtd.core.table import Changes, Sections
from streamtd.settings import Settings
from streamtd.window.batch import FORMAT_VERSION

_FIXED_KEYS = ("head", "sections", "journal", "outbox", "staged-journal", "staged-outbox")
_PIECES_IN_ONE_SCRIPT = 4  # Up to here a commit needs no journal, which would have it sent twice.


class FencedError(Exception):
    """Another process has claimed the partition, or Redis has lost writes. What is in memory is void."""


class Layout(NamedTuple):
    """What stored state can only be read under."""

    source: str  # "topic NAME", or "files".
    partitions: int
    similarity: str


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


class PartitionStore:
    def __init__(self, client: Client, group: str, number: int) -> None:
        self._client = client
        self._prefix = _prefix(group, number)
        self._head = self._prefix + "head"
        self._owner = secrets.token_hex(8)
        self._sequence = 0

    def claim(self) -> tuple[Checkpoint, bool]:
        """Shut out any other owner. Also says whether the state is just as this owner last wrote it."""
        owner, *head = self._run(scripts.CLAIM)
        checkpoint = _checkpoint(*head)
        for number in self._client.hkeys(self._prefix + "journal"):
            self._apply(int(number), pieces.unpack(self._piece("journal", int(number))))
        rest = [self._piece("outbox", number) for number in range(self._client.hlen(self._prefix + "outbox"))]
        untouched = owner == self._owner.encode() and checkpoint.sequence == self._sequence
        self._sequence = checkpoint.sequence
        return checkpoint._replace(outbox=b"".join([checkpoint.outbox, *rest])), untouched

    def peek(self) -> Checkpoint:
        """Without its outbox, and without disturbing the owner."""
        return _checkpoint(*self._client.hmget(self._head, "sequence", "position", "log"), None)

    def commit(self, checkpoint: Checkpoint, changes: Mapping[str, Mapping[str, Changes]]) -> None:
        """Write these scopes' changes and the checkpoint, all or nothing. Safe to call again after an error."""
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

    def clear_outbox(self) -> None:
        self._run(scripts.CLEAR_OUTBOX)

    def version(self) -> tuple[object, ...]:
        """Differs after each write. Unlike the sequence alone, it also tells a fresh start from the old state."""
        head = self._client.hmget(self._head, "owner", "sequence")
        return (*head, self._client.hlen(self._prefix + "journal"))

    def scopes(self) -> dict[str, list[str]]:
        """Each scope's sections."""
        scopes = defaultdict(list)
        for name in sorted(self._client.smembers(self._prefix + "sections")):
            section, _, scope = name.decode().partition(":")
            scopes[scope].append(section)
        return dict(scopes)

    def load(self, scope: str, sections: Iterable[str]) -> Sections:
        """These sections as of one moment, even while their owner is writing."""
        names = list(sections)

        def read(pipeline: Any) -> None:
            pipeline.multi()
            pipeline.hvals(self._prefix + "journal")
            for section in names:
                pipeline.hgetall(self._key(section, scope))

        journal, *hashes = self._client.transaction(read)
        loaded = {
            section: {field.decode(): value for field, value in fields.items()}
            for section, fields in zip(names, hashes, strict=True)
        }
        for piece in map(pieces.unpack, journal):
            for section, fields in loaded.items():
                pieces.lay_over(fields, piece.get(f"{section}:{scope}", {}))
        return loaded

    def fields(self, scope: str, section: str, keys: Sequence[int]) -> list[bytes]:
        """Empty where there is none."""
        return [value or b"" for value in self._client.hmget(self._key(section, scope), keys)] if keys else []

    def scan(self, scope: str, section: str) -> Iterator[tuple[int, bytes]]:
        """A section that is stored by key, a little at a time, so that its owner's commits are not held up."""
        for field, value in self._client.hscan_iter(self._key(section, scope), count=2000):
            yield int(field), value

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


class Store:
    def __init__(self, client: Client, group: str) -> None:
        self.client, self._group = client, group
        self._layout_key = f"streamtd:{group}:layout"

    def partition(self, number: int) -> PartitionStore:
        return PartitionStore(self.client, self._group, number)

    def forbidden_commands(self) -> list[str]:
        """Those that we need and may not run. Raises if we may not run a script that writes."""
        head = f"{_prefix(self._group, 0)}head"
        return [name.decode() for name in self.client.eval(scripts.TRY_RIGHTS, 1, head, self._layout_key)]

    def layout(self) -> Layout | None:
        """None if nothing is stored."""
        stored = self.client.get(self._layout_key)
        if stored is None:
            return None
        fields = orjson.loads(stored)
        if (version := fields.pop("version")) > FORMAT_VERSION:
            raise UserError(
                f"the stored state has format {version}, and this streamtd reads {FORMAT_VERSION}: upgrade"
            )
        return Layout(**fields)

    def verify(self, wanted: Layout) -> None:
        """Refuse if state was stored under another layout."""
        for name, stored, now in zip(Layout._fields, self.layout() or wanted, wanted, strict=True):
            if stored != now:
                raise UserError(
                    f"the state was stored with {name} {stored} and would be misread with {now}: "
                    "go back to that, or start afresh under another kafka.group_id"
                )

    def require(self, wanted: Layout) -> None:
        """Verify the layout, and record it."""
        current = orjson.dumps({"version": FORMAT_VERSION, **wanted._asdict()})
        if self.layout() is None:
            self.client.set(self._layout_key, current, nx=True)
        self.verify(wanted)
        # Scopes are migrated one by one as they are loaded, and from now on an older release must keep away.
        if self.client.get(self._layout_key) != current:
            self.client.set(self._layout_key, current)
