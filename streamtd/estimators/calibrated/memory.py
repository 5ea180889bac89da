"""What was learned has to outlive the window: bounded stores of rows about recent assertions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamtd.core.rows import widened
from streamtd.core.table import Rows
from streamtd.estimators.alignment import NEW, positions_in

Earlier = Mapping[str, Rows]
State = dict[str, Rows]


class Memory:
    """An assertion in the evidence speaks for itself, so nothing is counted twice or outlasts a withdrawal."""

    def __init__(
        self,
        name: str,
        row: np.dtype[Any],
        capacity: int,
        earlier: Earlier,
        ids: NDArray[Any],
        chosen: NDArray[np.bool_],
    ) -> None:
        """Recall assertions that have left the evidence, as far as the `chosen` ones in it leave room.

        Fields go by name, and one that was not stored is zero, so a change of signals loses no row.
        """
        self._name, self._capacity, self._fresh = name, capacity, ids[chosen]
        self._ids, self.recalled = ids[:0], np.zeros(0, row)
        if name in earlier:
            gone = np.flatnonzero(positions_in(ids, earlier[f"{name}_ids"]) == NEW)
            gone = gone[max(len(gone) + len(self._fresh) - capacity, 0) :]
            self._ids, self.recalled = earlier[f"{name}_ids"][gone], widened(earlier[name][gone], row)

    def with_rows(self, rows: Rows) -> State:
        """The state for the next round, given the rows of the chosen assertions."""
        newest = slice(-self._capacity, None)
        return {
            f"{self._name}_ids": np.concatenate([self._ids, self._fresh[newest]]),
            self._name: np.concatenate([self.recalled, rows[newest]], dtype=rows.dtype),
        }
