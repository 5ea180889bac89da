"""A deadline on every call to kafka-python, many of whose own have none."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, Self, TypeVar

from kafka.errors import KafkaError, KafkaTimeoutError

Value = TypeVar("Value")

# These wait for no answer, and are called too often to be handed to another thread.
_IMMEDIATE = {
    "assignment",
    "group_metadata",
    "highwater",
    "hold_fetches",
    "pause",
    "paused",
    "resume",
    "seek",
}
_SELF_LIMITED = {"send", "flush"}  # By max_block_ms, and by a timeout for each batch.
_CLOSE_SECONDS = 4


class DeadlineError(KafkaError, TimeoutError):  # type: ignore[misc]
    """Kafka did not answer in time. What was asked may still have been done."""

    def __str__(self) -> str:
        return str(self.args[0])


class _Caller:
    """A thread that makes calls one after another, and is left behind if one never returns."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        threading.Thread(target=self._run, name="kafka-call", daemon=True).start()

    def call(self, seconds: float, action: Callable[[], Value]) -> Value:
        outcome: Future[Value] = Future()
        self._calls.put((action, outcome))
        try:
            outcome.exception(seconds)
        except TimeoutError:
            raise DeadlineError(f"no answer in {seconds:g} s") from None
        return outcome.result()

    def stop(self) -> None:
        self._calls.put(None)

    def _run(self) -> None:
        for action, outcome in iter(self._calls.get, None):
            try:
                outcome.set_result(action())
            except BaseException as error:
                outcome.set_exception(error)


def call_within(seconds: float, action: Callable[[], Value]) -> Value:
    """The action runs on a thread of its own."""
    caller = _Caller()
    try:
        return caller.call(seconds, action)
    finally:
        caller.stop()


class Client:
    """Has the methods of the client that it wraps. After a timeout it is spent, and must be replaced."""

    def __init__(self, wrapped: Any, seconds: float, close: Callable[[Any], None]) -> None:
        self._wrapped, self._close = wrapped, close
        self.seconds = seconds
        self.spent = False
        self._caller = _Caller()

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._wrapped, name)
        return method if name in _IMMEDIATE or name in _SELF_LIMITED else partial(self._call, method)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, action: Callable[..., Value], *arguments: Any, **options: Any) -> Value:
        with self.guarding():
            return self._caller.call(self.seconds, partial(action, *arguments, **options))

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """For work with this client that keeps its own deadlines. Raises only KafkaError."""
        if self.spent:
            raise DeadlineError("an earlier call got no answer")
        try:
            yield
        except (DeadlineError, KafkaTimeoutError) as error:
            self.spent = True
            raise DeadlineError(str(error)) from None
        except KafkaError:
            raise
        except Exception as error:  # As when a topic is deleted under it.
            self.spent = True
            raise KafkaError(f"kafka-python failed with {error!r}") from error

    def close(self) -> None:
        """Gives up whatever is unsent."""
        self.spent = True
        self._caller.stop()
        close_quietly(partial(self._close, self._wrapped))


def close_quietly(close: Callable[[], None]) -> None:
    """A client that is being thrown away may be in any state."""
    with suppress(Exception):
        call_within(_CLOSE_SECONDS, close)
