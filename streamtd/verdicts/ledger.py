"""What a scope has published so far, and the updates that a round adds to it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import orjson
from numpy.typing import NDArray

from streamtd.core.fields import StoredFields
from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.table import Changes, Sections, Slots, Table
from streamtd.core.times import iso_time
from streamtd.events.ids import assertion_id, parse_assertion_id
from streamtd.verdicts import trail
from streamtd.verdicts.model import SCHEMA_VERSION, Span, Update, Verdict, tombstone
from streamtd.verdicts.policy import JUDGEMENTS, UNVERIFIED, counts_moved, judge, scores_moved
from streamtd.verdicts.settings import VerdictSettings
from streamtd.window.snapshot import FEATURE_NAMES, Reports

Pace = Literal["replay", "live", "final"]

DECIMALS = 6
_COUNT_NAMES = ("sources", "independent_sources", "disputing_sources", "hedging_sources")


@dataclass(frozen=True)
class Scored:
    """A round's findings, by assertion."""

    keys: Keys
    probability: NDArray[np.float64]
    withheld: NDArray[np.bool_]  # It stays unverified, whatever its probability.
    claim: NDArray[np.float64]
    parts: dict[str, NDArray[np.float64]]
    labelled: NDArray[np.bool_]
    window: Reports
    remembered: Reports
    active: NDArray[np.bool_]  # It was in the window when the round began.
    expired: NDArray[np.bool_]  # It was not, or has left since.
    stirred: NDArray[np.bool_]  # A delete, a label or a merge has changed it.
    bounds: tuple[int, int]


