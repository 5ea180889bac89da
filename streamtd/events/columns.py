"""Events as columns: what every format is decoded into. The layout is part of the stored format."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

DEFAULT_SCOPE = "default"

# Kinds of event.
ORIGINAL = 1
REPOST = 2
QUOTE = 3
REPLY = 4
ALIAS = 5  # A further id of the post named by `parent`.
DELETE = 6
FOLLOW = 7  # `author` follows `id`.
LABEL = 8  # On the post, assertion or source named by `id`.
ERASE = 9  # The posts of `author` go, and so do any yet to come that are dated up to `time`.

# Flags of a post.
HAS_URL = 1
HAS_MEDIA = 2
EMBEDDED = 4  # Came inside another post's payload, as a retweet's original does.
ECHO = 8  # Has no parent id, yet is plainly relayed: "RT @name: ...".

# Flags of a label. With neither TRUE nor FALSE, it withdraws the earlier one.
LABEL_TRUE = 1
LABEL_FALSE = 2
ON_POST = 4
ON_ASSERTION = 8
ON_SOURCE = 16

NO_TIME = -(2**62)

EVENT = np.dtype(
    [
        ("id", "<i8"),  # The four ids are keys; an absent one is NO_KEY.
        ("author", "<i8"),
        ("parent", "<i8"),
        ("assertion", "<i8"),  # The producer's own cluster key.
        ("time", "<i8"),  # Milliseconds since 1970; NO_TIME on all but posts and some erasures.
        ("edited", "<i8"),  # When this version of a post replaced the one before; 0 on a first version.
        ("record", "<i4"),  # Position of the record that this event came from.
        ("kind", "u1"),
        ("flags", "u1"),
        ("language", "S2"),  # The platform's tag for the text, as in ISO 639-1; empty if it gave none.
    ]
)


@dataclass(frozen=True)
class Events:
    """One scope's events in order. The lists run parallel to `rows`, with "" where there is no value."""

    rows: NDArray[Any]
    ids: list[str]
    authors: list[str]
    texts: list[str]

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: NDArray[np.integer]) -> "Events":
        order = positions.tolist()
        ids, authors, texts = ([column[i] for i in order] for column in (self.ids, self.authors, self.texts))
        return Events(self.rows[positions], ids, authors, texts)


@dataclass(frozen=True)
class Decoded:
    """What became of some records. Each gave events, was skipped, or was rejected."""

    scopes: dict[str, Events]
    skipped: int  # Notices that carry no post.
    rejected: list[tuple[int, str]]  # Position of the record, and the reason.
