"""One scope's posts and assertions. The same events in the same order give the same window."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from streamtd.assertions.clusterer import Clusterer
from streamtd.assertions.readings import CERTAIN
from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.lazy import STRINGS, Fetch, LazyColumn
from streamtd.core.marks import SUPPORT
from streamtd.core.table import NONE, Changes, Rows, Sections, Slots
from streamtd.core.times import milliseconds
from streamtd.events.columns import ALIAS, EMBEDDED, ERASE, LABEL, NO_TIME, ON_SOURCE
from streamtd.window import closing, erasure, matchable
from streamtd.window.admission import ACCEPTED, CONTRADICTS, OUTCOME_NAMES, STANDS_IN, Rules, admit
from streamtd.window.attachment import attach
from streamtd.window.batch import Batch, Drained
from streamtd.window.clock import LANE, Clock
from streamtd.window.cold import archive, directory
from streamtd.window.evidence import Span, gather, influence_among
from streamtd.window.indexes import rebuild
from streamtd.window.labels import AS_PROBABILITY, Labels
from streamtd.window.layout import DUE_IN_THIS_ROUND, NEVER, Tables
from streamtd.window.lookup import Lookup
from streamtd.window.merging import Merge, merge
from streamtd.window.recall import Recall
from streamtd.window.records import Masses, records_of
from streamtd.window.revising import ChangeSet, revise
from streamtd.window.samples import FIRST_TEXTS, LISTS, Samples
from streamtd.window.schedule import Schedule
from streamtd.window.settings import WindowSettings
from streamtd.window.snapshot import Snapshot
from streamtd.window.sweeping import Sweep, Sweeper, Swept

NAMES = "names"
LAZY_SECTIONS = (NAMES, LISTS, FIRST_TEXTS, archive.VOLUMES, directory.PAGES)

_ENDLESS = 2**61  # A length that nothing falls out of, and that can still be taken from NO_TIME.
_NO_SLOTS = np.zeros(0, np.int32)


class Pause(NamedTuple):
    """Stop adding at this watermark, but not before this many events."""

    watermark: int = NEVER
    events: int = 0


class Choice(NamedTuple):
    """Which assertions get a verdict."""

    min_reach: int
    most: int | None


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
        self._choice, at_once = choice, sliding and choice.most is None
        self._tables = tables = Tables(
            max(self._retention, self.length), choice.min_reach if at_once else NEVER
        )
        self.clock, self._schedule, self._clusterer = Clock(), Schedule(), clusterer
        self._names = LazyColumn(NAMES, fetch, STRINGS)  # Accounts' own ids, by slot.
        self._samples, self.labels = Samples(tables.assertions, fetch), Labels(tables)
        self._archive, self._outcomes = archive.Archive(fetch), Counter[str]()
        self._recall = Recall(tables, self._names, self._samples.first_texts, self._archive)
        self._sweeper = Sweeper(tables, self._names, self._samples, self.labels, clusterer, self._archive)
        self.lookup = Lookup(tables, self._names, self._samples, self.labels, self._recall)

        self._erased: list[str] = []  # Accounts' ids, until a round has told the sources topic.
        self._changed: list[Slots] = []  # Assertions, since the last round began.
        self._relabelled = False
        self._revised_in_round = _NO_SLOTS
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

        self._name_accounts(batch, start, steps)
        self._cluster(batch, start, steps)
        steps["has_text"] = np.fromiter(map(bool, batch.events.texts[start:stop]), np.bool_, len(steps))
        self._take_in(attach(self._tables, events, readings, steps), batch, start, steps)
        self._erase(batch, start, steps)
        self._label(batch, start, steps)

        own = (events["kind"] != LABEL) & (events["kind"] != ALIAS) & (events["flags"] & EMBEDDED == 0)
        counts = np.bincount(steps["outcome"][own], minlength=len(OUTCOME_NAMES)).tolist()
        self._outcomes.update(dict(zip(OUTCOME_NAMES, counts, strict=True)))
        if self.sliding and schedule.until_review <= 0:
            matchable.trim(self._clusterer, self._tables, matchable.MOST_SIGNATURES)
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
        return self._archive.posts

    @property
    def nbytes(self) -> int:
        parts = (self._tables, self._clusterer, self._names, self._samples, self.labels, self._archive)
        return sum(part.nbytes for part in parts)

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
            self._apply_labels()
        rows, span, choice = self._tables.assertions.rows, sweep.span if sweep else self._span, self._choice
        latest = self._sweeper.choose(sweep) if sweep else None
        if only_changed:
            chosen = np.unique(np.concatenate([_NO_SLOTS, *self._changed]))
        else:
            chosen, self._sizes = np.flatnonzero(closing.open_assertions(self._tables)), None
        self._changed, self._relabelled = [], False
        revised = chosen[rows["revised"][chosen] != 0]
        self._revised_in_round = revised[sweep.closing[revised]] if sweep else revised
        rows["revised"][self._revised_in_round] = DUE_IN_THIS_ROUND

        known = rows["established"][chosen] | (rows["label"][chosen] != 0)
        least = np.where(known, 1, choice.min_reach)
        notable = rows["posts"][chosen] >= least
        chosen, least = chosen[notable], least[notable]
        if choice.most is not None:
            entries = gather(self._tables, chosen, least, span)
            widest = entries.assertions[np.argsort(-entries.reach, kind="stable")[: choice.most]]
            kept = np.isin(chosen, widest) | rows["established"][chosen]  # A verdict is kept current.
            chosen, least = chosen[kept], least[kept]
        if latest is not None:  # An estimator remembers the last so many, which must not hang on their slots.
            order = np.lexsort((rows["key"][chosen], latest[chosen]))
            chosen, least = chosen[order], least[order]
        return self._snapshot(chosen, least, span, with_influence)

    def end_round(self, judged: Slots) -> tuple[NDArray[np.bool_], NDArray[np.bool_], list[int]]:
        """For each of the `judged`: whether it still has a post, and whether it was revised before the round.

        Also the keys of the assertions that have lost their last post.
        """
        table, revised = self._tables.assertions, self._revised_in_round
        rows = table.rows
        done = revised[rows["revised"][revised] == DUE_IN_THIS_ROUND]
        new = judged[~rows["established"][judged]]
        rows["revised"][done], rows["established"][new] = 0, True
        table.touch(np.concatenate([done, new]))
        self._samples.make_lists(judged)
        emptied = done[rows["posts"][done] == 0]
        return rows["posts"][judged] > 0, np.isin(judged, revised), rows["key"][emptied].tolist()

    def establish(self, assertions: Keys) -> Keys:
        """Subscribers have a verdict on these, which has to be kept current. Returns those that are known."""
        known = assertions[self.lookup.knows_assertions(assertions)]
        slots, rows = self._tables.assertions.find(known), self._tables.assertions.rows
        new = slots[~rows["established"][slots]]
        rows["established"][new] = True
        self._note(revise(self._tables, revised=new))
        return np.asarray(known)

    def look_again(self, assertions: Slots) -> None:
        """Have the next round take these, though nothing of theirs changes."""
        self._changed.append(assertions)

    def snapshot_of_window(self) -> Snapshot:
        """Every assertion in the window, outside any round."""
        chosen = np.unique(self._tables.placements["assertion"][self._live_posts()])
        return self._snapshot(chosen, np.ones(len(chosen), np.int32), self._span, with_influence=True)

    def merge(self, merges: list[Merge]) -> list[Merge]:
        """Carry out those merges whose two assertions still stand, and return them."""
        done = []
        for proposed in merges:
            if (changes := merge(self._tables, *proposed)) is not None:
                self._note(changes)
                done.append(proposed)
        return done

    def reopen(self, assertions: Keys) -> Keys:
        """Have the next round publish these again. Returns those that it can't, as they are forgotten."""
        self._recall.named(assertions=assertions)
        slots = self._tables.assertions.find(assertions)
        held = (slots != NONE) & self._tables.assertions.view.rows["established"][slots]
        self._note(revise(self._tables, revised=slots[held]))
        return np.compress(~held, assertions)

    def judge_afresh(self) -> None:
        """After a change of settings: all open assertions, and closed ones that a longer window takes in."""
        self._recall.since(self._span.start)
        again = closing.open_assertions(self._tables) & self._tables.assertions.rows["established"]
        again[self._tables.placements["assertion"][self._live_posts()]] = True
        self._note(revise(self._tables, revised=np.flatnonzero(again)))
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
        early = self._archive.horizon_for(self.settings.max_remembered if cold_posts is None else cold_posts)
        return Sweep(span, max(time, self._learned_at, 1), horizon, min(early, span.start), room)

    def end_sweep(self, sweep: Sweep, fitted: tuple[Snapshot, Masses] | None) -> Swept:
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
        if sweep.room is not None:
            matchable.trim(self._clusterer, self._tables, sweep.room)
            self._names.close()
            self._samples.first_texts.close()
        self._changed, self._revised_in_round, self._recalled_for, self._sizes = [], _NO_SLOTS, None, None
        return swept

    def cool_more(self) -> None:
        """Like a sweep it moves slots, so no round may be under way, and the next must be a full one."""
        self._apply_labels()
        self.more_to_cool = self._sweeper.cool_more(self._schedule.last - self.length)
        self._changed, self._recalled_for = [], None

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
            "labels": self.labels.changes(),
            NAMES: self._names.changes(),
            **{section: table.changes() for section, table in self._tables.stored().items()},
            **self._samples.changes(),
            **self._archive.changes(),
            **self._clusterer.changes(),
        }

    def restore(self, sections: Sections) -> None:
        """Takes its sections out of `sections`, to free them as early as it can."""
        clock = sections.pop("clock")
        self.clock.lanes = np.frombuffer(clock["lanes"], LANE).copy()
        marks = orjson.loads(clock["marks"])
        self._schedule, self._erased = Schedule(**marks["schedule"]), marks["erased"]
        self._cut, self._learned_at = marks["cut"], marks["learned_at"]
        for section, table in self._tables.stored().items():
            table.restore(sections.pop(section, {}))
        self.labels.restore(sections.pop("labels", {}))
        self._archive.restore(sections)
        self._clusterer.restore(sections)
        rebuild(self._tables)

    @property
    def _span(self) -> Span:
        return Span(self.clock.watermark - self.length, NEVER, self.length)

    def _plan(self) -> None:
        self._schedule.plan(self.clock.watermark, self.length, self._retention)

    def _live_posts(self) -> NDArray[np.bool_]:
        placed = self._tables.placements["assertion"] != NONE
        return np.asarray(
            closing.uncut(self._tables) & placed & (self._tables.posts.rows["time"] >= self._span.start)
        )

    def _snapshot(
        self, chosen: NDArray[np.integer], least: NDArray[np.integer], span: Span, with_influence: bool
    ) -> Snapshot:
        tables = self._tables
        entries, rows = gather(tables, chosen, least, span), tables.assertions.rows
        keys, account_keys = rows["key"][entries.assertions], tables.accounts.rows["key"][entries.accounts]
        return Snapshot(
            assertions=entries.assertions,
            assertion_keys=keys,
            accounts=entries.accounts,
            account_keys=account_keys,
            source=entries.source,
            assertion=entries.assertion,
            first_claim=entries.first_claim,
            active=entries.active,
            window=entries.window,
            remembered=entries.remembered,
            history=self.records_of(account_keys),
            claim=rows["claim"][entries.assertions] / CERTAIN,
            labels=AS_PROBABILITY[rows["label"][entries.assertions]],
            source_labels=self.labels.on_sources(account_keys),
            influence=influence_among(tables, entries.accounts, span) if with_influence else None,
            words=self._clusterer.words(keys) if len(self.labels) else None,
        )

    def _note(self, changes: ChangeSet) -> None:
        self._samples.apply(changes.texts)
        self._changed.append(changes.assertions)

    def _take_in(self, changes: ChangeSet, batch: Batch, start: int, steps: Rows) -> None:
        def words(positions: NDArray[np.int64]) -> Iterator[tuple[str, str, str]]:
            ids, authors, texts = batch.events.ids, batch.events.authors, batch.events.texts
            for at, role in zip((positions + start).tolist(), steps["role"][positions].tolist(), strict=True):
                yield ("", "", texts[at]) if role == STANDS_IN else (ids[at], authors[at], texts[at])

        self._samples.apply(changes.texts, words)
        self.labels.pin(changes.restatements)
        self._changed.append(changes.assertions.copy())

    def _recall_for(self, events: Rows) -> None:
        if self._archive.posts:
            self._recall.for_events(
                events, (max(self._schedule.last, self._archive.newest + 1), self._latest)
            )
            self._recall.named(assertions=self.labels.pinned_to(events["id"][events["kind"] == LABEL]))

    def _name_accounts(self, batch: Batch, start: int, steps: Rows) -> None:
        ids, authors = batch.events.ids, batch.events.authors
        for flag, slot, names in (("new_author", "author", authors), ("new_followee", "parent", ids)):
            new = np.flatnonzero(steps[flag])
            self._names.put(steps[slot][new], [names[position] for position in (new + start).tolist()])

    def _cluster(self, batch: Batch, start: int, steps: Rows) -> None:
        positions = np.flatnonzero(steps["role"]).astype(np.int32)
        if len(positions):
            proposed = steps["key"][positions]
            keys, stances = self._clusterer.assign(batch.readings, positions + np.int32(start), proposed)
            founds = steps["role"][positions] != CONTRADICTS
            self._recall.named(assertions=keys[founds & (keys != NO_KEY) & ~np.isin(keys, proposed)])
            # A text too thin to match anything is an assertion by itself, in case it draws reactions.
            alone = (keys == NO_KEY) & founds
            steps["key"][positions] = np.where(alone, proposed, keys)
            steps["stance"][positions] = np.where(alone, SUPPORT, stances)
            steps["thin"][positions] = alone

    def _erase(self, batch: Batch, start: int, steps: Rows) -> None:
        erasures = batch.events.rows["kind"][start : start + len(steps)] == ERASE
        positions = np.flatnonzero(erasures & (steps["author"] != NONE))
        known = np.union1d(positions, np.flatnonzero(steps["had_record"]))
        self._erased += [batch.events.authors[position] for position in (known + start).tolist()]
        accounts, stragglers = steps["author"][positions], steps["slot"][steps["erased"]]
        if len(accounts) or len(stragglers):
            self._names.clear(accounts)
            posts = np.concatenate([erasure.posts_by(self._tables, accounts), stragglers])
            self._note(erasure.erase_posts(self._tables, self._samples, posts))

    def _label(self, batch: Batch, start: int, steps: Rows) -> None:
        events = batch.events.rows[start : start + len(steps)]
        if len(positions := np.flatnonzero(events["kind"] == LABEL)):
            labels, self._relabelled = events[positions], True
            cold = (labels["flags"] & ON_SOURCE != 0) & self._archive.has_posts_by(labels["id"])
            columns = (positions + start, labels["flags"], labels["id"], steps["time"][positions], cold)
            for position, flags, key, time, found in zip(
                *(column.tolist() for column in columns), strict=True
            ):
                self.labels.put(flags, key, batch.events.ids[position], time, found)

    def _apply_labels(self) -> None:
        rows = self._tables.assertions.rows
        if len(self.labels) or rows["label"].any():
            labelled, values = self.labels.on_assertions()
            labels = np.zeros(len(rows), np.uint8)
            labels[labelled] = values
            changed = np.flatnonzero(labels != rows["label"])
            rows["label"][changed] = labels[changed]
            self._note(revise(self._tables, revised=changed))
