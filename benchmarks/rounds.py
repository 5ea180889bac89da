"""A round after 1% new events in a window of a million claims, beside a cold one."""

from collections.abc import Iterator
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
from streamtd.window.rebuilding import rebuild

EVENTS, STEP, RUNS = 1_600_000, 16_000, 5


def measure(data: Path | None) -> Iterator[Row]:
    toolkit, records = Toolkit(Settings()), simulated(events=EVENTS + RUNS * STEP, seed=7)
    steps = range(0, len(records), STEP)
    batches = [
        next(single_lane(toolkit.reader, toolkit.decoder.decode(records[at : at + STEP]), 2**50))
        for at in steps
    ]
    scope, runs = toolkit.new_scope("default"), []
    for batch in batches[:-RUNS]:
        scope.add(batch, lambda: None)
    scope.run_round("live")
    for batch in batches[-RUNS:]:
        started = perf_counter()
        scope.add(batch, lambda: None)
        warm = _fit(scope)
        warm_seconds = perf_counter() - started
        scope.finish_round(warm, "live")

        kept, scope.warm_starts.results = scope.warm_starts.results, {}
        started = perf_counter()
        rebuild(scope.window.tables)
        cold = _fit(scope)
        cold_seconds = perf_counter() - started
        scope.abandon_round()
        scope.warm_starts.results = kept
        runs.append(
            (warm_seconds, cold_seconds, np.abs(warm.headline.probability - cold.headline.probability).max())
        )
    warm_times, cold_times, gaps = zip(*runs, strict=True)
    claims = np.count_nonzero(warm.snapshot.window.marks & SUPPORT)
    yield (
        f"A round after 1% new events, {claims:,} claims",
        f"{median(warm_times) * 1000:.0f} ms, within {max(gaps):.4f} of cold",
        f"matrices rebuilt, cold fit: {median(cold_times) * 1000:.0f} ms",
        f"{median(cold_times) / median(warm_times):.1f}×",
    )


def _fit(scope: Scope) -> Round:
    round_ = scope.begin_round()
    round_.fit_headline()
    return round_
