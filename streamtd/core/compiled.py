"""The one way loops are compiled."""

import logging
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable
from xxhash import xxh3_64

log = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., Any])

# Loops are handed their arrays and allocate none, so they can do without reference counting (`_nrt`).
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_PACKAGE = Path(__file__).parents[1]


def compiled(function: Function) -> Function:
    """Compile on first call and cache on disk. The GIL is released, so a fit never stalls polling."""
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _cache_folder(function.__module__.split(".")[1])
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = theirs


def inner(function: Function) -> Function:
    """For a function that only compiled ones call. It is inlined, and gets no entry from Python."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


@cache
def _cache_folder(stage: str) -> str:
    """Named after the sources. numba looks only at a loop's own file, and would miss a change to what it calls."""
    digest = xxh3_64()
    for source in sorted(
        [*_PACKAGE.glob("core/*.py"), _PACKAGE / "events/columns.py", *(_PACKAGE / stage).rglob("*.py")]
    ):
        digest.update(source.read_bytes())
    own = _PACKAGE / "__pycache__" if os.access(_PACKAGE, os.W_OK) else Path("~/.cache/streamtd").expanduser()
    return str(Path(numba.config.CACHE_DIR or own, f"{stage}-{digest.hexdigest()}"))


class _Notice(event.Listener):  # type: ignore[misc]
    _given = False

    def on_start(self, _: event.Event) -> None:
        if not self._given:
            self._given = True
            log.info("compiling the inner loops: this can take a minute, on the first run only")

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())
