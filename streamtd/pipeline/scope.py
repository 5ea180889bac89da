"""One scope, from batches to verdict updates."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial

import numpy as np
import orjson
from scipy.special import logit

from streamtd.assertions.clusterer import Clusterer
from streamtd.assertions.merging import SemanticMerger
from streamtd.assertions.reader import Reader
from streamtd.core.errors import UserError
from streamtd.core.keys import NO_KEY, Keys, key_of
from streamtd.core.marks import SUPPORT
from streamtd.core.table import NONE, Changes, Sections, Slots
from streamtd.core.times import milliseconds
from streamtd.estimators.catalogue import ALGORITHMS
from streamtd.estimators.model import Result
from streamtd.pipeline.pacing import Pacing
from streamtd.pipeline.round import Round
from streamtd.pipeline.warm_starts import WarmStarts
from streamtd.settings import Settings
from streamtd.verdicts.ledger import DECIMALS, Ledger, Pace, Scored
from streamtd.verdicts.traces import Traces
from streamtd.window import format_1
from streamtd.window.batch import FORMAT_VERSION, Batch, Drained
from streamtd.window.merging import Merge
from streamtd.window.snapshot import Snapshot
from streamtd.window.window import Pause, Window

_EMBEDDED_PER_ROUND = (
    300  # About half a second, so that a burst of new assertions holds up no verdict for long.
)


class Scope:
    def __init__(
        self,
        name: str,
        settings: Settings,
        reader: Reader,
        merger: SemanticMerger | None = None,
        sliding: bool = True,
    ) -> None:
        self.name, self.settings, self._reader, self._merger = name, settings, reader, merger
        self.window = Window(settings.window, Clusterer(settings.assertions), sliding)
        self.ledger = Ledger(
            name, settings.estimation.algorithms, settings.verdicts, self.window.samples.text
        )
        self._traces = Traces()
        self.erased_sources: list[str] = []  # Those that the last round was the first to be without.
        self.warm_starts = WarmStarts()
        self.pacing = Pacing()
        self.changed = False  # Since the last round began.
        self._in_round = self._sweeping = False
        self._upgraded: Sections = {}  # From an older format, and not yet stored in the current one.

    @property
    def needs_round(self) -> bool:
        return self.changed or self.ledger.holding_back or self.ledger.deferring

    def add(self, batch: Batch, score: Callable[[], None], paced: bool = False) -> None:
        """Add a batch, calling `score` wherever a whole round has to run before the next event.

        That is so before anything is forgotten and, if `paced`, wherever the events call for a round.
        """
        if batch.unread:
            batch = replace(batch, readings=self._reader.read(batch.events))
        position, size = 0, len(batch.events)
        while position < size:
            stop, pause = self.pacing.limits(position, size) if paced else (size, Pause())
            reached = self.window.add(batch, position, stop, pause)
            self._withdraw_texts(self._traces.withdrawn_by(batch.events.rows[position:reached]))
            self.pacing.events += reached - position
            self.changed |= reached > position
            position = reached
            if self.window.sweep_due:
                self._sweep(score, batch.now)
                if paced:  # A file is no rebuild, and its next ordinary round may be far off.
                    self._release()
            elif paced and self.pacing.is_due(self.window.clock.watermark):
                score()

    def note_drained(self, drained: Drained) -> bool:
        """Whether anything changed that is stored."""
        before = self.window.clock.watermark
        changed = self.window.note_drained(drained)
        self.changed |= changed and self.window.clock.watermark != before
        return changed

    def begin_round(self) -> Round:
        estimation = self.settings.estimation
        with_influence = any(
            ALGORITHMS[name].needs_exposure or ALGORITHMS[name].remembers for name in estimation.algorithms
        )
        snapshot = self.window.begin_round(
            self.settings.verdicts.min_accounts, estimation.top_assertions, with_influence
        )
        self.changed, self._in_round = False, True
        active = self.window.tables.assertions.rows["live"][snapshot.assertions] > 0
        find_merges = self._merge_finder(snapshot.assertion_keys[active])
        rates_sources = not self.window.sliding or self.settings.kafka.topics.sources is not None
        return Round(snapshot, estimation, dict(self.warm_starts.results), active, find_merges, rates_sources)

    def finish_round(self, round_: Round, pace: Pace) -> None:
        """Slide the window and publish, once `fit_headline` has run."""
        snapshot, result = round_.snapshot, round_.headline
        self.warm_starts.put(self.settings.estimation.algorithm, result)
        bounds = self.window.bounds()
        records = result.record if result.record is not None else np.zeros((len(snapshot.assertions), 2))
        expired_posts, stirred = self.window.end_round(snapshot.assertions, records)
        self._in_round = False

        assertions = self.window.tables.assertions.rows
        standing = assertions["posts"][snapshot.assertions] > 0  # Not deleted while the fit ran.
        scored = Scored(
            keys=snapshot.assertion_keys,
            probability=result.probability,
            withheld=round_.withheld,
            parts=result.parts or {"model": _log_odds(result)},
            claim=snapshot.claim,
            labelled=~np.isnan(snapshot.labels),
            window=snapshot.window,
            remembered=snapshot.remembered,
            active=standing & round_.active,
            expired=standing & (~round_.active | (assertions["live"][snapshot.assertions] == 0)),
            stirred=_among(snapshot, stirred, len(assertions)),
            bounds=bounds,
        )
        self.ledger.publish(scored, pace)
        for key in assertions["key"][stirred[assertions["posts"][stirred] == 0]].tolist():
            self.ledger.publish_tombstone(key)
        merges = self.window.merge(round_.merges)
        for absorbed, survivor, _ in merges:
            self.ledger.publish_merge(absorbed, survivor)
        self.erased_sources, self.window.erased = self.window.erased, []
        if self.ledger.deferring and not self._sweeping:
            self._release()
        self.changed |= bool(expired_posts or merges or (self._merger and self._merger.behind))
        self.pacing.note_round(self.window.clock.watermark, self.window.length, len(snapshot.source))

    def abandon_round(self) -> None:
        self.changed, self._in_round = True, False

    def note_comparisons(self, round_: Round) -> None:
        """Their scores go out with the next `finish_round`."""
        for name in self.settings.estimation.algorithms[1:]:
            if result := round_.results.get(name):
                self.warm_starts.put(name, result)
                self.ledger.note_scores(name, round_.snapshot.assertion_keys, result.probability)

    def run_round(self, pace: Pace) -> Round:
        round_ = self.begin_round()
        round_.fit_headline()
        round_.fit_comparisons()
        self.note_comparisons(round_)
        self.finish_round(round_, pace)
        return round_

    def changes(self, with_warm_starts: bool = True) -> dict[str, Changes]:
        unscored = self.needs_round or self._in_round
        progress = orjson.dumps({"format": FORMAT_VERSION, "unscored": unscored, "pacing": self.pacing})
        changes: dict[str, Changes] = {
            **self.window.changes(),
            **self.ledger.changes(),
            "traces": self._traces.changes(),
            "warm-starts": self.warm_starts.changes() if with_warm_starts else {},
            "progress": {"rounds": progress},
        }
        upgraded, self._upgraded = self._upgraded, {}
        return changes | {section: {**fields, **changes[section]} for section, fields in upgraded.items()}

    def restore(self, sections: Sections) -> None:
        progress = orjson.loads(sections.pop("progress")["rounds"])
        self.changed, self.pacing = progress["unscored"], Pacing(**progress["pacing"])
        if "format" not in progress:
            self._upgraded, self.changed = format_1.upgrade_scope(sections, self._reader), True
            sections |= self._upgraded
        self.warm_starts.restore(sections.pop("warm-starts", {}))
        self._traces.restore(sections.pop("traces", {}))
        self.ledger.restore(sections)
        self.window.restore(sections)

    def _sweep(self, score: Callable[[], None], now: int) -> None:
        """Its rounds' updates wait for an ordinary round. In a rebuild that comes only once all deletes are in."""
        if not self.window.sliding:
            cap = self.settings.window.max_events
            raise UserError(
                f"one window holds at most {cap:,} events: raise window.max_events, or use `run --input`"
            )
        self.ledger.defer()
        self._sweeping = True
        try:
            score()
            posts, follows, any_live = self.window.choose_oldest()
            if any_live:
                score()
        finally:
            self._sweeping = False
        traces = list(self._published_among(posts))
        self.window.forget(posts, follows)
        # Kafka removes a record some time after its retention is up.
        kept_for = 2 * milliseconds(self.settings.kafka.retention or self.settings.memory + timedelta(days=7))
        self._withdraw_texts(self._traces.add(traces, now, kept_for))
        self.changed = True

    def _release(self) -> None:
        self.ledger.release()
        self.ledger.keep_only(lambda keys: self.window.tables.assertions.find(keys) != NONE)

    def _published_among(self, posts: Slots) -> Iterator[tuple[int, int, int]]:
        """The keys of each post whose words are a verdict's text, of its author, and of that assertion."""
        for key, samples in self.window.kept_texts(posts):
            text = self.ledger.published_text(key)
            if sample := next((s for s in samples if s.stance == SUPPORT and s.text == text), None):
                yield sample.key, key_of(sample.author) if sample.author else NO_KEY, key

    def _withdraw_texts(self, assertions: Keys) -> None:
        if len(assertions):
            for key in self.window.stir(assertions).tolist():
                self.ledger.retract(key)

    def _merge_finder(self, keys: Keys) -> Callable[[], list[Merge]]:
        if self._merger is None:
            return list
        # An assertion from the clusterer has its founder's key; one with a producer's key is left alone.
        founders, rows = self.window.placements(keys)
        known = founders != NONE
        oldest_first = keys[known][np.lexsort((keys[known], rows["time"][known]))].tolist()
        texts = [self.window.samples.text(key) for key in oldest_first]
        return partial(
            self._merger.propose, oldest_first, texts, _EMBEDDED_PER_ROUND if self.window.sliding else None
        )


def _log_odds(result: Result) -> np.ndarray:
    edge = 0.1**DECIMALS / 4  # Finite, yet rounds to a published 0 or 1.
    return np.asarray(logit(np.clip(result.probability, edge, 1 - edge)))


def _among(snapshot: Snapshot, slots: np.ndarray, size: int) -> np.ndarray:
    chosen = np.zeros(size, np.bool_)
    chosen[slots] = True
    return chosen[snapshot.assertions]
