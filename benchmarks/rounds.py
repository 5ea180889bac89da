"""A round after 1% new events in a window of a million claims, beside a cold one."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

from benchmarks.timing import Row, simulated
from streamtd.backends.toolkit import Toolkit
from streamtd.core.marks import SUPPORT
from streamtd.pipeline.intake import single_lane
from streamtd.pipeline.round import Round
from streamtd.pipeline.scope import Scope
from streamtd.settings import Settings
from streamtd.window.batch import Batch
from streamtd.window.rebuilding import rebuild
from tests.harness.stream import Stream

EVENTS, STEP, RUNS = 1_600_000, 16_000, 5


def measure(data: Path | None) -> Iterator[Row]:
    toolkit, records = Toolkit(Settings()), simulated(events=EVENTS + RUNS * STEP, seed=7)
    steps = range(0, len(records), STEP)
    batches = [
        next(single_lane(toolkit.reader, toolkit.decoder.decode(records[at : at + STEP]), 2**50))
        for at in steps
    ]
    stream, runs = Stream(), []
    scope = stream.scope
    for batch in batches[:-RUNS]:
        scope.add(batch, lambda: None)
    scope.run_round("live")
    for batch in batches[-RUNS:]:
        stream.save()
        stored = {name: dict(fields) for name, fields in stream.stored.items() if name != "warm-starts"}
        cold_scope = toolkit.new_scope("default")
        warm_seconds, warm = _timed(scope, batch)
        scope.finish_round(warm, "live")
        loaded_seconds, cold = _timed(cold_scope, batch, partial(cold_scope.restore, stored))
        rebuilt_seconds, _ = _timed(cold_scope, None, partial(rebuild, cold_scope.window.tables))
        gap = np.abs(warm.headline.probability - cold.headline.probability).max()
        runs.append((warm_seconds, loaded_seconds, rebuilt_seconds, gap))
    *times, gaps = zip(*runs, strict=True)
    ours, *colds = map(median, times)
    what = f"A round after 1% new events, {np.count_nonzero(warm.snapshot.window.marks & SUPPORT):,} claims"
    for kind, seconds in zip(
        ("cold, from the stored rows", "cold, rebuilding only the matrices"), colds, strict=True
    ):
        result = f"{ours * 1000:.0f} ms, within {max(gaps):.4f} of cold"
        yield what, result, f"{kind}: {seconds * 1000:.0f} ms", f"{seconds / ours:.1f}×"


def _timed(
    scope: Scope, batch: Batch | None, prepare: Callable[[], None] = lambda: None
) -> tuple[float, Round]:
    started = perf_counter()
    prepare()
    if batch:
        scope.add(batch, lambda: None)
    round_ = scope.begin_round()
    round_.fit_headline()
    return perf_counter() - started, round_
