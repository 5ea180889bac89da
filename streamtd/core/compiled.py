"""The one way loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first call and cache on disk. The GIL is released, so a fit never stalls polling.

    numba checks only the function's own file for changes: `make` clears the cache when any source changes.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
