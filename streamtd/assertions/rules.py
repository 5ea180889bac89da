"""Similar is not the same: the rules on negation, numbers, places and swapped words."""

from streamtd.assertions.readings import ASIDE, ASKED, NAME, NEGATED, NUMBER, OPENS, PAIR, PLACE, Rows
from streamtd.assertions.similarity import Shared
from streamtd.core.compiled import compiled
from streamtd.core.marks import DENY, DOUBT, SUPPORT

UNRELATED = 0

_CONTENT = 1 << 15  # Among the flags of unshared tokens: there is one that is not an aside.


@compiled
def _survey(tokens: Rows, shared: Shared) -> tuple[int, bool, bool, bool]:
    """One side of a comparison: the flags of its unshared tokens; whether it negates the shared ones,
    negates something else in the same breath, and only asks about them."""
    own = asked = common = 0
    negative = stray = clause_shared = clause_negative = clause_stray = False
    for at in range(len(tokens)):
        flags = tokens[at]["flags"]
        if shared[at]:
            common += 1
            asked += flags & ASKED != 0
            clause_shared = True
            clause_negative |= flags & NEGATED != 0
        else:
            own |= flags & PLACE if flags & ASIDE else flags | _CONTENT
            clause_stray |= flags & NEGATED != 0
        if at + 1 == len(tokens) or tokens[at + 1]["flags"] & OPENS:
            negative ^= clause_negative
            stray |= clause_stray and clause_shared and not clause_negative
            clause_shared = clause_negative = clause_stray = False
    return own, negative, stray, asked * 2 > common


@compiled
def _counts_differ(left: Rows, right: Rows) -> bool:
    """Whether a word follows different numbers, as in "2 dead, 5 hurt" and "5 dead, 2 hurt"."""
    for i in range(1, len(left)):
        if left[i - 1]["flags"] & NUMBER and not left[i]["flags"] & OPENS:
            for j in range(1, len(right)):
                counted = right[j - 1]["flags"] & NUMBER and not right[j]["flags"] & OPENS
                if (
                    counted
                    and left[i]["term"] == right[j]["term"]
                    and left[i - 1]["term"] != right[j - 1]["term"]
                ):
                    return True
    return False


@compiled
def _short_run(tokens: Rows, shared: Shared, start: int) -> int:
    """The last of the few unshared tokens that start here, or -1 if there is no such run."""
    if shared[start] or (start and not shared[start - 1] and not tokens[start]["flags"] & OPENS):
        return -1
    last = start
    while last + 1 < len(tokens) and not shared[last + 1] and not tokens[last + 1]["flags"] & OPENS:
        last += 1
    longest = 8 if tokens[start]["flags"] & PAIR else 2
    whole_clause = tokens[start]["flags"] & OPENS and (
        last + 1 == len(tokens) or tokens[last + 1]["flags"] & OPENS
    )
    return -1 if last - start >= longest or whole_clause or tokens[start]["flags"] & ASIDE else last


@compiled
def swaps_a_word(left: Rows, right: Rows, shared: Shared) -> bool:
    """Whether the two put different words between the same neighbours. Often that is the only sign of
    another place, person or outcome."""
    left_shared, right_shared = shared[0], shared[1]
    for i in range(len(left)):
        left_last = _short_run(left, left_shared, i)
        for j in range(len(right) if left_last >= 0 else 0):
            if left[i]["before"] == right[j]["before"]:
                right_last = _short_run(right, right_shared, j)
                if right_last >= 0 and left[left_last]["after"] == right[right_last]["after"]:
                    return True
    return False


@compiled
def stance_towards(claim: Rows, claim_refutes: bool, post: Rows, post_refutes: bool, shared: Shared) -> int:
    """How a post stands towards a similar claim: SUPPORT, DENY, DOUBT or UNRELATED."""
    claim_own, claim_negative, claim_stray, _ = _survey(claim, shared[0])
    post_own, post_negative, post_stray, asks = _survey(post, shared[1])
    if claim_own & post_own & NUMBER or _counts_differ(claim, post):
        return UNRELATED
    if (claim_own | post_own) & PLACE and claim_own & (PLACE | NAME) and post_own & (PLACE | NAME):
        return UNRELATED
    if (claim_stray and post_own & _CONTENT) or (post_stray and claim_own & _CONTENT):
        return UNRELATED  # "has not fallen" may or may not answer "has collapsed".
    if asks and not post_refutes:
        return DOUBT
    # "Fake! It has not collapsed" says no twice, and means it once.
    return DENY if (claim_negative or claim_refutes) != (post_negative or post_refutes) else SUPPORT
