"""Bringing back the cold groups that events name, before those events are admitted."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.lazy import LazyColumn
from streamtd.core.table import NONE, Rows, Table
from streamtd.events.columns import DELETE, ERASE, LABEL, ON_ASSERTION, ON_POST
from streamtd.window.attachment import PRODUCER_KEY
from streamtd.window.cold.archive import Archive
from streamtd.window.cold.bundle import Bundle, copy_in
from streamtd.window.editing import other_versions
from streamtd.window.layout import NEVER, Tables

_NO_KEYS = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Recall:
    tables: Tables
    names: LazyColumn
    first_texts: LazyColumn
    archive: Archive

    def named(self, posts: Keys = _NO_KEYS, assertions: Keys = _NO_KEYS, authors: Keys = _NO_KEYS) -> None:
        """Those that the process lacks, and all the posts by `authors`."""
        if self.archive.posts:
            keys = np.append(_lacking(self.tables.posts, posts), _lacking(self.tables.assertions, assertions))
            if len(keys) or len(authors):
                self._bring(self.archive.take_named(keys, authors))

    def since(self, time: int) -> None:
        self._bring(self.archive.take_between(time, NEVER))

    def for_events(self, events: Rows, fresh: tuple[int, int]) -> None:
        """A post dated within `fresh` can't be cold yet, which spares most events a look-up."""
        kinds, ids, times = events["kind"], events["id"], events["time"]
        old = (kinds < DELETE) & ((times < fresh[0]) | (times > fresh[1]) | (events["edited"] != 0))
        targets = events["flags"] * (kinds == LABEL)
        parents = events["parent"][events["parent"] != NO_KEY]
        parents = _lacking(self.tables.posts, parents)
        self.named(
            np.append(
                ids[old | (kinds == DELETE) | (targets & ON_POST != 0)],
                np.setdiff1d(parents, ids[kinds < DELETE]),
            ),
            np.append(
                ids[targets & ON_ASSERTION != 0],
                events["assertion"][events["assertion"] != NO_KEY] ^ PRODUCER_KEY,
            ),
            events["author"][kinds == ERASE],
        )
        if len(deleted := ids[kinds == DELETE]):
            self.named(other_versions(self.tables, deleted))

    def _bring(self, bundles: Iterable[Bundle]) -> None:
        for bundle in bundles:
            copy_in(self.tables, self.names, self.first_texts, bundle)


def _lacking(table: Table, keys: Keys) -> Keys:
    return np.compress(table.find(keys) == NONE, keys)
