"""A text's signature: the words that carry its claim, in order, with what the rules need to know of each."""

from streamtd.assertions.letters import QUERY, STOP, Points
from streamtd.assertions.lexicon import (
    AFFIRMATION,
    AFTER_PLACE,
    BEFORE_PLACE,
    FILLER,
    HEDGE,
    KNOWN_PLACE,
    LINK,
    NEGATION,
    NUMERAL,
    QUESTION_MARKER,
    REFUTATION,
    REVERSAL,
    stem,
)
from streamtd.assertions.readings import (
    ASIDE,
    ASKED,
    MAX_TOKENS,
    NAME,
    NEGATED,
    NUMBER,
    OPENS,
    PAIR,
    PLACE,
    Rows,
)
from streamtd.assertions.words import CAPITALISED, CLIPPED, DIGITS, LETTER, TAGGED, mix
from streamtd.core.compiled import compiled

_NO_CONTENT = FILLER | LINK | NEGATION | REVERSAL | REFUTATION | AFFIRMATION | HEDGE | QUESTION_MARKER
_NEGATION_REACH = 2  # Tokens.
_FEWEST_TOKENS = 2


@compiled
def _number(words: Rows, at: int) -> tuple[float, int]:
    """The value of "two hundred five", "2.5 million" or 三十五, and the position of its last word."""
    total, group, small = 0.0, 0.0, words[at]["value"]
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


@compiled
def sign(words: Rows, letters: Points, suffixes: Points, tokens: Rows) -> int:
    """Write the signature to `tokens` and return its length, which is 0 for a text too thin to have one."""
    capitals = 0
    for at in range(len(words)):
        capitals += words[at]["shape"] & CAPITALISED
    capitals_mark_names = capitals * 3 <= len(words) * 2

    count = sentence = negating = plain = 0
    opens, asked, paired = True, False, False
    at = 0
    while at < len(words) and count < MAX_TOKENS:
        first, word = at, words[at]
        roles, shape = word["roles"], word["shape"]
        starts_clause = at == 0 or words[at - 1]["pause"] != 0
        previous_roles = 0 if starts_clause else words[at - 1]["roles"]
        was_paired, paired = paired, False
        term = flags = reach = 0
        if roles & AFTER_PLACE and count and not starts_clause and not previous_roles & _NO_CONTENT:
            tokens[count - 1]["flags"] |= NAME if tokens[count - 1]["flags"] & NUMBER else PLACE
        if roles & _NO_CONTENT:
            negating = _NEGATION_REACH if roles & NEGATION else 0 if roles & LINK else negating
            asked |= roles & QUESTION_MARKER != 0
        elif roles & NUMERAL:
            value, at = _number(words, at)
            term, flags = mix(1, int(value * 1000 + 0.5)), NUMBER
        elif roles:
            term, flags = word["term"], PLACE if roles & KNOWN_PLACE else 0
        elif not shape & LETTER:
            term = stem(letters, word["start"], word["end"], suffixes)
        elif (
            at + 1 < len(words)
            and not (word["pause"] or words[at + 1]["roles"])
            and words[at + 1]["shape"] & LETTER
        ):
            term, flags, reach, paired = mix(word["hash"], words[at + 1]["hash"]), PAIR, 1, True
        elif not was_paired:
            term, flags = word["hash"], PAIR

        if term:
            term &= 0xFFFFFFFF
            if previous_roles & BEFORE_PLACE and not roles and (shape & CAPITALISED and capitals_mark_names):
                flags |= PLACE
            elif shape & (TAGGED | CLIPPED) and not previous_roles & BEFORE_PLACE:
                flags |= ASIDE
            elif not roles and (
                previous_roles & BEFORE_PLACE or (shape & CAPITALISED and capitals_mark_names)
            ):
                flags |= NAME
            flags |= (negating > 0) * NEGATED
            negating = max(negating - 1, 0)
            seen = 0
            while seen < count and tokens[seen]["term"] != term:
                seen += 1
            if seen == count:
                last = at + reach
                ends_clause = last + 1 == len(words) or words[last]["pause"] != 0
                token = tokens[count]
                token["term"], token["flags"] = term, flags | opens * OPENS
                token["before"] = 0 if starts_clause else words[first - 1]["hash"] % 255 + 1
                token["after"] = 0 if ends_clause else words[last + 1]["hash"] % 255 + 1
                plain += not flags & (ASIDE | NUMBER)
                count += 1
                opens = False
            elif not flags & ASIDE:
                tokens[seen]["flags"] = tokens[seen]["flags"] & ~ASIDE | flags & PLACE

        pause = words[at]["pause"]
        at += 1
        if pause:
            negating, opens = 0, True
        if pause >= STOP or at == len(words):
            for index in range(sentence, count if asked or pause == QUERY else 0):
                tokens[index]["flags"] |= ASKED
            sentence, asked = count, False
    return count if count >= _FEWEST_TOKENS and plain else 0
