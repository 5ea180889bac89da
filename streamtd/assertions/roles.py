"""The roles that a word or phrase can have. Each is a bit, and most come from one list of a `Language`."""

FILLER = 1 << 0
LINK = 1 << 1
ABSORBER = 1 << 2
CAUSE = 1 << 3
NEGATION = 1 << 4
CLOSING_NEGATION = 1 << 5
REVERSAL = 1 << 6
OPPOSITE = 1 << 7
REFUTATION = 1 << 8
DENIAL = 1 << 9
RETORT = 1 << 10
OBJECTION = 1 << 11
CRITIC = 1 << 12
DOUBTING = 1 << 13
AFFIRMATION = 1 << 14
CONFIRMATION = 1 << 15
HEDGE = 1 << 16
QUESTION_MARKER = 1 << 17
QUESTION_WORD = 1 << 18
OPEN_QUESTION = 1 << 19
CONCERN = 1 << 20
KNOWN_OUTCOME = 1 << 21
KNOWN_PLACE = 1 << 22
BEFORE_PLACE = 1 << 23
AFTER_PLACE = 1 << 24
NUMERAL = 1 << 25
VAGUE = 1 << 26
SYNONYM = 1 << 27
CHALLENGE = 1 << 28
OPINION = 1 << 29

# Given by `cues`, from the words around.
REFUTING = 1 << 30  # It calls its clause, or the whole text, false.
UNCONFIRMING = 1 << 31  # It puts the rest of its clause in question: "can't confirm".

LISTS = {
    "fillers": FILLER,
    "links": LINK,
    "absorbers": ABSORBER | FILLER,
    "causes": CAUSE | LINK,
    "negations": NEGATION,
    "closing_negations": CLOSING_NEGATION,
    "reversals": REVERSAL,
    "opposites": OPPOSITE,
    "refutations": REFUTATION,
    "denials": DENIAL,
    "retorts": RETORT,
    "objections": OBJECTION,
    "critics": CRITIC,
    "doubts": DOUBTING,
    "affirmations": AFFIRMATION,
    "confirmations": CONFIRMATION,
    "hedges": HEDGE,
    "question_markers": QUESTION_MARKER,
    "question_words": QUESTION_WORD,
    "open_questions": OPEN_QUESTION,
    "challenges": CHALLENGE,
    "concerns": CONCERN,
    "opinions": OPINION,
    "outcomes": KNOWN_OUTCOME,
    "places": KNOWN_PLACE,
    "before_places": BEFORE_PLACE,
    "after_places": AFTER_PLACE,
    "numbers": NUMERAL,
    "vague_numbers": VAGUE,
}

# These say something of the writer, and nothing of how the word is to be read.
TONES = QUESTION_WORD | CHALLENGE | CONCERN | OPINION
# A word with one of these roles is no part of what a text claims.
NO_CONTENT = (
    FILLER | LINK | NEGATION | CLOSING_NEGATION | REVERSAL | REFUTATION | CRITIC
    | AFFIRMATION | CONFIRMATION | HEDGE | QUESTION_MARKER | OPEN_QUESTION
)  # fmt: skip
