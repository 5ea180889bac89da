"""One scope, from batches to verdict updates."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import orjson
from scipy.special import logit

from streamtd.assertions.clusterer import Clusterer
from streamtd.assertions.merging import SemanticMerger
from streamtd.assertions.reader import Reader
from streamtd.core.errors import UserError
from streamtd.core.lazy import Fetch
from streamtd.core.table import Changes, Sections
from streamtd.core.times import iso_time
from streamtd.estimators.catalogue import ALGORITHMS
from streamtd.estimators.model import Result
from streamtd.pipeline import changed_settings
from streamtd.pipeline.interim import InterimRound, LastFit
from streamtd.pipeline.pacing import Pacing
from streamtd.pipeline.retractions import Retractions
from streamtd.pipeline.round import Round
from streamtd.pipeline.warm_starts import WarmStarts
from streamtd.settings import Settings
from streamtd.verdicts import ledger
from streamtd.verdicts.ledger import DECIMALS, Ledger, Pace, Scored
from streamtd.verdicts.model import Update
from streamtd.window import contents, format_1
from streamtd.window.batch import FORMAT_VERSION, Batch, Drained
from streamtd.window.labels import Refusal
from streamtd.window.merging import Merge
from streamtd.window.selection import Choice
from streamtd.window.snapshot import Snapshot
from streamtd.window.sweeping import Fitted, Sweep
from streamtd.window.window import Pause, Window

# These are fetched as they are needed, and never loaded.
LAZY_SECTIONS = frozenset([*contents.LAZY_SECTIONS, *ledger.LAZY_SECTIONS])

# An `interim` round takes only what has changed. A `settling` one is a full one that owes nothing to earlier rounds.
RoundKind = Literal["interim", "full", "settling"]
Score = Callable[[], None]  # Runs one whole round of the scope.

# About half a second, so that a burst of new assertions holds up no verdict for long.
_EMBEDDED_PER_ROUND = 300


class Output(NamedTuple):
    updates: list[Update]
    refusals: list[Refusal]
    counts: Counter[str]  # Events by outcome, posts that went early, and flips.
    notices: list[str]  # For the operator.


class Shortage(NamedTuple):
    """What a scope may keep. Whatever it says, all that has expired goes cold."""

    limit: str = ""  # By name, for the log.
    rows: int | None = None  # In the process.
    cold_posts: int | None = None


class Scope:
    def __init__(
        self,
        name: str,
        settings: Settings,
        reader: Reader,
        merger: SemanticMerger | None = None,
        sliding: bool = True,
        fetch: Fetch | None = None,
    ) -> None:
        """Without `fetch` there is no store, and `changes` must not be called."""
        self.name, self.settings = name, settings
        self._reader, self._merger, self._fetch = reader, merger, fetch
        choice = Choice(settings.verdicts.min_accounts, settings.estimation.top_assertions)
        self.window = Window(settings.window, Clusterer(settings.assertions), choice, sliding, fetch)
        self.ledger = Ledger(name, settings.estimation.algorithms, settings.verdicts, fetch)
        self._retractions = Retractions(settings, self.window, self.ledger)
        self.erased_sources: list[str] = []  # Those that the last round was the first to be without.
        self.pacing = Pacing()
        self._learned = WarmStarts()  # The headline estimator's, as of the last sweep.
        self._recent = WarmStarts()  # Of the last round. They only save time.
        self._last_fit: LastFit | None = None
        self.changed = False  # Since the last round began.
        self.settled = True  # What is published follows from the events alone.
        self.wants_full_round = False  # An interim one met something that only a full one may publish.
        self._holding_back = False
        self._sweep: Sweep | None = None
        self._sweep_round: Round | None = None
        self._now = 0  # Ingest's wall clock.
        self._notices: list[str] = []
        self._stored_settings: changed_settings.Recorded | None = None  # As they were when it was loaded.
        self._settings_saved = False
        self._upgraded: dict[str, Changes] = {}  # From an older format, and not stored yet.

    @property
    def needs_round(self) -> bool:
        return self.changed or self._holding_back or self.ledger.deferring

    @property
    def is_sweeping(self) -> bool:
        return self._sweep is not None

    @property
    def can_run_interim(self) -> bool:
        return self._last_fit is not None

    @property
    def has_unsaved_warm_starts(self) -> bool:
        return self._recent.unsaved

    @property
    def nbytes(self) -> int:
        return sum(
            part.nbytes for part in (self.window, self.ledger, self._retractions, self._learned, self._recent)
        )

    def add(self, batch: Batch, score: Score, paced: bool = False) -> None:
        """Add a batch, calling `score` wherever a whole round has to run before the next event.

        That is so for each sweep and, if `paced`, wherever the events call for a round.
        """
        if batch.unread:
            batch = replace(batch, readings=self._reader.read(batch.events))
        position, size, self._now = 0, len(batch.events), batch.now
        while position < size:
            stop, pause = self.pacing.limits(position, size) if paced else (size, Pause())
            reached = self.window.add(batch, position, stop, pause)
            self._retractions.note_events(batch.events.rows[position:reached])
            self.pacing.events += reached - position
            self._note_change(reached > position)
            position = reached
            if self.sweep_if_due(score) and paced:  # A file is no rebuild, and its next round may be far off.
                self.ledger.release()
            elif paced and self.pacing.is_due(self.window.clock.watermark):
                score()

    def note_drained(self, drained: Drained) -> bool:
        """Whether anything changed that is stored. A sweep may now be due."""
        before, self._now = self.window.clock.watermark, drained.now
        changed = self.window.note_drained(drained)
        self._note_change(self.window.clock.watermark != before)
        return changed

    def sweep_if_due(self, score: Score) -> bool:
        swept = self.window.sweep_due
        while self.window.sweep_due:
            if not self.window.sliding:
                cap = self.settings.window.max_events
                raise UserError(
                    f"one window holds at most {cap:,} events: raise window.max_events, or use `run --input`"
                )
            self._run_sweep(self.window.begin_sweep(), score, "window.max_events or window.max_remembered")
        return swept

    def shed(self, score: Score, shortage: Shortage) -> None:
        """Sweep now, for lack of room."""
        rows = shortage.rows or self.settings.window.max_events
        self._run_sweep(self.window.begin_sweep(rows, shortage.cold_posts), score, shortage.limit)

    def begin_round(self, kind: RoundKind = "full") -> Round:
        estimation, sweep = self.settings.estimation, self._sweep
        if self.window.more_to_cool and not sweep:
            self.window.cool_more()
            self._last_fit = None
        last = self._last_fit if kind == "interim" and not sweep else None
        algorithms = [ALGORITHMS[name] for name in estimation.algorithms]
        self._last_fit = last  # A full round brings a new one, and the two need not be held together.
        with_influence = not last and any(each.needs_exposure or each.remembers for each in algorithms)
        if not sweep and len(adopted := self.ledger.unclaimed(only_adopted=True)):  # A rebuild has ended.
            self.ledger.claim(self.window.establish(adopted))
        self.wants_full_round = bool(last) and (self.wants_full_round or self.window.relabelled)
        snapshot = self.window.begin_round(with_influence, only_changed=bool(last), sweep=sweep)
        self.changed = self.settled = False
        if last:
            return InterimRound(snapshot, estimation, {}, rates_sources=False, last=last)

        starts, headline = self.warm_starts, estimation.algorithm
        recent = starts.pop(headline, None)
        # Where a fit ends can depend on where it starts, so one that has to be repeatable starts from the last sweep.
        repeatable = sweep or kind == "settling" or algorithms[0].remembers
        if start := (None if repeatable else recent) or self._learned.results.get(headline):
            starts[headline] = start
        rates_sources = not self.window.sliding or self.settings.kafka.topics.sources is not None
        unscored = self.ledger.lacks_compared_scores(snapshot.assertion_keys[~snapshot.active])
        find_merges = list if sweep else self._merge_finder(snapshot)
        round_ = Round(snapshot, estimation, starts, find_merges, rates_sources, compares_expired=unscored)
        self._sweep_round = round_ if sweep else None
        return round_

    @property
    def warm_starts(self) -> dict[str, Result]:
        return dict(self._recent.results)

    def finish_round(self, round_: Round, pace: Pace) -> None:
        """Publish, once `fit_headline` has run."""
        sweep = self._sweep if round_ is self._sweep_round else None
        interim, algorithm = isinstance(round_, InterimRound), self.settings.estimation.algorithm
        # A sweep sees the assertions that stay open as they were a while ago, so it publishes none of those.
        wanted = (
            sweep.closing[round_.snapshot.assertions]
            if sweep
            else np.ones(len(round_.snapshot.assertions), np.bool_)
        )
        self._publish(round_, wanted, "settled" if sweep else pace)
        if sweep:
            self._learned.put(algorithm, round_.headline)
            self.pacing.rounds += 1
            return
        if not interim:
            usable = round_.headline.basis is not None and self.settings.estimation.top_assertions is None
            self._last_fit = LastFit(round_) if usable and self.window.sliding else None
            if not ALGORITHMS[algorithm].remembers:
                self._recent.put(algorithm, round_.headline)
        merges = self.window.merge(round_.merges)
        for absorbed, survivor, _ in merges:
            self.ledger.publish_merge(absorbed, survivor)
        if self.ledger.deferring and not self._sweep:
            self.ledger.release()
        self.settled = pace in ("settled", "final") and not self.changed
        self._note_change(bool(merges or self.window.more_to_cool or (self._merger and self._merger.behind)))
        self.pacing.note_round(self.window.clock.watermark, self.window.length, len(round_.snapshot.source))

    def abandon_round(self) -> None:
        self._last_fit = None
        self._note_change(True)

    def note_comparisons(self, round_: Round) -> None:
        """Their scores go out with the next `finish_round`."""
        for name in self.settings.estimation.algorithms[1:]:
            if result := round_.results.get(name):
                self._recent.put(name, result)
                self.ledger.note_scores(name, round_.snapshot.assertion_keys, result.probability)

    def run_round(self, pace: Pace, kind: RoundKind = "full") -> Round:
        round_ = self.begin_round("settling" if pace in ("settled", "final") else kind)
        round_.fit_headline()
        round_.fit_comparisons()
        self.note_comparisons(round_)
        self.finish_round(round_, pace)
        return round_

    def adopt_published(self, records: Mapping[int, bytes]) -> None:
        """For a rebuild: the output topic's last records, which may be ahead of the store."""
        self.ledger.adopt(records)
        self._note_change(True)

    def take_back(self, update: Update) -> None:
        """One that may not have been sent after all. `adopt_published` drops it if it was."""
        self.ledger.take_back(update)
        self._note_change(True)

    def take_output(self) -> Output:
        notices, self._notices = self._notices, []
        counts = self.window.take_outcomes() + Counter(flips=self.ledger.take_flips())
        return Output(self.ledger.take_updates(), self.window.labels.take_refusals(), counts, notices)

    def changes(self, with_warm_starts: bool = True) -> dict[str, Changes]:
        """They must be committed before the scope is used again."""
        assert self._fetch is not None, "what is handed over could not be read back"
        progress = {"format": FORMAT_VERSION, "unscored": not self.settled, "now": self._now}
        changes: dict[str, Changes] = {
            **self.window.changes(),
            **self.ledger.changes(),
            "traces": self._retractions.changes(),
            "learned": self._learned.changes(),
            "warm-starts": self._recent.changes() if with_warm_starts else {},
            "progress": {"rounds": orjson.dumps(progress | {"pacing": self.pacing})},
        }
        if not self._settings_saved:
            changes["progress"]["settings"] = orjson.dumps(changed_settings.recorded(self.settings))
        upgraded, self._upgraded, self._settings_saved = self._upgraded, {}, True
        return changes | {section: fields | changes.get(section, {}) for section, fields in upgraded.items()}

    def restore(self, sections: Sections) -> None:
        """`sections` need not include the lazy ones."""
        if format_1.holds(sections):
            assert self._fetch is not None
            self._upgraded = format_1.upgrade_scope(sections, self._fetch, self._reader, self.window.length)
            for section, fields in self._upgraded.items():
                sections[section] = {
                    name: value for name, value in (sections.get(section, {}) | fields).items() if value
                }
        stored = sections.pop("progress")
        progress = orjson.loads(stored["rounds"])
        self._now = progress["now"]
        self._note_change(progress["unscored"])
        self.pacing = Pacing(**progress["pacing"])
        self._learned.restore(sections.pop("learned", {}))
        self._recent.restore(sections.pop("warm-starts", {}))
        self._retractions.restore(sections.pop("traces", {}))
        self.ledger.restore(sections)
        self.window.restore(sections)
        self._stored_settings = orjson.loads(stored.get("settings", b"null"))

    def apply_settings(self) -> bool:
        """For its owner, after `restore`. Whether they differ from those that it was last run under."""
        before, now = self._stored_settings, changed_settings.recorded(self.settings)
        if before is None or before == now:
            return False
        self._notices += changed_settings.out_of_reach(before, now, self.window.has_been_swept)
        self.window.judge_afresh()
        self._note_change(True)
        return True

    def _note_change(self, changed: bool) -> None:
        if changed:
            self.changed, self.settled = True, False

    def _publish(self, round_: Round, wanted: np.ndarray, pace: Pace) -> None:
        snapshot, result = round_.snapshot, round_.headline
        standing, revised = np.zeros((2, len(wanted)), np.bool_)
        standing[wanted], revised[wanted], emptied = self.window.end_round(snapshot.assertions[wanted])
        scored = Scored(
            keys=snapshot.assertion_keys,
            probability=result.probability,
            withheld=round_.withheld,
            parts=result.parts or {"model": _log_odds(result)},
            claim=snapshot.claim,
            labelled=~np.isnan(snapshot.labels),
            reports=snapshot.window,
            wanted=standing,  # Its last post may have been deleted while the fit ran.
            active=snapshot.active,
            revised=revised,
            bounds=self.window.bounds(),
            texts=lambda chosen: self.window.lookup.texts(snapshot.assertions[chosen]),
            interim=isinstance(round_, InterimRound),
        )
        unpublished = self.ledger.publish(scored, pace)
        self.ledger.publish_tombstones(emptied)
        self.window.look_again(snapshot.assertions[unpublished.counts])
        self._holding_back = bool(unpublished.counts.any())
        self.wants_full_round |= unpublished.verdicts
        if not isinstance(round_, InterimRound):
            self.erased_sources = self.window.take_erased()

    def _run_sweep(self, sweep: Sweep, score: Score, limit: str) -> None:
        """Its updates wait for an ordinary round. In a rebuild that comes only once all deletes are in."""
        self.ledger.defer()
        self._sweep, self._sweep_round = sweep, None
        try:
            score()
        finally:
            self._sweep = None
        round_, self._sweep_round, self._last_fit = self._sweep_round, None, None
        assert round_ is not None, "`score` has to begin a round"
        fitted: Fitted | None = None
        still_open = round_.snapshot.assertion_keys[~sweep.closing[round_.snapshot.assertions]]
        if result := round_.results.get(self.settings.estimation.algorithm):
            fitted = (
                round_.snapshot,
                np.zeros((len(result.probability), 2)) if result.record is None else result.record,
            )
        swept = self.window.end_sweep(sweep, fitted)
        self._notices += _shortened(sweep, limit)
        self._retractions.note_sweep(swept, self._now)
        self.ledger.unload(still_open)
        self._note_change(True)

    def _merge_finder(self, snapshot: Snapshot) -> Callable[[], list[Merge]]:
        if self._merger is None:
            return list
        keys, texts = self.window.lookup.founded_by_text(snapshot.assertions[snapshot.active])
        return partial(
            self._merger.propose, keys, texts, _EMBEDDED_PER_ROUND if self.window.sliding else None
        )


def _shortened(sweep: Sweep, limit: str) -> Iterator[str]:
    if sweep.expired_early:
        since = f", and the window now starts at {iso_time(sweep.cut)}" if sweep.cut > 1 else ""
        yield f"it is at {limit}: {sweep.expired_early:,} posts expired early{since}"
    if sweep.forgotten_early:
        yield f"it is at {limit}: the oldest {sweep.forgotten_early:,} posts and follows were forgotten early"


def _log_odds(result: Result) -> np.ndarray:
    edge = 0.1**DECIMALS / 4  # Finite, yet rounds to a published 0 or 1.
    return np.asarray(logit(np.clip(result.probability, edge, 1 - edge)))
