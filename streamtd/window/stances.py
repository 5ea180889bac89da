"""A reaction's stance towards an assertion."""

from streamtd.assertions.readings import NO_CUE
from streamtd.core.compiled import inner
from streamtd.core.marks import COMMENT, DENY, DOUBT, SUPPORT
from streamtd.events.columns import ALIAS, REPLY, REPOST

# By cue: the stance of a reaction to a parent that supports, denies, doubts or only comments.
_STANCES = (
    (COMMENT, COMMENT, COMMENT, COMMENT),  # No cue.
    (SUPPORT, DENY, COMMENT, COMMENT),  # "Exactly".
    (DENY, COMMENT, DENY, COMMENT),  # "It is a hoax". Said to a denial, it may mean either.
    (DENY, SUPPORT, SUPPORT, COMMENT),  # "You are wrong".
    (DOUBT, COMMENT, DOUBT, COMMENT),  # "Source?"
    (SUPPORT, COMMENT, SUPPORT, COMMENT),  # "I saw it".
)


@inner
def compose(kind: int, cue: int, parent: int) -> int:
    """From its cue towards a parent that has stance `parent`."""
    if kind in (REPOST, ALIAS) or (cue == NO_CUE and kind != REPLY):
        return parent
    return _STANCES[cue][0 if parent == SUPPORT else 1 if parent == DENY else 2 if parent == DOUBT else 3]


@inner
def opposite(stance: int) -> int:
    return DENY if stance == SUPPORT else SUPPORT if stance == DENY else stance
