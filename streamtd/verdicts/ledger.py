"""What a scope has published so far, and the updates that a round adds to it.

The last record of each assertion stays in the store. The process holds only the figures that a round compares.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from streamtd.core.fields import StoredFields
from streamtd.core.keys import Keys
from streamtd.core.lazy import Fetch, LazyFields
from streamtd.core.table import NONE, Changes, Rows, Sections, Slots, Table
from streamtd.core.times import iso_time
from streamtd.events.ids import assertion_id, parse_assertion_id
from streamtd.verdicts import change_log, trail
from streamtd.verdicts.change_log import ChangeLog
from streamtd.verdicts.model import SCHEMA_VERSION, Span, Update, Verdict, tombstone
from streamtd.verdicts.policy import JUDGEMENTS, UNVERIFIED, counts_moved, judge, scores_moved
from streamtd.verdicts.settings import VerdictSettings
from streamtd.window.snapshot import FEATURE_NAMES, Reports

# While events flow, small changes wait: in a `replay` for the end, and `live` until they pause. Once `settled`, and
# at the `final` round, what is published follows from the events alone, and not from what was published before.
Pace = Literal["replay", "live", "settled", "final"]
Flags = NDArray[np.bool_]

VERDICTS, TRAILS = LAZY_SECTIONS = ("verdicts", "trails")
DECIMALS = 6
_PARSED_AT_ONCE = 2000  # Records. Parsed, each takes several times its size.
_COUNT_NAMES = ("sources", "independent_sources", "disputing_sources", "hedging_sources")


@dataclass(frozen=True)
class Scored:
    """A round's findings, by assertion."""

    keys: Keys
    probability: NDArray[np.float64]
    withheld: Flags  # It stays unverified, whatever its probability.
    claim: NDArray[np.float64]
    parts: dict[str, NDArray[np.float64]]
    labelled: Flags
    reports: Reports  # Over the window or, if it has expired, over all that is remembered.
    wanted: Flags  # The others are not to be published.
    active: Flags
    revised: Flags  # A delete, an edit, a label or a merge has changed it.
    bounds: tuple[int, int]
    texts: Callable[[NDArray[np.intp]], list[str]]  # By position in these arrays.
    interim: bool  # It may keep or withdraw a verdict, but only a label may give a new one.


class Unpublished(NamedTuple):
    counts: Flags  # Assertions whose counts differ from what was published.
    verdicts: bool  # Some would have been decided, had the round not been an interim one.


def _revision(record: bytes) -> int:
    return int(orjson.loads(record)["revision"]) if record else 0


