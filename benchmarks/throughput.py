"""Events per CPU-second, from a full input topic to the last verdict."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import peers
from benchmarks.services import Services, services
from benchmarks.timing import Row, simulated, write
from tests.harness.servers import wait_until

RUNS = 3


def measure(data: Path | None) -> Iterator[Row]:
    with services() as running:
        if data:
            yield from _compare(running, "twitter15", [data / "twitter15" / "events.jsonl.gz"], peers.Post)
            yield from _compare(
                running, "pheme's native tweets", sorted(data.glob("pheme/*.xz")) * 2, peers.Tweet
            )
        for events in (50_000, 500_000):
            path = write(running.folder / "simulated.jsonl", simulated(events=events, seed=7))
            yield from _compare(running, "simulated", [path], peers.Post)


def _compare(running: Services, name: str, files: list[Path], model: type) -> Iterator[Row]:
    with running.deployment() as fed:
        for number, file in enumerate(files):
            fed.run("feed", file, *(["--scope", f"file-{number}"] if len(files) > 1 else []))
        topic, count = fed.topics["input"].name, len(fed.records("input"))
    address, runs = running.broker.address, []
    for _ in range(RUNS):
        ours, peak = _daemon(running, topic, count)
        bare, usual = (
            peers.bare_loop(address, topic, count, model),
            peers.usual_way(address, topic, count, model, running.redis.url),
        )
        runs.append((ours, bare, usual, peak))
    ours, bare, usual, peak = map(median, zip(*runs, strict=True))
    what, rate = f"Daemon, {name}, {count:,} events", f"{count / ours:,.0f}/CPU-s"
    yield (
        what,
        f"{rate}, peak {peak:.0f} MB",
        f"poll and validate: {count / bare:,.0f}",
        f"{bare / ours:.2f} of its rate",
    )
    yield what, rate, f"the usual way: {count / usual:,.0f}", f"{usual / ours:.1f}×"


def _daemon(running: Services, topic: str, count: int) -> tuple[float, float]:
    """CPU seconds of both roles, less those of a start on an empty topic; and peak megabytes."""
    with running.deployment() as idle:
        start_up = idle.start().ready().cpu_seconds()
    with running.deployment(**{"kafka.topics.input": topic}) as deployment:
        worker = deployment.start().ready()
        while worker.metric("events_total") < count:
            time.sleep(0.5)
        wait_until(lambda: not worker.metric("unscored_seconds"))
        result = worker.cpu_seconds() - start_up, worker.peak_megabytes()
    running.redis.client.flushall()
    return result
