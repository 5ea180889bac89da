"""`streamtd explain`."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress

import orjson

from streamtd.backends.redis.stored_scopes import stored_scopes
from streamtd.backends.scope_names import sole_scope
from streamtd.cli.progress import progress_bar
from streamtd.core.text import printable
from streamtd.estimators.model import LEAST_CLAIM
from streamtd.events.ids import parse_assertion_id
from streamtd.pipeline.explanation import PART_MEANINGS, Explanation, explain_assertion, explain_name
from streamtd.settings import Settings


def run(arguments: Namespace, settings: Settings) -> None:
    name = arguments.id.encode(errors="replace").decode()
    with progress_bar("Explaining"), stored_scopes(settings) as stored:
        home, key = arguments.scope, None
        with suppress(ValueError):
            # A source's id may look like an assertion's, but then it starts with no scope's name.
            if (parsed := parse_assertion_id(name))[0] in stored.names():
                home, key = parsed
        scope = stored.load(home or sole_scope(stored))
        found = explain_name(scope, name) if key is None else [explain_assertion(scope, key)]
    if arguments.json:
        print(*(orjson.dumps(explanation).decode() for explanation in found), sep="\n")
    else:
        described = (_source(one) if one["kind"] == "source" else _assertion(one) for one in found)
        print(*("\n".join(map(printable, lines)) for lines in described), sep="\n\n")


def _assertion(found: Explanation) -> Iterator[str]:
    if post := found.get("post"):
        yield f"Post {post['id']} (stance: {post['stance']}) belongs to:"
    if "merged_from" in found:
        yield f"Assertion {found['merged_from']} was merged into:"
    yield f"Assertion {found['assertion_id']} ({found['status']}, revision {found['revision']})"
    yield f"  {found['text'] or '(no text is left)'}"
    yield ""
    yield f"{found['verdict']}: P(true) = {found['probability']:.3f}, by {found['algorithm']}"
    if found["labelled"]:
        yield "  It rests on a label."
    elif found.get("claim", 1) < LEAST_CLAIM:
        yield f"  It reads as chatter, not a claim (claim = {found['claim']:.2f}), so only a label can decide it."
    else:
        yield "  Estimated from crowd behaviour, with no label."
    yield (
        f"  {found['sources']:,} supporting ({found['independent_sources']:,} independent, "
        f"{found['hedging_sources']:,} hedging), {found['disputing_sources']:,} disputing"
    )
    if others := [f"{name} {p:.3f}" for name, p in found["scores"].items() if name != found["algorithm"]]:
        yield f"  Other estimators: {', '.join(others)}"

    yield from ("", "Evidence, in log-odds (+ for, - against)")
    for part, odds in sorted(found["evidence"].items(), key=lambda item: -abs(item[1])):
        yield f"  {odds:+z7.2f}  {part:<14} {PART_MEANINGS.get(part, '')}"
    yield f"  {sum(found['evidence'].values()):+z7.2f}  in all"

    yield from ("", "Sources that weighed most, in log-odds")
    if found["top_sources_by"] != found["algorithm"]:
        yield f"  As {found['top_sources_by']} weighs them: {found['algorithm']} gives no such shares."
    weighty = [source for source in found["top_sources"] if round(source["log_odds"], 3)]
    for source in weighty:
        stance, reliability = source["stance"] or "silent", source["reliability"]
        yield f"  {source['log_odds']:+7.3f}  {stance:<8} reliability {reliability:.2f}  {source['source']}"
    if not weighty:
        yield "  None: no account involved has a record that counts for much either way."

    for side in ("supporting", "disputing"):
        yield from ("", f"Sample {side} posts")
        for post in found[f"{side}_posts"]:
            origin = f"{post['author']}, post {post['id']}" if post["id"] else "known from a repost"
            yield f"  {post['created_at']}  {post['stance']}  {origin}"
            yield f"    {post['text']}"
        if not found[f"{side}_posts"]:
            yield "  None."


def _source(found: Explanation) -> Iterator[str]:
    low, high = found["interval"]
    label = {None: "none", True: "known reliable", False: "known unreliable"}[found["label"]]
    yield f"Source {found['source']} (scope {found['scope']})"
    yield f"  Reliability: {found['reliability']:.2f} (90% interval {low:.2f} to {high:.2f})"
    yield f"  Label: {label}"
    yield f"  Claims remembered: {found['claims']:,}"
    if found["top_claims"]:
        yield from ("", "Its widest-reaching claims")
    for claim in found["top_claims"]:
        status = claim["status"] + ", labelled" * claim["labelled"]
        yield f"  {claim['verdict']:<12} {claim['probability']:.2f}  {claim['assertion_id']} ({status})"
        yield f"    {claim['text']}"
