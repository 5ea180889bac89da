"""The rows a window is made of. Stored fields and flag values are part of the stored format.

Posts are the record: each is one entry of SC in coordinate form, with its D and FC bits. Cells, edges and
wordings are indexes over them, kept up to date post by post and rebuilt on loading.
"""

from typing import Any, NamedTuple

from streamtd.core.compiled import inner
from streamtd.core.table import Table, View

# Flags of a post, above those that it arrives with (`streamtd.events.columns`).
SEEN = 1 << 4  # The post or its delete has arrived. A row without it only holds a parent's place.
STAND_IN = 1 << 5  # Placed by the text of a repost, since the post itself had not arrived.
COUNTS = 1 << 6  # Evidence: not late, not deleted, and not a further id of another post.
LIVE = 1 << 7  # Counts, has an assertion, and is in the window.
UNSCORED = 1 << 8  # Came during a round, so that round may not expire it.
DELETED = 1 << 9
SAMPLED = 1 << 10  # Its text is kept.
IS_HEDGED = 1 << 11
IS_PASTED = 1 << 12
IS_RELAYED = 1 << 13  # If it denies or doubts, that is no dispute of its own.

# Bits of a cell's `live` and `ever`, above the stances.
FEATURE_SHIFT = 4
OWN_DISPUTE = 1 << 6  # Not passed on from someone else.
OWN_WORDS = 1 << 7  # Nor in words that another account used first.

# An assertion's `stirred`: it needs a new verdict even if it has expired.
STIRRED = 2
STIRRED_IN_ROUND = 1

POST = (
    ("time", "<i8"),
    ("author", "<i4"),
    ("assertion", "<i4"),
    ("parent", "<i4"),  # Only while it waits for its parent, and on an edit.
    ("via", "<i4"),  # The account that it reposts.
    ("wording", "<u4"),  # Of a statement, or of a reaction that may be a dispute.
    ("flags", "<u2"),
    ("kind", "u1"),
    ("stance", "u1"),  # Towards its assertion; while it waits, its cue towards the parent.
)
POST_LINKS = (
    ("next", "<i4"),  # In its cell, or among those that wait for the same parent.
    ("waiting", "<i4"),  # The first that waits for it.
    ("earlier_repost", "<i4"),  # By the same account, of the same account.
    ("earlier_post", "<i4"),  # By the same account.
)
ACCOUNT = (("record", "<f4", (2,)), ("record_time", "<i8"))  # From assertions that are forgotten.
ACCOUNT_LINKS = (
    ("influence", "<i4"),  # The first edge to an account that it listens to.
    ("latest_post", "<i4"),
)
ASSERTION = (
    ("record", "<f4", (2,)),
    ("record_time", "<i8"),
    ("merged_into", "<i4"),
    ("flipped", "?"),  # It says the opposite of the assertion that it was merged into.
    ("stirred", "u1"),
    ("label", "u1"),
    ("thin", "?"),  # Its one text is too slight to state anything.
    ("established", "?"),  # It has had a verdict.
    ("claim", "u1"),  # As it was read in its founder's text.
    ("unquotable", "?"),  # An erased account stated it, so relayed copies may not give its text.
)
ASSERTION_COUNTS = (("posts", "<i4"), ("live", "<i4"), ("reach", "<i4"), ("samples", "u1", (4,)))
FOLLOW = (("time", "<i8"), ("since", "<i8"))  # The watermark when it was last sent, and first.
CELL = (
    ("first_claim", "<i8"),
    ("head", "<i4"),
    ("live", "u1"),  # Stances and features of its posts in the window.
    ("ever", "u1"),  # The same for all that are remembered.
    ("manner", "u1"),  # DEPENDENT, HEDGED and PASTED, as its first claim had them.
    ("stale", "?"),  # It lost a post, and has to be summed up again.
)
EDGE = (
    ("strength", "<i4"),  # Reposts in the window. A follow counts as enough of them.
    ("latest", "<i4"),  # Of its reposts.
    ("next", "<i4"),  # Of the same follower's edges.
)
WORDING = (("author", "<i4"),)


class Views(NamedTuple):
    posts: View
    accounts: View
    assertions: View
    follows: View
    cells: View
    edges: View
    wordings: View


class Tables:
    def __init__(self) -> None:
        self.posts = Table(POST, POST_LINKS)
        self.accounts = Table(ACCOUNT, ACCOUNT_LINKS)
        self.assertions = Table(ASSERTION, ASSERTION_COUNTS, page_bits=6)
        self.follows = Table(FOLLOW)  # By (follower, followee).
        self.cells = Table(derived=CELL)  # By (account, assertion).
        self.edges = Table(derived=EDGE)  # By (follower, followee).
        self.wordings = Table(derived=WORDING)  # By (assertion, wording).

    def stored(self) -> dict[str, Table]:
        return {name: getattr(self, name) for name in ("posts", "accounts", "assertions", "follows")}

    def views(self) -> Views:
        return Views(*(getattr(self, name).view for name in Views._fields))

    def reserve(self, events: int) -> Views:
        """Make room for whatever these events bring, and for every waiting post that they may release."""
        posts = len(self.posts) + events
        unentered = posts - min(posts, len(self.cells))
        return Views(
            self.posts.reserve(2 * events),
            self.accounts.reserve(2 * events),
            self.assertions.reserve(2 * events),
            self.follows.reserve(events),
            self.cells.reserve(unentered),
            self.edges.reserve(max(events, posts + len(self.follows) - len(self.edges))),
            self.wordings.reserve(events + unentered),
        )


@inner
def pair(first: int, second: int) -> int:
    """Two slots as one key, which is never zero."""
    return ((first + 1) << 32) | second


def unpair_all(keys: Any) -> tuple[Any, Any]:
    return (keys >> 32) - 1, keys & 0xFFFFFFFF


unpair = inner(unpair_all)
