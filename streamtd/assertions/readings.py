"""What was read from posts' texts. The layout is part of the stored format."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[Any]

MAX_TOKENS = 128  # A longer text is compared by its opening.

READING = np.dtype(
    [
        ("wording", "<u4"),  # Fingerprint of the normalised text; 0 for no text, or a mere comment.
        ("wording_check", "<i4"),  # 32 more bits of it, to tell apart all the texts of a scope.
        ("start", "<i4"),  # The signature is tokens[start : start + count].
        ("count", "u1"),
        ("comparable", "u1"),  # Has a signature.
        ("cue", "u1"),  # A reaction's attitude to its parent. DENIES on a statement with a negation in it.
        ("hedged", "u1"),
        ("refutes", "u1"),  # 0, REFUTES or AMBIGUOUS.
        ("claim", "u1"),  # P(it states something that could be checked), from 0 to CERTAIN.
    ]
)
CERTAIN = 250

# Cues.
NO_CUE = 0
AGREES = 1  # "Exactly".
DENIES = 2  # "It is a hoax".
OBJECTS = 3  # "You are wrong".
DOUBTS = 4  # "Source?"
VOUCHES = 5  # "I saw it".

REFUTES = 1  # It calls what it speaks of false.
AMBIGUOUS = 2  # It may do so: "fake passports seized".

TOKEN = np.dtype(
    [
        ("term", "<i4"),  # Hash of a stem, a number, or two letters of a script without spaces.
        ("before", "u1"),  # Short hashes of the neighbouring words; 0 at the edge of a clause.
        ("after", "u1"),
        ("flags", "<i2"),
    ]
)

# Flags of a token.
NEGATED = 1
ASKED = 2  # Part of a question.
NUMBER = 4
PLACE = 8
NAME = 16  # Capitalised or uncommon, so perhaps a place.
ASIDE = 32  # A hashtag, or a word that was cut short: it counts for less and contradicts nothing.
PAIR = 64  # Two letters, not a word.
OPENS = 128  # First of its clause.
SITE = 256  # A NAME that stands where a place would: after "in" or "near".
CODE = 512  # A flight, model or road: A320.
OUTCOME = 1024  # A turn in a story: dead, arrested.
DETAIL = 2048  # Could be wrong while the rest is right: an exact number, a name or a cause.
REFUTED = 4096  # In the clause that is called false.
CUT = 8192  # The last token of a text that was cut short.


@dataclass(frozen=True)
class Readings:
    rows: Rows  # READING, one per event.
    tokens: Rows  # TOKEN

    def signature(self, position: int) -> Rows:
        row = self.rows[position]
        return self.tokens[row["start"] :][: row["count"]]
