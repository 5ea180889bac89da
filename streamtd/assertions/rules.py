"""Similar is not the same: the rules on negation, details, numbers, places and swapped words."""

from streamtd.assertions.readings import (
    AMBIGUOUS,
    ASIDE,
    ASKED,
    CODE,
    CUT,
    DETAIL,
    NAME,
    NEGATED,
    NUMBER,
    OPENS,
    OUTCOME,
    PAIR,
    PLACE,
    REFUTED,
    REFUTES,
    SITE,
    Rows,
)
from streamtd.assertions.similarity import Shared
from streamtd.core.compiled import inner
from streamtd.core.marks import DENY, DOUBT, SUPPORT

UNRELATED = 0

_TELLING = PLACE | NAME | NUMBER
_NAMED = PLACE | NAME
_SHORTEST_CLAIM = 3  # Tokens.
_LONG = 24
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
_ASKS_MORE = 1 << 23  # Such a question has words of its own too.
_NEGATES_A_DETAIL = 1 << 24  # What it alone negates is in a clause with few of the shared words.
_DENIES_OTHER = 1 << 25  # Much of the clause that it negates or refutes is its own.
_OWN_CLAUSE = 1 << 26  # It has a clause, long enough to be a claim, in which nothing is shared.
_OWN_SUBJECT = 1 << 27  # It has several words of its own, and shares only names and asides.
_MOSTLY_OWN = 1 << 28  # Less than half of it is shared.
_PARTLY_OWN = 1 << 29  # Less than three quarters.
_DENIES_MORE = 1 << 30  # The clause that it negates or refutes has words of its own.


@inner
def _survey(tokens: Rows, shared: Shared) -> int:
    """The flags of one side's unshared tokens, and the findings above."""
    found = asked = common = negated = own_words = plain_hits = 0
    size = hits = negation = 0  # In the clause.
    for at in range(len(tokens)):
        flags = tokens[at]["flags"]
        size += not flags & ASIDE or shared[at] != 0
        if shared[at]:
            hits += 1
            plain_hits += not (flags & shared[at] & (_TELLING | CODE) or flags & shared[at] & ASIDE)
            asked += flags & ASKED != 0
            found |= _PLACE_AGREED if flags & (PLACE | SITE) else 0
        else:
            own = flags & ~OUTCOME if flags & NEGATED else flags
            found |= flags & PLACE if flags & ASIDE else own | _CONTENT
            own_words += not flags & ASIDE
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
            if negation == _NEGATES_ALONE:
                negated += hits
            if negation == _NEGATES_ALONE or (flags & REFUTED and size > 1):
                found |= _DENIES_OTHER if hits * 3 < size * 2 else _DENIES_MORE if hits < size else 0
            found |= _ASKS_MORE if flags & ASKED and 0 < hits < size and not flags & PAIR else 0
            found |= _OWN_CLAUSE if not (hits or flags & PAIR) and size >= _SHORTEST_CLAIM else 0
            size = hits = negation = 0
    found |= _NEGATES_A_DETAIL if 0 < negated * 2 < common else 0
    found |= _OWN_SUBJECT if own_words >= _SHORTEST_CLAIM and plain_hits < 2 else 0
    found |= (own_words > common) * _MOSTLY_OWN | (own_words * 3 > common) * _PARTLY_OWN
    return found | (asked * 2 > common) * _ASKS | (asked == common) * _ONLY_ASKS


@inner
def _adds_a_detail(tokens: Rows, shared: Shared, other: Rows) -> bool:
    """Whether it gives a number, name or cause that the other lacks. A fuller name is the same name."""
    end = len(tokens)
    while other[len(other) - 1]["flags"] & CUT and not shared[end - 1]:
        end -= 1  # The other may have gone on to say the same.
    for at in range(end):
        flags = tokens[at]["flags"]
        if flags & DETAIL and not (shared[at] or flags & ASIDE):
            follows = at > 0 and not flags & OPENS and shared[at - 1] and tokens[at - 1]["flags"] & _NAMED
            leads = (
                at + 1 < len(tokens)
                and shared[at + 1]
                and tokens[at + 1]["flags"] & (_NAMED | OPENS) in (NAME, PLACE)
            )
            if not (flags & _NAMED and (follows or leads)):
                return True
    return False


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


