"""Why an assertion has its verdict, and how reliable a source is.

These take a copy of a scope, as loaded from Redis: they begin rounds on it that are never finished.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from streamtd.core.errors import UserError
from streamtd.core.keys import NO_KEY, Keys, key_of, keys_of
from streamtd.core.marks import DENY, DOUBT, STANCE_NAMES, SUPPORT
from streamtd.core.times import iso_time
from streamtd.estimators import calibrated
from streamtd.estimators.fitting import fit
from streamtd.estimators.model import Evidence, Result
from streamtd.events.ids import assertion_id, parse_assertion_id
from streamtd.pipeline.round import Round
from streamtd.pipeline.scope import Scope
from streamtd.window.samples import Sample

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
    if verdict is None and not scope.window.lookup.knows_assertions(np.array([key]))[0]:
        raise UserError(f"there is no assertion {asked}, or it is no longer remembered")
    if verdict is None:
        raise UserError(f"assertion {asked} has no verdict yet: too few accounts have reacted to it")
    if verdict["status"] == "deleted":
        raise UserError(f"every post of assertion {asked} has been deleted")
    return {
        "kind": "assertion",
        **verdict,
        **({"merged_from": asked} if asked != verdict["assertion_id"] else {}),
        **sample_posts(scope.window.lookup.samples(key)),
        "top_sources": _top_sources(scope, key),
        "top_sources_by": _WEIGHER,
    }


def explain_name(scope: Scope, name: str) -> list[Explanation]:
    """A post's assertion, or a source. Both, where a platform numbers its posts and accounts alike."""
    found = [_explain_source(scope, name)] if scope.window.lookup.knows_accounts(keys_of([name]))[0] else []
    try:
        return [_explain_post(scope, name), *found]
    except UserError:
        if not found:
            raise
        return found


def _explain_post(scope: Scope, name: str) -> Explanation:
    _, (key,), (stance,) = scope.window.lookup.placements(keys_of([name]))
    if not scope.window.lookup.knows_posts(keys_of([name]))[0]:
        raise UserError(f"scope {scope.name} has no assertion, post or source {name}")
    if key == NO_KEY:
        raise UserError(f"post {name} belongs to no assertion")
    return explain_assertion(scope, int(key)) | {"post": {"id": name, "stance": STANCE_NAMES[stance]}}


def _top_sources(scope: Scope, key: int) -> list[dict[str, Any]]:
    round_ = _round_with(scope, np.array([key]))
    snapshot, evidence = round_.snapshot, round_.evidence(_WEIGHER)[0]
    columns = np.flatnonzero(snapshot.assertion_keys == key)
    if not len(columns):  # Its last post was deleted since the last round.
        return []
    evidence = replace(evidence, rates_sources=True)
    result = fit(_WEIGHER, evidence, round_.settings, round_.warm_starts.get(_WEIGHER))
    sources, weights = calibrated.source_weights(evidence, result, int(columns[0]))
    sources, own = sources[:_MOST_LISTED], evidence.assertion == columns[0]
    marks = np.zeros(evidence.shape[0], np.uint8)
    marks[evidence.source[own]] = evidence.marks[own]
    names = scope.window.lookup.names(snapshot.accounts[sources])
    return [
        {
            "source": name,
            "stance": next((word for bit, word in STANCE_NAMES.items() if marks[source] & bit), None),
            "log_odds": round(float(weight), 6),
            "reliability": round(float(result.reliability[source]), 6),
        }
        for name, source, weight in zip(names, sources, weights, strict=False)
    ]


def _explain_source(scope: Scope, name: str) -> Explanation:
    """Its claims count at their published probabilities, so this agrees with them under any estimator."""
    claimed = scope.window.lookup.claims_by(key_of(name))
    evidence = _round_with(scope, claimed).evidence(_WEIGHER)[0]
    if key_of(name) not in evidence.source_ids:
        evidence = _with_account(scope, evidence, keys_of([name]))
    source = int(np.flatnonzero(evidence.source_ids == key_of(name))[0])

    published = scope.ledger.last_published(evidence.assertion_ids.tolist())
    probability = np.array([(verdict or {}).get("probability", 0.5) for verdict in published])
    result = Result(probability, calibrated.reliabilities(evidence, probability), 0, True)
    label = np.nan if evidence.source_labels is None else evidence.source_labels[source]
    verdicts = scope.ledger.last_published(claimed.tolist())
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


def _with_account(scope: Scope, evidence: Evidence, account: Keys) -> Evidence:
    """Add an account that has no report left: only its label, and its record from forgotten assertions."""
    label = scope.window.labels.on_sources(account)
    assert evidence.history is not None
    return replace(
        evidence,
        source_ids=np.append(evidence.source_ids, account),
        history=np.vstack([evidence.history, scope.window.records_of(account)]),
        source_labels=None if label is None else np.append(np.asarray(evidence.source_labels), label),
    )


def _round_with(scope: Scope, assertions: Keys) -> Round:
    """A round that takes in these assertions even if they have expired, as a late label would make it."""
    scope.window.reopen(assertions)
    return scope.begin_round()


def _published(scope: Scope, key: int) -> dict[str, Any] | None:
    return scope.ledger.last_published([key])[0]
