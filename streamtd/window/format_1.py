"""Stored format 1, and the way from it to the current one. No other module knows its layout.

A scope is upgraded as it is loaded, and its next commit writes all that changed, at once or not at all.
"""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson

from streamtd.assertions.reader import Reader
from streamtd.assertions.readings import CERTAIN, TOKEN
from streamtd.core.rows import widened
from streamtd.core.table import Rows, Sections
from streamtd.window.clock import LANE
from streamtd.window.layout import ASSERTION, STIRRED
from streamtd.window.samples import Samples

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


def upgrade_scope(sections: Sections, reader: Reader) -> Sections:
    """The sections that differ in the current format, whole."""
    samples = Samples()
    samples.restore(sections.get("samples", {}))
    signed = _pages(sections, "text-claims", _SIGNED)
    from_text = {key for rows in signed.values() for key in rows["key"].tolist()}
    verdicts = ((int(key), orjson.loads(line)) for key, line in sections.get("verdicts", {}).items())
    decided = {
        key
        for key, verdict in verdicts
        if verdict["status"] in ("active", "expired") and verdict["verdict"] != "unverified"
    }
    assertions = {
        page: _read_again(rows, from_text, decided, samples, reader)
        for page, rows in _pages(sections, "assertions", _ASSERTION).items()
    }
    tokens = {
        page: _sign_again(signed[page], rows, samples, reader)
        for page, rows in _pages(sections, "text-tokens", TOKEN).items()
    }
    wordings = {
        page: _without_questions(rows) for page, rows in _pages(sections, "text-wordings", _WORDING).items()
    }
    upgraded = {
        "assertions": assertions,
        "text-claims": signed,
        "text-tokens": tokens,
        "text-wordings": wordings,
    }
    stored = {
        name: {page: rows.tobytes() for page, rows in pages.items()} for name, pages in upgraded.items()
    }
    if warm_start := sections.get("warm-starts", {}).get(_ESTIMATOR):
        stored["warm-starts"] = sections["warm-starts"] | {_ESTIMATOR: _with_named_signals(warm_start)}
    return stored | {"clock": _upgraded_clock(sections["clock"])}


def _upgraded_clock(clock: Mapping[str, bytes]) -> dict[str, bytes]:
    return {
        "lanes": widened(np.frombuffer(clock["lanes"], _LANE), LANE).tobytes(),
        "marks": orjson.dumps(orjson.loads(clock["marks"]) | {"erased": []}),
    }


def _pages(sections: Mapping[str, Mapping[str, bytes]], name: str, dtype: np.dtype[Any]) -> dict[str, Rows]:
    return {page: np.frombuffer(content, dtype).copy() for page, content in sections.get(name, {}).items()}


def _read_again(old: Rows, from_text: set[int], decided: set[int], samples: Samples, reader: Reader) -> Rows:
    """A page of assertions with their `claim`. One that was decided is judged again, even if it has expired."""
    rows = widened(old, np.dtype([("key", "<i8"), *ASSERTION]))
    keys = rows["key"].tolist()
    read = reader.read_texts(list(map(samples.text, keys))).rows["claim"]
    keyed = ~rows["thin"] & [key not in from_text for key in keys]
    rows["claim"] = np.where(keyed, CERTAIN, read) * (rows["key"] != 0)
    rows["stirred"][[key in decided for key in keys]] = STIRRED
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


def _sign_again(signed: Rows, tokens: Rows, samples: Samples, reader: Reader) -> Rows:
    """A page's signatures with today's stems and flags, so that new posts find them. Updates `signed`.

    One whose text is gone keeps what it had.
    """
    signatures = np.split(tokens, signed["count"].cumsum(dtype=np.int64)[:-1])
    readings = reader.read_texts(list(map(samples.text, signed["key"].tolist())))
    for slot in np.flatnonzero(readings.rows["comparable"]).tolist():
        signatures[slot] = readings.signature(slot)
        signed["count"][slot], signed["refutes"][slot] = len(signatures[slot]), readings.rows["refutes"][slot]
    return np.concatenate(signatures)


def _without_questions(wordings: Rows) -> Rows:
    """A question had the fingerprint of the statement in the same words, and now has one of its own."""
    wordings[wordings["asked"]] = 0
    return widened(wordings, np.dtype(_WORDING.descr[:-1]))
