"""Everyday English words. A text made of them needs no library to tell its language."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.letters import Alphabet
from streamtd.assertions.reader import Reader
from streamtd.assertions.stems import NO_SUFFIXES, hash_phrases
from streamtd.events.columns import ORIGINAL

FEWEST_TEXTS = 3
_LOWER_CASE_WORD = re.compile(r"(?<![\w@#/.'’])[a-z][a-z'’]*(?![\w/])")  # Which leaves out most names.


def english_words(reader: Reader, texts: Sequence[str]) -> NDArray[np.int64]:
    """Hashes of the words that are in several English texts, and seldom in others."""
    english, other = Counter[str](), Counter[str]()
    for text, language in zip(texts, reader.inspect(texts, ORIGINAL).languages, strict=True):
        (english if language == "en" else other).update(set(_LOWER_CASE_WORD.findall(text)))
    words = [word for word, count in english.items() if count >= FEWEST_TEXTS + 5 * other[word]]
    return np.unique([hashes[0] for hashes in hash_phrases(words, Alphabet({}), 0, NO_SUFFIXES).words])
