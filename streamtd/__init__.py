"""Streaming truth discovery. `estimate` is the Python interface; the rest runs as `streamtd`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from streamtd.estimators.api import estimate
    from streamtd.estimators.model import Result

__version__ = "0.1.0"
__all__ = ["Result", "estimate"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `streamtd --help` does not wait for scipy and numba.
    if name == "estimate":
        from streamtd.estimators.api import estimate

        return estimate
    if name == "Result":
        from streamtd.estimators.model import Result

        return Result
    raise AttributeError(f"module 'streamtd' has no attribute {name!r}")
