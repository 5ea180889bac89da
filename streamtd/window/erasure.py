"""Erasing an account. Admission cuts its row loose from its id, and then its posts are deleted like any others."""

import numpy as np

from streamtd.core.table import NONE, Slots
from streamtd.events.columns import ECHO, ORIGINAL
from streamtd.window.layout import Tables
from streamtd.window.revising import ChangeSet, follow_links, moves_of, revise
from streamtd.window.samples import Samples


def posts_by(tables: Tables, accounts: Slots) -> Slots:
    return follow_links(tables.posts.rows["earlier_post"], tables.accounts.rows["latest_post"][accounts])


def erase_posts(tables: Tables, samples: Samples, slots: Slots) -> ChangeSet:
    """Delete them, and stop using the "RT @name:" copies of what they stated."""
    posts, owners = tables.posts.rows[slots], tables.placements["assertion"][slots]
    stated = np.unique(owners[(posts["kind"] == ORIGINAL) & (posts["flags"] & ECHO == 0) & (owners != NONE)])
    tables.assertions.rows["unquotable"][stated] = True
    tables.assertions.touch(stated)
    kept = tables.posts.find(
        np.array([sample.key for found in samples.of(stated) for sample in found], np.int64)
    )
    echoes = kept[(kept != NONE) & (tables.posts.rows["flags"][kept] & ECHO != 0)]
    return revise(tables, moves_of(slots, NONE), muted=echoes)
