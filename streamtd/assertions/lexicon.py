"""Every language's phrases in one table, and finding them among a text's words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from streamtd.assertions.language import Language
from streamtd.assertions.letters import POINT_MASK, Alphabet, Points
from streamtd.assertions.readings import Rows
from streamtd.assertions.roles import KNOWN_OUTCOME, KNOWN_PLACE, LISTS, NUMERAL, SYNONYM
from streamtd.assertions.stems import NO_SUFFIXES, Stems, cut_suffix, hash_phrases
from streamtd.assertions.words import COMMON, DIGITS, LETTER, PHRASE, mix
from streamtd.core.compiled import inner
from streamtd.core.errors import UserError
from streamtd.core.table import NONE, Fields, Table, View, find

MOST_LANGUAGES = 31  # Each has a bit in a word's `known`.
UNLISTED = 0  # The number of any language that has no lists of its own.

_PREFIX = 1 << 40  # Among the roles: a longer phrase starts this way.
_ZERO, _DOT, _COMMA = map(ord, "0.,")
_EXACT_DIGITS = 15
_SPARE_ROOM = 4  # In a sparse table, nearly every search ends at its first step.

_LANGUAGE = np.dtype(
    [
        ("code", "<u2"),
        ("first_suffix", "<i4"),
        ("last_suffix", "<i4"),
        ("stemmed", "?"),
        ("capitalises_nouns", "?"),
    ]
)
_ANALYSIS = (("phrase", "i4"), ("term", "i8"), ("analysed_in", "u1"), ("common", "?"))


@dataclass
class _Entry:
    term: int = 0
    value: float = 0.0
    roles: int = 0


class Lexicon(NamedTuple):
    languages: Rows  # By number.
    vocabulary: View  # By word: the languages that know it, and what `_analyse` last made of it.
    phrases: View  # By language and words.
    common: View  # By language and stem.
    suffixes: Points  # One a row, each language's longest first, spelt backwards and ended by 0.


def code_number(code: str) -> int:
    """A language's two letters as compiled code sees them."""
    return int.from_bytes(code.encode(), "little")


@inner
def _value(letters: Points, start: int, end: int) -> float:
    """The value of "1,200", "1.200.000" or "2.5". Times, dates and long codes are not quantities, and give -1."""
    value, scale = 0.0, 0.0
    for index in range(start, end):
        point = letters[index]
        if _ZERO <= point < _ZERO + 10:
            value = value * 10 + (point - _ZERO)
            scale *= 10
        elif point in (_DOT, _COMMA) and value and not scale and (end - index) % 4 == 0:
            continue
        elif point in (_DOT, _COMMA) and not scale:
            scale = 1.0
        else:
            return -1.0
    return value / max(scale, 1.0) if end - start <= _EXACT_DIGITS else -1.0


@inner
def _analyse(word: Any, letters: Points, lexicon: Lexicon, language: int) -> int:
    """Give one word its term, and mark it if it is common. Returns the slot of the phrase that it opens, or NONE."""
    settings, vocabulary, slot = lexicon.languages[language], lexicon.vocabulary.rows, word["entry"]
    if slot != NONE and vocabulary[slot]["analysed_in"] == language + 1 and not settings["stemmed"]:
        word["term"] = vocabulary[slot]["term"]
        word["shape"] |= vocabulary[slot]["common"] * COMMON
        return int(vocabulary[slot]["phrase"])
    common = False
    if word["shape"] & LETTER:
        word["term"] = word["hash"]
    else:
        if not settings["stemmed"]:
            suffixes = lexicon.suffixes[settings["first_suffix"] : settings["last_suffix"]]
            word["term"] = cut_suffix(letters, word["start"], word["end"], suffixes)
        common = find(lexicon.common, word["term"] ^ language) != NONE
        word["shape"] |= common * COMMON
    if slot == NONE:
        return NONE
    known, phrase = vocabulary[slot], find(lexicon.phrases, mix(language, word["hash"]))
    if not word["shape"] & DIGITS:  # All years share one entry.
        known["analysed_in"], known["term"], known["common"], known["phrase"] = (
            language + 1,
            word["term"],
            common,
            phrase,
        )
    return phrase


@inner
def look_up(words: Rows, letters: Points, lexicon: Lexicon, language: int) -> int:
    """Give words their roles and terms, joining each known phrase into one word. Returns how many are left."""
    entries = lexicon.phrases.rows
    count = at = 0
    while at < len(words):
        first, best, last = words[at], NONE, at
        slot, ahead = _analyse(first, letters, lexicon, language), at
        while slot != NONE:
            if entries[slot]["roles"] != _PREFIX:
                best, last = slot, ahead
            ahead += 1
            if not entries[slot]["roles"] & _PREFIX or words[ahead - 1]["pause"] or ahead == len(words):
                break
            known = words[ahead]["entry"] != NONE
            slot = find(lexicon.phrases, mix(entries[slot]["key"], words[ahead]["hash"])) if known else NONE
        word = words[count]
        word["hash"], word["start"], word["shape"] = first["hash"], first["start"], first["shape"]
        word["end"], word["pause"] = words[last]["end"], words[last]["pause"]
        word["roles"], word["term"] = 0, first["term"]
        if best != NONE:
            entry = entries[best]
            word["shape"] |= PHRASE if last > at else 0
            word["roles"] = entry["roles"] & ~_PREFIX
            word["term"], word["value"] = entry["term"], entry["value"]
        elif word["shape"] & DIGITS:
            word["value"] = _value(letters, word["start"], word["end"])
            word["roles"] = NUMERAL if word["value"] >= 0 else 0
        count += 1
        at = last + 1
    return count


