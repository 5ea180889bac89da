"""Liveness, which follows the loops, and readiness, which follows Kafka and Redis."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from streamtd.backends.clock import Clock

log = logging.getLogger(__name__)

Value = TypeVar("Value")

STALL_SECONDS = 300  # A loop that gets nowhere for this long, while Kafka and Redis are up, is stuck.
_SLOW_SECONDS = 10  # A dependency that keeps a loop waiting this long is not usable.


class Health:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        # By thread. Each writes only its own entries, and readers copy.
        self._beats: dict[str, float] = {}
        self._waits: dict[str, tuple[str, float]] = {}
        self._problems: dict[tuple[str, str], str] = {}
        self._probed: set[str] = set()
        self._last_outage = float("-inf")

    def beat(self) -> None:
        """This thread's loop has got somewhere."""
        self._beats[_thread()] = self._clock.monotonic()

    def note_failure(self, error: Exception) -> None:
        """A refusal is an answer, and a restart would not change it. Silence may be our own fault."""
        if not isinstance(error, TimeoutError):
            self.beat()

    def note_probe(self, dependency: str, problem: str | None) -> None:
        self._probed.add(dependency)
        if problem:
            self._last_outage = self._clock.monotonic()
        self.report(dependency, problem)
        self.beat()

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
        outer, self._waits[_thread()] = self._waits.get(_thread()), (dependency, self._clock.monotonic())
        try:
            yield
        finally:
            if self._is_excused(_thread()):
                self.beat()
            del self._waits[_thread()]
            if outer:
                self._waits[_thread()] = outer

    def persist(self, dependency: str, errors: type[Exception], action: Callable[[], Value]) -> Value:
        """Try until it works, unready in the meantime."""
        failures = 0
        while True:
            try:
                with self.waiting_for(dependency):
                    value = action()
            except errors as error:
                self.note_failure(error)
                self.report(dependency, f"{type(error).__name__}: {error}"[:300])
                if failures % 30 == 0:
                    log.warning(
                        "paused until %s works again: %s", dependency, self._problems[dependency, _thread()]
                    )
                failures += 1
                self._clock.sleep(min(1, 0.1 * failures))
            else:
                if failures:
                    log.info("%s works again", dependency)
                self.report(dependency, None)
                return value

    def stuck(self) -> list[str]:
        now = self._clock.monotonic()
        return [
            f"{loop} is stuck"
            for loop, at in dict(self._beats).items()
            if now - max(at, self._last_outage) > STALL_SECONDS and not self._is_excused(loop)
        ]

    def problems(self) -> dict[str, str]:
        """By dependency, or other subject."""
        now = self._clock.monotonic()
        slow = {
            name: "no answer" for name, since in dict(self._waits).values() if now - since > _SLOW_SECONDS
        }
        return slow | {subject: problem for (subject, _), problem in dict(self._problems).items()}

    def _is_excused(self, loop: str) -> bool:
        """It waits for something that no probe vouches for, such as the reader of a pipe."""
        wait = self._waits.get(loop)
        return wait is not None and wait[0] not in self._probed


def _thread() -> str:
    return threading.current_thread().name
