"""Which dead letters have been replayed, in a form that fits a consumer group's offset and its note."""

from contextlib import suppress
from typing import NamedTuple

import orjson

MOST_NOTE_BYTES = 4096  # The brokers' offset.metadata.max.bytes.


class Pass(NamedTuple):
    """One replay: it took the letters before `end` that have this in their reason and came from these topics."""

    end: int
    reason: str
    origins: list[str]

    def takes(self, offset: int, reason: str, origin: str) -> bool:
        return offset < self.end and self.reason in reason and origin in self.origins


class Replayed(NamedTuple):
    """Of one partition. Letters that a replay passed over still wait, and those that it sent do not."""

    start: int = 0  # No letter before this offset is waiting.
    passes: tuple[Pass, ...] = ()
    unsent: frozenset[int] = frozenset()  # Offsets that a pass took, and Kafka refused.

    def is_waiting(self, offset: int, reason: str, origin: str) -> bool:
        taken = any(each.takes(offset, reason, origin) for each in self.passes)
        return offset >= self.start and (offset in self.unsent or not taken)

    def after(self, latest: Pass, first_waiting: int, unsent: frozenset[int]) -> "Replayed":
        earlier = (
            each
            for each in self.passes
            if each.end > latest.end or latest.reason not in each.reason or each.origins != latest.origins
        )
        passes = tuple(each for each in (*earlier, latest) if each.end > first_waiting)
        return Replayed(first_waiting, passes, frozenset(at for at in unsent if at >= first_waiting))

    @property
    def note(self) -> str:
        return orjson.dumps([list(map(list, self.passes)), sorted(self.unsent)]).decode()

    @classmethod
    def from_note(cls, start: int, note: str) -> "Replayed":
        # An earlier release, or Kafka's own tools, set the offset alone.
        with suppress(ValueError, TypeError):
            passes, unsent = orjson.loads(note)
            return cls(start, tuple(Pass(*each) for each in passes), frozenset(unsent))
        return cls(start)
