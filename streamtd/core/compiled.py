"""The one way loops are compiled. With NUMBA_DISABLE_JIT=1 they run as Python instead."""

import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable
from xxhash import xxh3_64

from streamtd.core import interpreted

log = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., Any])

# Loops are handed their arrays and allocate none, so they can do without reference counting (`_nrt`).
# numba has no public way to say so. Hence pyproject.toml bounds its version, and a test notices a change.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_PACKAGE = Path(__file__).parents[1]


def compiled(function: Function) -> Function:
    """Compile on first call and cache on disk. The GIL is released, so a fit never stalls polling."""
    if numba.config.DISABLE_JIT:
        return interpreted.kernel(function)
    folder = _cache_folder(function.__module__.split(".")[1])
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
    try:
        return cast(Function, numba.njit(cache=bool(folder), nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = theirs


def inner(function: Function) -> Function:
    """For a function that only compiled ones call. It is inlined, and gets no entry from Python."""
    if numba.config.DISABLE_JIT:
        return interpreted.helper(function)
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


@cache
def _cache_folder(stage: str) -> str:
    """Named after the sources. numba looks only at a loop's own file, and would miss a change to what it calls.

    Empty if there is nowhere to write, and each process then compiles for itself.
    """
    digest = xxh3_64()
    for source in sorted(
        [*_PACKAGE.glob("core/*.py"), _PACKAGE / "events/columns.py", *(_PACKAGE / stage).rglob("*.py")]
    ):
        digest.update(source.read_bytes())
    for root in _cache_roots():
        with suppress(OSError):
            folder = root / f"{stage}-{digest.hexdigest()}"
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return str(folder)
    return ""


def _cache_roots() -> Iterator[Path]:
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR)
    yield _PACKAGE / "__pycache__"
    with suppress(RuntimeError):  # The user has no home.
        yield Path("~/.cache/streamtd").expanduser()
    with suppress(OSError):
        shared = Path(tempfile.gettempdir(), f"streamtd-cache-{os.getuid()}")
        shared.mkdir(mode=0o700, exist_ok=True)
        # The cache is code that we will run, so nobody else may have had a hand in it.
        if (status := shared.lstat()).st_uid == os.getuid() and not status.st_mode & 0o077:
            yield shared


class _Notice(event.Listener):  # type: ignore[misc]
    _given = False

    def on_start(self, _: event.Event) -> None:
        if not self._given:
            self._given = True
            log.info("compiling the inner loops: this can take a minute, on the first run only")

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())