def by_code(files: Sequence[Language]) -> list[Language]:
    """One language for each code, in order of first mention, after the one that stands for all the rest."""
    shared = [file for file in files if file.code is None]
    groups: dict[str | None, list[Language]] = {None: [Language()]}
    for file in files:
        if file.code is not None:
            groups.setdefault(file.code, []).append(file)
    if len(groups) > MOST_LANGUAGES:
        raise UserError(f"assertions.languages: at most {MOST_LANGUAGES - 1} languages can be read at once")
    return [reduce(Language.extended_by, group + shared) for group in groups.values()]


def build_lexicon(
    languages: Sequence[Language], alphabet: Alphabet, stems: Stems, more_words: Mapping[str, Iterable[int]]
) -> Lexicon:
    """`languages` are as `by_code` gives them. `more_words` has hashes of words that a language is known by."""
    suffixes = _suffix_rows(languages, alphabet)
    entries: defaultdict[int, _Entry] = defaultdict(_Entry)
    known = defaultdict[int, int](int)
    common: set[int] = set()
    rows, last = [], 0
    for number, language in enumerate(languages):
        first, last, code = last, last + len(_suffixes_of(language)), language.code or ""
        rows.append((code_number(code), first, last, bool(language.stemmer), language.capitalises_nouns))
        roles = _roles(language)
        phrases = [*roles, *language.common]
        hashed = hash_phrases(phrases, alphabet, number, suffixes[first:last])
        terms = dict(
            zip(phrases, stems.terms(number, phrases) if language.stemmer else hashed.terms, strict=True)
        )
        _enter_phrases(language, roles, hashed.keys, terms, entries)
        common.update(terms[word] ^ number for word in language.common)
        for word in more_words.get(code, ()):
            known[word] |= 1 << number
        for phrase, words in zip(phrases, hashed.words, strict=True):
            # A place has much the same name in every language, and so is a sign of none.
            bit = 0 if roles.get(phrase, 0) & KNOWN_PLACE else 1 << number
            for word in words:
                known[word] |= bit
    return Lexicon(
        np.array(rows, _LANGUAGE),
        _table([("known", "<i4")], list(known.items()), _ANALYSIS),
        _table(
            [("term", "<i8"), ("value", "<f8"), ("roles", "<i8")],
            [(key, entry.term, entry.value, entry.roles) for key, entry in entries.items()],
        ),
        _table([], [(key,) for key in common if key]),
        suffixes,
    )


def _enter_phrases(
    language: Language,
    roles: Mapping[str, int],
    keys: list[list[int]],
    terms: Mapping[str, int],
    entries: defaultdict[int, _Entry],
) -> None:
    heads = {phrase: group[0] for group in language.synonyms for phrase in group}
    heads |= {word: heads.get(other, other) for word, other in language.opposites.items()}
    for phrase, own_keys in zip(roles, keys, strict=False):
        if own_keys:
            for prefix in own_keys[:-1]:
                entries[prefix].roles |= _PREFIX
            entry = entries[own_keys[-1]]
            entry.term = (phrase in heads and terms[heads[phrase]]) or entry.term or terms[phrase]
            entry.value = language.numbers.get(phrase, entry.value)
            entry.roles |= roles[phrase]


def _roles(language: Language) -> dict[str, int]:
    roles = defaultdict[str, int](int)
    for name, role in LISTS.items():
        for phrase in getattr(language, name):
            roles[phrase] |= role
    for group in language.synonyms:
        for phrase in group:
            roles[phrase] |= SYNONYM | roles[group[0]] & (KNOWN_PLACE | KNOWN_OUTCOME)
    for other in language.opposites.values():
        roles[other] |= SYNONYM
    return roles


def _table(fields: Fields, rows: Sequence[tuple[float, ...]], derived: Fields = ()) -> View:
    table, given = Table(fields, derived), np.array(rows, [("key", "<i8"), *fields])
    slots = table.obtain(given["key"])
    for name, *_ in fields:
        table.rows[name][slots] = given[name]
    return table.reserve(_SPARE_ROOM * len(rows))


def _suffixes_of(language: Language) -> list[str]:
    return sorted(filter(None, language.suffixes), key=len, reverse=True)


def _suffix_rows(languages: Sequence[Language], alphabet: Alphabet) -> Points:
    suffixes = (suffix for language in languages for suffix in _suffixes_of(language))
    spellings = [alphabet.encode([suffix])[0][::-1] & POINT_MASK for suffix in suffixes]
    rows = np.zeros((len(spellings), max(map(len, spellings), default=0) + 1), NO_SUFFIXES.dtype)
    for row, spelling in zip(rows, spellings, strict=True):
        row[: len(spelling)] = spelling
    return rows
