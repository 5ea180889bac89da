"""Stored format 1, and the way from it to the current one. No other module knows its layout.

A scope is upgraded as it is loaded, and its next commit writes all that changed, at once or not at all.
"""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson

from streamtd.assertions.clusterer import SIGNED, WORDING
from streamtd.assertions.reader import Reader
from streamtd.assertions.readings import CERTAIN, TOKEN
from streamtd.core.compression import as_bytes, pack_rows
from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.lazy import Fetch
from streamtd.core.rows import widened
from streamtd.core.table import NONE, Changes, Fields, Rows, Sections, Table
from streamtd.events.columns import ECHO, EMBEDDED, HAS_MEDIA, HAS_URL, NO_TIME
from streamtd.window import layout
from streamtd.window.clock import LANE
from streamtd.window.samples import LISTS, claimed_text
from streamtd.window.schedule import Schedule

_EVENT = np.dtype(
    [
        *((name, "<i8") for name in ("id", "author", "parent", "assertion", "time")),
        *(("record", "<i4"), ("kind", "u1"), ("flags", "u1")),
    ]
)
_READING = np.dtype(
    [
        *(("wording", "<u4"), ("wording_check", "<i4"), ("start", "<i4")),
        *((name, "u1") for name in ("count", "comparable", "cue", "hedged", "refutes")),
    ]
)
BATCH_ROWS = _EVENT, _READING

_ASSERTION = np.dtype(
    [
        *(("key", "<i8"), ("record", "<f4", (2,)), ("record_time", "<i8"), ("merged_into", "<i4")),
        *(("flipped", "?"), ("stirred", "u1"), ("label", "u1"), ("thin", "?"), ("established", "?")),
    ]
)
_LANE = np.dtype(
    [
        ("progress", "<i8"),
        ("voters", "<i8", (3,)),
        ("votes", "<i8", (3,)),
        ("offer", "<i8"),
        ("offered_at", "<i8"),
    ]
)
_SIGNED = np.dtype([("key", "<i8"), ("serial", "<i8"), ("count", "u1"), ("refutes", "u1")])
_WORDING = np.dtype([("key", "<i8"), ("claim", "<i8"), ("stance", "u1"), ("asked", "?")])

_ESTIMATOR = "calibrated-multif"
_SIGNALS = {  # The columns that each of today's signals is the sum of.
    "prior": [0],
    "witness_trust": [1],
    "audience_trust": [2],
    "panel": [6, 7, 8],
    "witnesses": [9],
    "reach": [10],
    "disputes": [11],
    "wording": [13],
}


_POST = np.dtype(
    [
        *(("key", "<i8"), ("time", "<i8"), ("author", "<i4"), ("assertion", "<i4"), ("parent", "<i4")),
        *(("via", "<i4"), ("wording", "<u4"), ("flags", "<u2"), ("kind", "u1"), ("stance", "u1")),
    ]
)
_SEEN, _STAND_IN, _COUNTS, _LIVE, _, _DELETED, _SAMPLED, _HEDGED, _PASTED, _RELAYED = (
    1 << n for n in range(4, 14)
)
_AS_POSTED = {flag: flag for flag in (HAS_URL, HAS_MEDIA, EMBEDDED, ECHO)}
_FLAGS = _AS_POSTED | {
    _SEEN: layout.SEEN,
    _COUNTS: layout.COUNTS,
    _DELETED: layout.DELETED,
    _HEDGED: layout.HEDGES,
}
_MANNER = {
    HAS_URL: HAS_URL,
    HAS_MEDIA: HAS_MEDIA,
    _HEDGED: layout.HEDGES,
    _STAND_IN: layout.STAND_IN,
    _SAMPLED: layout.SAMPLED,
    _PASTED: layout.IS_PASTED,
    _RELAYED: layout.IS_RELAYED,
}
_ACCOUNT = np.dtype([("key", "<i8"), ("record", "<f4", (2,)), ("record_time", "<i8")])
_FOLLOW = np.dtype([("key", "<i8"), ("time", "<i8"), ("since", "<i8")])
_PAGE, _SMALL_PAGE = 256, 64  # Rows. The second is that of assertions and of their signatures.


