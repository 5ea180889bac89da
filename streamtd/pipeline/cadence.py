"""Which round a live scope gets next. A full one costs as much as the scope, so a large scope gets them less often."""

from dataclasses import dataclass

from streamtd.pipeline.scope import RoundKind, Scope

ROWS_PER_SECOND = 30_000  # Of a scope's open rows, for each second between its full rounds.
_GROWTH = 0.1  # One comes sooner if the scope has grown by this share.
_URGENCY = 5  # Both take so many times less if a verdict is waiting for one.
_FEW_ROWS = 200_000  # Up to here, compared estimators run with every full round.
_COMPARED_AFTER = (
    0.01  # Beyond, they wait until so many events have come for each row, or the scope is quiet.
)
_QUIET_SECONDS = 3  # Without an event, before a scope is settled.


@dataclass
class Cadence:
    """Times are in seconds, on any clock."""

    step: float
    _last_event: float = float("-inf")
    _last_full: float = float("-inf")
    _rows: int = 0
    _events_compared: int = 0

    def note_event(self, now: float) -> None:
        self._last_event = now

    def note_round(self, scope: Scope, kind: RoundKind, now: float) -> None:
        if kind != "interim":
            self._last_full, self._rows = now, scope.window.open_rows

    def take_comparison(self, scope: Scope, kind: RoundKind) -> bool:
        """Whether the compared estimators should follow this round. They cost several times as much."""
        if kind == "interim":
            return False
        rows, events = scope.window.open_rows, scope.pacing.events
        worthwhile = (
            kind == "settling"
            or rows <= _FEW_ROWS
            or events - self._events_compared >= _COMPARED_AFTER * rows
        )
        if worthwhile:
            self._events_compared = events
        return worthwhile

    def next_round(self, scope: Scope, now: float, has_new_scores: bool = False) -> RoundKind | None:
        rows, waited = scope.window.open_rows, now - self._last_full + self.step / 2
        urgency = _URGENCY if scope.wants_full_round else 1
        gap, grown = rows / ROWS_PER_SECOND / urgency, rows >= (1 + _GROWTH / urgency) * self._rows
        if scope.needs_round:
            return "interim" if scope.can_run_interim and waited < gap and not grown else "full"
        if waited < gap or (scope.settled and not has_new_scores):
            return None
        if now - self._last_event >= max(_QUIET_SECONDS, 2 * self.step):
            return "settling"
        return "full" if scope.wants_full_round or has_new_scores else None
