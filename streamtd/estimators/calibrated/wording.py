"""Labels reach assertions in like words: one story is often told in ways too different to be merged."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from streamtd.estimators.calibrated.crowd import Positions
from streamtd.estimators.model import Floats

KEPT_WORDS = 32  # Of a labelled assertion that has left the window.
MOST_VOTERS = 32  # A word in more labelled assertions links none, which keeps the cost linear.
LITTLE_LIKENESS = 0.2  # Neighbours that are this alike in all carry half their vote.
GAIN = 4.0  # Brings the votes to about the scale of log-odds.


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
    """The vote of the other labelled assertions, each by the square of its TF-IDF cosine."""
    vocabulary, word, uses = np.unique(words.key, return_inverse=True, return_counts=True)
    rarity = np.log((len(labels) + 1) / uses).take(word)
    rarity /= np.sqrt(np.bincount(words.assertion, rarity**2)).take(words.assertion)
    labelled = ~np.isnan(labels).take(words.assertion)
    voters = np.bincount(word[labelled], minlength=len(vocabulary)).take(word)
    linking = (voters > 0) & (voters <= MOST_VOTERS)
    texts, answered = (
        sparse.csr_array((rarity[each], (words.assertion[each], word[each])), (len(labels), len(vocabulary)))
        for each in (linking, linking & labelled)
    )
    alike = (texts @ answered.T).tocoo()
    weight = alike.data**2 * (alike.row != alike.col)
    votes = np.bincount(alike.row, weight * (labels.take(alike.col) - average), len(labels))
    lean: Floats = GAIN * votes / (np.bincount(alike.row, weight, len(labels)) + LITTLE_LIKENESS)
    return lean
