"""Texts as arrays of code points, each folded to one case and tagged with its class."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from streamtd.core.compiled import compiled

Points = NDArray[np.uint32]

# Classes. Those up to UNSPACED make words.
LOWER, UPPER, DIGIT, MARK, UNSPACED, SILENT, SPACE, SYMBOL, PAUSE, STOP, QUERY = range(1, 12)
CLASS_SHIFT = 24
POINT_MASK = (1 << CLASS_SHIFT) - 1

_PIECE = 512
_DECOMPOSE = partial(unicodedata.normalize, "NFKD")
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER", "MYANMAR")
_PUNCTUATION = {
    **dict.fromkeys("'’‘`ʼ\N{ARABIC TATWEEL}", SILENT),
    **dict.fromkeys(",;:()[]{}|–—、【】،", PAUSE),
    **dict.fromkeys(".!。।\n", STOP),
    **dict.fromkeys("?؟❓❔", QUERY),
}


def _class_of(letter: str) -> int:
    category, name = unicodedata.category(letter), unicodedata.name(letter, "")
    if letter in _PUNCTUATION:
        return _PUNCTUATION[letter]
    if category == "Cf" or (category[0] == "M" and name.startswith(("COMBINING", "VARIATION", "ARABIC"))):
        return MARK if "KATAKANA" in name else SILENT  # Accents come and go; voicing makes another syllable.
    if category[0] == "M":
        return MARK
    if category == "Nd":
        return DIGIT
    if category[0] == "L" or category == "Nl":
        return UNSPACED if name.startswith(_UNSPACED_SCRIPTS) else UPPER if letter.isupper() else LOWER
    if category == "So" and letter >= "\N{BLACK SUN WITH RAYS}":
        return PAUSE  # Emoji stand in for punctuation.
    return SPACE if letter.isspace() else SYMBOL


def _decompose(text: str) -> str:
    """Piece by piece, as Python takes quadratic time over a long run of accents."""
    if len(text) <= _PIECE:
        return _DECOMPOSE(text)
    return "".join(_DECOMPOSE(text[at : at + _PIECE]) for at in range(0, len(text), _PIECE))


@compiled
def _look_up(points: Points, table: Points, start: int) -> int:
    """Tag the points in place, from `start` up to the first that the table lacks. Returns where that is."""
    for at in range(start, len(points)):
        tagged = table[points[at]]
        if not tagged:
            return at
        points[at] = tagged
    return len(points)


class Alphabet:
    def __init__(self, variants: Mapping[str, str]) -> None:
        self._variants = variants
        # Filled in as letters are met: all of Unicode would take a second.
        self._table = np.zeros(0x110000, np.uint32)

    def encode(self, texts: Sequence[str]) -> tuple[Points, NDArray[np.int64]]:
        """All the texts' tagged points, and the bounds between texts."""
        decomposed = [text if text.isascii() else _decompose(text) for text in texts]
        bounds = np.zeros(len(texts) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, decomposed), np.int64, len(texts)), out=bounds[1:])
        points, at = np.array(["".join(decomposed)]).view(np.uint32)[: bounds[-1]], 0
        while (at := _look_up(points, self._table, at)) < len(points):
            self._table[points[at]] = self._tag(chr(points[at]))
        return points, bounds

    def _tag(self, letter: str) -> int:
        kind = _class_of(letter)
        folded = str(unicodedata.digit(letter)) if kind == DIGIT else letter.casefold()[0]
        return kind << CLASS_SHIFT | ord(self._variants.get(folded, folded))
