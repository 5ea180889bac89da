"""Moving one assertion's posts into another."""

import numpy as np

from streamtd.core.marks import DENY, SUPPORT
from streamtd.core.table import NONE
from streamtd.window.layout import Tables
from streamtd.window.revising import ChangeSet, follow_links, moves_of, revise

Merge = tuple[int, int, bool]  # Keys of the absorbed and the surviving assertion; whether they are opposites.


def merge(tables: Tables, absorbed_key: int, survivor_key: int, flipped: bool) -> ChangeSet | None:
    """None unless both assertions still stand."""
    assertions = tables.assertions.rows
    absorbed, survivor = slots = tables.assertions.find(np.array([absorbed_key, survivor_key]))
    if NONE in slots or absorbed == survivor or (assertions["merged_into"][slots] != NONE).any():
        return None
    posts = follow_links(tables.placements["next"], assertions["head"][[absorbed]])[::-1]
    # Listed oldest first, each is at the head when its turn comes, and the first texts are the ones kept.
    tables.placements["next"][posts] = np.append(posts[1:], NONE)[: len(posts)]
    assertions["head"][absorbed] = posts[0] if len(posts) else NONE
    stances = tables.placements["stance"][posts]
    stances[flipped & (stances & (SUPPORT | DENY) != 0)] ^= SUPPORT | DENY
    assertions["merged_into"][absorbed], assertions["flipped"][absorbed] = survivor, flipped
    return revise(tables, moves_of(posts, survivor, stances), revised=slots)
