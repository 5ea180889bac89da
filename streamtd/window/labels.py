"""Fact-checks on posts, assertions and sources. One may arrive before its target, and waits for it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from streamtd.core.json import to_json
from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.marks import COMMENT, DENY, DOUBT, STANCE_NAMES
from streamtd.core.table import NONE, Changes, Rows, Slots
from streamtd.events.columns import LABEL_FALSE, LABEL_TRUE, NO_TIME, ON_ASSERTION, ON_POST, ON_SOURCE
from streamtd.window.layout import REVISED, Tables

MAX_LABELS = 1_000_000  # In one scope.
VALUE = LABEL_TRUE | LABEL_FALSE
AS_PROBABILITY = np.array([np.nan, 1.0, 0.0])  # Indexed by a label's value.

_LABEL_BYTES = 400
_TARGET_NAMES = {ON_POST: "post_id", ON_ASSERTION: "assertion_id", ON_SOURCE: "source"}
_MISSING = {
    ON_POST: "the post, or the one that it reacts to, has not arrived or is forgotten",
    ON_ASSERTION: "there is no such assertion, or it is forgotten",
    ON_SOURCE: "the source has not posted, or is forgotten",
}
_EDITED = (
    "the post was edited to say something else, and the label could mean either version: label the assertion"
)
_COLUMNS = np.dtype([(name, "i8") for name in ("kind", "key", "value", "order", "found", "pinned", "stance")])


class _Label(NamedTuple):
    value: int
    order: int  # Of two labels that reach one assertion, the later one holds.
    since: int
    id: str
    found: bool = False  # Its target has been seen, and may since have gone cold.
    pinned: int = NO_KEY  # The assertion that its post was in until an edit ...
    stance: int = 0  # ... and the post's stance towards it.


class Refusal(NamedTuple):
    """A label that is refused, or is waiting."""

    label: dict[str, str | bool]  # As it would be sent again.
    reason: str


class Labels:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._labels: dict[tuple[int, int], _Label] = {}  # By kind of target and its key.
        self._changed: set[tuple[int, int]] = set()
        self._last_order = 0
        self._columns: Rows | None = None
        self._refusals: list[Refusal] = []

    def __len__(self) -> int:
        return len(self._labels)

    @property
    def nbytes(self) -> int:
        return len(self._labels) * _LABEL_BYTES

    def put(self, flags: int, key: int, identifier: str, time: int, found: bool = False) -> None:
        target = (flags & ~VALUE, key)
        self._last_order += 1
        label = _Label(flags & VALUE, self._last_order, time, identifier, found)
        if earlier := self._labels.get(target):
            label = label._replace(pinned=earlier.pinned, stance=earlier.stance)
        if len(self._labels) >= MAX_LABELS and label.value and not earlier:
            self._refuse(target[0], label, f"the scope already holds {MAX_LABELS:,} labels")
        else:
            self._set(target, label if label.value else None)

    def pin(self, restatements: Rows) -> None:
        """A label is about the words that were checked, so it stays behind when an edit moves its post."""
        for post, assertion, stance in restatements.tolist() if self._labels else ():
            if (label := self._labels.get((ON_POST, post))) and label.pinned == NO_KEY:
                self._set((ON_POST, post), label._replace(pinned=assertion, stance=stance))

    def pinned_to(self, posts: Keys) -> Keys:
        labels = (self._labels.get((ON_POST, key)) for key in posts.tolist())
        return np.array([label.pinned for label in labels if label and label.pinned != NO_KEY], np.int64)

    def on_assertions(self) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
        """The slots that are labelled, and the value that holds for each. Refuses labels that can't be applied."""
        assertions, labels = self._tables.assertions.rows, self._all()
        slots, stances = self._tables.assertions.find(labels["pinned"]), labels["stance"].copy()
        direct = labels["kind"] == ON_ASSERTION
        slots[direct] = self._tables.assertions.find(labels["key"][direct])
        following = np.flatnonzero((labels["kind"] == ON_POST) & (labels["pinned"] == NO_KEY))
        posts = self._tables.posts.find(labels["key"][following])
        following, placements = following[posts != NONE], self._tables.placements[posts[posts != NONE]]
        slots[following], stances[following] = placements["assertion"], placements["stance"]

        edited = np.zeros(len(labels), np.bool_)
        edited[following] = placements["manner"] & REVISED != 0
        unfit = (slots != NONE) & (edited | (stances & (DOUBT | COMMENT) != 0))
        for key, stance, was_edited in zip(
            *(c[unfit].tolist() for c in (labels["key"], stances, edited)), strict=True
        ):
            reason = f"the post is a {STANCE_NAMES[stance]}: it neither states nor denies its assertion"
            self._refuse(ON_POST, self._labels[ON_POST, key], _EDITED if was_edited else reason)
            self._set((ON_POST, key), None)

        holding = np.flatnonzero((slots != NONE) & ~unfit)
        holding = holding[np.argsort(-labels["order"][holding])]
        slots, values = slots[holding], labels["value"][holding] ^ (VALUE * (stances[holding] == DENY))
        while (merged := assertions["merged_into"][slots] != NONE).any():
            values[merged & assertions["flipped"][slots]] ^= VALUE
            slots[merged] = assertions["merged_into"][slots[merged]]
        labelled, latest = np.unique(slots, return_index=True)
        return labelled.astype(np.intp), values[latest].astype(np.uint8)

    def on_sources(self, accounts: Keys) -> NDArray[np.float64] | None:
        if not len(labels := self._of(ON_SOURCE)):
            return None
        labels = labels[labels["key"].argsort()]
        nearest = labels[labels["key"].searchsorted(accounts) % len(labels)]
        return AS_PROBABILITY.take(np.where(nearest["key"] == accounts, nearest["value"], 0))

    def take_refusals(self) -> list[Refusal]:
        refusals, self._refusals = self._refusals, []
        return refusals

    def count_waiting(self) -> int:
        return sum(len(self._waiting(kind)) for kind in _TARGET_NAMES) if self._labels else 0

    def waiting(self, has_posts: bool) -> Iterator[Refusal]:
        for kind in _TARGET_NAMES:
            for key in self._waiting(kind).tolist():
                yield _explained(kind, self._labels[kind, key], why_waiting(kind, has_posts))

    def lacks(self, kind: int, keys: Keys) -> NDArray[np.bool_]:
        """Whether the process has nothing for a label on each of these targets to act on."""
        tables = self._tables
        slots = {ON_POST: tables.posts, ON_ASSERTION: tables.assertions, ON_SOURCE: tables.accounts}[
            kind
        ].find(keys)
        missing: NDArray[np.bool_] = slots == NONE
        if kind == ON_POST:
            missing |= tables.posts.annex["assertion"][slots] == NONE
        return missing & (tables.records.find(keys) == NONE) if kind == ON_SOURCE else missing

    def post_slots(self) -> Slots:
        slots = self._tables.posts.find(self._of(ON_POST)["key"])
        return np.compress(slots != NONE, slots)

    def note_found(self) -> None:
        """Before their targets may go cold."""
        found = [
            (kind, keys[~self.lacks(kind, keys)]) for kind in _TARGET_NAMES for keys in [self._unfound(kind)]
        ]
        for kind, keys in found:
            for key in keys.tolist():
                self._set((kind, key), self._labels[kind, key]._replace(found=True))

    def note_forgotten(self, posts: Keys, assertions: Keys) -> None:
        labels = self._all()
        on_posts = (labels["kind"] == ON_POST) & (labels["pinned"] == NO_KEY)
        targets = np.where(labels["kind"] == ON_ASSERTION, labels["key"], labels["pinned"])
        gone = labels[(on_posts & np.isin(labels["key"], posts)) | np.isin(targets, assertions)]
        for kind, key in zip(gone["kind"].tolist(), gone["key"].tolist(), strict=True):
            self._set((kind, key), self._labels[kind, key]._replace(found=False))

    def drop_stale(self, now: int, horizon: int) -> None:
        """Those whose target is still unknown, or gone, at the horizon. Labels on sources stay."""
        for kind, keys in [(kind, self._unfound(kind)) for kind in (ON_POST, ON_ASSERTION)]:
            for key in keys.tolist():
                label = self._labels[kind, key]
                if label.since == NO_TIME:
                    self._set((kind, key), label._replace(since=now))
                elif label.since < horizon:
                    self._set((kind, key), None)

    def changes(self) -> Changes:
        changed, self._changed = self._changed, set()
        labels = {f"{kind}:{key}": self._labels.get((kind, key)) for kind, key in changed}
        return {field: label and to_json(tuple(label)) for field, label in labels.items()}

    def restore(self, fields: Mapping[str, bytes]) -> None:
        for field, stored in fields.items():
            kind, key = map(int, field.split(":"))
            self._labels[kind, key] = _Label(*orjson.loads(stored))
        self._last_order = max((label.order for label in self._labels.values()), default=0)

    def _set(self, target: tuple[int, int], label: _Label | None) -> None:
        if label is None:
            self._labels.pop(target, None)
        else:
            self._labels[target] = label
        self._changed.add(target)
        self._columns = None

    def _all(self) -> Rows:
        if self._columns is None:
            rows = [(*target, *label[:2], *label[4:]) for target, label in self._labels.items()]
            self._columns = np.array(rows, _COLUMNS)
        return self._columns

    def _of(self, kind: int) -> Rows:
        return self._all().compress(self._all()["kind"] == kind)

    def _unfound(self, kind: int) -> Keys:
        labels = self._of(kind)
        return np.compress(labels["found"] == 0, labels["key"])

    def _waiting(self, kind: int) -> Keys:
        keys = self._unfound(kind)
        return np.compress(self.lacks(kind, keys), keys)

    def _refuse(self, kind: int, label: _Label, reason: str) -> None:
        self._refusals.append(_explained(kind, label, reason))


def why_waiting(kind: int, has_posts: bool) -> str:
    return _MISSING[kind] if has_posts else "the scope has no posts: is its name mistyped?"


def _explained(kind: int, label: _Label, reason: str) -> Refusal:
    return Refusal({_TARGET_NAMES[kind]: label.id, "label": label.value == LABEL_TRUE}, reason)
