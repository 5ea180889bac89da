"""A deadline on every call to kafka-python, many of whose own have none."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Self, TypeVar

from kafka.errors import KafkaError, KafkaTimeoutError

Value = TypeVar("Value")

# These wait for no answer, and are called too often to be given a thread each.
_IMMEDIATE = {"assignment", "group_metadata", "highwater", "pause", "paused", "resume", "seek"}
_SELF_LIMITED = {"send", "flush"}  # By max_block_ms, and by a timeout for each batch.
_CLOSE_SECONDS = 4


class DeadlineError(KafkaError, TimeoutError):  # type: ignore[misc]
    """Kafka did not answer in time. What was asked may still have been done."""

    def __str__(self) -> str:
        return str(self.args[0])


def call_within(seconds: float, action: Callable[[], Value]) -> Value:
    """The action runs on a thread of its own, which is left behind if the time runs out."""
    outcome: Future[Value] = Future()

    def run() -> None:
        try:
            outcome.set_result(action())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="kafka-call", daemon=True).start()
    if not wait([outcome], seconds).done:
        raise DeadlineError(f"no answer in {seconds:g} s")
    return outcome.result()


class Client:
    """Has the methods of the client that it wraps. After a timeout it is spent, and must be replaced."""

    def __init__(self, wrapped: Any, seconds: float, close: Callable[[Any], None]) -> None:
        self._wrapped, self._close = wrapped, close
        self.seconds = seconds
        self.spent = False

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._wrapped, name)
        return method if name in _IMMEDIATE or name in _SELF_LIMITED else partial(self._call, method)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, action: Callable[..., Value], *arguments: Any, **options: Any) -> Value:
        with self.guarding():
            return call_within(self.seconds, partial(action, *arguments, **options))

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
        close_quietly(partial(self._close, self._wrapped))


def close_quietly(close: Callable[[], None]) -> None:
    """A client that is being thrown away may be in any state."""
    with suppress(Exception):
        call_within(_CLOSE_SECONDS, close)
