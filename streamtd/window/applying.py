"""Carrying out the events that have been admitted."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from streamtd.core.keys import NO_KEY
from streamtd.core.marks import SUPPORT
from streamtd.core.table import NONE, Rows
from streamtd.events.columns import ERASE, LABEL, ON_SOURCE
from streamtd.window import erasure
from streamtd.window.admission import CONTRADICTS, STANDS_IN
from streamtd.window.attachment import attach
from streamtd.window.batch import Batch
from streamtd.window.contents import Contents


def apply_events(contents: Contents, batch: Batch, start: int, steps: Rows) -> list[str]:
    """`steps` are those of the events from `start` on. Returns the ids of the known accounts that they erase."""
    stop, (ids, authors, texts) = (
        start + len(steps),
        (batch.events.ids, batch.events.authors, batch.events.texts),
    )

    def words(positions: NDArray[np.int64]) -> Iterator[tuple[str, str, str]]:
        for at, role in zip((positions + start).tolist(), steps["role"][positions].tolist(), strict=True):
            yield ("", "", texts[at]) if role == STANDS_IN else (ids[at], authors[at], texts[at])

    _name_accounts(contents, batch, start, steps)
    _cluster(contents, batch, start, steps)
    steps["has_text"] = np.fromiter(map(bool, texts[start:stop]), np.bool_, len(steps))
    changes = attach(contents.tables, batch.events.rows[start:stop], batch.readings.rows[start:stop], steps)
    contents.note(changes, words)
    _label(contents, batch, start, steps)
    return _erase(contents, batch, start, steps)


def _name_accounts(contents: Contents, batch: Batch, start: int, steps: Rows) -> None:
    ids, authors = batch.events.ids, batch.events.authors
    for flag, slot, names in (("new_author", "author", authors), ("new_followee", "parent", ids)):
        new = np.flatnonzero(steps[flag])
        contents.names.put(steps[slot][new], [names[position] for position in (new + start).tolist()])


def _cluster(contents: Contents, batch: Batch, start: int, steps: Rows) -> None:
    positions = np.flatnonzero(steps["role"]).astype(np.int32)
    if len(positions):
        proposed = steps["key"][positions]
        keys, stances = contents.clusterer.assign(batch.readings, positions + np.int32(start), proposed)
        founds = steps["role"][positions] != CONTRADICTS
        contents.recall.named(assertions=keys[founds & (keys != NO_KEY) & ~np.isin(keys, proposed)])
        # A text too thin to match anything is an assertion by itself, in case it draws reactions.
        alone = (keys == NO_KEY) & founds
        steps["key"][positions] = np.where(alone, proposed, keys)
        steps["stance"][positions] = np.where(alone, SUPPORT, stances)
        steps["thin"][positions] = alone


def _label(contents: Contents, batch: Batch, start: int, steps: Rows) -> None:
    events = batch.events.rows[start : start + len(steps)]
    if len(positions := np.flatnonzero(events["kind"] == LABEL)):
        labels = events[positions]
        cold = (labels["flags"] & ON_SOURCE != 0) & contents.archive.has_posts_by(labels["id"])
        columns = (positions + start, labels["flags"], labels["id"], steps["time"][positions], cold)
        for position, flags, key, time, found in zip(*(column.tolist() for column in columns), strict=True):
            contents.labels.put(flags, key, batch.events.ids[position], time, found)


def _erase(contents: Contents, batch: Batch, start: int, steps: Rows) -> list[str]:
    erasures = batch.events.rows["kind"][start : start + len(steps)] == ERASE
    positions = np.flatnonzero(erasures & (steps["author"] != NONE))
    known = np.union1d(positions, np.flatnonzero(steps["had_record"]))
    accounts, stragglers = steps["author"][positions], steps["slot"][steps["erased"]]
    if len(accounts) or len(stragglers):
        contents.names.clear(accounts)
        posts = np.concatenate([erasure.posts_by(contents.tables, accounts), stragglers])
        contents.note(erasure.erase_posts(contents.tables, contents.samples, posts))
    return [batch.events.authors[position] for position in (known + start).tolist()]
