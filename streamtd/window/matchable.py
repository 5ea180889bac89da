"""Which assertions a new text can still join. Their signatures are the dearest thing that a scope holds."""

import numpy as np

from streamtd.assertions.clusterer import Clusterer
from streamtd.core.keys import Keys
from streamtd.core.table import NONE
from streamtd.window.layout import Tables

MOST_SIGNATURES = 1_000_000
MOST_CLOSED = 20_000  # Not counting those that are labelled.

_OPEN, _CLOSED, _JUDGED, _LABELLED = range(4)  # A signature's rank. Stored.


def review(clusterer: Clusterer, tables: Tables, forgotten: Keys) -> None:
    """At a sweep. Of the closed assertions, keep those with a label, then those with a verdict, newest first."""
    keys, ranks = clusterer.ranks()
    slots = tables.assertions.find(keys)
    held = np.flatnonzero(slots != NONE)
    closed, label, judged = (
        tables.assertions.rows[name][slots[held]] for name in ("closed", "label", "established")
    )
    ranks[held] = np.select([~closed, label != 0, judged], [_OPEN, _LABELLED, _JUDGED], _CLOSED)
    clusterer.rank(keys, ranks)
    gone = np.isin(keys, forgotten) | (
        (slots == NONE) & (ranks == _OPEN)
    )  # The edit of a deleted post founds none.
    spare = np.flatnonzero(~gone & ((ranks == _CLOSED) | (ranks == _JUDGED)))
    gone[spare[ranks[spare].argsort(kind="stable")[: max(len(spare) - MOST_CLOSED, 0)]]] = True
    clusterer.forget(keys[gone])


def trim(clusterer: Clusterer, tables: Tables, most: int) -> None:
    """Past `most`, a quarter go: the oldest of those that nobody has repeated or reacted to."""
    if len(clusterer) > most:
        keys, ranks = clusterer.ranks()
        slots = tables.assertions.find(keys)
        rows = tables.assertions.view.rows
        noticed = (
            (slots != NONE)
            & ~rows["closed"][slots]
            & ((rows["posts"][slots] > 1) | (rows["label"][slots] != 0))
        )
        noticed |= ranks >= _JUDGED
        clusterer.forget(keys[noticed.argsort(kind="stable")[: len(keys) - most * 3 // 4]])
