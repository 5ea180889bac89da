"""Labels reach assertions in like words: one story is often told in ways too different to be merged."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from streamtd.core.marks import DETAIL_WORD
from streamtd.estimators.calibrated.crowd import Flags, Positions
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.model import Floats


class Words(NamedTuple):
    """An entry for each distinct word of each assertion."""

    assertion: Positions
    key: NDArray[np.uint32]

    def kept(self, chosen: NDArray[np.bool_], most: int) -> NDArray[np.uint32]:
        """A row for each chosen assertion, padded with zeros. Of long texts, the same words are sampled."""
        entries = np.flatnonzero(chosen.take(self.assertion))
        entries = entries[np.lexsort((self.key[entries], self.assertion[entries]))]
        row = (np.cumsum(chosen) - 1).take(self.assertion[entries])
        column = np.arange(len(row)) - np.searchsorted(row, row)
        rows, fits = np.zeros((np.count_nonzero(chosen), most), np.uint32), column < most
        rows[row[fits], column[fits]] = self.key[entries[fits]]
        return rows

    def followed_by(self, kept: NDArray[np.uint32], first: int) -> "Words":
        """With kept rows as further assertions, numbered from `first`."""
        row, column = np.nonzero(kept)
        return Words(np.append(self.assertion, np.int32(first + row)), np.append(self.key, kept[row, column]))


def by_wording(words: Words, labels: Floats, average: float, parameters: Parameters) -> Floats:
    """The vote of the other labelled assertions, each by the square of its TF-IDF cosine.

    That an event is true vouches little for a detail that is added to it, and that a detail is false says
    little against the bare event. So a vote shrinks with each such detail.
    """
    vocabulary, word, uses = np.unique(words.key & (DETAIL_WORD - 1), return_inverse=True, return_counts=True)
    rarity = np.log((len(labels) + 1) / uses).take(word)
    rarity /= np.sqrt(np.bincount(words.assertion, rarity**2)).take(words.assertion)
    labelled = ~np.isnan(labels).take(words.assertion)
    voters = np.bincount(word[labelled], minlength=len(vocabulary)).take(word)
    telling = voters <= parameters.most_voters  # Which keeps the cost linear.
    detail = (words.key >= DETAIL_WORD) & telling

    def in_common(own: Floats | Flags, labelled_ones: Floats | Flags) -> sparse.csr_array:
        """Assertions × labelled assertions: the sum of products over the words that they share."""
        left, right = (
            sparse.csr_array(
                (1.0 * values[kept], (words.assertion[kept], word[kept])), (len(labels), len(vocabulary))
            )
            for values, kept in ((own, telling & (voters > 0)), (labelled_ones, telling & labelled))
        )
        return left @ right.T

    alike = in_common(rarity, rarity).tocoo()
    if not alike.nnz:
        return np.zeros(len(labels))
    (judged, voter), details = alike.coords, np.bincount(words.assertion, detail, len(labels))
    added = details[judged] - in_common(detail, telling)[judged, voter]
    left_out = details[voter] - in_common(telling, detail)[judged, voter]
    unshared = np.maximum(np.where(labels[voter] == 1, added, left_out), 0)
    weight = alike.data**2 * parameters.other_detail**unshared * (judged != voter)
    votes = np.bincount(judged, weight * (labels[voter] - average), len(labels))
    # Near even odds, a probability moves a quarter as far as its log-odds.
    lean: Floats = 4 * votes / (np.bincount(judged, weight, len(labels)) + parameters.little_likeness)
    return lean