@inner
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


@inner
def share_only_trimmings(claim: Rows, post: Rows, shared: Shared) -> bool:
    """Whether what they have in common is a byline, a footer or a run of hashtags."""
    return _survey(claim, shared[0]) & _survey(post, shared[1]) & (_OWN_CLAUSE | _OWN_SUBJECT) != 0


@inner
def _tell_of_different_things(claim: Rows, post: Rows, ours: int, theirs: int) -> bool:
    either = ours | theirs
    if ours & theirs & (NUMBER | CODE) or _counts_differ(claim, post) or _exchanges_names(claim, post):
        return True
    # Against a place that the other text lacks, any name of its own is suspect.
    placelike = PLACE | SITE | (NAME if either & (PLACE | SITE) and not either & _PLACE_AGREED else 0)
    return ours & placelike != 0 and theirs & placelike != 0


@inner
def stance_towards(claim: Rows, claim_refutes: int, post: Rows, post_refutes: int, shared: Shared) -> int:
    """How a post stands towards a similar claim: SUPPORT, DENY, DOUBT or UNRELATED."""
    ours, theirs = _survey(claim, shared[0]), _survey(post, shared[1])
    either, long = ours | theirs, min(len(claim), len(post)) > _LONG
    if _tell_of_different_things(claim, post, ours, theirs) or (either & _DENIES_OTHER and not long):
        return UNRELATED
    if (ours & _NEGATES_OTHER and theirs & _CONTENT) or (theirs & _NEGATES_OTHER and ours & _CONTENT):
        return UNRELATED  # "has not buckled" may or may not answer "has collapsed".
    if post_refutes == AMBIGUOUS and not claim_refutes and theirs & ~ours & _NEGATES_ALONE:
        post_refutes = (
            0  # "Correction: it has not sunk" denies it by the negation, whatever the rest may mean.
        )
    if (claim_refutes == AMBIGUOUS or post_refutes == AMBIGUOUS) and not long:
        if not (claim_refutes and post_refutes):
            return UNRELATED
        claim_refutes = post_refutes = 0  # Both speak of the same fake thing.
    refuted, refuting = claim_refutes == REFUTES, post_refutes == REFUTES
    if ours & _ASKS and not (theirs & _ASKS or refuted or long):
        return UNRELATED  # A question claims nothing that a statement could support.
    if not refuting and theirs & ~ours & (_ASKS | _ONLY_ASKS):
        return UNRELATED if theirs & _ASKS_MORE else DOUBT  # "Why did it collapse?" takes the claim as given.
    if refuted != refuting and either & _NEGATES_TOO:
        return UNRELATED  # "Fake! Nobody died" may repeat "nobody died" to dispute it, or to agree.
    if either & _NEGATES_ALONE and not (refuted or refuting):
        if long and ours & theirs & _CONTENT:
            return (
                UNRELATED  # Two tellings of a long story may differ in a negation that is beside the point.
            )
        if either & (_NEGATES_A_DETAIL | _DENIES_OTHER):
            return UNRELATED  # "It has collapsed, no injuries" neither repeats nor denies "it has collapsed, injuries".
    # "Fake! It has not collapsed" says no twice, and means it once.
    claim_denies = refuted or ours & _NEGATES_ALONE != 0
    if claim_denies != (refuting or theirs & _NEGATES_ALONE != 0):
        # Only the same claim can be denied: the looser the denial, the more of the claim it has to repeat.
        denial, denied = (ours, theirs) if claim_denies else (theirs, ours)
        return (
            UNRELATED
            if denied & (_PARTLY_OWN if denial & _DENIES_MORE else _MOSTLY_OWN) and not long
            else DENY
        )
    if long:
        return SUPPORT
    # "Shot" is no support for "shot dead", and a wrong count of the dead must not make "shot" false.
    differs = (
        either & OUTCOME or _adds_a_detail(claim, shared[0], post) or _adds_a_detail(post, shared[1], claim)
    )
    return UNRELATED if differs else SUPPORT
