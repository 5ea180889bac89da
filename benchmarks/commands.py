"""Every other command, on a small input and a large one. Times include start-up."""

import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.services import Services, services
from benchmarks.timing import Row, command, medians
from tests.harness.deployment import STREAMTD, Deployment, environment
from tests.harness.servers import wait_until

SIZES = (10_000, 1_000_000)


def measure(data: Path | None) -> Iterator[Row]:
    (seconds,) = medians(partial(command, "--help"), runs=9)
    yield "`--help`", f"{seconds:.2f} s", "", ""
    with services() as running:
        small, large = (_time_all(running, events) for events in SIZES)
    for name in small:
        yield (
            f"{name}, {SIZES[0]:,} and {SIZES[1]:,} events",
            f"{small[name]:.1f} s, {large[name]:.1f} s",
            "",
            "",
        )


def _time_all(running: Services, events: int) -> dict[str, float]:
    stream, truth = running.folder / "events.jsonl", running.folder / "truth.csv"

    def timed(job: Callable[[], object]) -> float:
        return medians(job, runs=3 if events < 100_000 else 1)[0]

    times = {
        "`simulate`": timed(
            partial(command, "simulate", "--events", events, "--out", stream, "--truth", truth)
        )
    }
    times["`evaluate`"] = timed(partial(command, "evaluate", stream, "--truth", truth))
    times["`score`, semantic"] = timed(
        partial(command, "score", stream, settings={"assertions.similarity": "semantic"})
    )
    with running.deployment() as unread:
        times["`feed`"] = timed(partial(command, "feed", stream, settings=unread.values))
    with running.deployment() as deployment:
        worker = deployment.start().ready()
        deployment.run("feed", stream)
        wait_until(lambda: worker.metric("events_total") >= events, 600)
        time.sleep(2)
        worker.stop()
        history, run = deployment.history(), partial(command, settings=deployment.values)
        times["`watch --from-start`"] = timed(partial(_watch, deployment, len(history)))
        times["`export`"] = timed(partial(run, "export", running.folder / "export"))
        times["`explain`"] = timed(partial(run, "explain", history[0]["assertion_id"]))
    return times


def _watch(deployment: Deployment, lines: int) -> None:
    words = [*STREAMTD, "watch", "--from-start"]
    with subprocess.Popen(words, env=environment(deployment.values), stdout=subprocess.PIPE) as watch:
        for _ in range(lines):
            watch.stdout.readline()
        watch.kill()
