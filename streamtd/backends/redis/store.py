"""The layout of stored state.

    streamtd:GROUP:layout                     format version, and what the rest was written under
    streamtd:v1:{GROUP/P}:head                owner, sequence, position and unsent output of partition P
    streamtd:v1:{GROUP/P}:sections            the names of the hashes below
    streamtd:v1:{GROUP/P}:SECTION:SCOPE       one section of one scope

A partition's keys share a hash tag, so that one script can write them all, on a cluster too. "v1" is the
version of these names, and stays when the format of the values changes.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from streamtd.backends.redis.connection import Client
from streamtd.core.errors import UserError
from streamtd.core.table import Changes, Sections
from streamtd.settings import Settings
from streamtd.window.batch import FORMAT_VERSION

# Nothing here reads a value as a number, as Lua's would lose the low bits of a 64-bit id.
_COMMIT = """#!lua
local head = redis.call('HMGET', KEYS[1], 'owner', 'sequence')
if head[1] ~= ARGV[1] then return 0 end
if head[2] == ARGV[3] then return 1 end  -- Applied already: only the reply was lost.
if (head[2] or '0') ~= ARGV[2] then return 0 end
redis.call('HSET', KEYS[1], 'sequence', ARGV[3], 'position', ARGV[4], 'log', ARGV[5], 'outbox', ARGV[6])
local at = 7
for k = 3, #KEYS do
  redis.call('SADD', KEYS[2], ARGV[at])
  local last = at + 1 + 2 * ARGV[at + 1]
  for field = at + 2, last, 2 do
    if ARGV[field + 1] == '' then
      redis.call('HDEL', KEYS[k], ARGV[field])
    else
      redis.call('HSET', KEYS[k], ARGV[field], ARGV[field + 1])
    end
  end
  at = last + 1
end
return 1
"""
_CLEAR_OUTBOX = """#!lua flags=allow-oom
if redis.call('HGET', KEYS[1], 'owner') == ARGV[1] then redis.call('HDEL', KEYS[1], 'outbox') end
"""
_CLAIM = """#!lua flags=allow-oom
local head = redis.call('HMGET', KEYS[1], 'owner', 'sequence', 'position', 'log', 'outbox')
redis.call('HSET', KEYS[1], 'owner', ARGV[1])
return head
"""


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
        self._prefix = f"streamtd:v1:{{{group}/{number}}}:"
        self._head = self._prefix + "head"
        self._owner = secrets.token_hex(8)
        self._sequence = 0

    def claim(self) -> tuple[Checkpoint, bool]:
        """Shut out any other owner. Also says whether the state is just as this owner last wrote it."""
        owner, sequence, position, log, outbox = self._client.eval(_CLAIM, 1, self._head, self._owner)
        checkpoint = Checkpoint(int(sequence or 0), int(position or 0), (log or b"").decode(), outbox or b"")
        untouched = owner == self._owner.encode() and checkpoint.sequence == self._sequence
        self._sequence = checkpoint.sequence
        return checkpoint, untouched

    def commit(self, checkpoint: Checkpoint, changes: Mapping[str, Mapping[str, Changes]]) -> None:
        """Write these scopes' changes and the checkpoint, all or nothing. Safe to call again after an error."""
        keys = [self._head, self._prefix + "sections"]
        arguments: list[Any] = [self._owner, self._sequence, *checkpoint]
        for scope, sections in changes.items():
            for section, fields in sections.items():
                if fields:
                    keys.append(self._key(section, scope))
                    arguments += [f"{section}:{scope}", len(fields)]
                    arguments += [item for field, value in fields.items() for item in (field, value or b"")]
        if not self._client.eval(_COMMIT, len(keys), *keys, *arguments):
            raise FencedError
        self._sequence = checkpoint.sequence

    def clear_outbox(self) -> None:
        self._client.eval(_CLEAR_OUTBOX, 1, self._head, self._owner)

    def version(self) -> tuple[bytes | None, ...]:
        """Differs after each commit. Unlike the sequence alone, it also tells a fresh start from the old state."""
        return tuple(self._client.hmget(self._head, "owner", "sequence"))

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
        with self._client.pipeline(transaction=True) as pipeline:
            for section in names:
                pipeline.hgetall(self._key(section, scope))
            hashes = pipeline.execute()
        return {
            section: {field.decode(): value for field, value in fields.items()}
            for section, fields in zip(names, hashes, strict=True)
        }

    def fields(self, scope: str, section: str, keys: Sequence[int]) -> list[bytes]:
        """Empty where there is none."""
        return [value or b"" for value in self._client.hmget(self._key(section, scope), keys)] if keys else []

    def scan(self, scope: str, section: str) -> Iterator[tuple[int, bytes]]:
        """A section that is stored by key, a little at a time, so that its owner's commits are not held up."""
        for field, value in self._client.hscan_iter(self._key(section, scope), count=2000):
            yield int(field), value

    def _key(self, section: str, scope: str) -> str:
        return f"{self._prefix}{section}:{scope}"


class Store:
    def __init__(self, client: Client, group: str) -> None:
        self.client, self._group = client, group
        self._layout_key = f"streamtd:{group}:layout"

    def partition(self, number: int) -> PartitionStore:
        return PartitionStore(self.client, self._group, number)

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

    def require(self, wanted: Layout) -> None:
        """Record the layout, or refuse if state was stored under another."""
        current = orjson.dumps({"version": FORMAT_VERSION, **wanted._asdict()})
        if self.layout() is None:
            self.client.set(self._layout_key, current, nx=True)
        for name, stored, now in zip(Layout._fields, self.layout() or wanted, wanted, strict=True):
            if stored != now:
                raise UserError(
                    f"the state was stored with {name} {stored} and would be misread with {now}: "
                    "go back to that, or start afresh under another kafka.group_id"
                )
        # Scopes are migrated one by one as they are loaded, and from now on an older release must keep away.
        if self.client.get(self._layout_key) != current:
            self.client.set(self._layout_key, current)