def holds(sections: Sections) -> bool:
    return "format" not in orjson.loads(sections["progress"]["rounds"])


def upgrade_scope(sections: Sections, fetch: Fetch, reader: Reader, length: int) -> dict[str, Changes]:
    """The commit that takes these sections to the current format. Every assertion is open until the next sweep."""
    posts, accounts = _rows(sections, "posts", _POST, _PAGE), _rows(sections, "accounts", _ACCOUNT, _PAGE)
    assertions = _rows(sections, "assertions", _ASSERTION, _SMALL_PAGE)
    signed, wordings = (
        _rows(sections, "text-claims", _SIGNED, _SMALL_PAGE),
        _rows(sections, "text-wordings", _WORDING, _PAGE),
    )
    # A question had the fingerprint of the statement in the same words, and now has one of its own.
    wordings[wordings["asked"]] = 0
    lanes = widened(np.frombuffer(sections["clock"]["lanes"], _LANE), LANE)
    start = int(lanes["progress"][1:].min()) - length

    tokens = {
        page: _sign_again(signed[int(page) * _SMALL_PAGE :][:_SMALL_PAGE], content, fetch, reader)
        for page, content in sections.get("text-tokens", {}).items()
    }
    progress = orjson.loads(sections["progress"]["rounds"]) | {"format": 2, "unscored": True, "now": 0}
    marks = {"schedule": _schedule(posts, start, length), "learned_at": 0, "erased": []}
    learned = sections.get("warm-starts", {}).get(_ESTIMATOR)
    upgraded: dict[str, Changes] = {
        "posts": _pages(_PAGE, *_facts_and_placements(posts, start)),
        "accounts": _pages(_PAGE, _as(accounts, ())),
        "records": _records(accounts),
        "follows": _pages(_PAGE, _rows(sections, "follows", _FOLLOW, _PAGE)),
        "assertions": _pages(_PAGE, _read_again(assertions, signed["key"], fetch, reader)),
        "text-claims": _pages(_SMALL_PAGE, _as(signed, SIGNED)),
        "text-tokens": dict(tokens),
        "text-wordings": _pages(_PAGE, _as(wordings, WORDING)),
    }
    return {name: dict.fromkeys(sections.get(name, ())) | fields for name, fields in upgraded.items()} | {
        "clock": {
            "lanes": lanes.tobytes(),
            "marks": orjson.dumps(
                marks | {"cut": orjson.loads(sections["clock"]["marks"])["cut"]},
                option=orjson.OPT_SERIALIZE_NUMPY,
            ),
        },
        "progress": {"rounds": orjson.dumps(progress)},
        "learned": {_ESTIMATOR: learned and _with_named_signals(learned)},
        "warm-starts": {_ESTIMATOR: None},
    }


