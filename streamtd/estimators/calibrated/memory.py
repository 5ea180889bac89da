"""What was learned has to outlive the window: a bounded store of rows about recent assertions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamtd.estimators.alignment import NEW, positions_in

State = dict[str, NDArray[Any]]


class Memory:
    """An assertion in the evidence speaks for itself, so nothing is counted twice or outlasts a withdrawal."""

    def __init__(
        self,
        name: str,
        row: np.dtype[Any],
        capacity: int,
        earlier: Mapping[str, NDArray[Any]],
        ids: NDArray[Any],
        chosen: NDArray[np.bool_],
    ) -> None:
        """Recall assertions that have left the evidence, as far as the `chosen` ones in it leave room."""
        self._name, self._capacity, self._fresh = name, capacity, ids[chosen]
        self._ids, self.recalled = ids[:0], np.zeros(0, row)
        if name in earlier and earlier[name].dtype == row:  # Or else the features have changed.
            gone = np.flatnonzero(positions_in(ids, earlier[f"{name}_ids"]) == NEW)
            gone = gone[max(len(gone) + len(self._fresh) - capacity, 0) :]
            self._ids, self.recalled = earlier[f"{name}_ids"][gone], earlier[name][gone]

    def with_rows(self, rows: NDArray[Any]) -> State:
        """The state for the next round, given the rows of the chosen assertions."""
        newest = slice(-self._capacity, None)
        return {
            f"{self._name}_ids": np.concatenate([self._ids, self._fresh[newest]]),
            self._name: np.concatenate([self.recalled, rows[newest]], dtype=rows.dtype),
        }
