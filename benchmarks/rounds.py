"""A round in a window of a million claims: a full one, and an interim one after a few more events."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.timing import Row, simulated
from streamtd.pipeline.intake import single_lane
from streamtd.pipeline.scope import RoundKind
from tests.harness.stream import Stream

EVENTS, STEP, FEW, RUNS = 1_600_000, 16_000, 100, 5


def measure(data: Path | None) -> Iterator[Row]:
    stream, records = Stream(), simulated(events=EVENTS + 2 * RUNS * FEW, seed=7)

    def add(start: int, size: int) -> None:
        decoded = stream.toolkit.decoder.decode(records[start : start + size])
        stream.scope.add(next(single_lane(stream.toolkit.reader, decoded, 2**50)), stream.round)

    def timed(kind: RoundKind, start: int) -> float:
        add(start, FEW)
        started = perf_counter()
        stream.scope.run_round("live", kind)
        return perf_counter() - started

    for start in range(0, EVENTS, STEP):
        add(start, STEP)
    claims = len(stream.scope.run_round("live").snapshot.source)
    runs = [
        (timed("interim", at), timed("full", at + FEW)) for at in range(EVENTS, len(records) - FEW, 2 * FEW)
    ]
    interim, full = map(median, zip(*runs, strict=True))
    what = f"An interim round after {FEW} events, among {claims:,} reports"
    yield what, f"{interim * 1000:.0f} ms", f"a full round: {full * 1000:.0f} ms", f"{full / interim:.0f}×"
