"""Texts as arrays of code points, each folded to one case and tagged with its class."""

import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.uint32]

# Classes. Those up to UNSPACED make words.
LOWER, UPPER, DIGIT, MARK, UNSPACED, SILENT, SPACE, SYMBOL, PAUSE, STOP, QUERY = range(1, 12)
CLASS_SHIFT = 24
POINT_MASK = (1 << CLASS_SHIFT) - 1

_PIECE = 512
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER", "MYANMAR")
_PUNCTUATION = {
    **dict.fromkeys("'’‘`ʼ", SILENT),
    **dict.fromkeys(",;:()[]{}|–—、【】،", PAUSE),
    **dict.fromkeys(".!。।\n", STOP),
    **dict.fromkeys("?؟❓❔", QUERY),
}


def _class_of(letter: str) -> int:
    category, name = unicodedata.category(letter), unicodedata.name(letter, "")
    if letter in _PUNCTUATION:
        return _PUNCTUATION[letter]
    if category == "Cf" or (category[0] == "M" and name.startswith(("COMBINING", "VARIATION"))):
        return MARK if "KATAKANA" in name else SILENT  # Accents come and go; voicing makes another syllable.
    if category[0] == "M":
        return MARK
    if category == "Nd":
        return DIGIT
    if category[0] == "L" or category == "Nl":
        return UNSPACED if name.startswith(_UNSPACED_SCRIPTS) else UPPER if letter.isupper() else LOWER
    return SPACE if letter.isspace() else SYMBOL


def _decompose(text: str) -> str:
    """Piece by piece, as Python takes quadratic time over a long run of accents."""
    return "".join(
        unicodedata.normalize("NFKD", text[at : at + _PIECE]) for at in range(0, len(text), _PIECE)
    )


class Alphabet:
    def __init__(self, variants: Mapping[str, str]) -> None:
        self._variants = variants
        # Filled in as letters are met: all of Unicode would take a second.
        self._table = np.zeros(0x110000, np.uint32)

    def encode(self, texts: Sequence[str]) -> tuple[Points, NDArray[np.int64]]:
        """All the texts' tagged points, and the bounds between texts."""
        decomposed = [
            unicodedata.normalize("NFKD", text) if len(text) <= _PIECE else _decompose(text) for text in texts
        ]
        bounds = np.zeros(len(texts) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, decomposed), np.int64, len(texts)), out=bounds[1:])
        raw = np.frombuffer("".join(decomposed).encode("utf-32-le", "surrogatepass"), np.uint32)
        points = self._table.take(raw)
        if not points.all():
            for point in np.unique(raw[points == 0]).tolist():
                self._table[point] = self._tag(chr(point))
            points = self._table.take(raw)
        return points, bounds

    def _tag(self, letter: str) -> int:
        kind = _class_of(letter)
        folded = str(unicodedata.digit(letter)) if kind == DIGIT else letter.casefold()[0]
        return kind << CLASS_SHIFT | ord(self._variants.get(folded, folded))
