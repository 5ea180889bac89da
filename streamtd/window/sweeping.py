"""A sweep, the one step in which a scope learns and forgets.

It fits the open assertions as of one moment of event time, and closes those that had expired by then. Closed ones
go cold, and what is past its retention goes for good.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.marks import SUPPORT
from streamtd.core.table import NONE, Slots
from streamtd.events.columns import NO_TIME
from streamtd.window import closing, forgetting, matchable, records
from streamtd.window.cold.bundle import Bundle, copy_out
from streamtd.window.contents import Contents
from streamtd.window.editing import MOST_FORMERS
from streamtd.window.evidence import Span
from streamtd.window.forgetting import Flags, Groups
from streamtd.window.layout import CUT, NEVER, SAMPLED, version_keys
from streamtd.window.revising import revise
from streamtd.window.samples import Sample
from streamtd.window.snapshot import Snapshot

# Closed posts. Fewer stay in the process: on a thin stream they are forgotten before the work would pay.
FEWEST_TO_COOL = 100_000
# What goes cold is in the process twice until its commit. So one takes a share of the posts, or else this many.
_SHARE_AT_ONCE, _FEWEST_AT_ONCE = 5, 120_000
_POSTS_IN_A_BUNDLE = 32_768

_NO_SLOTS = np.zeros(0, np.int32)
Fitted = tuple[Snapshot, records.Masses]  # With what each assertion adds to a supporter's record.


@dataclass
class Sweep:
    span: Span
    now: int  # What records are dated by.
    horizon: int  # Anything older is forgotten.
    cold_horizon: int  # So is anything cold that is older than this, for lack of room.
    room: int | None = None  # If room is short: the most posts and follows that may stay in the process.
    # What `Sweeper.choose` finds:
    closing: Flags = field(default_factory=lambda: np.zeros(0, np.bool_))  # By assertion slot.
    latest: NDArray[np.int64] = field(
        default_factory=lambda: np.zeros(0, np.int64)
    )  # Of each one's posts that count.
    crowded_posts: Slots = field(default_factory=lambda: _NO_SLOTS)
    crowded_follows: Slots = field(default_factory=lambda: _NO_SLOTS)
    cut: int = NO_TIME  # The earliest time left in the window, if posts had to leave it early.
    expired_early: int = 0
    forgotten_early: int = 0


class Swept(NamedTuple):
    forgotten: list[int]  # Assertions that may have had a verdict.
    lost_texts: list[tuple[int, list[Sample]]]  # By assertion: the samples of posts that are forgotten.
    open_rows: int
    more_to_cool: bool = False


class Sweeper:
    def __init__(self, contents: Contents) -> None:
        self._tables, self._names, self._samples = contents.tables, contents.names, contents.samples
        self._labels, self._clusterer, self._archive = contents.labels, contents.clusterer, contents.archive

    def choose(self, sweep: Sweep) -> None:
        """Find what it closes."""
        tables = self._tables
        latest = closing.latest_times(tables, counting=True)
        if sweep.room is not None:
            self._cut(sweep, sweep.room, latest < sweep.span.start)
            latest = closing.latest_times(tables, counting=True)
        sweep.latest, sweep.closing = (
            latest,
            closing.open_assertions(tables) & (latest[:-1] < sweep.span.start),
        )

    def learn(self, sweep: Sweep, fitted: Fitted | None, dropped: Slots = _NO_SLOTS) -> None:
        """Close assertions, and credit their supporters. The posts `dropped` from open ones are credited too."""
        closing.close(self._tables, sweep.closing, sweep.now)
        if fitted:
            closing.fix_dependence(self._tables, fitted[0])
            closing.credit_supporters(self._tables, *fitted, dropped, sweep.now)
        closing.retire_reposts(self._tables, sweep.span.start)

    def finish(self, sweep: Sweep, fitted: Fitted | None) -> Swept:
        """Learn, then forget, and send cold."""
        tables = self._tables
        groups = self._groups(sweep, sweep.closing)
        deadlines = forgetting.deadlines(tables, groups, self._labels.post_slots(), sweep.horizon)
        doomed = (deadlines < sweep.horizon) & (tables.posts.rows["key"] != NO_KEY)
        doomed[sweep.crowded_posts[~groups.closed[sweep.crowded_posts]]] = True
        self.learn(sweep, fitted, np.flatnonzero(doomed & ~groups.closed).astype(np.int32))
        open_posts = len(tables.posts) - np.count_nonzero(groups.closed | doomed)

        self._labels.note_found()
        forgotten, lost_texts, unmatchable = self._forget(doomed, sweep)
        matchable.review(self._clusterer, tables, unmatchable)
        cooling = groups.closed & ~doomed
        more_to_cool = False
        if sweep.room is not None or np.count_nonzero(cooling) >= FEWEST_TO_COOL:
            more_to_cool = self._cool(groups, cooling, doomed)
        follows = tables.follows.used()
        follows = np.union1d(
            follows[tables.follows.rows["time"][follows] < sweep.horizon], sweep.crowded_follows
        )
        erasures = tables.erasures.used()
        tables.erasures.drop(erasures[tables.erasures.rows["time"][erasures] < sweep.horizon])
        self._forget_edits(sweep.horizon)
        records.forget_faint_records(tables, sweep.now)
        if doomed.any() or len(follows):
            forgetting.drop(tables, self._names, self._samples.first_texts, doomed, follows)
            forgetting.tidy(tables, self._names, self._samples.first_texts, thorough=sweep.room is not None)
        if sweep.room is not None:
            matchable.trim(self._clusterer, tables, sweep.room)
            self._names.close()
            self._samples.first_texts.close()
        self._labels.drop_stale(sweep.now, sweep.horizon)
        return Swept(forgotten, lost_texts, int(open_posts) + len(tables.follows), more_to_cool)

    def cool_more(self, start: int) -> bool:
        """Go on where a sweep left off. Returns whether there is still more."""
        tables = self._tables
        groups = forgetting.find_groups(tables, start, np.zeros(len(tables.assertions.rows), np.bool_))
        gone = np.zeros(len(groups.closed), np.bool_)
        self._labels.note_found()
        more = self._cool(groups, groups.closed & (groups.latest > NO_TIME), gone)
        forgetting.drop(tables, self._names, self._samples.first_texts, gone, _NO_SLOTS)
        forgetting.tidy(tables, self._names, self._samples.first_texts, thorough=False)
        return more

    def _cool(self, groups: Groups, cooling: Flags, gone: Flags) -> bool:
        """Archive as many as one commit should take, and mark them as `gone`. Returns whether any are left."""
        posts = np.flatnonzero(cooling)
        most = max(_FEWEST_AT_ONCE, len(self._tables.posts) // _SHARE_AT_ONCE)
        posts = posts[np.lexsort((groups.leaders[posts], groups.latest[posts]))]
        leaders = groups.leaders[posts]
        starts = np.flatnonzero(np.diff(leaders, prepend=NO_KEY))
        chosen = posts[: starts[starts >= most].min(initial=len(posts))]
        self._archive.add(self._bundles(chosen, leaders[: len(chosen)], groups.latest))
        gone[chosen] = True
        return len(chosen) < len(posts)

    def _groups(self, sweep: Sweep, closing_now: Flags) -> Groups:
        forgetting.stamp(self._tables.posts, sweep.now)
        forgetting.stamp(self._tables.follows, sweep.now)
        return forgetting.find_groups(self._tables, sweep.span.start, closing_now)

    def _cut(self, sweep: Sweep, room: int, expired: Flags) -> None:
        """Take the oldest posts out of the window, unless closing what has expired makes room enough."""
        tables = self._tables
        groups, owners = self._groups(sweep, expired[:-1]), tables.placements["assertion"]
        times = forgetting.deadlines(tables, groups, self._labels.post_slots(), NEVER)
        sweep.crowded_posts, sweep.crowded_follows = forgetting.oldest_open(tables, groups, times, room)
        posts, crowded = tables.posts.rows, sweep.crowded_posts
        live = closing.in_window(tables, sweep.span.start)
        early = crowded[live[crowded]]
        posts["flags"][crowded] |= CUT
        tables.posts.touch(crowded)
        revise(tables, revised=np.setdiff1d(owners[crowded], [NONE]))
        sweep.expired_early = len(early)
        sweep.forgotten_early = len(crowded) - len(early) + len(sweep.crowded_follows)
        if len(early):
            live[early] = False
            sweep.cut = int(posts["time"][live].min(initial=sweep.now))

    def _forget(self, doomed: Flags, sweep: Sweep) -> tuple[list[int], list[tuple[int, list[Sample]]], Keys]:
        """All that goes with these posts, and with the cold groups that are too old, but the rows themselves."""
        tables, rows = self._tables, self._tables.assertions.rows
        leaving = forgetting.assertions_without(tables, doomed)
        sampled = np.flatnonzero(doomed & (tables.placements["manner"] & SAMPLED != 0))
        sampled = sampled[~np.isin(tables.placements["assertion"][sampled], leaving)]
        owners, keys = (
            np.unique(tables.placements["assertion"][sampled]),
            set(tables.posts.rows["key"][sampled].tolist()),
        )
        lost_texts = [
            (key, [sample for sample in samples if sample.key in keys])
            for key, samples in zip(rows["key"][owners].tolist(), self._samples.of(owners), strict=True)
        ]
        self._samples.apply(revise(tables, muted=sampled).texts)

        forgotten, unmatchable = [], []
        for posts, assertions in self._forgotten_rows(tables.posts.rows["key"][doomed], rows[leaving], sweep):
            self._labels.note_forgotten(posts, assertions["key"])
            unmatchable.append(assertions["key"][self._clusterer.knows(assertions["key"])])
            listed = assertions["key"][assertions["listed"]].tolist()
            lost_texts += zip(listed, map(_first_supporter, self._samples.take_lists(listed)), strict=True)
            forgotten += listed
        return forgotten, lost_texts, np.concatenate(unmatchable)

    def _forget_edits(self, horizon: int) -> None:
        """Not while a version is remembered, since a delete finds the former ones through them."""
        edits = self._tables.edits
        old = edits.used()[edits.rows["time"][edits.used()] < horizon]
        if len(old):
            keys = version_keys(edits.rows["key"][old, None], np.arange(MOST_FORMERS + 1)).ravel()
            held = (self._tables.posts.find(keys) != NONE) | self._archive.may_hold(keys)
            edits.drop(old[~held.reshape(len(old), -1).any(axis=1)])

    def _forgotten_rows(
        self, posts: Keys, assertions: NDArray[np.void], sweep: Sweep
    ) -> Iterator[tuple[Keys, NDArray[np.void]]]:
        yield posts, assertions
        for bundle in self._archive.take_between(-NEVER, max(sweep.horizon, sweep.cold_horizon)):
            sweep.forgotten_early += int(np.count_nonzero(bundle.posts["latest"] >= sweep.horizon))
            yield bundle.posts["key"], bundle.assertions

    def _bundles(self, posts: NDArray[np.intp], leaders: Keys, latest: NDArray[np.int64]) -> Iterator[Bundle]:
        """`posts` are whole groups, oldest first, and `leaders` name those."""
        tables, keys = self._tables, self._tables.assertions.view.rows["key"]
        owners = tables.placements["assertion"][posts]
        first_post = np.full(len(tables.assertions.rows) + 1, len(posts))  # As a position in `posts`.
        first_post[owners[::-1]] = np.arange(len(posts))[::-1]
        roots, assertions = forgetting.survivors(tables), tables.assertions.used()
        assertions = assertions[first_post[roots[assertions]] < len(posts)]
        assertions = assertions[first_post[roots[assertions]].argsort(kind="stable")]
        places = first_post[roots[assertions]]

        starts = np.flatnonzero(np.diff(leaders, prepend=NO_KEY))
        cuts = [*starts[np.unique(starts // _POSTS_IN_A_BUNDLE, return_index=True)[1]], len(posts)]
        for start, stop in pairwise(cuts):
            own = assertions[places.searchsorted(start) : places.searchsorted(stop)]
            bundle = copy_out(tables, self._names, self._samples.first_texts, posts[start:stop], own)
            bundle.posts["group"], bundle.posts["latest"] = (
                leaders[start:stop],
                latest[posts[start:stop]],
            )
            bundle.assertions["group"] = keys[roots[own]]
            yield bundle


def _first_supporter(samples: list[Sample]) -> list[Sample]:
    """Only its words can be a verdict's text."""
    return [sample for sample in samples if sample.stance == SUPPORT][:1]
