"""A window of ten million events: the daemon's memory, Redis's, and the time to start again."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.services import services
from benchmarks.timing import Row, command
from tests.harness.servers import wait_until

EVENTS = 10_000_000


def measure(data: Path | None) -> Iterator[Row]:
    with services() as running, running.deployment() as deployment:
        path, redis = running.folder / "events.jsonl", running.redis.client
        command("simulate", "--events", EVENTS, "--seed", 7, "--rate", 200, "--out", path)
        worker = deployment.start().ready()
        deployment.run("feed", path)
        wait_until(
            lambda: worker.metric("events_total") >= EVENTS and not worker.metric("unscored_seconds"), 1800
        )
        held, peak = worker.metric("window_events"), worker.peak_megabytes()
        worker.stop()
        what = f"{EVENTS:,} events in one window, {held:,.0f} of them posts"
        yield f"{what}: process", f"peak {peak:,.0f} MB", "", ""

        stored = {key: redis.memory_usage(key, samples=0) for key in redis.keys("*:default")}
        text = sum(size for key, size in stored.items() if b":samples:" in key)
        total = sum(stored.values())
        yield (
            f"{what}: Redis",
            f"{(total - text) / EVENTS:.0f} B an event, and {text / EVENTS:.0f} B of text",
            "",
            "",
        )

        started = time.monotonic()
        worker = deployment.start().ready()
        yield (
            f"{what}: restart",
            f"{time.monotonic() - started:.1f} s, peak {worker.peak_megabytes():,.0f} MB",
            "",
            "",
        )