class Ledger:
    def __init__(
        self, scope: str, algorithms: Sequence[str], rules: VerdictSettings, fetch: Fetch | None
    ) -> None:
        """`algorithms` has the headline estimator first."""
        self._scope, self._algorithms, self._rules = scope, list(algorithms), rules
        self._records, self._trails = LazyFields(VERDICTS, fetch), LazyFields(TRAILS, fetch)
        self._floor = 0  # Forgotten assertions got this far, and one of them may come back.
        self._table = Table(
            derived=(
                ("revision", "i8"),
                ("published", "f8", (len(algorithms),)),
                ("latest", "f8", (len(algorithms),)),
                ("counts", "i4", (len(_COUNT_NAMES),)),
                ("counts_last_round", "i4", (len(_COUNT_NAMES),)),
                ("features", "u1", (len(FEATURE_NAMES),)),
                ("verdict", "u1"),
                ("active", "?"),
                ("standing", "?"),  # Subscribers have a verdict on it, active or expired.
            )
        )
        self._updates: list[Update] = []
        self._flips = 0
        self._log = ChangeLog()
        self.deferring = False
        self._deferred = StoredFields()  # Updates by their number.
        self._unclaimed = Table(
            [("claimed", "?"), ("adopted", "?")]
        )  # Records that go at the next release, unless a round claims them.

    @property
    def has_updates(self) -> bool:
        return bool(self._updates)

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (self._table, self._records, self._trails, self._unclaimed))

    def take_updates(self) -> list[Update]:
        updates, self._updates = self._updates, []
        return updates

    def take_flips(self) -> int:
        """How many verdicts were taken back or reversed since the last call."""
        flips, self._flips = self._flips, 0
        return flips

    def last_published(self, keys: Sequence[int]) -> list[dict[str, Any] | None]:
        return list(self._parsed(keys))

    def published_texts(self, keys: Sequence[int]) -> list[str]:
        return [str(record.get("text", "")) if record else "" for record in self._parsed(keys)]

    def unsaved_records(self) -> Iterator[bytes]:
        """For a scope that is never stored: the last record of every assertion."""
        return self._records.unsaved()

    def note_scores(self, algorithm: str, keys: Keys, probability: NDArray[np.float64]) -> None:
        """NaN leaves a score as it is."""
        given = ~np.isnan(probability)
        slots = self._slots(keys[given])
        self._table.rows["latest"][slots, self._algorithms.index(algorithm)] = probability[given].round(
            DECIMALS
        )

    def lacks_compared_scores(self, keys: Keys) -> bool:
        if len(self._algorithms) == 1:
            return False
        slots = self._slots(keys)
        return bool(np.isnan(self._table.rows["latest"][slots, 1:]).all(axis=1).any())

    def publish(self, scored: Scored, pace: Pace) -> Unpublished:
        self.note_scores(self._algorithms[0], scored.keys, scored.probability)
        self.claim(scored.keys)
        slots = self._slots(scored.keys)
        rows, counts = self._table.rows[slots], scored.reports.counts[:, : len(_COUNT_NAMES)]
        flowing = pace in ("replay", "live")
        held = np.where(scored.active & flowing, rows["verdict"], UNVERIFIED).astype(np.uint8)
        verdicts = judge(scored.probability, scored.withheld, held, self._rules)
        premature = (
            scored.interim & (verdicts != UNVERIFIED) & (verdicts != rows["verdict"]) & ~scored.labelled
        )
        verdicts[premature] = UNVERIFIED

        # Half a step at rest leaves any two runs of the same events within one step of each other.
        least = self._rules.min_change * (1 if flowing else 0.49 if pace == "settled" else 0)
        differs = (counts != rows["counts"]).any(axis=1)
        due = (
            scored.revised
            | ~rows["standing"]
            | (rows["active"] != scored.active)
            | (verdicts != rows["verdict"])
        )
        due |= scores_moved(rows["latest"], rows["published"], least) & (scored.active | (not flowing))
        due |= counts_moved(counts, rows["counts"]) | (rows["features"] != scored.reports.features.T).any(
            axis=1
        )
        due |= differs & (~scored.active | (not flowing))
        if pace == "live":
            due |= differs & (counts == rows["counts_last_round"]).all(axis=1)
        due &= scored.wanted
        self._table.rows["counts_last_round"][slots] = counts
        self._flips += int((due & (rows["verdict"] != UNVERIFIED) & (verdicts != rows["verdict"])).sum())
        # One that has expired already is active first, if subscribers have never heard of it.
        self._write(
            scored, np.flatnonzero(due & (scored.active | ~rows["standing"])), slots, verdicts, "active"
        )
        self._write(scored, np.flatnonzero(due & ~scored.active), slots, verdicts, "expired")
        return Unpublished(differs & ~due & scored.wanted, bool(premature.any()))

    def publish_merge(self, absorbed: int, survivor: int) -> None:
        if self._row(absorbed)["standing"]:
            # Its posts now belong to the survivor, so a delete could no longer reach a text left here.
            merged = {"status": "merged", "text": "", "merged_into": assertion_id(self._scope, survivor)}
            self._close(absorbed, (self.last_published([absorbed])[0] or {}) | merged)

    def publish_tombstones(self, keys: Sequence[int], even_if_forgotten: bool = False) -> None:
        self._slots(np.array(keys, np.int64))
        for key, last in zip(keys, self._records.get(keys), strict=True):
            if self._row(key)["standing"] or (even_if_forgotten and not last):
                self._trails.put(key, b"")
                self._close(key, dict(tombstone(self._scope, assertion_id(self._scope, key), 0)))
        if even_if_forgotten:
            self.forget(keys)

    def defer(self) -> None:
        """Keep updates back until `release`."""
        self.deferring = True

    def take_back(self, update: Update) -> None:
        """It waits for the next release."""
        self.deferring, self._deferred[len(self._deferred)] = True, update.line

    def release(self) -> None:
        """Let them out, except those whose text has been withdrawn meanwhile. Then drop what is forgotten."""
        numbers = sorted(self._deferred)
        for start in range(0, len(numbers), _PARSED_AT_ONCE):
            lines = [self._deferred.pop(number) for number in numbers[start : start + _PARSED_AT_ONCE]]
            records = list(map(orjson.loads, lines))
            texts = self.published_texts(
                [parse_assertion_id(record["assertion_id"])[1] for record in records]
            )
            self._updates += [
                Update(record["assertion_id"], record["revision"], record["status"], line)
                for line, record, text in zip(lines, records, texts, strict=True)
                if record.get("text", "") in ("", text)
            ]
        self.deferring = False

        gone = self.unclaimed()
        self._unclaimed.drop(self._unclaimed.used())
        slots = self._slots(gone)
        self._floor = int(self._table.rows["revision"][slots].max(initial=self._floor))
        self._table.drop(slots)
        for key in gone.tolist():
            self._records.put(key, b"")
            self._trails.put(key, b"")

    def forget(self, keys: Sequence[int], adopted: bool = False) -> None:
        """Their records go at the next release, since deferred updates are checked against them."""
        slots = self._unclaimed.obtain(np.array(keys, np.int64))
        self._unclaimed.rows["claimed"][slots], self._unclaimed.rows["adopted"][slots] = False, adopted
        self._unclaimed.touch(slots)

    def unload(self, keys: Keys) -> None:
        """Hold no figures but for these."""
        self._table.drop(np.setdiff1d(self._table.used(), self._table.find(keys)))
        self._table.compact()

    def unclaimed(self, only_adopted: bool = False) -> Keys:
        """Those whose records the next release would drop."""
        rows = self._unclaimed.rows[self._unclaimed.used()]
        return np.compress(~rows["claimed"] & (rows["adopted"] >= only_adopted), rows["key"])

    def adopt(self, records: Mapping[int, bytes]) -> None:
        """These are out already. Those that the store lacked are kept only if the log brings them back."""
        revisions = {key: _revision(record) for key, record in records.items()}
        stored = zip(records, self._records.get(list(records)), strict=True)
        newer = [
            key for key, record in stored if _revision(record) <= revisions[key] and record != records[key]
        ]
        for key in newer:
            self._records.put(key, records[key])
        for line in [self._deferred.pop(number) for number in sorted(self._deferred)]:
            if _revision(line) > revisions.get(parse_assertion_id(orjson.loads(line)["assertion_id"])[1], 0):
                self._deferred[len(self._deferred)] = line
        self._table.clear()
        self.deferring = True
        self.forget(newer, adopted=True)

    def changes(self) -> dict[str, Changes]:
        floor: Changes = {"floor": b"%d" % self._floor, "deferring": b"1" if self.deferring else None}
        records = self._records.changes()
        return {
            VERDICTS: records,
            change_log.SECTION: self._log.entry_for(records),
            TRAILS: self._trails.changes(),
            "deferred": self._deferred.changes(),
            "unclaimed": self._unclaimed.changes(),
            "revisions": floor,
        }

    def restore(self, sections: Sections) -> None:
        self._deferred.restore(sections.pop("deferred", {}))
        self._log.restore(sections.pop(change_log.SECTION, {}))
        self._unclaimed.restore(sections.pop("unclaimed", {}))
        revisions = sections.pop("revisions")
        self._floor, self.deferring = int(revisions["floor"]), "deferring" in revisions

    def _parsed(self, keys: Sequence[int]) -> Iterator[dict[str, Any] | None]:
        for start in range(0, len(keys), _PARSED_AT_ONCE):
            for record in self._records.get(keys[start : start + _PARSED_AT_ONCE]):
                yield orjson.loads(record) if record else None

    def _slots(self, keys: Keys) -> Slots:
        """Rows that the process lacks are filled in from the store."""
        slots = self._table.find(keys)
        lacking = slots == NONE
        missing = keys[lacking]
        slots[lacking] = new = self._table.obtain(missing)
        rows = self._table.rows
        rows["published"][new] = rows["latest"][new] = np.nan
        rows["revision"][new] = self._floor
        for slot, record in zip(new.tolist(), self._parsed(missing.tolist()), strict=True):
            if record:
                self._fill_in(rows[slot], record)
        return slots

    def _row(self, key: int) -> Rows:
        slot = self._slots(np.array([key]))[0]
        row: Rows = self._table.rows[slot]
        return row

    def _fill_in(self, row: Rows, record: Mapping[str, Any]) -> None:
        row["revision"], row["active"] = record["revision"], record["status"] == "active"
        if record["status"] in ("active", "expired"):
            row["published"] = row["latest"] = [
                record["scores"].get(name, np.nan) for name in self._algorithms
            ]
            row["counts"] = [record[name] for name in _COUNT_NAMES]
            row["features"] = [record["features"][name] for name in FEATURE_NAMES]
            row["verdict"], row["standing"] = JUDGEMENTS.index(record["verdict"]), True

    def claim(self, keys: Keys) -> None:
        slots = self._unclaimed.find(keys)
        self._unclaimed.rows["claimed"][slots[slots != NONE]] = True
        self._unclaimed.touch(slots[slots != NONE])

    def _close(self, key: int, record: dict[str, Any]) -> None:
        row = self._row(key)
        row["revision"] += 1
        row["active"], row["standing"], row["verdict"] = False, False, UNVERIFIED
        self._emit(key, record | {"revision": int(row["revision"])})

    def _emit(self, key: int, record: Mapping[str, Any]) -> None:
        update = Update.of(record)
        self._records.put(key, update.line)
        if self.deferring:
            self._deferred[len(self._deferred)] = update.line
        else:
            self._updates.append(update)

    def _write(
        self,
        scored: Scored,
        chosen: NDArray[np.intp],
        slots: Slots,
        verdicts: NDArray[np.uint8],
        status: Literal["active", "expired"],
    ) -> None:
        if not len(chosen):
            return
        table, slots = self._table.rows, slots[chosen]
        rows = table[slots]
        rows["revision"] += 1
        rows["published"], rows["verdict"] = rows["latest"], verdicts[chosen]
        rows["active"], rows["standing"] = status == "active", True
        rows["counts"] = scored.reports.counts[chosen, : len(_COUNT_NAMES)]
        rows["features"] = scored.reports.features.T[chosen]
        table[slots] = rows

        span = Span(start=iso_time(scored.bounds[0]), end=iso_time(scored.bounds[1]))
        parts = np.column_stack([part[chosen] for part in scored.parts.values()]).round(DECIMALS) + 0.0
        fields = [rows[name] for name in ("key", "revision", "published", "verdict", "counts", "features")]
        columns = (
            column.tolist() for column in (*fields, parts, scored.labelled[chosen], scored.claim[chosen])
        )
        for key, revision, scores, verdict, counts, features, evidence, labelled, claim, text, points in zip(
            *columns, scored.texts(chosen), self._trails.get(rows["key"].tolist()), strict=True
        ):
            record: Verdict = {
                "schema_version": SCHEMA_VERSION,
                "scope": self._scope,
                "assertion_id": assertion_id(self._scope, key),
                "revision": revision,
                "status": status,
                "text": text,
                "claim": 1.0 if labelled else claim,
                "probability": scores[0],
                "verdict": JUDGEMENTS[verdict],
                "algorithm": self._algorithms[0],
                "scores": {name: p for name, p in zip(self._algorithms, scores, strict=True) if p >= 0},
                "evidence": dict(zip(scored.parts, evidence, strict=True)),
                "labelled": labelled,
                "sources": counts[0],
                "independent_sources": counts[1],
                "disputing_sources": counts[2],
                "hedging_sources": counts[3],
                "features": {
                    "url": features[0] > 0,
                    "image": features[1] > 0,
                    "multi_source": features[2] > 0,
                },
                "window": span,
            }
            self._emit(key, record)
            self._trails.put(key, trail.extend(points, scored.bounds[1], scores[0], counts[0]))
