"""Estimators' earlier results, as they are stored."""

import io
from collections.abc import Mapping

import numpy as np

from streamtd.core.table import Changes
from streamtd.estimators.model import Result


class WarmStarts:
    def __init__(self) -> None:
        self.results: dict[str, Result] = {}
        self._changed: set[str] = set()

    @property
    def unsaved(self) -> bool:
        return bool(self._changed)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for result in self.results.values() for array in result.state.values())

    def put(self, name: str, result: Result) -> None:
        self.results[name] = _bare(name, result.state)
        self._changed.add(name)

    def changes(self) -> Changes:
        changes: Changes = {}
        while self._changed:
            name, buffer = self._changed.pop(), io.BytesIO()
            np.savez(buffer, allow_pickle=False, **self.results[name].state)
            changes[name] = buffer.getvalue()
        return changes

    def restore(self, fields: Mapping[str, bytes]) -> None:
        for name, stored in fields.items():
            self.results[name] = _bare(name, dict(np.load(io.BytesIO(stored), allow_pickle=False)))


def _bare(name: str, state: dict[str, np.ndarray]) -> Result:
    return Result(np.zeros(0), np.zeros(0), 0, True, name, state)
