"""A word's term is the hash of its stem: by a Snowball stemmer, or by cutting a listed ending."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import Stemmer
from numpy.typing import NDArray

from streamtd.assertions.language import Language
from streamtd.assertions.letters import POINT_MASK, Alphabet, Points
from streamtd.assertions.readings import Rows
from streamtd.assertions.words import LETTER, WORD, mix, split
from streamtd.core.compiled import compiled, inner
from streamtd.core.table import NONE, Table, View, obtain

Numbers = NDArray[np.int64]

NO_SUFFIXES: Points = np.zeros((0, 1), np.uint32)

_SHORTEST_STEM = 3
_MOST_REMEMBERED = 500_000
_APOSTROPHES = str.maketrans("’‘`ʼ", "''''")


@inner
def cut_suffix(letters: Points, start: int, end: int, suffixes: Points) -> int:
    """The hash of a word without its ending."""
    for row in range(len(suffixes)):
        cut = 0
        while end - cut - start > _SHORTEST_STEM and suffixes[row, cut] == letters[end - 1 - cut]:
            cut += 1
        if suffixes[row, cut] == 0:
            end -= cut
            break
    if end - start > _SHORTEST_STEM and letters[end - 1] == letters[end - 2]:
        end -= 1  # "stopped" and "stop" must meet.
    state = 0
    for index in range(start, end):
        state = mix(state, letters[index])
    return state


@inner
def recall_stems(words: Rows, text: Points, offset: int, language: int, memory: View) -> bool:
    """Give words their terms from `Stems.memory`, and say whether all had one. The rest are noted there.

    `text` starts at `offset` among the points that `Stems.learn` will be given.
    """
    complete = True
    for word in words:
        if not word["shape"] & LETTER:
            key = language
            for at in range(word["from"], word["to"]):  # With its accents, which a stemmer needs.
                key = mix(key, text[at] & POINT_MASK)
            slot, new = obtain(memory, key or NONE)
            row = memory.rows[slot]
            if new:
                row["language"], row["from"], row["to"] = language, offset + word["from"], offset + word["to"]
            word["term"] = row["term"]
            complete &= row["language"] == 0
    return complete


class Stems:
    """A stemmer can't be called from compiled code, so the terms of the words met so far are remembered."""

    def __init__(self, languages: Sequence[Language], alphabet: Alphabet) -> None:
        self._alphabet, self._names = alphabet, [language.stemmer for language in languages]
        # A word that still has a `language` is waiting for its term.
        self._memory = Table(derived=[("term", "i8"), ("from", "i8"), ("to", "i8"), ("language", "i8")])
        self._learned = 0

    def memory(self, room: int) -> tuple[View, int]:
        """The table, and the size up to which it may be filled."""
        return self._memory.reserve(room), len(self._memory) + room

    def learn(self, points: Points) -> None:
        """Stem the words that `recall_stems` has noted."""
        waiting = self._memory.rows[self._learned :]
        for language in np.unique(waiting["language"]).tolist():
            own = waiting["language"] == language
            spans = waiting[["from", "to"]][own].tolist()
            spellings = [
                (points[start:end] & POINT_MASK).tobytes().decode("utf-32-le") for start, end in spans
            ]
            waiting["term"][own] = self.terms(language, spellings)
        waiting["language"], self._learned = 0, len(self._memory)

    def forget_if_full(self) -> None:
        if self._learned > _MOST_REMEMBERED:
            self._memory.clear()
            self._learned = 0

    def terms(self, language: int, words: Sequence[str]) -> list[int]:
        spellings = [unicodedata.normalize("NFC", word.lower()).translate(_APOSTROPHES) for word in words]
        stems = Stemmer.Stemmer(self._names[language], 0).stemWords(spellings)
        return hash_phrases(stems, self._alphabet, language, NO_SUFFIXES).terms


class Hashed(NamedTuple):
    """An entry for each phrase."""

    words: list[list[int]]
    keys: list[list[int]]  # After one word, two words and so on.
    terms: list[int]


def hash_phrases(phrases: Sequence[str], alphabet: Alphabet, language: int, suffixes: Points) -> Hashed:
    """Split each phrase as a text would be. Gives its words' hashes, their running hash, and its term."""
    points, bounds = alphabet.encode(phrases)
    letters, words = np.zeros(len(points), np.uint32), np.zeros(len(points), WORD)
    keys, ends, terms = (np.zeros(size, np.int64) for size in (len(points), len(bounds), len(phrases)))
    _hash_phrases(points, bounds, language, suffixes, letters, words, keys, ends, terms)
    spans = list(pairwise(ends.tolist()))
    each_word, each_key = (column[: ends[-1]].tolist() for column in (words["hash"], keys))
    return Hashed([each_word[a:b] for a, b in spans], [each_key[a:b] for a, b in spans], terms.tolist())


@compiled
def _hash_phrases(
    points: Points,
    bounds: Numbers,
    language: int,
    suffixes: Points,
    letters: Points,
    words: Rows,
    keys: Numbers,
    ends: Numbers,
    terms: Numbers,
) -> None:
    for phrase in range(len(terms)):
        first, key = ends[phrase], language
        count, _ = split(points[bounds[phrase] : bounds[phrase + 1]], first < 0, letters, words[first:])
        ends[phrase + 1] = first + count
        for at in range(first, first + count):
            key = keys[at] = mix(key, words[at]["hash"])
        if count:
            terms[phrase] = cut_suffix(letters, 0, words[first + count - 1]["end"], suffixes)
