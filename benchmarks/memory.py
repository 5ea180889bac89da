"""What a distinct text costs while it is in the window, and once it has expired."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.real_text import START, Stream
from benchmarks.services import SHIPPED, Services, services
from benchmarks.timing import Row
from tests.harness.deployment import Deployment, Worker
from tests.harness.servers import wait_until

WARM_UP, SIZES = 100_000, (1_000_000, 4_000_000)


def measure(data: Path) -> Iterator[Row]:
    with services() as running, running.deployment(**SHIPPED) as deployment:
        worker, stream = deployment.start().ready(), Stream(data, rate=100, stated=1)
        send(
            deployment, worker, stream, WARM_UP
        )  # So that buffers count as the program's, and not as the texts'.
        empty = _sizes(running, worker)
        for size in SIZES:
            send(deployment, worker, stream, WARM_UP + size - stream.sent)
            process, redis = (
                (now - then) / size for now, then in zip(_sizes(running, worker), empty, strict=True)
            )
            yield (
                f"A distinct text in a window of {size:,}",
                f"process {process:.0f} B, Redis {redis:.0f} B",
                "",
                "",
            )

        later = START + 3 * 86_400_000
        deployment.send([{"id": f"later-{n}", "author": f"u{n}", "created_at": later} for n in range(100)])
        wait_until(lambda: worker.metric("cold_posts") >= stream.sent, 600, worker.log)
        process, redis = (
            (now - then) / size for now, then in zip(_sizes(running, worker), empty, strict=True)
        )
        yield "The same, once all have expired", f"process {process:.0f} B, Redis {redis:.0f} B", "", ""
        yield "The process's peak on the way", f"{worker.peak_megabytes() * 1.048576:,.0f} MB", "", ""


def send(deployment: Deployment, worker: Worker, stream: Stream, events: int) -> None:
    """Over six partitions, never far ahead of the daemon, as a live stream comes. Returns once all are scored."""
    for block in stream.take(events):
        deployment.send(block, lambda position: position // 100 % 6)
        wait_until(lambda: worker.metric("events_total") >= stream.sent - 150_000, 600, worker.log)
    wait_until(
        lambda: worker.metric("events_total") >= stream.sent and not worker.metric("unscored_seconds"), 600
    )


def _sizes(running: Services, worker: Worker) -> tuple[float, float]:
    time.sleep(8)
    return worker.metric("process_resident_memory_bytes"), running.redis.client.info()["used_memory"]
