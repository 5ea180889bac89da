"""Similar is not the same: the rules on negation, numbers, places and swapped words."""

from streamtd.assertions.readings import (
    ASIDE,
    ASKED,
    CODE,
    NAME,
    NEGATED,
    NUMBER,
    OPENS,
    OUTCOME,
    PAIR,
    PLACE,
    SITE,
    Rows,
)
from streamtd.assertions.similarity import Shared
from streamtd.core.compiled import compiled, inner
from streamtd.core.marks import DENY, DOUBT, SUPPORT

UNRELATED = 0

_TELLING = PLACE | NAME | NUMBER
_LONG = 24  # Tokens.
_LONGEST_GAP = 4
_LONGEST_PAIR_GAP = 8

# Findings about one side of a comparison, in the bits above a token's flags.
_CONTENT = 1 << 16  # It has a word of its own that is not an aside.
_PLACE_AGREED = 1 << 17  # Some place is shared.
_NEGATES_ALONE = 1 << 18  # It negates shared words, which the other side does not.
_NEGATES_TOO = 1 << 19  # It negates shared words, as the other side does.
_NEGATES_OTHER = 1 << 20  # It negates words of its own, in a clause with shared ones.
_ASKS = 1 << 21  # Most of the shared words are in questions.
_ONLY_ASKS = 1 << 22
_NEGATES_A_DETAIL = 1 << 23  # What it alone negates is in a clause with few of the shared words.


@inner
def _survey(tokens: Rows, shared: Shared) -> int:
    """The flags of one side's unshared tokens, and the findings above."""
    found = asked = common = negated = size = hits = negation = 0
    for at in range(len(tokens)):
        flags = tokens[at]["flags"]
        size += 1
        if shared[at]:
            hits += 1
            asked += flags & ASKED != 0
            found |= _PLACE_AGREED if flags & (PLACE | SITE) else 0
        else:
            own = flags & ~OUTCOME if flags & NEGATED else flags
            found |= flags & PLACE if flags & ASIDE else own | _CONTENT
        if flags & NEGATED:
            if shared[at] & NEGATED:
                negation = _NEGATES_TOO
            elif negation != _NEGATES_TOO:
                # If the first negated word is not shared, it may be the only one that is meant.
                direct = shared[at] != 0 and (negation == 0 or hits * 2 > size)
                negation = _NEGATES_ALONE if direct or negation == _NEGATES_ALONE else _NEGATES_OTHER
        if at + 1 == len(tokens) or tokens[at + 1]["flags"] & OPENS:
            found |= negation if hits else 0
            common += hits
            negated += hits if negation == _NEGATES_ALONE else 0
            size = hits = negation = 0
    found |= _NEGATES_A_DETAIL if 0 < negated * 3 < common else 0
    return found | (asked * 2 > common) * _ASKS | (asked == common) * _ONLY_ASKS


@inner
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


@inner
def _exchanges_names(left: Rows, right: Rows) -> bool:
    """Whether they are one sentence but for who does what to whom."""
    moved = first = last = 0
    for at in range(len(left) if len(left) == len(right) else 0):
        if left[at]["term"] != right[at]["term"]:
            first, last = first if moved else at, at
            moved += 1
    named = left[first]["flags"] & _TELLING != 0 and left[last]["flags"] & _TELLING != 0
    return moved == 2 and last - first > 1 and named and left[first]["term"] == right[last]["term"]


@inner
def _gap(tokens: Rows, shared: Shared, start: int) -> tuple[int, int, int, int]:
    """The few unshared tokens that start here: the last one's position, or -1 if there is no such run;
    their flags; and the terms on either side of them within the clause, or 0."""
    opens = tokens[start]["flags"] & OPENS
    if shared[start] or tokens[start]["flags"] & ASIDE or not (opens or shared[start - 1]):
        return -1, 0, 0, 0
    last, flags, following = start, tokens[start]["flags"], 0
    while last + 1 < len(tokens) and not tokens[last + 1]["flags"] & OPENS:
        if shared[last + 1]:
            following = tokens[last + 1]["term"]
        if shared[last + 1] or tokens[last + 1]["flags"] & ASIDE:
            break
        last += 1
        flags |= tokens[last]["flags"]
    longest = _LONGEST_PAIR_GAP if flags & PAIR else _LONGEST_GAP
    preceding = 0 if opens else tokens[start - 1]["term"]
    return last if last - start < longest else -1, flags, preceding, following


@compiled
def swaps_a_word(left: Rows, right: Rows, shared: Shared) -> bool:
    """Whether the two put different words in one spot. Often that is the only sign of another place,
    person or outcome."""
    left_shared, right_shared = shared[0], shared[1]
    for i in range(len(left)):
        left_last, left_flags, preceding, following = _gap(left, left_shared, i)
        for j in range(len(right) if left_last >= 0 else 0):
            right_last, right_flags, right_preceding, right_following = _gap(right, right_shared, j)
            if right_last < 0:
                continue
            aligned = preceding == right_preceding and following == right_following
            if preceding or following:
                named = left_flags & (_TELLING | PAIR) != 0 and right_flags & (_TELLING | PAIR) != 0
                same_before = left[i]["before"] == right[j]["before"]
                same_after = left[left_last]["after"] == right[right_last]["after"]
                if (aligned and named) or (
                    same_before and same_after and (right_preceding or right_following)
                ):
                    return True
            elif aligned and i == j == left_last == right_last == 0 and left_flags & right_flags & NAME:
                return True  # A dateline. Other clauses of their own are the posters' remarks.
    return False


@compiled
def stance_towards(claim: Rows, claim_refutes: bool, post: Rows, post_refutes: bool, shared: Shared) -> int:
    """How a post stands towards a similar claim: SUPPORT, DENY, DOUBT or UNRELATED."""
    ours, theirs = _survey(claim, shared[0]), _survey(post, shared[1])
    either = ours | theirs
    if ours & theirs & (NUMBER | CODE) or _counts_differ(claim, post) or _exchanges_names(claim, post):
        return UNRELATED
    # Against a place that the other text lacks, any name of its own is suspect.
    placelike = PLACE | SITE | (NAME if either & (PLACE | SITE) and not either & _PLACE_AGREED else 0)
    if ours & placelike and theirs & placelike:
        return UNRELATED
    if (ours & _NEGATES_OTHER and theirs & _CONTENT) or (theirs & _NEGATES_OTHER and ours & _CONTENT):
        return UNRELATED  # "has not buckled" may or may not answer "has collapsed".
    if not post_refutes and (theirs & _ONLY_ASKS or theirs & ~ours & _ASKS):
        return DOUBT
    if claim_refutes != post_refutes and either & _NEGATES_TOO:
        return UNRELATED  # "Fake! Nobody died" may repeat "nobody died" to dispute it, or to agree.
    long = min(len(claim), len(post)) > _LONG
    if long and either & _NEGATES_ALONE and ours & theirs & _CONTENT and not (claim_refutes or post_refutes):
        return UNRELATED  # Two tellings of a long story may differ in a negation that is beside the point.
    if either & _NEGATES_A_DETAIL and not (claim_refutes or post_refutes):
        return UNRELATED  # "It has collapsed, no injuries" neither repeats nor denies "it has collapsed, injuries".
    # "Fake! It has not collapsed" says no twice, and means it once.
    claim_negative = claim_refutes or ours & _NEGATES_ALONE != 0
    post_negative = post_refutes or theirs & _NEGATES_ALONE != 0
    if claim_negative != post_negative:
        return DENY
    return UNRELATED if either & OUTCOME and not long else SUPPORT  # "Shot" is no support for "shot dead".
