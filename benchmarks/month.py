"""Days of event time at a steady rate, through the real daemon: python -m benchmarks.month --data PATH"""

import argparse
import time
from pathlib import Path

import psutil

from benchmarks.memory import send
from benchmarks.real_text import Stream
from benchmarks.services import SHIPPED, services
from benchmarks.tables import print_header, print_row
from tests.harness.deployment import Deployment, Worker

TRICKLE_SECONDS = 340  # Long enough for a full round among ten million posts.
COLUMNS = ("Day", "In the window", "Cold", "Process, MB", "Peak", "Allowed for", "Redis, MB", "µs an event")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--rate", type=float, default=100, help="events a second")
    parser.add_argument("--days", type=float, default=31)
    parser.add_argument("--rows", type=int, default=8, help="of the table")
    parser.add_argument("--memory", help="state.memory")
    parser.add_argument("--trickle", action="store_true", help="then one event a second, and a restart")
    arguments = parser.parse_args()
    settings = SHIPPED | ({"state.memory": arguments.memory} if arguments.memory else {})
    with services() as running, running.deployment(**settings) as deployment:
        worker, stream = deployment.start().ready(), Stream(arguments.data, arguments.rate, stated=0.3)
        print_header(*COLUMNS)
        for row in range(1, arguments.rows + 1):
            day = arguments.days * row / arguments.rows
            cpu, events = worker.cpu_seconds(), int(day * 86400 * arguments.rate) - stream.sent
            send(deployment, worker, stream, events)
            posts = [worker.metric(name) for name in ("window_events", "cold_posts")]
            sizes = [
                worker.metric("process_resident_memory_bytes"),
                worker.peak_megabytes() * 2**20,
                worker.metric("memory_needed_bytes"),
                running.redis.client.info()["used_memory"],
            ]
            figures = [*posts, *(size / 1e6 for size in sizes), (worker.cpu_seconds() - cpu) / events * 1e6]
            print_row(f"{day:.3g}", *(f"{figure:,.0f}" for figure in figures))
        early = [worker.metric(f"{fate}_early_total") for fate in ("expired", "forgotten")]
        print(f"\nExpired early: {early[0]:,.0f}. Forgotten early: {early[1]:,.0f}.")
        if arguments.trickle:
            print(f"Cores used at one event a second: {_trickle(deployment, worker, stream):.3f}")
            worker.stop()
            began = time.monotonic()
            worker = deployment.start().ready()
            print(
                f"A restart: {time.monotonic() - began:.0f} s, peak {worker.peak_megabytes() * 1.048576:,.0f} MB"
            )


def _trickle(deployment: Deployment, worker: Worker, stream: Stream) -> float:
    (records,) = stream.take(TRICKLE_SECONDS)
    process = psutil.Process(worker.process.pid)
    while process.cpu_percent(2) > 25:  # The compared estimators are still busy with the catch-up.
        pass
    cpu, began = worker.cpu_seconds(), time.monotonic()
    for number, record in enumerate(records, 1):
        deployment.send([record], number % 6)
        time.sleep(max(0, began + number - time.monotonic()))
    return (worker.cpu_seconds() - cpu) / (time.monotonic() - began)


if __name__ == "__main__":
    main()
