"""The rows a window is made of. Stored fields and flag values are part of the stored format.

A post's row holds what was posted. Its placement holds what we concluded, and is its entry of SC in coordinate
form, with its D and FC bits. Links, edges and wordings are indexes, which are rebuilt on loading.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.core.compiled import inner
from streamtd.core.table import Layout, Rows, Table, View

NEVER = 2**62
MINUTE = 60_000

POST = Layout(
    stored=(
        ("time", "<i8"),
        ("parent", "<i8"),  # The key of the post that it reacts to, or is a further id of.
        ("author", "<i4"),
        ("wording", "<u4"),  # Of a statement, or of a reaction that may be a dispute.
        ("flags", "<u2"),
        ("kind", "u1"),  # 0 until it has arrived.
        ("cue", "u1"),
    ),
    derived=(
        ("waiting", "<i4"),  # The first post that waits for it to be placed.
        ("earlier_post", "<i4"),  # By the same account.
    ),
)
# Flags of a post, above those that it arrives with (`streamtd.events.columns`).
SEEN = 1 << 4  # The post or its delete has arrived. A row without it only holds a parent's place.
COUNTS = 1 << 5  # Evidence: not late, not deleted, and not a further id or a former version of another post.
DELETED = 1 << 6
HEDGES = 1 << 7
CUT = 1 << 8  # It left the window early, for lack of room.

PLACEMENT = Layout(
    stored=(
        ("assertion", "<i4"),
        ("via", "<i4"),  # The account that it reposts, until a sweep finds it out of the window.
        ("manner", "<u2"),
        ("stance", "u1"),
    ),
    derived=(
        ("next", "<i4"),  # Of its assertion's posts, or of those that wait for the same parent.
        ("earlier_repost", "<i4"),  # By the same account, of the same account.
    ),
)
# A placement's manner. It also has HAS_URL, HAS_MEDIA and HEDGES, whether the post's own or its parent's.
STAND_IN = 1 << 2  # Placed by the text of a repost, since the post itself had not arrived.
SAMPLED = 1 << 3  # Its text is kept.
IS_PASTED = 1 << 4
IS_RELAYED = 1 << 5  # If it denies or doubts, that is no dispute of its own.
PROMPTED = 1 << 6  # An account that influences its author had made the claim first, as a sweep found.
CREDITED = 1 << 8  # Its assertion is closed, and went into its author's record through this post.
REVISED = 1 << 9  # An edit has changed its assertion or its stance.

ASSERTION = Layout(
    stored=(
        ("record", "<f4", (2,)),  # The true and false mass that it gave each supporter's record ...
        ("closed_at", "<i4"),  # ... in this minute.
        ("merged_into", "<i4"),
        ("flipped", "?"),  # It says the opposite of the assertion that it was merged into.
        ("closed", "?"),
        ("revised", "u1"),
        ("label", "u1"),
        ("thin", "?"),  # Its one text is too slight to state anything.
        ("established", "?"),  # It gets a verdict, however few of its posts are left.
        ("claim", "u1"),  # As it was read in its founder's text.
        ("unquotable", "?"),  # An erased account stated it, so relayed copies may not give its text.
        ("listed", "?"),  # Its samples have a list of their own: see `samples`.
    ),
    derived=(
        ("head", "<i4"),  # Its latest placement.
        ("posts", "<i4"),  # Those that count.
        ("samples", "u1", (3,)),
        ("journalled", "?"),
    ),
)
# An assertion's `revised`: its verdict has to be published again, whatever its probability.
DUE, DUE_IN_THIS_ROUND = 2, 1

ACCOUNT_LINKS = (
    ("influence", "<i4"),  # The first edge to an account that it listens to.
    ("latest_post", "<i4"),
)
RECORD = (("record", "<f4", (2,)), ("minute", "<i4"))  # True and false mass from closed assertions.
FOLLOW = (("time", "<i8"), ("since", "<i8"))  # The watermark when it was last sent, and first.
EDIT = (("time", "<i8"), ("formers", "<i4"))  # Of the latest version; and how many earlier ones have a row.
ERASURE = (("time", "<i8"),)
EDGE = (
    ("latest", "<i4"),  # Of its reposts.
    ("next", "<i4"),  # Of the same follower's edges.
)
WORDING = (("post", "<i4"),)  # The first in those words.


class Views(NamedTuple):
    """The tables as compiled loops see them."""

    posts: View
    placements: Rows
    accounts: View
    assertions: View
    follows: View
    records: View
    edits: View
    erasures: View
    edges: View
    wordings: View
    waiting: NDArray[np.int64]  # One number: the posts that wait for a parent.
    half_life: float  # Of a record, in minutes.
    min_reach: int  # The accounts that establish an assertion as soon as they are there.


class Tables:
    """Private to this package, whose modules each keep up one aspect of it."""

    def __init__(self, half_life: int, min_reach: int) -> None:
        self.posts = Table(*POST, annex=PLACEMENT)
        self.accounts = Table(derived=ACCOUNT_LINKS)
        self.assertions = Table(*ASSERTION)
        self.follows = Table(FOLLOW)  # By (follower, followee).
        self.records = Table(RECORD, page_bits=6)  # By an account's key, since they outlast its row.
        self.edits = Table(EDIT)  # By a post's key.
        self.erasures = Table(ERASURE)  # By an account's key.
        self.edges = Table(derived=EDGE)  # By (follower, followee).
        self.wordings = Table(derived=WORDING)  # By (assertion, wording).
        self.waiting = np.zeros(1, np.int64)
        self.half_life, self._min_reach = half_life / MINUTE, min_reach

    @property
    def placements(self) -> Rows:
        """By the slots of `posts`. A free one is all zero."""
        return self.posts.annex[: len(self.posts.rows)]

    @property
    def nbytes(self) -> int:
        return sum(table.nbytes for table in (*self.stored().values(), self.edges, self.wordings))

    def stored(self) -> dict[str, Table]:
        names = ("posts", "accounts", "assertions", "follows", "records", "edits", "erasures")
        return {name: getattr(self, name) for name in names}

    def views(self) -> Views:
        posts, *others = (table.view for table in (*self.stored().values(), self.edges, self.wordings))
        return Views._make((posts, self.posts.annex, *others, self.waiting, self.half_life, self._min_reach))

    def reserve_indexes(self, reposts: int, wordings: int) -> Views:
        """Make room for so many to be placed, and for every waiting post that they may release."""
        self.edges.reserve(reposts + int(self.waiting[0]))
        self.wordings.reserve(2 * (wordings + int(self.waiting[0])))
        return self.views()


def pair_all(first: Any, second: Any) -> Any:
    """Two slots as one key, which is never zero. Of arrays too, if `first` has 64 bits."""
    return ((first + 1) << 32) | second


def unpair_all(keys: Any) -> tuple[Any, Any]:
    return (keys >> 32) - 1, keys & 0xFFFFFFFF


def version_keys(post: Any, version: Any) -> Any:
    """The key that stands for one version of a post, or for the post itself at version 0. Of arrays too."""
    return post ^ ((version & 0xFFFFFFFF) * 0x4F6CDD1D) ^ ((version >> 32) << 52)


pair, unpair, version_key = inner(pair_all), inner(unpair_all), inner(version_keys)
