"""Why an assertion has its verdict, and how reliable a source is.

These take a copy of a scope, as loaded from Redis: they begin rounds on it that are never finished.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import orjson

from streamtd.core.errors import UserError
from streamtd.core.keys import NO_KEY, key_of, keys_of
from streamtd.core.marks import DENY, DOUBT, STANCE_NAMES, SUPPORT
from streamtd.core.table import NONE, Slots
from streamtd.core.times import iso_time
from streamtd.estimators import calibrated
from streamtd.estimators.fitting import fit
from streamtd.estimators.model import Evidence, Result
from streamtd.events.ids import assertion_id, parse_assertion_id
from streamtd.pipeline.inspection import placements
from streamtd.pipeline.round import Round
from streamtd.pipeline.scope import Scope
from streamtd.window.layout import STIRRED, unpair_all
from streamtd.window.samples import Sample
from streamtd.window.snapshot import decayed

Explanation = dict[str, Any]

PART_MEANINGS = {
    "prior": "Where every assertion starts",
    "sources": "The records of the accounts involved",
    "corroboration": "How many stated it independently",
    "disputes": "Denials and doubts, for its reach",
    "features": "Links and images",
    "wording": "Likeness to fact-checked assertions",
    "label": "A fact-check",
    "model": "The estimator's whole result",
}
_WEIGHER = "calibrated-multif"  # The one estimator that can share out its result among sources.
_MOST_LISTED = 10


def sample_posts(samples: Iterable[Sample]) -> dict[str, list[dict[str, str]]]:
    """Id and author are empty on a post that is known only from a repost's copy of it."""
    posts: dict[str, list[dict[str, str]]] = {"supporting_posts": [], "disputing_posts": []}
    for _, stance, time, identifier, author, text in samples:
        if stance in (SUPPORT, DENY, DOUBT):
            post = {"id": identifier, "author": author, "created_at": iso_time(time), "text": text}
            side = "supporting_posts" if stance == SUPPORT else "disputing_posts"
            posts[side].append(post | {"stance": STANCE_NAMES[stance]})
    return posts


def explain_assertion(scope: Scope, key: int) -> Explanation:
    """The published verdict and its reasons. For a merged assertion, those of the one that took it in."""
    asked = assertion_id(scope.name, key)
    while (verdict := _published(scope, key)) and verdict["status"] == "merged":
        key = parse_assertion_id(verdict["merged_into"])[1]
    slots = scope.window.tables.assertions.find(np.array([key]))
    if verdict is None and slots[0] == NONE:
        raise UserError(f"there is no assertion {asked}, or it is no longer remembered")
    if verdict is None:
        raise UserError(f"assertion {asked} has no verdict yet: too few accounts have reacted to it")
    if verdict["status"] == "deleted":
        raise UserError(f"every post of assertion {asked} has been deleted")
    return {
        "kind": "assertion",
        **verdict,
        **({"merged_from": asked} if asked != verdict["assertion_id"] else {}),
        **sample_posts(scope.window.samples.of(key)),
        "top_sources": _top_sources(scope, slots),
        "top_sources_by": _WEIGHER,
    }


def explain_name(scope: Scope, name: str) -> list[Explanation]:
    """A post's assertion, or a source. Both, where a platform numbers its posts and accounts alike."""
    account = scope.window.tables.accounts.find(keys_of([name]))
    found = [_explain_source(scope, name, account)] if account[0] != NONE else []
    try:
        return [_explain_post(scope, name), *found]
    except UserError:
        if not found:
            raise
        return found


def _explain_post(scope: Scope, name: str) -> Explanation:
    known = scope.window.tables.posts.find(keys_of([name]))[0] != NONE
    _, (key,), (stance,) = placements(scope, keys_of([name]))
    if not known:
        raise UserError(f"scope {scope.name} has no assertion, post or source {name}")
    if key == NO_KEY:
        raise UserError(f"post {name} belongs to no assertion")
    return explain_assertion(scope, int(key)) | {"post": {"id": name, "stance": STANCE_NAMES[stance]}}


