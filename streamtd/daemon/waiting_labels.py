"""Telling the operator of labels that do nothing, because their target or their whole scope is missing."""

import logging
from collections.abc import Mapping

from streamtd.backends.clock import Clock
from streamtd.pipeline.scope import Scope

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 3  # A label often overtakes its post.
_QUIET_SECONDS = 60


def warn_of_waiting_labels(scope: Scope) -> None:
    if count := scope.window.labels.count_waiting():
        label, reason = next(scope.window.lookup.waiting_labels())
        log.warning(
            "scope %s has labels that are waiting, %d in all; for %s, %s", scope.name, count, label, reason
        )


class WaitingLabels:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._counts: dict[str, int] = {}  # Only of scopes that have any.
        self._due: dict[str, float] = {}
        self._warned: dict[str, float] = {}

    @property
    def total(self) -> int:
        return sum(self._counts.values())

    def measure(self, scope: Scope) -> None:
        count, before = scope.window.labels.count_waiting(), self._counts.pop(scope.name, 0)
        if count:
            self._counts[scope.name] = count
        if count > before:
            quiet_until = self._warned.get(scope.name, -_QUIET_SECONDS) + _QUIET_SECONDS
            self._due.setdefault(scope.name, max(self._clock.monotonic() + _PATIENCE_SECONDS, quiet_until))

    def warn(self, scopes: Mapping[str, Scope]) -> None:
        for name in [name for name, due in self._due.items() if due <= self._clock.monotonic()]:
            del self._due[name]
            if name in self._counts:
                self._warned[name] = self._clock.monotonic()
                warn_of_waiting_labels(scopes[name])
