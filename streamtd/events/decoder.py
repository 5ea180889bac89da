"""Records in, event columns out. Whatever its bytes, a record gives events, is skipped, or is rejected."""

import re
from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import numpy as np
from pydantic import ValidationError

from streamtd.core.keys import NO_KEY, Keys, key_of, keys_of
from streamtd.events.columns import DEFAULT_SCOPE, EVENT, LABEL, ON_ASSERTION, Decoded, Events
from streamtd.events.event import (
    ASSERTION,
    AUTHOR,
    EDITED_MARK,
    FLAGS,
    ID,
    KIND,
    LANGUAGE,
    PARENT,
    TEXT,
    TIME,
    Event,
)
from streamtd.events.ids import parse_assertion_id
from streamtd.events.labels import Label, read_label
from streamtd.events.lenient import parse
from streamtd.events.limits import PARSER_NESTING, Limits
from streamtd.events.recognition import SMALL_RECORD, Look, Reading, big_look, second_look, small_look

Records = Sequence[bytes | None]
Headers = Sequence[str | None] | None

_EMPTY_KEY = key_of("")
_TAG = re.compile(r"\s*([A-Za-z]{2})(?![A-Za-z])")


class Decoder:
    """Holds no state: what becomes of a record never depends on the others."""

    def __init__(self, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()

    def decode(self, records: Records, scopes: Headers = None) -> Decoded:
        """Decode the input topic. `scopes` holds each record's `scope` header, which wins over its field."""
        return self._decode(records, scopes, small_look(), big_look, second_look)

    def decode_labels(self, records: Records, scopes: Headers = None) -> Decoded:
        """Decode the labels topic. An assertion's id names its scope, whatever the header says."""
        return self._decode(records, scopes, _read_label, _read_label, _explain_label)

    def _decode(
        self,
        records: Records,
        headers: Headers,
        read_small: Look,
        read_big: Look,
        reread: Look,
    ) -> Decoded:
        limits = self._limits
        most_bytes = limits.record_bytes
        # It takes two bytes to nest one level, and the parser has a limit of its own.
        surely_shallow = (
            most_bytes if limits.nesting == PARSER_NESTING else min(most_bytes, 2 * limits.nesting)
        )
        groups = defaultdict[str, _Group](_Group)
        rejected: list[tuple[int, str]] = []
        skipped = 0
        last_named: Any = object()
        group = _Group()
        for position, record in enumerate(records):
            if not record:
                skipped += 1
                continue
            try:
                size = len(record)
                if size > surely_shallow:
                    self._check_size(record)
                try:
                    named, events = read_small(record) if size <= SMALL_RECORD else read_big(record)
                except ValidationError:
                    named, events = reread(record)
                if not events:
                    skipped += 1
                    continue
                if headers and headers[position] and not _is_assertion_label(events[0]):
                    named = headers[position]
                if named is not last_named and not (isinstance(named, str) and named == last_named):
                    group = groups[self._scope(named)]
                    last_named = named
            except ValueError as error:
                rejected.append((position, str(error)))
                continue
            for event in events:
                group.events.append(event)
                group.records.append(position)
        scopes = {scope: group.columns(limits, rejected) for scope, group in groups.items()}
        return Decoded({scope: found for scope, found in scopes.items() if found}, skipped, sorted(rejected))

    def _check_size(self, record: bytes) -> None:
        limits = self._limits
        if len(record) > limits.record_bytes:
            raise ValueError(f"record is larger than {limits.record_bytes} bytes (limits.record_bytes)")
        if record.count(b"{") + record.count(b"[") > limits.nesting:
            parse(record, limits.nesting)

    def _scope(self, named: Any) -> str:
        if named is None:
            return DEFAULT_SCOPE
        if type(named) not in (str, int):
            raise ValueError("scope: must be a string")
        return check_scope(str(named), self._limits)


def check_scope(scope: str, limits: Limits) -> str:
    """The name without spaces round it, or the default for none. Raises ValueError with the reason."""
    scope = scope.strip() or DEFAULT_SCOPE
    if len(scope) > limits.scope_length:
        raise ValueError(f"scope is longer than {limits.scope_length} characters (limits.scope_length)")
    if not scope.isprintable():
        raise ValueError("scope has a control or other unprintable character")
    return scope


class _Group:
    """One scope's events, and the record that each came from."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.records: list[int] = []

    def columns(self, limits: Limits, rejected: list[tuple[int, str]]) -> Events:
        """The events as columns, less all those of a record that breaks a limit, which joins `rejected`."""
        ids, authors, parents, texts = map(self._column, (ID, AUTHOR, PARENT, TEXT))
        rows = np.zeros(len(ids), EVENT)
        rows["id"], rows["author"], rows["parent"] = keys_of(ids), _keys(authors), _keys(parents)
        rows["assertion"] = _keys(self._column(ASSERTION))
        rows["time"], rows["record"] = self._column(TIME), self.records
        kinds = np.frombuffer(bytes(self._column(KIND)), np.uint8)
        rows["kind"] = kinds % EDITED_MARK
        for position in np.flatnonzero(kinds & EDITED_MARK).tolist():
            rows["edited"][position] = self.events[position][-1]
        rows["flags"] = np.frombuffer(bytes(self._column(FLAGS)), np.uint8)
        rows["language"] = _languages(self._column(LANGUAGE))
        if self.events[0][KIND] == LABEL:
            for position, event in enumerate(self.events):
                if _is_assertion_label(event):
                    rows["id"][position] = parse_assertion_id(event[ID])[1]
        events = Events(rows, ids, authors, texts)

        refused: dict[int, str] = {}
        for column, what, setting in (
            (texts, "text", "text_length"),
            (parents, "the parent's id", "id_length"),
            (authors, "author", "id_length"),
            (ids, "id", "id_length"),
        ):
            most = getattr(limits, setting)
            if max(map(len, column)) > most:
                reason = f"{what} is longer than {most} characters (limits.{setting})"
                refused |= {self.records[at]: reason for at, value in enumerate(column) if len(value) > most}
        rejected += refused.items()
        return events.take(np.flatnonzero(~np.isin(rows["record"], list(refused)))) if refused else events

    def _column(self, field: int) -> list[Any]:
        return list(map(itemgetter(field), self.events))


def _keys(ids: list[str]) -> Keys | int:
    """Keys for a column that has gaps."""
    if not any(ids):
        return NO_KEY
    keys = keys_of(ids)
    return np.where(keys == _EMPTY_KEY, NO_KEY, keys)


def _languages(tags: list[str | None]) -> list[bytes] | bytes:
    """Two-letter codes: "pt-BR" gives "pt". X's "und" and "qme" name no language."""
    if not any(tags):
        return b""
    codes = {tag: found[1].lower().encode() if (found := _TAG.match(tag or "")) else b"" for tag in set(tags)}
    return list(map(codes.__getitem__, tags))


def _is_assertion_label(event: Event) -> bool:
    return event[KIND] == LABEL and bool(event[FLAGS] & ON_ASSERTION)


def _read_label(record: bytes) -> Reading:
    label = Label.model_validate_json(record)
    return label.scope, [label.event()]


def _explain_label(record: bytes) -> Reading:
    if not record.strip():
        return None, []
    label = read_label(record, parse(record))
    return label.scope, [label.event()]
