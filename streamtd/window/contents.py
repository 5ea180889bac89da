"""All that a window stores, for the modules of this package to share."""

import numpy as np

from streamtd.assertions.clusterer import Clusterer
from streamtd.core.lazy import STRINGS, Fetch, LazyColumn
from streamtd.core.table import Changes, Sections, Slots
from streamtd.window.cold import archive, directory
from streamtd.window.indexes import rebuild
from streamtd.window.labels import Labels
from streamtd.window.layout import Tables
from streamtd.window.recall import Recall
from streamtd.window.revising import ChangeSet
from streamtd.window.samples import FIRST_TEXTS, LISTS, Samples, Words

NAMES = "names"
LAZY_SECTIONS = (NAMES, LISTS, FIRST_TEXTS, archive.VOLUMES, directory.PAGES)


class Contents:
    def __init__(self, tables: Tables, clusterer: Clusterer, fetch: Fetch | None) -> None:
        self.tables, self.clusterer = tables, clusterer
        self.names = LazyColumn(NAMES, fetch, STRINGS)  # Accounts' own ids, by slot.
        self.samples, self.labels = Samples(tables.assertions, fetch), Labels(tables)
        self.archive = archive.Archive(fetch)
        self.recall = Recall(tables, self.names, self.samples.first_texts, self.archive)
        self._changed: list[Slots] = []

    @property
    def nbytes(self) -> int:
        parts = (self.tables, self.clusterer, self.names, self.samples, self.labels, self.archive)
        return sum(part.nbytes for part in parts)

    def note(self, changes: ChangeSet, words: Words | None = None) -> None:
        """Every change set ends here. `words` gives the texts that it keeps."""
        self.samples.apply(changes.texts, words)
        self.labels.pin(changes.restatements)
        self.note_changed(changes.assertions.copy())

    def note_changed(self, assertions: Slots) -> None:
        self._changed.append(assertions)

    def take_changed(self) -> Slots:
        """The assertions in all change sets since the last call, in any order and with repeats."""
        changed, self._changed = self._changed, []
        return np.concatenate([np.zeros(0, np.int32), *changed])

    def changes(self) -> dict[str, Changes]:
        return {
            "labels": self.labels.changes(),
            NAMES: self.names.changes(),
            **{section: table.changes() for section, table in self.tables.stored().items()},
            **self.samples.changes(),
            **self.archive.changes(),
            **self.clusterer.changes(),
        }

    def restore(self, sections: Sections) -> None:
        """Takes its sections out of `sections`, to free them as early as it can."""
        for section, table in self.tables.stored().items():
            table.restore(sections.pop(section, {}))
        self.labels.restore(sections.pop("labels", {}))
        self.archive.restore(sections)
        self.clusterer.restore(sections)
        rebuild(self.tables)
