"""A text's signature: the words that carry its claim, in order, with what the rules need to know of each."""

from streamtd.assertions.cues import HEDGES
from streamtd.assertions.letters import QUERY, STOP
from streamtd.assertions.readings import (
    ASIDE,
    ASKED,
    CODE,
    CUT,
    DETAIL,
    MAX_TOKENS,
    NAME,
    NEGATED,
    NUMBER,
    OPENS,
    OUTCOME,
    PAIR,
    PLACE,
    REFUTED,
    SITE,
    Rows,
)
from streamtd.assertions.roles import (
    ABSORBER,
    AFTER_PLACE,
    BEFORE_PLACE,
    CAUSE,
    CLOSING_NEGATION,
    KNOWN_OUTCOME,
    KNOWN_PLACE,
    LINK,
    NEGATION,
    NO_CONTENT,
    NUMERAL,
    OPEN_QUESTION,
    OPPOSITE,
    QUESTION_MARKER,
    REFUTING,
    TONES,
    UNCONFIRMING,
    VAGUE,
)
from streamtd.assertions.words import CAPITALISED, CLIPPED, CODED, COMMON, DIGITS, LETTER, TAGGED, mix
from streamtd.core.compiled import inner

_NEGATION_REACH = 2  # Tokens.
_QUESTION_REACH = 24  # Chinese joins whole statements to a closing question with commas.
_FEWEST_TOKENS = 2
_LARGEST = 1e15
_OPEN_QUESTION_TERM = 1  # Stands for what a question asks: no statement shares it.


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
        return ASIDE if shape & TAGGED else CODE | DETAIL
    detail = DETAIL if capital and not common else 0
    if located and (capital or not common) and not shape & (DIGITS | CLIPPED):
        return (PLACE if capital else SITE | NAME) | (0 if shape & TAGGED else detail)
    if shape & (TAGGED | CLIPPED):
        return ASIDE
    return NAME | detail if capital or not (common or shape & (LETTER | DIGITS)) else 0


@inner
def _flag(tokens: Rows, start: int, end: int, flag: int) -> None:
    for index in range(start, end):
        tokens[index]["flags"] |= flag


@inner
def sign(words: Rows, capitalises_nouns: bool, found: int, tokens: Rows) -> tuple[int, bool]:
    """Write the signature to `tokens`. Returns its length, which is 0 for a text too thin to have one, and
    whether the text both states a word and negates it."""
    capitals = 0
    for at in range(len(words)):
        capitals += words[at]["shape"] & CAPITALISED
    # Not so in Title Case or when shouting.
    capitals_mark_names = capitals * 3 <= len(words) * 2 and not capitalises_nouns

    count = sentence = clause = negating = plain = at = 0
    onward = in_clause = in_sentence = 0  # Flags for the rest of the clause; roles that were met in each.
    paired = wavers = clipped = False
    while at < len(words) and count < MAX_TOKENS:
        first, word = at, words[at]
        roles, shape = word["roles"], word["shape"]
        starts_clause = at == 0 or words[at - 1]["pause"] != 0
        previous_roles = 0 if starts_clause else words[at - 1]["roles"]
        was_paired, paired = paired, False
        term = flags = 0
        in_clause |= roles
        clipped |= shape & CLIPPED != 0
        if roles & AFTER_PLACE and count and not (starts_clause or previous_roles):
            tokens[count - 1]["flags"] |= SITE if tokens[count - 1]["flags"] & (NAME | PAIR) else 0
        if roles & NO_CONTENT:
            onward |= (DETAIL if roles & CAUSE else 0) | (ASKED if roles & UNCONFIRMING else 0)
            ends_clause = at + 1 == len(words) or word["pause"] != 0
            if roles & CLOSING_NEGATION and (ends_clause or not roles & NEGATION):
                _flag(tokens, max(clause, count - _NEGATION_REACH), count, NEGATED)
            elif roles & NEGATION:
                negating = _NEGATION_REACH
            elif roles & LINK and negating < _NEGATION_REACH:
                negating = 0
        elif roles & NUMERAL:
            value, further = _number(words[at:])
            at += further
            term, flags = mix(1, int(min(value, _LARGEST) * 1000 + 0.5)), NUMBER
            flags |= DETAIL if value != 1 and not (roles & VAGUE or shape & TAGGED) else 0
        elif roles & ~TONES:
            term = word["term"]
            if roles & KNOWN_PLACE:
                flags = PLACE if shape & TAGGED else PLACE | DETAIL
            flags |= (OUTCOME if roles & KNOWN_OUTCOME else 0) | (NEGATED if roles & OPPOSITE else 0)
        else:
            if shape & LETTER and not roles:
                if at + 1 < len(words) and not (word["pause"] or words[at + 1]["roles"]):
                    paired = words[at + 1]["shape"] & LETTER != 0
                term = (
                    mix(word["hash"], words[at + 1]["hash"]) if paired else 0 if was_paired else word["hash"]
                )
                flags, common = PAIR, False
            else:
                term = word["term"]
                common = roles != 0 or shape & COMMON != 0
            capital = shape & CAPITALISED != 0 and capitals_mark_names and not starts_clause
            flags |= _naming(shape, common, capital, previous_roles & BEFORE_PLACE != 0)

        if term:
            term &= 0x7FFFFFFF
            flags = (flags | onward) ^ (negating > 0) * NEGATED
            negating = max(negating - 1, 0)
            seen = count if flags & NUMBER else 0  # A number may repeat: "2 dead, 2 hurt".
            while seen < count and tokens[seen]["term"] != term:
                seen += 1
            if seen == count:
                last = at + paired
                ends_clause = last + 1 == len(words) or words[last]["pause"] != 0
                token = tokens[count]
                token["term"], token["flags"] = term, flags | (count == clause) * OPENS
                token["before"] = 0 if starts_clause else words[first - 1]["hash"] % 255 + 1
                token["after"] = 0 if ends_clause else words[last + 1]["hash"] % 255 + 1
                plain += not flags & (ASIDE | NUMBER)
                count += 1
            elif not flags & ASIDE:
                earlier = tokens[seen]["flags"]
                if flags & ~earlier & NEGATED and not (earlier & (ASKED | ASIDE | PAIR) or found & HEDGES):
                    wavers, flags = True, flags & ~NEGATED  # "The bridge is down. No bridge is safe."
                tokens[seen]["flags"] = earlier & ~ASIDE | flags & (PLACE | NEGATED)

        pause = words[at]["pause"]
        at += 1
        if pause or at == len(words):
            _flag(tokens, clause, count, REFUTED if in_clause & REFUTING else 0)
            in_sentence |= in_clause
            negating = onward = in_clause = 0
            clause = count
        if pause >= STOP or at == len(words):
            if pause == QUERY or in_sentence & QUESTION_MARKER:
                if in_sentence & (OPEN_QUESTION | ABSORBER) and sentence < count < min(
                    len(tokens), MAX_TOKENS
                ):
                    token = tokens[count]
                    token["term"], token["flags"], token["before"], token["after"] = (
                        _OPEN_QUESTION_TERM,
                        0,
                        0,
                        0,
                    )
                    clause = count = count + 1
                _flag(tokens, max(sentence, count - _QUESTION_REACH), count, ASKED)
            sentence, in_sentence = count, 0
    if count and (clipped or at < len(words)):
        tokens[count - 1]["flags"] |= CUT
    return count if count >= _FEWEST_TOKENS and plain else 0, wavers
