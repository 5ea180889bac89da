"""When to run a round on a file. The events decide, so results do not depend on the machine's speed."""

from dataclasses import dataclass

from streamtd.events.columns import NO_TIME
from streamtd.window.window import Pause

_ROUNDS_PER_WINDOW = 24
# Years of sparse posts would spend all their time in rounds, so past the first few they have to be earned.
_FREE_ROUNDS = 100
_EVENTS_PER_ROUND = 2000
_LONGEST_STRETCH = 10_000  # Events without a round, unless the window is over ten times as large.


@dataclass
class Pacing:
    events: int = 0
    rounds: int = 0
    due_at_time: int = NO_TIME + 1
    due_at_events: int = _LONGEST_STRETCH

    def limits(self, position: int, size: int) -> tuple[int, Pause]:
        """How far to add from `position` at most, and where to pause on the way."""
        stop = min(size, position + max(0, self.due_at_events - self.events))
        return stop, Pause(self.due_at_time, self._events_owed)

    def is_due(self, watermark: int) -> bool:
        return self.events >= self.due_at_events or (watermark >= self.due_at_time and self._events_owed <= 0)

    def note_round(self, watermark: int, window_length: int, reports: int) -> None:
        self.rounds += 1
        self.due_at_time = watermark + max(1, window_length // _ROUNDS_PER_WINDOW)
        self.due_at_events = self.events + max(_LONGEST_STRETCH, reports // 10)

    @property
    def _events_owed(self) -> int:
        return (self.rounds - _FREE_ROUNDS) * _EVENTS_PER_ROUND - self.events
