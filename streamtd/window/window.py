"""One scope's posts and assertions. The same events in the same order give the same window."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from streamtd.assertions.clusterer import Clusterer
from streamtd.core.keys import Keys
from streamtd.core.lazy import Fetch
from streamtd.core.table import NONE, Changes, Rows, Sections, Slots
from streamtd.core.times import milliseconds
from streamtd.events.columns import ALIAS, EMBEDDED, LABEL, NO_TIME
from streamtd.window import closing, matchable
from streamtd.window.admission import ACCEPTED, OUTCOME_NAMES, Rules, admit
from streamtd.window.applying import apply_events
from streamtd.window.batch import Batch, Drained
from streamtd.window.clock import LANE, Clock
from streamtd.window.contents import Contents
from streamtd.window.evidence import Span
from streamtd.window.layout import NEVER, Tables
from streamtd.window.lookup import Lookup
from streamtd.window.merging import Merge, merge
from streamtd.window.records import Masses, records_of
from streamtd.window.revising import revise
from streamtd.window.schedule import Schedule
from streamtd.window.selection import Choice, Judged, Selector
from streamtd.window.settings import WindowSettings
from streamtd.window.snapshot import Snapshot
from streamtd.window.sweeping import Fitted, Sweep, Sweeper, Swept

_ENDLESS = 2**61  # A length that nothing falls out of, and that can still be taken from NO_TIME.


class Pause(NamedTuple):
    """Stop adding at this watermark, but not before this many events."""

    watermark: int = NEVER
    events: int = 0


class Window:
    def __init__(
        self,
        settings: WindowSettings,
        clusterer: Clusterer,
        choice: Choice,
        sliding: bool = True,
        fetch: Fetch | None = None,
    ) -> None:
        """Without `sliding`, all input is one window, in whatever order it comes."""
        self.settings, self.sliding = settings, sliding
        self.length = milliseconds(settings.length) if sliding else _ENDLESS
        self._retention = milliseconds(settings.retention)
        min_reach = choice.min_reach if sliding and choice.most is None else NEVER
        self._tables = Tables(max(self._retention, self.length), min_reach)
        self._contents = contents = Contents(self._tables, clusterer, fetch)
        self._selector, self._sweeper = Selector(contents, choice), Sweeper(contents)
        self.lookup, self.labels = Lookup(contents), contents.labels
        self.clock, self._schedule, self._outcomes = Clock(), Schedule(), Counter[str]()

        self._erased: list[str] = []  # Accounts' ids, until a round has told the sources topic.
        self._relabelled = False
        self._recalled_for: Batch | None = None
        self._latest = NEVER  # A date after this is surely wrong.
        self._cut = NO_TIME  # Where the window was last cut for lack of room.
        self._learned_at = 0  # The time of the last sweep.
        self._sizes: tuple[int, int] | None = None
        self.more_to_cool = False

    def add(self, batch: Batch, start: int, stop: int, pause: Pause) -> int:
        """Add events from `start`, and return where it stopped: at `stop`, the pause, or a due sweep."""
        self.clock.widen(batch.lane_count)
        self._latest = batch.now + milliseconds(self.settings.clock_skew)
        if self._recalled_for is not batch:
            self._recall_for(batch.events.rows[start:])
            self._recalled_for = batch
        rows, schedule = self.held_rows, self._schedule
        room = min(
            schedule.until_review if self.sliding else NEVER, self.settings.max_events - schedule.open_rows
        )
        latest, sweep_at = (self._latest, schedule.due) if self.sliding else (NEVER, NEVER)
        rules = Rules(self.length, batch.now, latest, rows + room, sweep_at, *pause)
        events, readings = batch.events.rows[start:stop], batch.readings.rows[start:stop]
        steps = admit(self._tables, self.clock.lanes, events, readings, batch.lanes[start:stop], rules)
        events, stop = events[: len(steps)], start + len(steps)
        counted = (steps["outcome"] == ACCEPTED) & (events["kind"] < ALIAS) & (steps["slot"] != NONE)
        schedule.note(
            steps["time"][counted & ~steps["edits"] & self.sliding], self.held_rows - rows, self.length
        )

        self._erased += apply_events(self._contents, batch, start, steps)
        self._relabelled |= bool((events["kind"] == LABEL).any())

        own = (events["kind"] != LABEL) & (events["kind"] != ALIAS) & (events["flags"] & EMBEDDED == 0)
        counts = np.bincount(steps["outcome"][own], minlength=len(OUTCOME_NAMES)).tolist()
        self._outcomes.update(dict(zip(OUTCOME_NAMES, counts, strict=True)))
        if self.sliding and schedule.until_review <= 0:
            matchable.trim(self._contents.clusterer, self._tables, matchable.MOST_SIGNATURES)
        if schedule.until_review <= 0 or self.clock.watermark >= sweep_at:
            self._plan()
        if stop == len(batch.events):
            self._recalled_for = None
        return stop

    def note_drained(self, drained: Drained) -> bool:
        """Whether the clock changed."""
        changed = self.clock.drained(drained.lanes, drained.now, milliseconds(self.settings.partition_skew))
        if changed and self.clock.watermark >= self._schedule.due:
            self._plan()
        return changed

    def take_outcomes(self) -> Counter[str]:
        """What became of the events since the last call, and how many posts went early for lack of room."""
        outcomes = self._outcomes.copy()
        self._outcomes.clear()
        return outcomes

    def take_erased(self) -> list[str]:
        erased, self._erased = self._erased, []
        return erased

    @property
    def sizes(self) -> tuple[int, int]:
        """Posts and assertions in the window, as of about the last full round."""
        if self._sizes is None:
            owners = self._tables.placements["assertion"][self._live_posts()]
            self._sizes = len(owners), int(np.count_nonzero(np.bincount(owners)))
        return self._sizes

    @property
    def held_rows(self) -> int:
        """Posts and follows in the process."""
        return len(self._tables.posts) + len(self._tables.follows)

    @property
    def open_rows(self) -> int:
        return self._schedule.open_rows

    @property
    def cold_posts(self) -> int:
        return self._contents.archive.posts

    @property
    def nbytes(self) -> int:
        return self._contents.nbytes

    @property
    def has_been_swept(self) -> bool:
        return self._learned_at != 0

    @property
    def full(self) -> bool:
        return self._schedule.open_rows >= self.settings.max_events

    @property
    def sweep_due(self) -> bool:
        return self.full or (self.sliding and self._schedule.due <= self.clock.watermark)

    @property
    def relabelled(self) -> bool:
        """A label has come since the last round began."""
        return self._relabelled

    def bounds(self) -> tuple[int, int]:
        if self.sliding and self.clock.watermark != NO_TIME:
            start = max(self.clock.watermark - self.length, self._cut)
            return start, max(start, self.clock.front)
        # With no clock to go by, stray dates are left out as far as they can be told.
        live = np.flatnonzero(self._live_posts())
        times = self._tables.posts.rows["time"][live]
        believed = times <= self._latest
        if self.sliding:
            believed &= self._tables.assertions.rows["posts"][self._tables.placements["assertion"][live]] > 1
        times = times[believed] if believed.any() else np.minimum(times, self._latest)
        return (int(times.min()), int(times.max())) if len(times) else (0, 0)

    def begin_round(
        self, with_influence: bool, only_changed: bool = False, sweep: Sweep | None = None
    ) -> Snapshot:
        """Take the open assertions that need a verdict: all, or those that changed, or all as of a sweep."""
        if self._relabelled or not only_changed:
            self._selector.apply_labels()
        if sweep:
            self._sweeper.choose(sweep)
        changed, self._relabelled = self._contents.take_changed(), False
        self._sizes = self._sizes if only_changed else None
        chosen = np.unique(changed) if only_changed else np.flatnonzero(closing.open_assertions(self._tables))
        span = sweep.span if sweep else self._span
        taken = self._selector.begin_round(chosen, span, sweep)
        return self._selector.snapshot(*taken, span, self._learned_at, with_influence)

    def end_round(self, judged: Slots) -> Judged:
        return self._selector.end_round(judged)

    def establish(self, assertions: Keys) -> Keys:
        """Subscribers have a verdict on these, which has to be kept current. Returns those that are known."""
        known = assertions[self.lookup.knows_assertions(assertions)]
        slots, rows = self._tables.assertions.find(known), self._tables.assertions.rows
        new = slots[~rows["established"][slots]]
        rows["established"][new] = True
        self._contents.note(revise(self._tables, revised=new))
        return np.asarray(known)

    def look_again(self, assertions: Slots) -> None:
        """Have the next round take these, though nothing of theirs changes."""
        self._contents.note_changed(assertions)

    def snapshot_of_window(self) -> Snapshot:
        """Every assertion in the window, outside any round."""
        chosen = np.unique(self._tables.placements["assertion"][self._live_posts()])
        return self._selector.snapshot(
            chosen, np.ones(len(chosen), np.int32), self._span, self._learned_at, with_influence=True
        )

    def merge(self, merges: list[Merge]) -> list[Merge]:
        """Carry out those merges whose two assertions still stand, and return them."""
        done = []
        for proposed in merges:
            if (changes := merge(self._tables, *proposed)) is not None:
                self._contents.note(changes)
                done.append(proposed)
        return done

    def reopen(self, assertions: Keys) -> Keys:
        """Have the next round publish these again. Returns those that it can't, as they are forgotten."""
        self._contents.recall.named(assertions=assertions)
        slots = self._tables.assertions.find(assertions)
        held = (slots != NONE) & self._tables.assertions.view.rows["established"][slots]
        self._contents.note(revise(self._tables, revised=slots[held]))
        return np.compress(~held, assertions)

    def judge_afresh(self) -> None:
        """After a change of settings: all open assertions, and closed ones that a longer window takes in."""
        self._contents.recall.since(self._span.start)
        again = closing.open_assertions(self._tables) & self._tables.assertions.rows["established"]
        again[self._tables.placements["assertion"][self._live_posts()]] = True
        self._contents.note(revise(self._tables, revised=np.flatnonzero(again)))
        self._schedule.open_rows = max(self._schedule.open_rows, self.sizes[0])
        self._plan()

    def begin_sweep(self, room: int | None = None, cold_posts: int | None = None) -> Sweep:
        """The one that is due, or one that leaves `room` for so many rows in the process, or so many `cold_posts`."""
        if self.full:
            room = min(room or NEVER, self.settings.max_events * 3 // 4)
        if room is None and cold_posts is None:
            time, span = (
                self._schedule.due,
                Span(self._schedule.due - self.length, self._schedule.due, self.length),
            )
        else:
            time, span = self.clock.front, self._span
        horizon = span.start - self._retention if span.start > NO_TIME else NO_TIME
        early = self._contents.archive.horizon_for(
            self.settings.max_remembered if cold_posts is None else cold_posts
        )
        return Sweep(span, max(time, self._learned_at, 1), horizon, early, room)

    def end_sweep(self, sweep: Sweep, fitted: Fitted | None) -> Swept:
        """Once a round has been begun for it. If its fit failed, no record changes."""
        self._schedule.note_sweep(sweep.span.start + self.length, self.length)
        self._plan()
        # Catching up, the last of several sweeps in a row does the forgetting for all.
        if sweep.room is None and self._schedule.due <= self.clock.watermark:
            self._sweeper.learn(sweep, fitted)
            swept = Swept([], [], self._schedule.open_rows)
        else:
            swept = self._sweeper.finish(sweep, fitted)
            self._schedule.open_rows, self.more_to_cool = swept.open_rows, swept.more_to_cool
        self._outcomes.update(expired_early=sweep.expired_early, forgotten_early=sweep.forgotten_early)
        self._learned_at, self._cut = sweep.now, max(self._cut, sweep.cut)
        self._slots_moved()
        return swept

    def cool_more(self) -> None:
        """Like a sweep it moves slots, so no round may be under way, and the next must be a full one."""
        self._selector.apply_labels()
        self.more_to_cool = self._sweeper.cool_more(self._schedule.last - self.length)
        self._slots_moved()

    def records_of(self, accounts: Keys) -> Masses:
        return records_of(self._tables, accounts, self._learned_at)

    def changes(self) -> dict[str, Changes]:
        marks = {
            "schedule": self._schedule,
            "cut": self._cut,
            "learned_at": self._learned_at,
            "erased": self._erased,
        }
        return {
            "clock": {
                "lanes": self.clock.lanes.tobytes(),
                "marks": orjson.dumps(marks, option=orjson.OPT_SERIALIZE_NUMPY),
            },
            **self._contents.changes(),
        }

    def restore(self, sections: Sections) -> None:
        clock = sections.pop("clock")
        self.clock.lanes = np.frombuffer(clock["lanes"], LANE).copy()
        marks = orjson.loads(clock["marks"])
        self._schedule, self._erased = Schedule(**marks["schedule"]), marks["erased"]
        self._cut, self._learned_at = marks["cut"], marks["learned_at"]
        self._contents.restore(sections)

    @property
    def _span(self) -> Span:
        return Span(self.clock.watermark - self.length, NEVER, self.length)

    def _slots_moved(self) -> None:
        self._contents.take_changed()
        self._recalled_for = self._sizes = None

    def _plan(self) -> None:
        self._schedule.plan(self.clock.watermark, self.length, self._retention)

    def _live_posts(self) -> NDArray[np.bool_]:
        return closing.in_window(self._tables, self._span.start)

    def _recall_for(self, events: Rows) -> None:
        if self._contents.archive.posts:
            self._contents.recall.for_events(
                events, (max(self._schedule.last, self._contents.archive.newest + 1), self._latest)
            )
            self._contents.recall.named(
                assertions=self.labels.pinned_to(events["id"][events["kind"] == LABEL])
            )
