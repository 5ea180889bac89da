"""Splitting a text into words, leaving out links, mentions, emoji and other people's comments.

In a script without spaces, each letter is a word.
"""

import numpy as np

from streamtd.assertions.letters import (
    CLASS_SHIFT,
    DIGIT,
    LOWER,
    MARK,
    PAUSE,
    POINT_MASK,
    QUERY,
    SILENT,
    SPACE,
    UNSPACED,
    UPPER,
    Points,
)
from streamtd.assertions.readings import Rows
from streamtd.core.compiled import inner

WORD = np.dtype(
    [
        ("hash", "i8"),
        ("term", "i8"),  # What the word counts as: the hash of its stem, or of a synonym's.
        ("value", "f8"),  # Of a number.
        ("start", "i4"),  # The word is letters[start:end],
        ("end", "i4"),
        ("from", "i4"),  # and was written as text[from:to].
        ("to", "i4"),
        ("roles", "i8"),
        ("entry", "i4"),  # Its slot in the lexicon's vocabulary.
        ("shape", "i2"),
        ("pause", "i2"),  # The strongest punctuation that follows: 0, PAUSE, STOP or QUERY.
    ]
)

# Shapes of a word.
CAPITALISED = 1
LETTER = 2  # Of a script without spaces.
DIGITS = 4
TAGGED = 8  # In a hashtag, or the number in "COVID-19".
CLIPPED = 16
CODED = 32  # A320, M25.
PHRASE = 64  # Several words, which the lexicon has joined.
COMMON = 128  # An everyday word, and so no name.

# Findings about a text.
QUERIED = 1
LINKED = 2
ADDRESSED = 4  # It opens with a mention.
QUOTING = 8  # Someone else's words were left out.
EXCLAIMED = 16
PICTURED = 32  # It has an emoji.

MULTIPLIER = 0x2545F4914F6CDD1D
_CLIPPED_TEXT = 100  # Platforms clip only long texts.
_LONGEST_NAME = 64
_LONGEST_EMOTICON = 4
_CODE_LETTERS = 2  # Digits after more letters are a number of their own: #Route9.

_AT, _HASH, _SLASH, _COLON, _DOT, _COMMA, _DASH, _LINE, _AND, _SEMICOLON, _OPEN, _CLOSE, _W, _BLANK = map(
    ord, "@#/:.,-_&;[]w "
)
_QUOTES = (ord('"'), ord("“"), ord("”"))
_BANG, _ONE, _TWO = map(ord, "!12")
_FIRST_EMOJI = 0x2600
_ANY_YEAR = 1  # The hash of every year, so that one listed phrase covers them all.
_RT, _MT, _VIA = (int.from_bytes(word) for word in (b"rt", b"mt", b"via"))


@inner
def mix(state: int, value: int) -> int:
    state = (state ^ value) * MULTIPLIER
    return state ^ ((state >> 32) & 0xFFFFFFFF)


@inner
def _markup(text: Points) -> int:
    """The length of the mention, HTML entity, [emoticon] or link that `text` opens with, or 0."""
    size, first, end = len(text), text[0] & POINT_MASK, 1
    if first == _AT:
        while end < min(size, _LONGEST_NAME):
            point = text[end] & POINT_MASK
            inner_dot = point == _DOT and end + 1 < size and text[end + 1] >> CLASS_SHIFT == LOWER
            if not (text[end] >> CLASS_SHIFT <= UNSPACED or inner_dot or point in (_LINE, _DASH, _AT)):
                break
            end += 1
        return end
    if first in (_AND, _OPEN):
        inside, closer = (LOWER, _SEMICOLON) if first == _AND else (UNSPACED, _CLOSE)
        while end < min(size, 1 + _LONGEST_EMOTICON) and text[end] >> CLASS_SHIFT == inside:
            end += 1
        return end + 1 if 1 < end < size and text[end] & POINT_MASK == closer else 0
    # A link opens with "scheme://", "www." or "host.name/".
    dotted = linked = False
    while end < size and _BLANK < text[end] & POINT_MASK < 128:
        point, following = text[end] & POINT_MASK, text[min(end + 1, size - 1)]
        if not linked:
            if point == _DOT and following >> CLASS_SHIFT <= UPPER and end < _LONGEST_NAME:
                dotted, linked = True, end == 3 and first == _W and text[0] == text[1] == text[2]
            elif (point == _SLASH and dotted) or (point == _COLON and following & POINT_MASK == _SLASH):
                linked = True
            elif text[end] >> CLASS_SHIFT > DIGIT:
                break
        end += 1
    return end if linked else 0


