"""Whose words are still on the output topic after their post is forgotten, so that a delete can reach them."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.table import NONE, Changes, Rows, Table
from streamtd.events.columns import DELETE, ERASE

MOST_TRACES = 1_000_000  # In one scope.


class Traces:
    def __init__(self) -> None:
        self._table = Table([("author", "<i8"), ("assertion", "<i8"), ("since", "<i8")])  # By post.

    @property
    def nbytes(self) -> int:
        return self._table.nbytes

    def add(self, traces: Sequence[tuple[int, int, int]], now: int, kept_for: int) -> Keys:
        """Add the keys of posts, authors and assertions. Returns the assertions that there is no more room for.

        Both times are by the wall clock, as the topic's retention is.
        """
        rows = self._table.rows
        self._table.drop(np.flatnonzero((rows["key"] != NO_KEY) & (rows["since"] < now - kept_for)))
        posts, authors, assertions = np.array(traces, np.int64).reshape(-1, 3).T
        slots = self._table.obtain(posts)
        rows = self._table.rows
        rows["author"][slots], rows["assertion"][slots], rows["since"][slots] = authors, assertions, now
        self._table.touch(slots)
        held = np.flatnonzero(rows["key"])
        oldest_first = held[np.argsort(rows["since"][held], kind="stable")]
        crowded_out = oldest_first[: max(0, len(held) - MOST_TRACES)]
        assertions = self._claim(crowded_out)
        self._table.drop(crowded_out)
        return assertions

    def withdrawn_by(self, events: Rows) -> Keys:
        """The assertions whose published text these events delete or erase."""
        if not len(self._table):
            return np.zeros(0, np.int64)
        slots = self._table.find(events["id"][events["kind"] == DELETE]).astype(np.intp)
        if len(erased := events["author"][events["kind"] == ERASE]):
            slots = np.append(slots, np.flatnonzero(np.isin(self._table.rows["author"], erased)))
        return self._claim(slots[slots != NONE])

    def changes(self) -> Changes:
        return self._table.changes()

    def restore(self, pages: Mapping[str, bytes]) -> None:
        self._table.restore(pages)

    def _claim(self, slots: NDArray[np.intp]) -> Keys:
        """Each assertion is handed out once. Its row is only blanked, as dropping costs as much as the table."""
        rows = self._table.rows
        assertions = np.unique(rows["assertion"][slots])
        rows["assertion"][slots] = rows["author"][slots] = rows["since"][slots] = NO_KEY
        self._table.touch(slots)
        return np.compress(assertions != NO_KEY, assertions)
