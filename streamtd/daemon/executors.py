"""Where fits run: on pools of threads, or on the caller's."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

Value = TypeVar("Value")


class InlineExecutor(Executor):
    """Runs each task before `submit` returns."""

    def submit(self, task: Callable[..., Value], /, *arguments: Any, **options: Any) -> Future[Value]:
        future: Future[Value] = Future()
        try:
            future.set_result(task(*arguments, **options))
        except Exception as error:
            future.set_exception(error)
        return future


class Executors(NamedTuple):
    headline: Executor
    comparisons: Executor

    @classmethod
    def start(cls) -> "Executors":
        return cls(ThreadPoolExecutor(8, "fit"), ThreadPoolExecutor(1, "compare", _give_way))

    @classmethod
    def inline(cls) -> "Executors":
        return cls(InlineExecutor(), InlineExecutor())


def _give_way() -> None:
    """Lower this thread's priority, but not so far that it starves while it holds the GIL."""
    if sys.platform == "linux":  # Elsewhere it would be the whole process's.
        with suppress(OSError):
            os.nice(10)
