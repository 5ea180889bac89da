"""What a text's cue phrases say about the claim that it answers or repeats."""

from streamtd.assertions.letters import QUERY
from streamtd.assertions.lexicon import (
    AFFIRMATION,
    DENIAL,
    DOUBTING,
    FILLER,
    HEDGE,
    LINK,
    NEGATION,
    QUESTION_MARKER,
    QUESTION_WORD,
    REFUTATION,
    RETORT,
    REVERSAL,
)
from streamtd.assertions.readings import Rows
from streamtd.assertions.words import LETTER
from streamtd.core.compiled import inner
from streamtd.core.marks import DENY, DOUBT, SUPPORT

_DISPUTE = REFUTATION | DENIAL
_SHORT_CLAUSE = 6
_NEGATION_REACH = 3  # Fillers that may stand between a negation and its cue: "not at all a hoax".


@inner
def read_cues(words: Rows, queried: bool) -> tuple[int, bool, bool, bool]:
    """The attitude to a parent, and whether the text hedges, refutes and holds a negation.

    A negation that is spent on a cue ("not fake") becomes a filler, so that it negates no claim.
    """
    denies = doubts = affirms = hedged = refutes = negative = False
    spaced = bare = True
    start = 0
    while start < len(words):
        end, asked = start, False
        while end < len(words) and (end == start or not words[end - 1]["pause"]):
            asked |= words[end]["pause"] == QUERY or words[end]["roles"] & QUESTION_MARKER != 0
            end += 1
        negation, reversal = -1, False
        for at in range(start, end):
            roles = words[at]["roles"]
            negated = negation >= 0 and at - negation <= _NEGATION_REACH + 1
            if roles & (_DISPUTE | AFFIRMATION | REVERSAL):
                against = (roles & (_DISPUTE | REVERSAL) != 0) != negated
                if negated:
                    words[negation]["roles"] = FILLER
                if asked:
                    doubts = True
                elif against:
                    reversal |= roles & REVERSAL != 0
                    denies |= roles & (_DISPUTE | AFFIRMATION) != 0
                    refutes |= roles & (REFUTATION | AFFIRMATION) != 0
                else:
                    # "Not a liar" vouches for nothing, and "true" does only in a short clause.
                    affirms |= not roles & (DENIAL | REVERSAL) and end - start <= _SHORT_CLAUSE
            elif roles & NEGATION and reversal:
                words[at]["roles"], reversal = FILLER, False  # "False that it did not happen".
                continue
            doubts |= (roles & DOUBTING != 0 and not negated) or (queried and roles & QUESTION_WORD != 0)
            if roles & RETORT and at == end - 1 and not (asked or negated):
                answers = at == start > 0 and words[at - 1]["pause"] == QUERY  # "Collapsed? No."
                denies |= bare or answers
                refutes |= answers
            bare &= roles & (FILLER | RETORT) != 0
            spaced &= not words[at]["shape"] & LETTER
            hedged |= roles & HEDGE != 0
            if roles & NEGATION:
                negation, negative = at, True
            elif roles & LINK or not roles & FILLER:
                negation = -1
        refutes |= reversal
        start = end
    doubts |= queried and spaced  # Most Chinese questions are rhetorical, so there the words decide.
    cue = DENY if denies else DOUBT if doubts else SUPPORT if affirms else 0
    return cue, hedged, refutes, negative or refutes
