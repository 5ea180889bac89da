"""Which round a live scope gets next. A full one costs as much as the scope, so a large scope gets them less often."""

from dataclasses import dataclass

from streamtd.pipeline.scope import RoundKind, Scope

ROWS_PER_SECOND = 150_000  # Of a scope's open rows, for each second between its full rounds.
_URGENCY = 5  # So many times sooner, if a verdict is waiting for one.
_GROWTH = 1.02  # And at once, if the scope has grown by this factor.
_QUIET_SECONDS = 3  # Without an event, before a scope is settled.


@dataclass
class Cadence:
    """Times are in seconds, on any clock."""

    step: float
    _last_event: float = float("-inf")
    _last_full: float = float("-inf")
    _rows: int = 0

    def note_event(self, now: float) -> None:
        self._last_event = now

    def note_round(self, scope: Scope, kind: RoundKind, now: float) -> None:
        if kind != "interim":
            self._last_full, self._rows = now, scope.window.open_rows

    def next_round(self, scope: Scope, now: float, has_new_scores: bool = False) -> RoundKind | None:
        rows, waited = scope.window.open_rows, now - self._last_full + self.step / 2
        gap = rows / ROWS_PER_SECOND / (_URGENCY if scope.wants_full_round else 1)
        if scope.needs_round:
            return (
                "interim"
                if scope.can_run_interim and waited < gap and rows < _GROWTH * self._rows
                else "full"
            )
        if waited < gap or (scope.settled and not has_new_scores):
            return None
        if now - self._last_event >= max(_QUIET_SECONDS, 2 * self.step):
            return "settling"
        return "full" if scope.wants_full_round or has_new_scores else None
