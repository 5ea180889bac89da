"""A text as the linear models see it: hashed words and pairs of words, and what the lists found in it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.letters import QUERY, Points
from streamtd.assertions.readings import Rows
from streamtd.assertions.roles import CONCERN, KNOWN_OUTCOME, KNOWN_PLACE, NO_CONTENT, NUMERAL, OPINION
from streamtd.assertions.words import CAPITALISED, DIGITS, TAGGED, mix
from streamtd.core.compiled import inner

COLUMNS = 1 << 16

# The first columns are not hashed: one for each bit of the findings, then one for each kind of word.
_FINDINGS, _KINDS = 24, 10
_MOST_WORDS = 60  # A longer text is judged by its opening.
MOST_FEATURES = 3 * _MOST_WORDS + _FINDINGS + _KINDS

_NUMBER, _PLACE, _QUESTION = range(1, 4)  # In place of a term.
_LONG_WORD = 8
_E, _D = map(ord, "ed")

# By count.
_WORD_VALUES = (np.arange(3 * _MOST_WORDS + 1) + 4) ** -0.2
_KIND_VALUES = np.log1p(np.arange(_MOST_WORDS + 1))


class Features(NamedTuple):
    """One text's row of a sparse matrix."""

    columns: NDArray[np.int32]
    values: NDArray[np.float32]


def new_features(size: int) -> Features:
    return Features(np.zeros(size, np.int32), np.zeros(size, np.float32))


@inner
def _column(first: int, second: int) -> int:
    return max(mix(first, second) >> 20 & (COLUMNS - 1), _FINDINGS + _KINDS)


@inner
def extract(words: Rows, letters: Points, found: int, features: Features) -> int:
    """Fill `features`, and return how many there are."""
    columns, values = features
    count = previous = opening = 0
    numbers = names = tags = places = outcomes = past = long = concerns = opinions = 0
    for word in words[:_MOST_WORDS]:
        roles, shape, end = word["roles"], word["shape"], word["end"]
        numeric = (roles & NUMERAL != 0 or shape & DIGITS != 0) and not shape & TAGGED
        # Which number or place it is says nothing that would hold in another event.
        term = _NUMBER if numeric else _PLACE if roles & KNOWN_PLACE else word["term"]
        columns[count], columns[count + 1] = _column(1, term), _column(previous * 3, term)
        count += 2
        opening = opening if previous else term
        if word["pause"] == QUERY:
            columns[count] = _column(_QUESTION, opening)
            count += 1
        length = 0 if roles & NO_CONTENT or shape & TAGGED else end - word["start"]
        numbers += numeric
        names += length > 0 and previous != 0 and shape & CAPITALISED != 0
        tags += shape & TAGGED != 0
        places += roles & KNOWN_PLACE != 0
        outcomes += roles & KNOWN_OUTCOME != 0
        past += length > 4 and letters[end - 1] == _D and letters[end - 2] == _E
        long += length >= _LONG_WORD
        concerns += roles & CONCERN != 0
        opinions += roles & OPINION != 0
        previous = 0 if word["pause"] else term
    values[:count] = _WORD_VALUES[count]
    for bit in range(_FINDINGS):
        columns[count], values[count] = bit, 1
        count += found >> bit & 1
    kinds = (
        min(len(words), _MOST_WORDS),
        numbers,
        names,
        tags,
        places,
        outcomes,
        past,
        long,
        concerns,
        opinions,
    )
    for kind in range(_KINDS):
        columns[count], values[count] = _FINDINGS + kind, _KIND_VALUES[kinds[kind]]
        count += kinds[kind] > 0
    return count
