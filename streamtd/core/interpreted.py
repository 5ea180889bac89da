"""Kernels as plain Python, for a debugger and for bounds checks.

numba widens each integer that it reads to 64 bits, narrows it on a store, and gives rows their fields as attributes.
numpy's scalars do none of that, so a kernel is handed views of its arrays that do. Python's integers never overflow:
they are cut to 64 bits when they are stored or returned.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_SIGN = 1 << 63
_ALL_BITS = (1 << 64) - 1


def kernel(function: Function) -> Function:
    """For a function that is called with numpy's own arrays."""

    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        with np.errstate(all="ignore"):
            return _cut(
                function(*map(_adapt, arguments), **{name: _adapt(value) for name, value in named.items()})
            )

    return cast(Function, call)


def helper(function: Function) -> Function:
    """For a function that only kernels call."""

    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        return _cut(function(*arguments, **named))

    return cast(Function, call)


def _cut(value: Any) -> Any:
    if type(value) is int:
        return (value + _SIGN & _ALL_BITS) - _SIGN
    return tuple(map(_cut, value)) if type(value) is tuple else value


def _adapt(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.view(_Array)
    if isinstance(value, tuple):
        items = map(_adapt, value)
        return tuple(items) if type(value) is tuple else type(value)(*items)
    if isinstance(value, np.void):
        return _Row(_adapt(np.asarray(value)[None]), 0)
    if isinstance(value, float | np.floating):
        return np.float64(value)  # Unlike Python's, it can be divided by zero.
    return value.item() if isinstance(value, np.generic) else value


class _Array(np.ndarray[Any, Any]):
    def __getitem__(self, index: Any) -> Any:
        if type(index) is int and self.ndim == 1:
            if (kind := self.dtype.kind) in "iub":
                return self.item(index)
            if kind == "V":
                return _Row(self, range(len(self))[index])
        value = super().__getitem__(index)
        return value if isinstance(value, _Array) else _adapt(value)

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(value, _Row):
            value = value.as_record()
        try:
            super().__setitem__(index, value)
        except OverflowError:
            super().__setitem__(index, np.int64(_cut(int(value))).astype(self.dtype))

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getattr__(self, name: str) -> Any:
        if name not in self.columns:
            raise AttributeError(name)
        return self.columns[name]

    @cached_property
    def columns(self) -> dict[str, Any]:
        return {name: self[name] for name in self.dtype.names or ()}


class _Row:
    """One row of a structured array, by reference."""

    __slots__ = ("_position", "_rows")

    def __init__(self, rows: _Array, position: int) -> None:
        object.__setattr__(self, "_rows", rows)
        object.__setattr__(self, "_position", position)

    def __getitem__(self, name: str) -> Any:
        return self._rows.columns[name][self._position]

    def __setitem__(self, name: str, value: Any) -> None:
        self._rows.columns[name][self._position] = value

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    __setattr__ = __setitem__

    def as_record(self) -> Any:
        return np.asarray(self._rows)[self._position]