def _rows(
    sections: Mapping[str, Mapping[str, bytes]], name: str, dtype: np.dtype[Any], page_rows: int
) -> Rows:
    """By slot."""
    pages = sections.get(name, {})
    rows = np.zeros((max(map(int, pages), default=-1) + 1) * page_rows, dtype)
    for page, content in pages.items():
        rows[int(page) * page_rows :][: len(content) // dtype.itemsize] = np.frombuffer(content, dtype)
    return rows


def _as(rows: Rows, fields: Fields) -> Rows:
    return widened(rows, np.dtype([("key", "<i8"), *fields]))


def _pages(page_rows: int, rows: Rows, *annex: Rows) -> Changes:
    raw = np.hstack([as_bytes(part) for part in (rows, *annex)])
    starts = (
        start for start in range(0, len(rows), page_rows) if rows["key"][start : start + page_rows].any()
    )
    return {str(start // page_rows): pack_rows(raw[start : start + page_rows]) for start in starts}


def _facts_and_placements(old: Rows, start: int) -> tuple[Rows, Rows]:
    """A post that had been placed had lost its parent and its cue. One that waits had the cue for its stance."""
    posts, placements = _as(old, layout.POST.stored), widened(old, np.dtype(list(layout.PLACEMENT.stored)))
    for new, renamed in ((posts["flags"], _FLAGS), (placements["manner"], _MANNER)):
        new[:] = sum((old["flags"] & before != 0) * now for before, now in renamed.items())
    waiting = old["assertion"] == NONE
    has_parent = (old["key"] != NO_KEY) & (old["parent"] != NONE)
    posts["parent"], posts["cue"] = (
        np.where(has_parent, old["key"][old["parent"]], NO_KEY),
        old["stance"] * waiting,
    )
    cut = (old["flags"] & (_COUNTS | _LIVE) == _COUNTS) & ~waiting & (old["time"] >= start)
    posts["flags"][cut] |= layout.CUT
    return posts, placements


def _schedule(posts: Rows, start: int, length: int) -> Schedule:
    schedule = Schedule()
    schedule.note(posts["time"][posts["flags"] & _COUNTS != 0], int(np.count_nonzero(posts["key"])), length)
    schedule.until_review = 0
    if (
        start > NO_TIME
    ):  # What has expired is closed in one sweep, rather than one for each step of its history.
        schedule.last = start + length - 1
    return schedule


def _records(accounts: Rows) -> Changes:
    table, known = Table(layout.RECORD, page_bits=6), accounts[accounts["record"].any(axis=1)]
    slots = table.obtain(known["key"])
    table.rows["record"][slots] = known["record"]
    table.rows["minute"][slots] = np.clip(known["record_time"] // layout.MINUTE, 0, 2**31 - 1)
    return table.changes()


def _texts(keys: Keys, fetch: Fetch) -> list[str]:
    return list(map(claimed_text, fetch(LISTS, list(map(str, keys.tolist())))))


def _read_again(old: Rows, from_text: Keys, fetch: Fetch, reader: Reader) -> Rows:
    """Assertions with their `claim`. Every one had its samples under its key."""
    rows = _as(old, layout.ASSERTION.stored)
    rows["record"], rows["listed"] = 0, old["key"] != NO_KEY
    rows["revised"] = np.where(old["stirred"] != 0, layout.DUE, 0)
    keyed = ~old["thin"] & ~np.isin(old["key"], from_text)
    for start in range(0, len(rows), 4096):
        span = slice(start, start + 4096)
        read = reader.read_texts(_texts(old["key"][span], fetch)).rows["claim"]
        rows["claim"][span] = np.where(keyed[span], CERTAIN, read) * rows["listed"][span]
    return rows


def _with_named_signals(warm_start: bytes) -> bytes:
    """The default estimator's remembered labels had their signals in one array."""
    state = dict(np.load(io.BytesIO(warm_start), allow_pickle=False))
    if "examples" in state:
        old = state["examples"]
        rows = widened(
            old, np.dtype([("label", "?"), ("words", "<u4", (32,)), *((name, "<f4") for name in _SIGNALS)])
        )
        for name, columns in _SIGNALS.items():
            rows[name] = old["values"][:, columns].sum(axis=1)
        state["examples"] = rows
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **state)
    return buffer.getvalue()


def _sign_again(signed: Rows, tokens: bytes, fetch: Fetch, reader: Reader) -> bytes:
    """A page's signatures with today's stems and flags, so that new posts find them. Updates `signed`.

    One whose text is gone keeps what it had.
    """
    signatures = np.split(np.frombuffer(tokens, TOKEN), signed["count"].cumsum(dtype=np.int64)[:-1])
    readings = reader.read_texts(_texts(signed["key"], fetch))
    for slot in np.flatnonzero(readings.rows["comparable"]).tolist():
        signatures[slot] = readings.signature(slot)
        signed["count"][slot], signed["refutes"][slot] = len(signatures[slot]), readings.rows["refutes"][slot]
    return pack_rows(as_bytes(np.concatenate(signatures)))