def _top_sources(scope: Scope, slots: Slots) -> list[dict[str, Any]]:
    round_ = _round_with(scope, slots)
    snapshot, evidence = round_.snapshot, round_.evidence(_WEIGHER)[0]
    columns = np.flatnonzero(snapshot.assertions == slots[0])
    if not len(columns):  # Its last post was deleted since the last round.
        return []
    evidence = replace(evidence, rates_sources=True)
    result = fit(_WEIGHER, evidence, round_.settings, round_.warm_starts.get(_WEIGHER))
    sources, weights = calibrated.source_weights(evidence, result, int(columns[0]))
    sources, own = sources[:_MOST_LISTED], evidence.assertion == columns[0]
    marks = np.zeros(evidence.shape[0], np.uint8)
    marks[evidence.source[own]] = evidence.marks[own]
    names = scope.window.names.of(snapshot.accounts[sources])
    return [
        {
            "source": name,
            "stance": next((word for bit, word in STANCE_NAMES.items() if marks[source] & bit), None),
            "log_odds": round(float(weight), 6),
            "reliability": round(float(result.reliability[source]), 6),
        }
        for name, source, weight in zip(names, sources, weights, strict=False)
    ]


def _explain_source(scope: Scope, name: str, account: Slots) -> Explanation:
    """Its claims count at their published probabilities, so this agrees with them under any estimator."""
    tables = scope.window.tables
    cells = tables.cells.rows
    authors, assertions = unpair_all(cells["key"])
    claimed = assertions[(authors == account[0]) & (cells["ever"] & SUPPORT != 0)]
    rows = tables.assertions.rows[claimed]
    claimed = claimed[~rows["thin"] | rows["established"]]
    evidence = _round_with(scope, claimed).evidence(_WEIGHER)[0]
    if key_of(name) not in evidence.source_ids:
        evidence = _with_account(scope, evidence, account)
    source = int(np.flatnonzero(evidence.source_ids == key_of(name))[0])

    published = (_published(scope, key) or {} for key in evidence.assertion_ids.tolist())
    probability = np.array([verdict.get("probability", 0.5) for verdict in published])
    result = Result(probability, calibrated.reliabilities(evidence, probability), 0, True)
    label = np.nan if evidence.source_labels is None else evidence.source_labels[source]
    verdicts = (_published(scope, key) for key in tables.assertions.rows["key"][claimed].tolist())
    judged = [verdict for verdict in verdicts if verdict and verdict["status"] in ("active", "expired")]
    shown = ("assertion_id", "status", "verdict", "probability", "labelled", "sources", "text")
    return {
        "kind": "source",
        "scope": scope.name,
        "source": name,
        "reliability": round(float(result.reliability[source]), 6),
        "interval": [round(end, 6) for end in calibrated.reliability_interval(evidence, result, source)],
        "label": None if np.isnan(label) else bool(label),
        "claims": len(claimed),
        "top_claims": [
            {field: verdict[field] for field in shown}
            for verdict in sorted(judged, key=lambda verdict: -verdict["sources"])[:_MOST_LISTED]
        ],
    }


def _with_account(scope: Scope, evidence: Evidence, account: Slots) -> Evidence:
    """Add an account that has no report left: only its label, and its record from forgotten assertions."""
    window = scope.window
    rows = window.tables.accounts.rows[account]
    label = window.labels.on_sources(window.tables, account)
    assert evidence.history is not None
    return replace(
        evidence,
        source_ids=np.append(evidence.source_ids, rows["key"]),
        history=np.vstack([evidence.history, decayed(rows, window.clock.front, window.half_life)]),
        source_labels=None if label is None else np.append(np.asarray(evidence.source_labels), label),
    )


def _round_with(scope: Scope, assertions: Slots) -> Round:
    """A round that takes in these assertions even if they have expired, as a late label would make it."""
    scope.window.tables.assertions.rows["stirred"][assertions] = STIRRED
    return scope.begin_round()


def _published(scope: Scope, key: int) -> dict[str, Any] | None:
    verdict: dict[str, Any] | None = orjson.loads(scope.ledger.records.get(key, b"null"))
    return verdict