@inner
def split(text: Points, reaction: bool, letters: Points, words: Rows) -> tuple[int, int]:
    """Fill `words` and `letters`. Returns the number of words, and the findings.

    What a reaction quotes, as `RT @name: ...` or `"@name: ..."`, is not its own.
    """
    size = len(text)
    count = used = at = found = 0
    tagged = False
    while at < size:
        point, kind = text[at] & POINT_MASK, text[at] >> CLASS_SHIFT
        if kind > UNSPACED:
            following = text[at + 1] & POINT_MASK if at + 1 < size else 0
            if point == _SLASH and following == _AT and not (at and text[at - 1] >> CLASS_SHIFT <= DIGIT):
                break  # Weibo appends the comments that came before, after "//@name:".
            end = at + _markup(text[at:]) if point in (_AT, _AND, _OPEN) else at
            if point == _AT and count and words[count - 1]["end"] - words[count - 1]["start"] <= 3:
                spelling = 0
                for index in range(words[count - 1]["start"], used):
                    spelling = spelling << 8 | letters[index]
                if spelling in (_RT, _MT, _VIA):
                    count -= 1
                    used = words[count]["start"]
                    if reaction and spelling != _VIA:
                        found |= QUOTING
                        break
            if reaction and following == _AT and point in _QUOTES:
                found |= QUOTING
                end = at + 1
                while end < size and text[end] & POINT_MASK not in _QUOTES:
                    end += 1
            if end == at:
                if point == _DASH and at and text[at - 1] >> CLASS_SHIFT == SPACE:
                    kind = PAUSE
                if kind >= PAUSE:
                    found |= QUERIED if kind == QUERY else EXCLAIMED if point == _BANG else 0
                    found |= PICTURED if point >= _FIRST_EMOJI and kind == PAUSE else 0
                if kind >= PAUSE and count:
                    words[count - 1]["pause"] = max(words[count - 1]["pause"], kind)
            found |= ADDRESSED if point == _AT and at == 0 else 0
            hyphen = point == _DASH and 0 < at < size - 1 and text[at - 1] >> CLASS_SHIFT <= UPPER
            tagged = point == _HASH or (hyphen and text[at + 1] >> CLASS_SHIFT == DIGIT)
            at = max(end, at + 1)
            continue

        start, first_letter, coded = at, used, False
        state = mix(0, point)
        letters[used] = point
        used += 1
        at += 1
        while at < size:
            point, following_kind = text[at] & POINT_MASK, text[at] >> CLASS_SHIFT
            if following_kind == SILENT:
                at += 1
                continue
            if kind == DIGIT:
                separator = point in (_DOT, _COMMA, _COLON) and at + 1 < size
                if following_kind != DIGIT and not (separator and text[at + 1] >> CLASS_SHIFT == DIGIT):
                    break
            elif (
                following_kind == DIGIT and kind <= UPPER and (coded or used - first_letter <= _CODE_LETTERS)
            ):
                coded = True
            elif following_kind != MARK:
                if kind == UNSPACED or following_kind > UPPER:
                    break
                if tagged and following_kind == UPPER and text[at - 1] >> CLASS_SHIFT == LOWER:
                    break  # #RouteNine is two words.
            state = mix(state, point)
            letters[used] = point
            used += 1
            at += 1

        closer = text[at] & POINT_MASK if at < size else 0
        if kind <= UPPER and closer in (_COLON, _DOT):
            end = start + _markup(text[start:])
            if end > start:
                at, used, found = end, first_letter, found | LINKED
                continue
        clipped = size >= _CLIPPED_TEXT and closer == _DOT and at + 1 < size and text[at + 1] == text[at]
        if kind == DIGIT and used - first_letter == 4 and letters[first_letter] in (_ONE, _TWO):
            state = _ANY_YEAR
        word = words[count]
        word["from"], word["to"] = start, at
        word["hash"], word["start"], word["end"], word["pause"] = state, first_letter, used, 0
        word["shape"] = (
            (kind == UPPER) * CAPITALISED
            | (kind == UNSPACED) * LETTER
            | (kind == DIGIT) * DIGITS
            | (tagged and kind != UNSPACED) * TAGGED
            | clipped * CLIPPED
            | coded * CODED
        )
        count += 1
        if closer == _DOT and kind <= UPPER and used - first_letter == 1:
            at += 1  # The dot of an initial ends no sentence.
    return count, found
