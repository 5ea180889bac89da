"""Labels reach assertions in like words: one story is often told in ways too different to be merged."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.estimators.alignment import NEW, positions_in
from streamtd.estimators.calibrated.crowd import Positions
from streamtd.estimators.calibrated.records import votes
from streamtd.estimators.model import Floats

KEPT_WORDS = 32  # Of a labelled assertion that has left the window.
GAIN = 3.0  # Brings the votes to about the scale of log-odds.


class Words(NamedTuple):
    """An entry for each distinct word of each assertion."""

    assertion: Positions
    key: NDArray[np.uint32]

    def kept(self, chosen: NDArray[np.bool_]) -> NDArray[np.uint32]:
        """A row for each chosen assertion, padded with zeros. Of long texts, the same words are sampled."""
        entries = np.flatnonzero(chosen.take(self.assertion))
        entries = entries[np.lexsort((self.key[entries], self.assertion[entries]))]
        row = (np.cumsum(chosen) - 1).take(self.assertion[entries])
        column = np.arange(len(row)) - np.searchsorted(row, row)
        rows, fits = np.zeros((np.count_nonzero(chosen), KEPT_WORDS), np.uint32), column < KEPT_WORDS
        rows[row[fits], column[fits]] = self.key[entries[fits]]
        return rows

    def followed_by(self, kept: NDArray[np.uint32], first: int) -> "Words":
        """With kept rows as further assertions, numbered from `first`."""
        row, column = np.nonzero(kept)
        return Words(np.append(self.assertion, np.int32(first + row)), np.append(self.key, kept[row, column]))


def by_wording(words: Words, labels: Floats, average: float) -> Floats:
    """Each word votes as a source does, by its record on other labelled assertions. Rare words weigh most."""
    keys = words.key.astype(np.int64)
    vocabulary = np.unique(keys[~np.isnan(labels).take(words.assertion)])
    found = positions_in(vocabulary, keys)
    entries = np.flatnonzero(found != NEW)
    voter, assertion = found[entries].astype(np.int32), words.assertion[entries]
    mass = (labels[:, None] == (1, 0)).astype(np.float64)
    backs, past = np.ones(len(voter), np.bool_), np.zeros((len(vocabulary), 2))
    rarity = 1 - np.log(np.bincount(voter)) / np.log(len(labels) + 2)
    cast = votes(voter, assertion, backs, mass, past, average) * rarity.take(voter)
    lengths = np.bincount(words.assertion, minlength=len(labels))
    lean: Floats = GAIN * np.bincount(assertion, cast, len(labels)) / np.sqrt(lengths + 1)
    return lean
