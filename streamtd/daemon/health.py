"""Liveness, which follows the loops, and readiness, which follows Kafka and Redis."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

log = logging.getLogger(__name__)

Value = TypeVar("Value")

STALL_SECONDS = 300  # A loop that is neither turning nor waiting for a dependency for this long is stuck.
_SLOW_SECONDS = 10  # A dependency that keeps a loop waiting this long is not usable.


class Health:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        # By thread. Each writes only its own entries, and readers copy.
        self._beats: dict[str, float] = {}
        self._waits: dict[str, tuple[str, float]] = {}
        self._problems: dict[tuple[str, str], str] = {}

    def beat(self) -> None:
        self._beats[_thread()] = self._clock()

    def has_beaten(self, loops: Iterable[str]) -> bool:
        return all(loop in self._beats for loop in loops)

    def report(self, subject: str, problem: str | None) -> None:
        """Say what keeps this thread from being ready, or that nothing does any more."""
        if problem is None:
            self._problems.pop((subject, _thread()), None)
        else:
            self._problems[subject, _thread()] = problem

    @contextmanager
    def waiting_for(self, dependency: str) -> Iterator[None]:
        self._waits[_thread()] = (dependency, self._clock())
        try:
            yield
        finally:
            self.beat()
            del self._waits[_thread()]

    def persist(
        self, dependency: str, errors: tuple[type[Exception], ...], action: Callable[[], Value]
    ) -> Value:
        """Try until it works, unready in the meantime."""
        failures = 0
        while True:
            try:
                with self.waiting_for(dependency):
                    value = action()
            except errors as error:
                self.report(dependency, f"{type(error).__name__}: {error}"[:300])
                if failures % 30 == 0:
                    log.warning(
                        "paused until %s works again: %s", dependency, self._problems[dependency, _thread()]
                    )
                failures += 1
                time.sleep(min(1, 0.1 * failures))
            else:
                if failures:
                    log.info("%s works again", dependency)
                self.report(dependency, None)
                return value

    def stuck(self) -> list[str]:
        now = self._clock()
        beats = dict(self._beats).items()
        return [
            f"{loop} is stuck" for loop, at in beats if now - at > STALL_SECONDS and loop not in self._waits
        ]

    def problems(self) -> dict[str, str]:
        """By dependency, or other subject."""
        now = self._clock()
        slow = {
            name: "no answer" for name, since in dict(self._waits).values() if now - since > _SLOW_SECONDS
        }
        return slow | {subject: problem for (subject, _), problem in dict(self._problems).items()}


def _thread() -> str:
    return threading.current_thread().name
