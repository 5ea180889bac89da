"""`streamtd score`."""

import logging
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from itertools import repeat

import numpy as np

from streamtd.assertions.readings import CERTAIN
from streamtd.backends.files import read_labels, write_csv
from streamtd.backends.files.input import FileInput
from streamtd.backends.toolkit import Toolkit
from streamtd.cli.progress import progress_bar
from streamtd.core.keys import NO_KEY, keys_of
from streamtd.core.marks import STANCE_NAMES
from streamtd.daemon.waiting_labels import warn_of_waiting_labels
from streamtd.estimators.model import Floats
from streamtd.events.columns import DELETE, ORIGINAL
from streamtd.events.ids import assertion_id
from streamtd.pipeline.inspection import source_reliabilities
from streamtd.pipeline.round import Round
from streamtd.pipeline.scope import Scope
from streamtd.pipeline.whole import WholeInput
from streamtd.settings import Settings
from streamtd.window.batch import Batch

log = logging.getLogger(__name__)


def run(arguments: Namespace, settings: Settings) -> None:
    labels = read_labels(arguments.labels) if arguments.labels else []
    toolkit = Toolkit(settings)
    files, whole = FileInput(toolkit), WholeInput(toolkit.new_scope, settings.limits.scopes)
    post_ids: dict[str, list[str]] = defaultdict(list)  # The window keeps only their keys.
    claims: dict[str, list[Floats]] = defaultdict(list)
    with progress_bar("Scoring") as progress:
        for batch in files.batches(arguments.files, progress):
            whole.add(batch)
            if arguments.posts:
                posts = np.flatnonzero(batch.events.rows["kind"] < DELETE)
                post_ids[batch.scope] += [batch.events.ids[position] for position in posts.tolist()]
                claims[batch.scope].append(_own_claims(batch)[posts])
        for batch in files.label_batches(labels):
            whole.add(batch)
        rounds = whole.score()

    for name, scope in whole.scopes.items():
        for refusal in scope.take_output().refusals:
            log.warning("refused the label %s: %s", refusal.label, refusal.reason)
        warn_of_waiting_labels(scope)
        for algorithm, error in rounds[name].errors.items():
            log.warning("%s gave no scores: %s", algorithm, error)
    if arguments.posts:
        rows = (
            row
            for name, ids in post_ids.items()
            for row in _post_rows(whole.scopes[name], ids, np.concatenate(claims[name]))
        )
        write_csv(arguments.posts, ("post_id", "assertion_id", "stance", "claim"), rows)
    if arguments.sources:
        sources = (row for name, scope in whole.scopes.items() for row in _source_rows(scope, rounds[name]))
        write_csv(arguments.sources, ("source", "reliability", "claims", "scope"), sources)
    for scope in whole.scopes.values():
        sys.stdout.buffer.writelines(line + b"\n" for line in scope.ledger.unsaved_records())
    files.log_summary()


def _own_claims(batch: Batch) -> Floats:
    """NaN for a reaction, which states nothing by itself."""
    return np.where(batch.events.rows["kind"] == ORIGINAL, batch.readings.rows["claim"] / CERTAIN, np.nan)


def _post_rows(scope: Scope, ids: list[str], claims: Floats) -> Iterator[tuple[str, str, str, float | str]]:
    keys = keys_of(ids)
    first = np.sort(np.unique(keys, return_index=True)[1])
    live, assertions, stances = scope.window.lookup.placements(keys[first])
    names = {key: assertion_id(scope.name, key) for key in np.unique(assertions).tolist()} | {NO_KEY: ""}
    return zip(
        map(ids.__getitem__, first[live].tolist()),
        map(names.__getitem__, assertions[live].tolist()),
        map(STANCE_NAMES.__getitem__, stances[live].tolist()),
        (claim if claim >= 0 else "" for claim in claims[first[live]].tolist()),
        strict=True,
    )


def _source_rows(scope: Scope, round_: Round) -> Iterator[tuple[str, float, int, str]]:
    """Those with a claim, busiest first."""
    reliability, claims = source_reliabilities(round_)
    order = np.argsort(-claims, kind="stable")[: np.count_nonzero(claims)]
    names = scope.window.lookup.names(round_.snapshot.accounts[order])
    return zip(names, reliability[order].tolist(), claims[order].tolist(), repeat(scope.name))