class Ledger:
    def __init__(
        self, scope: str, algorithms: Sequence[str], rules: VerdictSettings, text_of: Callable[[int], str]
    ) -> None:
        """`algorithms` has the headline estimator first."""
        self._scope, self._algorithms, self._rules, self._text_of = scope, list(algorithms), rules, text_of
        self.records, self._trails = StoredFields(), StoredFields()  # By key; the last that was published.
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
                ("known", "?"),
            )
        )
        self.updates: list[Update] = []  # For whoever sends them to clear.
        self.deferring = False
        self._deferred = StoredFields()  # Updates by their number.
        self.flips = 0  # Likewise: verdicts that were taken back or reversed.
        self.holding_back = False  # Some counts differ from what was published.

    def note_scores(self, algorithm: str, keys: Keys, probability: NDArray[np.float64]) -> None:
        slots = self._slots(keys)
        self._table.rows["latest"][slots, self._algorithms.index(algorithm)] = probability.round(DECIMALS)

    def publish(self, scored: Scored, pace: Pace) -> None:
        """Small changes of count wait: live, until they pause; in a replay, for the final round."""
        self.note_scores(self._algorithms[0], scored.keys, scored.probability)
        slots = self._slots(scored.keys)
        rows = self._table.rows[slots]
        counts = scored.window.counts[:, : len(_COUNT_NAMES)]
        verdicts = judge(scored.probability, scored.withheld, rows["verdict"], self._rules)
        due = scored.stirred | ~rows["active"] | (verdicts != rows["verdict"])
        due |= scores_moved(
            rows["latest"], rows["published"], 0 if pace == "final" else self._rules.min_change
        )
        due |= counts_moved(counts, rows["counts"]) | (rows["features"] != scored.window.features.T).any(
            axis=1
        )
        differs = (counts != rows["counts"]).any(axis=1)
        if pace != "replay":
            due |= differs & ((counts == rows["counts_last_round"]).all(axis=1) | (pace == "final"))
        self._table.rows["counts_last_round"][slots] = counts
        self.holding_back = bool((differs & ~due & ~scored.expired).any())
        self.flips += int(((rows["verdict"] != UNVERIFIED) & (verdicts != rows["verdict"])).sum())
        # One that is about to expire gets an active verdict first only if subscribers have none.
        due &= scored.active & ~(scored.expired & rows["active"])
        self._write(scored, scored.window, np.flatnonzero(due), slots, verdicts, "active")
        self._write(scored, scored.remembered, np.flatnonzero(scored.expired), slots, verdicts, "expired")

    def publish_merge(self, absorbed: int, survivor: int) -> None:
        if last := self._standing(absorbed):
            # Its posts now belong to the survivor, so a delete could no longer reach a text left here.
            merged = {"status": "merged", "text": "", "merged_into": assertion_id(self._scope, survivor)}
            self._close(absorbed, last | merged)

    def publish_tombstone(self, key: int) -> None:
        if self._standing(key):
            self._trails.pop(key, None)
            self._close(key, dict(tombstone(self._scope, assertion_id(self._scope, key), 0)))

    def retract(self, key: int) -> None:
        """A tombstone for an assertion that is forgotten, whether or not its record is still here."""
        if key in self.records:
            self.publish_tombstone(key)
        else:
            self._slots(np.array([key]))
            self._close(key, dict(tombstone(self._scope, assertion_id(self._scope, key), 0)))

    def published_text(self, key: int) -> str:
        last = self._standing(key)
        return str(last["text"]) if last else ""

    def defer(self) -> None:
        """Keep updates back until `release`."""
        self.deferring = True

    def release(self) -> None:
        """Let them out, except those whose text has been withdrawn meanwhile."""
        for number in sorted(self._deferred):
            record = orjson.loads(self._deferred.pop(number))
            key = parse_assertion_id(record["assertion_id"])[1]
            if record.get("text", "") in ("", self.published_text(key)):
                self.updates.append(Update.of(record))
        self.deferring = False

    def adopt(self, records: Mapping[int, bytes]) -> None:
        """Take these as the last published."""
        slots = self._slots(np.fromiter(records, np.int64, len(records)))
        for slot, stored in zip(slots.tolist(), records.values(), strict=True):
            row, record = self._table.view.rows[slot], orjson.loads(stored)
            row["revision"], row["active"] = record["revision"], record["status"] == "active"
            if record["status"] != "deleted":
                row["published"] = row["latest"] = [
                    record["scores"].get(name, np.nan) for name in self._algorithms
                ]
                row["counts"] = [record[name] for name in _COUNT_NAMES]
                row["features"] = [record["features"][name] for name in FEATURE_NAMES]
                row["verdict"] = JUDGEMENTS.index(record["verdict"])

    def keep_only(self, exists: Callable[[Keys], NDArray[np.bool_]]) -> None:
        rows = self._table.rows
        gone = np.flatnonzero((rows["key"] != NO_KEY) & ~exists(rows["key"]))
        self._floor = int(rows["revision"][gone].max(initial=self._floor))
        for key in rows["key"][gone].tolist():
            self.records.pop(key, None)
            self._trails.pop(key, None)
        self._table.drop(gone)

    def changes(self) -> dict[str, Changes]:
        floor: Changes = {"floor": b"%d" % self._floor, "deferring": b"1" if self.deferring else None}
        return {
            "verdicts": self.records.changes(),
            "trails": self._trails.changes(),
            "deferred": self._deferred.changes(),
            "revisions": floor,
        }

    def restore(self, sections: Sections) -> None:
        self.records.restore(sections.pop("verdicts", {}))
        self._trails.restore(sections.pop("trails", {}))
        self._deferred.restore(sections.pop("deferred", {}))
        revisions = sections.pop("revisions")
        self._floor, self.deferring = int(revisions["floor"]), "deferring" in revisions
        self.adopt(self.records)

    def _slots(self, keys: Keys) -> Slots:
        slots = self._table.obtain(keys)
        rows = self._table.rows
        new = slots[~rows["known"][slots]]
        rows["published"][new] = rows["latest"][new] = np.nan
        rows["revision"][new], rows["known"][new] = self._floor, True
        return slots

    def _standing(self, key: int) -> dict[str, Any] | None:
        last: dict[str, Any] | None = orjson.loads(self.records[key]) if key in self.records else None
        return last if last and last["status"] in ("active", "expired") else None

    def _close(self, key: int, record: dict[str, Any]) -> None:
        row = self._table.view.rows[self._table.find(np.array([key]))[0]]
        row["revision"] += 1
        row["active"], row["verdict"] = False, UNVERIFIED
        self._emit(key, record | {"revision": int(row["revision"])})

    def _emit(self, key: int, record: Mapping[str, Any]) -> None:
        update = Update.of(record)
        self.records[key] = update.line
        if self.deferring:
            self._deferred[len(self._deferred)] = update.line
        else:
            self.updates.append(update)

    def _write(
        self,
        scored: Scored,
        reports: Reports,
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
        rows["published"], rows["verdict"], rows["active"] = (
            rows["latest"],
            verdicts[chosen],
            status == "active",
        )
        rows["counts"], rows["features"] = (
            reports.counts[chosen, : len(_COUNT_NAMES)],
            reports.features.T[chosen],
        )
        table[slots] = rows

        span = Span(start=iso_time(scored.bounds[0]), end=iso_time(scored.bounds[1]))
        parts = np.column_stack([part[chosen] for part in scored.parts.values()]).round(DECIMALS) + 0.0
        fields = [rows[name] for name in ("key", "revision", "published", "verdict", "counts", "features")]
        columns = (
            column.tolist() for column in (*fields, parts, scored.labelled[chosen], scored.claim[chosen])
        )
        for key, revision, scores, verdict, counts, features, evidence, labelled, claim in zip(
            *columns, strict=True
        ):
            record: Verdict = {
                "schema_version": SCHEMA_VERSION,
                "scope": self._scope,
                "assertion_id": assertion_id(self._scope, key),
                "revision": revision,
                "status": status,
                "text": self._text_of(key),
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
            self._trails[key] = trail.extend(
                self._trails.get(key, b""), scored.bounds[1], scores[0], counts[0]
            )
