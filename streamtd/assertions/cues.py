"""What a text's cue phrases say about the claim that it answers or repeats."""

from streamtd.assertions import readings
from streamtd.assertions.letters import QUERY
from streamtd.assertions.readings import Rows
from streamtd.assertions.roles import (
    ABSORBER,
    AFFIRMATION,
    CHALLENGE,
    CLOSING_NEGATION,
    CONCERN,
    CONFIRMATION,
    CRITIC,
    DENIAL,
    DOUBTING,
    FILLER,
    HEDGE,
    LINK,
    NEGATION,
    NO_CONTENT,
    OBJECTION,
    OPEN_QUESTION,
    OPINION,
    OPPOSITE,
    QUESTION_MARKER,
    QUESTION_WORD,
    REFUTATION,
    REFUTING,
    RETORT,
    REVERSAL,
    UNCONFIRMING,
)
from streamtd.assertions.words import LETTER, PHRASE, QUERIED
from streamtd.core.compiled import inner

# Findings about a text, in the bits above those of `words.split`.
REFUTES = 1 << 8  # "It is a hoax". Holds in a statement too.
CALLS_FAKE = 1 << 9  # "Fake passports", which may or may not be about the claim.
DENIES = 1 << 10  # "Nonsense".
RETORTS = 1 << 11  # "No."
OBJECTS = 1 << 12  # "You are wrong".
DOUBTS = 1 << 13
AGREES = 1 << 14
VOUCHES = 1 << 15
HEDGES = 1 << 16
NEGATES = 1 << 17
ASKS_FOR_MORE = 1 << 18  # "Which side of the river?"
WORRIES = 1 << 19
ANSWERS_CRITICS = 1 << 20
CHALLENGES = 1 << 21  # It argues, or asks in a word or two: "But how would they know?", "What?"
OPINES = 1 << 22

DISPUTES = REFUTES | CALLS_FAKE | DENIES | RETORTS

_AGAINST = REFUTATION | DENIAL | OBJECTION | REVERSAL
_FOR = AFFIRMATION | CONFIRMATION
_SHORT_CLAUSE = 6
_NEGATION_REACH = 3  # Fillers that may stand between a negation and its cue: "not at all a hoax".


@inner
def _read_cue(clause: Rows, at: int, negated: bool, asked: bool) -> int:
    """The findings from one word that speaks for or against."""
    word = clause[at]
    roles = word["roles"]
    following = clause[at + 1] if at + 1 < len(clause) else word
    qualifies = at + 1 < len(clause) and not (
        following["roles"] & NO_CONTENT or word["shape"] & (LETTER | PHRASE)
    )
    if asked:
        return DOUBTS if roles & (REFUTATION | DENIAL | CONFIRMATION | QUESTION_WORD) else 0
    if roles & _AGAINST and negated:  # "Not a liar" vouches for nothing.
        return VOUCHES if roles & REFUTATION and not roles & REVERSAL else 0
    if roles & CONFIRMATION and negated:
        word["roles"] |= UNCONFIRMING
        return DOUBTS | HEDGES
    if roles & _FOR and not negated:  # "True" agrees only in a short clause.
        return (VOUCHES if roles & CONFIRMATION else AGREES) * (len(clause) <= _SHORT_CLAUSE)
    if roles & REFUTATION and qualifies and not roles & REVERSAL:
        return CALLS_FAKE
    if roles & (REFUTATION | REVERSAL | AFFIRMATION):
        word["roles"] |= REFUTING
        return REFUTES | (DENIES if roles & (REFUTATION | DENIAL | AFFIRMATION) else 0)
    return OBJECTS if roles & OBJECTION else DENIES


@inner
def _read_clause(clause: Rows, asked: bool, queried: bool) -> int:
    found, negation, reversal = 0, -1, -1
    for at in range(len(clause)):
        roles = clause[at]["roles"]
        if not roles:
            negation = -1
            continue
        negated = negation >= 0 and at - negation <= _NEGATION_REACH + 1
        if roles & (_AGAINST | _FOR):
            if at + 1 < len(clause) and clause[at + 1]["roles"] & CLOSING_NEGATION and not negated:
                negation, negated = at + 1, True
            found |= _read_cue(clause, at, negated, asked)
            reversal = at if roles & REVERSAL and clause[at]["roles"] & REFUTING else reversal
        elif roles & NEGATION and reversal >= 0:  # "False that it did not happen".
            clause[at]["roles"] = clause[reversal]["roles"] = FILLER
            found, reversal = found & ~(REFUTES | DENIES), -1
            continue
        if negated and roles & (_AGAINST | _FOR | ABSORBER):
            clause[negation]["roles"] = FILLER  # It is spent, and negates no claim.
        if (roles & DOUBTING and not negated) or (roles & QUESTION_WORD and (asked or queried)):
            found |= DOUBTS
        found |= HEDGES if roles & HEDGE else 0
        found |= WORRIES if roles & CONCERN else 0
        found |= OPINES if roles & OPINION else 0
        found |= CHALLENGES if roles & (CHALLENGE | NEGATION) else 0
        found |= ANSWERS_CRITICS if roles & CRITIC else 0
        found |= ASKS_FOR_MORE if roles & OPEN_QUESTION and asked else 0
        found |= NEGATES if roles & (NEGATION | CLOSING_NEGATION | OPPOSITE) else 0
        if roles & NEGATION:
            negation = at
        elif roles & (LINK | ABSORBER) or not roles & FILLER:
            negation = -1
    return found


@inner
def refutation(found: int) -> int:
    """A statement's `refutes`. One with any word of dispute in it is at least no witness."""
    disputes = found & (CALLS_FAKE | DENIES | OBJECTS) != 0 or found & (DOUBTS | HEDGES | QUERIED) == DOUBTS
    return readings.REFUTES if found & REFUTES else readings.AMBIGUOUS if disputes else 0


@inner
def read_cues(words: Rows, found: int) -> int:
    """Add the findings above to those of `words.split`, and mark the words that `signatures` has to know of."""
    # Unspaced scripts join clauses freely, so there a question mark reaches them all.
    queried = found & QUERIED != 0 and len(words) > 0 and words[0]["shape"] & LETTER != 0
    found |= CHALLENGES if len(words) <= 2 else 0
    bare, start = True, 0
    while start < len(words):
        end, asked = start, False
        while end < len(words) and (end == start or not words[end - 1]["pause"]):
            asked |= words[end]["pause"] == QUERY or words[end]["roles"] & QUESTION_MARKER != 0
            bare &= words[end]["roles"] & (FILLER | RETORT) != 0
            end += 1
        found |= QUERIED if asked else 0
        found |= _read_clause(words[start:end], asked, queried)
        negated = end - start > 1 and words[end - 2]["roles"] & NEGATION != 0
        if words[end - 1]["roles"] & RETORT and not (asked or negated):
            if end - 1 == start > 0 and words[start - 1]["pause"] == QUERY:  # "Collapsed? No."
                found |= REFUTES | DENIES
            elif bare:
                found |= RETORTS
        start = end
    return found & ~DISPUTES if found & ANSWERS_CRITICS else found
