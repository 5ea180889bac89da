"""How a post, or a source, stands towards an assertion. Bits, so one byte holds a source's every post.

The values are part of the stored format.
"""

SUPPORT = 1
DENY = 2
DOUBT = 4
COMMENT = 8
STANCES = SUPPORT | DENY | DOUBT | COMMENT

DEPENDENT = 16  # Support that is not first-hand: relayed, pasted, or stated after an influencer did.
HEDGED = 32  # Support worded with reserve: "reportedly", "unconfirmed".
PASTED = (
    64  # In the very words that another account used first: the dispute if there is one, else the support.
)
RELAYED = 128  # A denial or doubt that is someone else's, and only passed on.

DETAIL_WORD = 1 << 31  # On the hash of an assertion's word: an exact number, a name or a cause.

STANCE_NAMES = {SUPPORT: "support", DENY: "deny", DOUBT: "doubt", COMMENT: "comment"}
