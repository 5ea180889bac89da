"""A text's signature: the words that carry its claim, in order, with what the rules need to know of each."""

from streamtd.assertions.letters import QUERY, STOP, Points
from streamtd.assertions.lexicon import (
    AFFIRMATION,
    AFTER_PLACE,
    BEFORE_PLACE,
    FILLER,
    HEDGE,
    KNOWN_OUTCOME,
    KNOWN_PLACE,
    LINK,
    NEGATION,
    NUMERAL,
    QUESTION_MARKER,
    REFUTATION,
    REVERSAL,
    Lexicon,
    stem,
)
from streamtd.assertions.readings import (
    ASIDE,
    ASKED,
    CODE,
    MAX_TOKENS,
    NAME,
    NEGATED,
    NUMBER,
    OPENS,
    OUTCOME,
    PAIR,
    PLACE,
    SITE,
    Rows,
)
from streamtd.assertions.words import CAPITALISED, CLIPPED, CODED, DIGITS, LETTER, TAGGED, mix
from streamtd.core.compiled import inner
from streamtd.core.table import NONE, find

_NO_CONTENT = FILLER | LINK | NEGATION | REVERSAL | REFUTATION | AFFIRMATION | HEDGE | QUESTION_MARKER
_NEGATION_REACH = 2  # Tokens.
_QUESTION_REACH = 24  # Chinese joins whole statements to a closing question with commas.
_FEWEST_TOKENS = 2
_LARGEST = 1e15


@inner
def _number(words: Rows) -> tuple[float, int]:
    """The value of the opening "two hundred five", "2.5 million" or 三十五, and where its last word is."""
    total, group, small, at = 0.0, 0.0, words[0]["value"], 0
    while at + 1 < len(words) and not words[at]["pause"] and words[at + 1]["roles"] & NUMERAL:
        previous, value = words[at]["value"], words[at + 1]["value"]
        if value >= 10 and value > previous and not words[at + 1]["shape"] & DIGITS:
            if value > group:
                small, group = (group + small) * value, 0.0
            else:
                small *= value
        elif value < previous and previous >= 10 and not words[at]["shape"] & DIGITS:
            if small >= 1000:
                total += small
            else:
                group += small
            small = value
        elif previous == 0 and not words[at]["shape"] & DIGITS:
            small = value  # 一百零五
        else:
            break
        at += 1
    return total + group + small, at


@inner
def _naming(shape: int, common: bool, capital: bool, located: bool) -> int:
    """The flags of a word that the lexicon gives no role."""
    if shape & CODED:
        return ASIDE if shape & TAGGED else CODE
    if located and (capital or not common) and not shape & (DIGITS | CLIPPED):
        return PLACE if capital else SITE | NAME
    if shape & (TAGGED | CLIPPED):
        return ASIDE
    return NAME if capital or not (common or shape & (LETTER | DIGITS)) else 0


@inner
def sign(words: Rows, letters: Points, lexicon: Lexicon, tokens: Rows) -> int:
    """Write the signature to `tokens` and return its length, which is 0 for a text too thin to have one."""
    capitals = 0
    for at in range(len(words)):
        capitals += words[at]["shape"] & CAPITALISED
    capitals_mark_names = capitals * 3 <= len(words) * 2  # Not so in Title Case or when shouting.

    count = sentence = negating = plain = at = 0
    opens, asked, paired = True, False, False
    while at < len(words) and count < MAX_TOKENS:
        first, word = at, words[at]
        roles, shape = word["roles"], word["shape"]
        starts_clause = at == 0 or words[at - 1]["pause"] != 0
        previous_roles = 0 if starts_clause else words[at - 1]["roles"]
        was_paired, paired = paired, False
        term = flags = 0
        if roles & AFTER_PLACE and count and not (starts_clause or previous_roles):
            tokens[count - 1]["flags"] |= SITE if tokens[count - 1]["flags"] & (NAME | PAIR) else 0
        if roles & _NO_CONTENT:
            asked |= roles & QUESTION_MARKER != 0
            if roles & NEGATION:
                negating = _NEGATION_REACH
            elif roles & LINK and negating < _NEGATION_REACH:
                negating = 0
        elif roles & NUMERAL:
            value, further = _number(words[at:])
            at += further
            term, flags = mix(1, int(min(value, _LARGEST) * 1000 + 0.5)), NUMBER
        elif roles:
            term, flags = (
                word["term"],
                PLACE if roles & KNOWN_PLACE else OUTCOME if roles & KNOWN_OUTCOME else 0,
            )
        else:
            if shape & LETTER:
                if at + 1 < len(words) and not (word["pause"] or words[at + 1]["roles"]):
                    paired = words[at + 1]["shape"] & LETTER != 0
                term = (
                    mix(word["hash"], words[at + 1]["hash"]) if paired else 0 if was_paired else word["hash"]
                )
                flags, common = PAIR, False
            else:
                term = stem(letters, word["start"], word["end"], lexicon.suffixes)
                common = find(lexicon.common, term) != NONE
            capital = shape & CAPITALISED != 0 and capitals_mark_names and not starts_clause
            flags |= _naming(shape, common, capital, previous_roles & BEFORE_PLACE != 0)

        if term:
            term &= 0x7FFFFFFF
            flags |= (negating > 0) * NEGATED
            negating = max(negating - 1, 0)
            seen = count if flags & NUMBER else 0  # A number may repeat: "2 dead, 2 hurt".
            while seen < count and tokens[seen]["term"] != term:
                seen += 1
            if seen == count:
                last = at + paired
                ends_clause = last + 1 == len(words) or words[last]["pause"] != 0
                token = tokens[count]
                token["term"], token["flags"] = term, flags | opens * OPENS
                token["before"] = 0 if starts_clause else words[first - 1]["hash"] % 255 + 1
                token["after"] = 0 if ends_clause else words[last + 1]["hash"] % 255 + 1
                plain += not flags & (ASIDE | NUMBER)
                count += 1
                opens = False
            elif not flags & ASIDE:
                tokens[seen]["flags"] = tokens[seen]["flags"] & ~ASIDE | flags & (PLACE | NEGATED)

        pause = words[at]["pause"]
        at += 1
        if pause:
            negating, opens = 0, True
        if pause >= STOP or at == len(words):
            for index in range(
                max(sentence, count - _QUESTION_REACH), count if asked or pause == QUERY else 0
            ):
                tokens[index]["flags"] |= ASKED
            sentence, asked = count, False
    return count if count >= _FEWEST_TOKENS and plain else 0
