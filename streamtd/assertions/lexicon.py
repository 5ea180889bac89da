"""Every language's phrases in one table, and finding them among a text's words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from streamtd.assertions.language import Language
from streamtd.assertions.letters import POINT_MASK, Alphabet, Points
from streamtd.assertions.readings import Rows
from streamtd.assertions.words import DIGITS, WORD, mix, split
from streamtd.core.compiled import compiled, inner
from streamtd.core.table import NONE, Table, View, find

# Roles of a phrase, and the list of a `Language` that gives each.
_LISTS = (
    *("fillers", "links", "negations", "reversals", "refutations", "denials", "doubts", "affirmations"),
    *(
        "hedges",
        "question_words",
        "question_markers",
        "places",
        "before_places",
        "after_places",
        "numbers",
        "retorts",
        "outcomes",
    ),
)
(
    FILLER,
    LINK,
    NEGATION,
    REVERSAL,
    REFUTATION,
    DENIAL,
    DOUBTING,
    AFFIRMATION,
    HEDGE,
    QUESTION_WORD,
    QUESTION_MARKER,
    KNOWN_PLACE,
    BEFORE_PLACE,
    AFTER_PLACE,
    NUMERAL,
    RETORT,
    KNOWN_OUTCOME,
    SYNONYM,
    _PREFIX,  # A longer phrase starts this way.
) = (1 << bit for bit in range(len(_LISTS) + 2))

_SHORTEST_STEM = 3
_ZERO, _DOT, _COMMA = map(ord, "0.,")
_EXACT_DIGITS = 15


@dataclass
class _Entry:
    term: int = 0
    value: float = 0.0
    roles: int = 0


class Lexicon(NamedTuple):
    phrases: View
    common: View  # Stems.
    suffixes: Points  # One a row, longest first, spelt backwards and ended by 0.


@compiled
def stem(letters: Points, start: int, end: int, suffixes: Points) -> int:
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
def _value(letters: Points, start: int, end: int) -> float:
    """The value of "1,200" or "2.5". Times, dates and long codes are not quantities, and give -1."""
    value, scale = 0.0, 0.0
    for index in range(start, end):
        point = letters[index]
        if _ZERO <= point < _ZERO + 10:
            value = value * 10 + (point - _ZERO)
            scale *= 10
        elif point == _COMMA and end - index > 3:
            continue
        elif point in (_DOT, _COMMA) and not scale:
            scale = 1.0
        else:
            return -1.0
    return value / max(scale, 1.0) if end - start <= _EXACT_DIGITS else -1.0


@inner
def look_up(words: Rows, letters: Points, phrases: View) -> int:
    """Give words their roles, joining each known phrase into one word. Returns how many are left."""
    entries = phrases.rows
    count = at = 0
    while at < len(words):
        key, best, last = 0, NONE, at
        for ahead in range(at, len(words)):
            key = mix(key, words[ahead]["hash"])
            slot = find(phrases, key)
            if slot == NONE:
                break
            if entries[slot]["roles"] != _PREFIX:
                best, last = slot, ahead
            if words[ahead]["pause"] or not entries[slot]["roles"] & _PREFIX:
                break
        word, first = words[count], words[at]
        word["hash"], word["start"], word["shape"] = first["hash"], first["start"], first["shape"]
        word["end"], word["pause"] = words[last]["end"], words[last]["pause"]
        word["roles"] = word["term"] = 0
        if best != NONE:
            entry = entries[best]
            word["roles"] = entry["roles"] & ~_PREFIX
            word["term"], word["value"] = entry["term"], entry["value"]
        elif word["shape"] & DIGITS:
            word["value"] = _value(letters, word["start"], word["end"])
            word["roles"] = NUMERAL if word["value"] >= 0 else 0
        count += 1
        at = last + 1
    return count


def build_lexicon(languages: Sequence[Language], alphabet: Alphabet) -> Lexicon:
    suffixes = _suffix_rows([suffix for language in languages for suffix in language.suffixes], alphabet)
    roles: defaultdict[str, int] = defaultdict(int)
    heads: dict[str, str] = {}
    values: dict[str, float] = {}
    for language in languages:
        for bit, name in enumerate(_LISTS):
            for phrase in getattr(language, name):
                roles[phrase] |= 1 << bit
        heads |= {phrase: group[0] for group in language.synonyms for phrase in group}
        values |= language.numbers
    for phrase, head in heads.items():
        roles[phrase] |= SYNONYM | roles[head] & (KNOWN_PLACE | KNOWN_OUTCOME)

    keys, terms = _hash_phrases(list(roles), alphabet, suffixes)
    entries: defaultdict[int, _Entry] = defaultdict(_Entry)
    for phrase in filter(keys.__getitem__, roles):
        *prefixes, key = keys[phrase]
        for prefix in prefixes:
            entries[prefix].roles |= _PREFIX
        entry = entries[key]
        entry.term = (phrase in heads and terms[heads[phrase]]) or entry.term or terms[phrase]
        entry.value = values.get(phrase, entry.value)
        entry.roles |= roles[phrase]
    _, stems = _hash_phrases([word for language in languages for word in language.common], alphabet, suffixes)
    return Lexicon(_table(entries), _table({key: _Entry() for key in stems.values() if key}), suffixes)


def _table(entries: Mapping[int, _Entry]) -> View:
    table = Table([("term", "<i8"), ("value", "<f8"), ("roles", "<i8")], page_bits=len(entries).bit_length())
    rows = [(key, entry.term, entry.value, entry.roles) for key, entry in entries.items()]
    table.restore({"0": np.array(rows, table.rows.dtype).tobytes()} if rows else {})
    return table.view


def _hash_phrases(
    phrases: list[str], alphabet: Alphabet, suffixes: Points
) -> tuple[dict[str, list[int]], dict[str, int]]:
    """Each phrase's keys after one word, two words and so on; and its term."""
    points, bounds = alphabet.encode(phrases)
    letters, words = np.zeros(len(points), np.uint32), np.zeros(len(points), WORD)
    hashes, ends = words["hash"], words["end"]
    keys, terms = {}, {}
    for phrase, start, end in zip(phrases, bounds.tolist(), bounds[1:].tolist(), strict=False):
        count, _ = split(points[start:end], False, letters, words)
        keys[phrase] = list(accumulate(hashes[:count].tolist(), mix, initial=0))[1:]
        terms[phrase] = stem(letters, 0, int(ends[count - 1]), suffixes) if count else 0
    return keys, terms


def _suffix_rows(suffixes: list[str], alphabet: Alphabet) -> Points:
    spellings = [alphabet.encode([suffix])[0][::-1] & POINT_MASK for suffix in suffixes if suffix]
    rows = np.zeros((len(spellings), max(map(len, spellings), default=0) + 1), np.uint32)
    for row, spelling in zip(rows, sorted(spellings, key=len, reverse=True), strict=True):
        row[: len(spelling)] = spelling
    return rows
