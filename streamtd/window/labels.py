"""Fact-checks on posts, assertions and sources. One may arrive before its target, and waits for it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from streamtd.core.json import to_json
from streamtd.core.keys import Keys
from streamtd.core.marks import COMMENT, DENY, DOUBT, STANCE_NAMES
from streamtd.core.table import NONE, Changes, Slots
from streamtd.events.columns import LABEL_FALSE, LABEL_TRUE, NO_TIME, ON_ASSERTION, ON_POST, ON_SOURCE
from streamtd.window.layout import Tables

MAX_LABELS = 1_000_000  # In one scope.
VALUE = LABEL_TRUE | LABEL_FALSE
AS_PROBABILITY = np.array([np.nan, 1.0, 0.0])  # Indexed by a label's value.

_TARGET_NAMES = {ON_POST: "post_id", ON_ASSERTION: "assertion_id", ON_SOURCE: "source"}
_MISSING = {
    ON_POST: "the post, or the one that it reacts to, has not arrived or is forgotten",
    ON_ASSERTION: "there is no such assertion, or it is forgotten",
    ON_SOURCE: "the source has not posted, or is forgotten",
}


class _Label(NamedTuple):
    value: int
    order: int  # Of two labels that reach one assertion, the later one holds.
    since: int
    id: str


class Refusal(NamedTuple):
    """A label that is refused, or is waiting."""

    label: dict[str, str | bool]  # As it would be sent again.
    reason: str


class Labels:
    def __init__(self) -> None:
        self._labels: dict[tuple[int, int], _Label] = {}  # By kind of target and its key.
        self._changed: set[tuple[int, int]] = set()
        self._last_order = 0
        self._columns: NDArray[np.int64] | None = None
        self.refusals: list[Refusal] = []

    def __len__(self) -> int:
        return len(self._labels)

    def put(self, flags: int, key: int, identifier: str, time: int) -> None:
        target = (flags & ~VALUE, key)
        self._last_order += 1
        label = _Label(flags & VALUE, self._last_order, time, identifier)
        if len(self._labels) >= MAX_LABELS and label.value and target not in self._labels:
            self._refuse(target[0], label, f"the scope already holds {MAX_LABELS:,} labels")
        else:
            self._set(target, label if label.value else None)

    def on_assertions(self, tables: Tables) -> NDArray[np.uint8]:
        """The value that holds for each assertion slot, or 0. Refuses labels on doubts and comments."""
        posts, assertions = tables.posts.rows, tables.assertions.rows
        keys, values, orders = self._of(ON_POST)
        slots = tables.posts.find(keys)
        placed = np.flatnonzero(slots != NONE)
        placed = placed[posts["assertion"][slots[placed]] != NONE]
        stances = posts["stance"][slots[placed]]
        unfit = (stances & (DOUBT | COMMENT)) != 0
        for key, stance in zip(keys[placed[unfit]].tolist(), stances[unfit].tolist(), strict=True):
            reason = f"the post is a {STANCE_NAMES[stance]}: it neither states nor denies its assertion"
            self._refuse(ON_POST, self._labels[ON_POST, key], reason)
            self._set((ON_POST, key), None)
        values = np.where(stances == DENY, values[placed] ^ VALUE, values[placed])[~unfit]
        orders, slots = orders[placed[~unfit]], posts["assertion"][slots[placed[~unfit]]]

        keys, direct_values, direct_orders = self._of(ON_ASSERTION)
        direct = tables.assertions.find(keys)
        known = direct != NONE
        direct, direct_values = direct[known], direct_values[known]
        while (merged := assertions["merged_into"][direct] != NONE).any():
            direct_values[merged & assertions["flipped"][direct]] ^= VALUE
            direct[merged] = assertions["merged_into"][direct[merged]]

        latest_first = np.argsort(-np.concatenate([orders, direct_orders[known]]))
        labelled, first = np.unique(np.concatenate([slots, direct])[latest_first], return_index=True)
        resolved = np.zeros(len(assertions), np.uint8)
        resolved[labelled] = np.concatenate([values, direct_values])[latest_first[first]]
        return resolved

    def on_sources(self, tables: Tables, accounts: Slots) -> NDArray[np.float64] | None:
        keys, values, _ = self._of(ON_SOURCE)
        if not len(keys):
            return None
        by_slot = np.zeros(len(tables.accounts.rows) + 1, np.uint8)  # Unknown accounts land on the last.
        by_slot[tables.accounts.find(keys)] = values
        return AS_PROBABILITY[by_slot[accounts]]

    def count_waiting(self, tables: Tables) -> int:
        return sum(len(self._waiting(tables, kind)) for kind in _TARGET_NAMES) if self._labels else 0

    def waiting(self, tables: Tables) -> Iterator[Refusal]:
        for kind in _TARGET_NAMES:
            for key in self._waiting(tables, kind).tolist():
                yield _explained(kind, self._labels[kind, key], why_waiting(tables, kind))

    def post_slots(self, tables: Tables) -> Slots:
        slots = tables.posts.find(self._of(ON_POST)[0])
        return np.compress(slots != NONE, slots)

    def forget(self, tables: Tables, now: int, horizon: int) -> None:
        """Drop labels whose target is still unknown, or gone, at the horizon. Those on sources stay."""
        for kind, table in ((ON_POST, tables.posts), (ON_ASSERTION, tables.assertions)):
            keys = self._of(kind)[0]
            for key in keys[table.find(keys) == NONE].tolist():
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

    def _of(self, kind: int) -> NDArray[np.int64]:
        """Keys, values and orders of the labels on one kind of target."""
        if self._columns is None:
            rows = [(*target, label.value, label.order) for target, label in self._labels.items()]
            self._columns = np.array(rows, np.int64).reshape(-1, 4).T
        return np.compress(self._columns[0] == kind, self._columns[1:], axis=1)

    def _waiting(self, tables: Tables, kind: int) -> Keys:
        keys = self._of(kind)[0]
        return np.compress(is_missing(tables, kind, keys), keys)

    def _refuse(self, kind: int, label: _Label, reason: str) -> None:
        self.refusals.append(_explained(kind, label, reason))


def why_waiting(tables: Tables, kind: int) -> str:
    return _MISSING[kind] if len(tables.posts) else "the scope has no posts: is its name mistyped?"


def is_missing(tables: Tables, kind: int, keys: Keys) -> NDArray[np.bool_]:
    """Whether a label on each of these targets would have nothing to act on."""
    table = {ON_POST: tables.posts, ON_ASSERTION: tables.assertions, ON_SOURCE: tables.accounts}[kind]
    slots = table.find(keys)
    missing: NDArray[np.bool_] = slots == NONE
    return missing | (table.view.rows["assertion"][slots] == NONE) if kind == ON_POST else missing


def _explained(kind: int, label: _Label, reason: str) -> Refusal:
    return Refusal({_TARGET_NAMES[kind]: label.id, "label": label.value == LABEL_TRUE}, reason)
