"""One scope's posts, assertions and matrices. The same events in the same order give the same window."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from streamtd.assertions.clusterer import Clusterer
from streamtd.core.fields import Stored
from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.marks import SUPPORT
from streamtd.core.table import NONE, Changes, Rows, Sections, Slots
from streamtd.core.times import milliseconds
from streamtd.events.columns import EDIT, EMBEDDED, ERASE, LABEL, NO_TIME
from streamtd.window import cells, erasure, forgetting
from streamtd.window.admission import CONTRADICTS, OUTCOME_NAMES, STANDS_IN, STEP, Rules, admit
from streamtd.window.attachment import attach
from streamtd.window.batch import Batch, Drained
from streamtd.window.cells import NEVER
from streamtd.window.clock import LANE, Clock
from streamtd.window.labels import Labels
from streamtd.window.layout import LIVE, SAMPLED, STIRRED, STIRRED_IN_ROUND, UNSCORED, Tables
from streamtd.window.merging import Merge, merge
from streamtd.window.names import Names
from streamtd.window.rebuilding import rebuild
from streamtd.window.samples import Sample, Samples, encode
from streamtd.window.settings import WindowSettings
from streamtd.window.snapshot import Snapshot, take_snapshot

_ENDLESS = 2**61  # A length that nothing falls out of, and that can still be taken from NO_TIME.


class Pause(NamedTuple):
    """Stop adding at this watermark, but not before this many events."""

    watermark: int = NEVER
    events: int = 0


class Window:
    def __init__(self, settings: WindowSettings, clusterer: Clusterer, sliding: bool = True) -> None:
        """Without `sliding`, all input is one window, in whatever order it comes."""
        self.settings, self.sliding = settings, sliding
        self.length = milliseconds(settings.length) if sliding else _ENDLESS
        self._retention = milliseconds(settings.retention)
        self.half_life = max(self._retention, self.length)
        self.tables, self.clock, self.clusterer = Tables(), Clock(), clusterer
        self.names, self.samples, self.labels = Names(), Samples(), Labels()
        self.outcomes: Counter[str] = Counter()  # For whoever reports them to clear.
        self.erased: list[str] = []  # Accounts' ids, until a round has told the sources topic.
        self._in_round = False
        self._latest = NEVER  # A date after this is surely wrong.
        self._sweep_at = NO_TIME + 1 if sliding else NEVER
        self._cut = NO_TIME  # Where the size cap last cut the window.

    def add(self, batch: Batch, start: int, stop: int, pause: Pause) -> int:
        """Add events from `start`, and return where it stopped: at `stop`, the pause, or a due sweep."""
        events, readings = batch.events.rows[start:stop], batch.readings.rows[start:stop]
        self.clock.widen(batch.lane_count)
        self._latest = batch.now + milliseconds(self.settings.clock_skew)
        latest = self._latest if self.sliding else NEVER
        rules = Rules(self.length, batch.now, latest, self.settings.max_events, self._sweep_at, *pause)
        views, steps = self.tables.reserve(len(events)), np.zeros(len(events), STEP)
        admitted = admit(views, self.clock.lanes, events, readings, batch.lanes[start:stop], rules, steps)
        events, steps, stop = events[:admitted], steps[:admitted], start + admitted

        self._cluster(batch, start, steps)
        steps["has_text"] = np.fromiter(map(bool, batch.events.texts[start:stop]), np.bool_, len(steps))
        attach(views, events, readings, steps, LIVE | UNSCORED if self._in_round else LIVE)
        self._keep_strings(batch, start, steps)
        self._erase(batch, start, steps)
        for position in np.flatnonzero(events["kind"] == LABEL).tolist():
            flags, key, time = events["flags"][position], events["id"][position], steps["time"][position]
            self.labels.put(int(flags), int(key), batch.events.ids[start + position], int(time))

        own = (events["kind"] != LABEL) & (events["kind"] != EDIT) & (events["flags"] & EMBEDDED == 0)
        counts = np.bincount(steps["outcome"][own], minlength=len(OUTCOME_NAMES)).tolist()
        self.outcomes.update(dict(zip(OUTCOME_NAMES, counts, strict=True)))
        if self._sweep_at == NO_TIME + 1 and self.clock.watermark != NO_TIME:
            self._schedule_sweep()
        return stop

    def note_drained(self, drained: Drained) -> bool:
        """Whether the clock changed."""
        return self.clock.drained(drained.lanes, drained.now, milliseconds(self.settings.partition_skew))

    @property
    def sizes(self) -> tuple[int, int]:
        """Posts and assertions in the window."""
        live = self.tables.assertions.rows["live"]
        return int(live.sum()), int(np.count_nonzero(live))

    @property
    def full(self) -> bool:
        return len(self.tables.posts) + len(self.tables.follows) >= self.settings.max_events

    @property
    def sweep_due(self) -> bool:
        return self.full or NO_TIME + 1 < self._sweep_at <= self.clock.watermark

    def bounds(self) -> tuple[int, int]:
        if self.sliding and self.clock.watermark != NO_TIME:
            start = max(self.clock.watermark - self.length, self._cut)
            return start, max(start, self.clock.front)
        # With no clock to go by, stray dates are left out as far as they can be told.
        posts = self.tables.posts.rows
        live = np.flatnonzero(posts["flags"] & LIVE)
        times = posts["time"][live]
        believed = times <= self._latest
        if self.sliding:
            believed &= self.tables.assertions.rows["reach"][posts["assertion"][live]] > 1
        times = times[believed] if believed.any() else np.minimum(times, self._latest)
        return (int(times.min()), int(times.max())) if len(times) else (0, 0)

    def placements(self, posts: Keys) -> tuple[Slots, Rows]:
        """The slots of these posts (NONE where unknown), and their rows."""
        slots = self.tables.posts.find(posts)
        return slots, self.tables.posts.view.rows[slots]

    def begin_round(self, min_reach: int, most: int | None, with_influence: bool) -> Snapshot:
        """Take the assertions that need a verdict. Until `end_round`, no post that arrives can expire."""
        cells.settle(self.tables.views())
        assertions = self.tables.assertions.rows
        if len(self.labels) or assertions["label"].any():
            resolved = self.labels.on_assertions(self.tables)
            relabelled = np.flatnonzero(resolved != assertions["label"])
            assertions["label"], assertions["stirred"][relabelled] = resolved, STIRRED
            self.tables.assertions.touch(relabelled)
        stirred = assertions["stirred"] != 0
        assertions["stirred"][stirred] = STIRRED_IN_ROUND
        notable = (assertions["reach"] >= min_reach) | assertions["established"] | (assertions["label"] != 0)
        chosen = np.flatnonzero(notable & (assertions["posts"] > 0) & (stirred | (assertions["live"] > 0)))
        if most is not None:
            widest = chosen[np.argsort(-assertions["reach"][chosen], kind="stable")[:most]]
            chosen = np.union1d(
                widest, chosen[assertions["established"][chosen]]
            )  # A verdict is kept current.
        self._in_round = True
        return self._snapshot(chosen, with_influence)

    def snapshot_of_window(self) -> Snapshot:
        """Every assertion in the window, outside any round."""
        cells.settle(self.tables.views())
        return self._snapshot(np.flatnonzero(self.tables.assertions.rows["live"]), with_influence=True)

    def end_round(self, scored: Slots, records: NDArray[np.float64]) -> tuple[int, Slots]:
        """Slide past what the round has scored. Returns the posts due to expire, and the assertions it took up."""
        self._in_round = False
        expired = cells.slide(self.tables.views(), self.clock.watermark - self.length)
        assertions = self.tables.assertions.rows
        stirred = np.flatnonzero(assertions["stirred"] == STIRRED_IN_ROUND).astype(np.int32)
        assertions["stirred"][stirred] = 0
        active = assertions["live"][scored] > 0
        # An active assertion is scored again before its record is read, so that need not be stored yet.
        self.tables.assertions.touch(
            np.concatenate([stirred, scored[~active | ~assertions["established"][scored]]])
        )
        assertions["established"][scored] = True
        assertions["record"][scored] = records
        assertions["record_time"][scored] = self.clock.front if self.clock.front != NO_TIME else NEVER
        return expired, stirred

    def merge(self, merges: list[Merge]) -> list[Merge]:
        return merge(self.tables, self.samples, merges)

    def choose_oldest(self) -> tuple[Slots, Slots, bool]:
        """The first half of a sweep. Posts that the cap takes leave the window now, and need a round."""
        room = self.settings.max_events * 3 // 4 if self.full else self.settings.max_events
        labelled = self.labels.post_slots(self.tables)
        posts, follows = forgetting.choose_oldest(
            self.tables, labelled, self.clock.front, self._horizon, room
        )
        if early := forgetting.expire_early(self.tables, posts):
            self.outcomes["expired_early"] += early
            self._cut = int(self._live_times().min(initial=self.clock.front))
        return posts, follows, early > 0

    def kept_texts(self, posts: Slots) -> Iterator[tuple[int, list[Sample]]]:
        """The samples of these posts, by assertion."""
        rows = self.tables.posts.rows[posts[(self.tables.posts.rows["flags"][posts] & SAMPLED) != 0]]
        chosen = set(rows["key"].tolist())
        for key in self.tables.assertions.rows["key"][np.unique(rows["assertion"])].tolist():
            yield key, [sample for sample in self.samples.of(key) if sample.key in chosen]

    def stir(self, assertions: Keys) -> Keys:
        """Have the next round publish these again. Returns those that it can't, as they are forgotten."""
        slots = self.tables.assertions.find(assertions)
        held = (slots != NONE) & self.tables.assertions.view.rows["established"][slots]
        self.tables.assertions.rows["stirred"][slots[held]] = STIRRED
        self.tables.assertions.touch(slots[held])
        return np.compress(~held, assertions)

    def forget(self, posts: Slots, follows: Slots) -> None:
        """The second half of a sweep."""
        now = self.clock.front
        self._schedule_sweep()
        self.labels.forget(self.tables, now, self._horizon)
        if not len(posts) and not len(follows):
            return
        cells.settle(self.tables.views())
        self.tables.follows.drop(follows)
        forgetting.drop_posts(self.tables, self.samples, posts, now, self.half_life)
        self.clusterer.forget(forgetting.drop_unused_assertions(self.tables))
        accounts = forgetting.unused_accounts(self.tables, now, self.half_life, self.settings.max_events // 4)
        self.tables.accounts.drop(accounts)
        self.names.put(accounts, "")

    def changes(self) -> dict[str, Changes]:
        marks = orjson.dumps({"sweep_at": self._sweep_at, "cut": self._cut, "erased": self.erased})
        return {
            "clock": {"lanes": self.clock.lanes.tobytes(), "marks": marks},
            **{section: part.changes() for section, part in self._parts().items()},
            **self.clusterer.changes(),
        }

    def restore(self, sections: Sections) -> None:
        """Takes its sections out of `sections`, to free them as early as it can."""
        clock = sections.pop("clock")
        self.clock.lanes = np.frombuffer(clock["lanes"], LANE).copy()
        marks = orjson.loads(clock["marks"])
        self._sweep_at, self._cut, self.erased = marks["sweep_at"], marks["cut"], marks["erased"]
        for section, part in self._parts().items():
            part.restore(sections.pop(section, {}))
        self.clusterer.restore(sections)
        self.tables.posts.rows["flags"] &= ~np.uint16(UNSCORED)
        rebuild(self.tables)

    def _snapshot(self, chosen: NDArray[np.intp], with_influence: bool) -> Snapshot:
        slots, now = chosen.astype(np.int32), self.clock.front
        snapshot = take_snapshot(
            self.tables, self.labels, slots, now, self.length, self.half_life, with_influence
        )
        if len(self.labels):
            return replace(snapshot, words=self.clusterer.words(snapshot.assertion_keys))
        return snapshot

    def _parts(self) -> dict[str, Stored]:
        return {**self.tables.stored(), "names": self.names, "samples": self.samples, "labels": self.labels}

    @property
    def _horizon(self) -> int:
        return self.clock.watermark - self.length - self._retention

    def _live_times(self) -> NDArray[np.int64]:
        posts = self.tables.posts.rows
        times: NDArray[np.int64] = posts["time"][(posts["flags"] & LIVE) != 0]
        return times

    def _schedule_sweep(self) -> None:
        # A sweep costs as much as the whole scope, so each should find a good share of it to drop.
        if self.clock.watermark != NO_TIME:
            self._sweep_at = self.clock.watermark + max(1, (self.length + self._retention) // 2)

    def _cluster(self, batch: Batch, start: int, steps: Rows) -> None:
        positions = np.flatnonzero(steps["role"]).astype(np.int32)
        if len(positions):
            proposed = steps["key"][positions]
            keys, stances = self.clusterer.assign(batch.readings, positions + np.int32(start), proposed)
            # A text too thin to match anything is an assertion by itself, in case it draws reactions.
            alone = (keys == NO_KEY) & (steps["role"][positions] != CONTRADICTS)
            steps["key"][positions] = np.where(alone, proposed, keys)
            steps["stance"][positions] = np.where(alone, SUPPORT, stances)
            steps["thin"][positions] = alone

    def _erase(self, batch: Batch, start: int, steps: Rows) -> None:
        erasures = batch.events.rows["kind"][start : start + len(steps)] == ERASE
        positions = np.flatnonzero(erasures & (steps["author"] != NONE))
        accounts, stragglers = steps["author"][positions], steps["slot"][steps["erased"]]
        if len(accounts) or len(stragglers):
            self.erased += self.names.of(accounts)
            self.names.put(accounts, "")
            posts = np.concatenate([erasure.posts_by(self.tables, accounts), stragglers])
            erasure.erase_posts(self.tables, self.samples, posts)

    def _keep_strings(self, batch: Batch, start: int, steps: Rows) -> None:
        ids, authors, texts = batch.events.ids, batch.events.authors, batch.events.texts
        for flag, slot, names in (("new_author", "author", authors), ("new_followee", "parent", ids)):
            new = np.flatnonzero(steps[flag])
            self.names.put(steps[slot][new], [names[position] for position in (new + start).tolist()])
        positions = np.flatnonzero(steps["kept"][:, 0] | steps["dropped"][:, 0])
        fields = ("dropped", "kept", "stance", "time", "role", "replaces_text")
        columns = zip(
            (positions + start).tolist(), *(steps[name][positions].tolist() for name in fields), strict=True
        )
        for position, dropped, (assertion, post), stance, time, role, replaces in columns:
            if dropped[0] != NO_KEY:
                self.samples.replace(*dropped)
            if assertion != NO_KEY:
                identity = ("", "") if role == STANDS_IN else (ids[position], authors[position])
                line = encode((post, stance, time, *identity, texts[position]))
                if replaces:
                    self.samples.replace(assertion, post, line)
                else:
                    self.samples.append(assertion, line)
