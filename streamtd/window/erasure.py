"""Erasing an account. Admission cuts its row loose from its id, and then its posts are deleted like any others."""

import numpy as np

from streamtd.assertions.readings import READING
from streamtd.core.keys import NO_KEY
from streamtd.core.table import NONE, Rows, Slots
from streamtd.events.columns import DELETE, ECHO, EVENT, NO_TIME, ORIGINAL
from streamtd.window.admission import STEP
from streamtd.window.attachment import attach, sample_count
from streamtd.window.layout import SAMPLED, Tables
from streamtd.window.samples import Samples


def posts_by(tables: Tables, accounts: Slots) -> Slots:
    earlier, found = tables.posts.rows["earlier_post"], []
    for slot in tables.accounts.rows["latest_post"][accounts].tolist():
        while slot != NONE:
            found.append(slot)
            slot = int(earlier[slot])
    return np.array(found, np.int32)


def erase_posts(tables: Tables, samples: Samples, slots: Slots) -> None:
    """Delete them, and stop using the "RT @name:" copies of what they stated."""
    events, steps = np.zeros(len(slots), EVENT), np.zeros(len(slots), STEP)
    events["kind"], steps["slot"], steps["time"] = DELETE, slots, NO_TIME
    attach(tables.views(), events, np.zeros(len(slots), READING), steps, 0)
    for assertion, post in steps["dropped"][steps["dropped"][:, 0] != NO_KEY].tolist():
        samples.replace(assertion, post)

    posts = tables.posts.rows[slots]
    stated = (posts["kind"] == ORIGINAL) & (posts["flags"] & ECHO == 0) & (posts["assertion"] != NONE)
    for slot in np.unique(posts["assertion"][stated]).tolist():
        _silence_echoes(tables, samples, tables.assertions.rows[slot])
        tables.assertions.touch(slot)


def _silence_echoes(tables: Tables, samples: Samples, assertion: Rows) -> None:
    assertion["unquotable"] = True
    key, posts = int(assertion["key"]), tables.posts.rows
    kept = tables.posts.find(np.array([sample.key for sample in samples.of(key)], np.int64))
    for slot in kept[posts["flags"][kept] & ECHO != 0].tolist():
        posts["flags"][slot] &= ~np.uint16(SAMPLED)
        tables.posts.touch(slot)
        assertion["samples"][sample_count(posts["stance"][slot])] -= 1
        samples.replace(key, int(posts["key"][slot]))
