"""A round of the default estimator on a panel of a million claims, in CPU time: the first, and one after it."""

import json
from collections.abc import Iterator
from pathlib import Path
from time import process_time

import numpy as np

from benchmarks.timing import Row, simulated
from streamtd.backends.toolkit import Toolkit
from streamtd.estimators.model import Result
from streamtd.pipeline.intake import single_lane
from streamtd.settings import Settings
from tests.harness.stream import Stream

CLAIMS, STEP, SOURCES = 1_000_000, 16_000, 100_000


def measure(data: Path | None) -> Iterator[Row]:
    _rounds(simulated(events=STEP, seed=7, model="paper"))  # Whatever has to be compiled or loaded.
    for what, make in {
        "the paper's model, 200 sources": lambda: simulated(events=CLAIMS, seed=7, model="paper"),
        f"{SOURCES:,} sources": lambda: _even(if_false=12, if_true=25),
        f"{SOURCES:,} sources who claim at random": lambda: _even(if_false=20, if_true=20),
    }.items():
        (cold_seconds, cold), (warm_seconds, warm) = _rounds(make())
        gap = np.abs(warm.probability - cold.probability).max()
        yield (
            f"A round on a panel of a million claims: {what}",
            f"{cold_seconds:.2f} s cold, {cold.iterations} iterations",
            f"warm: {warm_seconds:.2f} s, within {gap:.4f} of cold",
            "",
        )


def _even(if_false: int, if_true: int) -> list[bytes]:
    """Every source is as likely as any other to make a claim. A story draws so many, on average."""
    rng, records, story = np.random.default_rng(7), [], 0
    while len(records) < CLAIMS:
        story += 1
        post = {"created_at": "2020-01-01T00:00:00Z", "assertion": f"story-{story}"}
        for source in rng.integers(SOURCES, size=rng.poisson(if_true if rng.random() < 0.6 else if_false)):
            records.append(json.dumps(post | {"id": str(len(records)), "author": f"u{source}"}).encode())
    return records


def _rounds(records: list[bytes]) -> list[tuple[float, Result]]:
    toolkit, scope, rounds = Toolkit(Settings()), Stream().scope, []
    for at in range(0, len(records), STEP):
        events = toolkit.decoder.decode(records[at : at + STEP])
        scope.add(next(single_lane(toolkit.reader, events, 2**50)), lambda: None)
    for _ in ("cold", "warm"):
        started = process_time()
        round_ = scope.begin_round()
        round_.fit_headline()
        rounds.append((process_time() - started, round_.headline))
        scope.finish_round(round_, "live")
    return rounds
