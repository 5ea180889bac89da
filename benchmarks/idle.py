"""The CPU that the daemon uses while nothing arrives, from its process's own clock."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.services import Services, services
from benchmarks.timing import Row
from tests.harness.posts import BRIDGE, chatter, story
from tests.harness.servers import wait_until

SETTLING, SECONDS = 15, 30


def measure(data: Path | None) -> Iterator[Row]:
    with services() as running:
        for scopes in (1, 1000):
            what = f"Cores used while nothing arrives, {scopes:,} scope{'s' * (scopes > 1)}"
            yield what, f"{_cores(running, scopes):.3f}", "", ""


def _cores(running: Services, scopes: int) -> float:
    events = [
        event
        for scope in (f"scope-{number}" for number in range(scopes))
        for event in (*story("a", BRIDGE, scope=scope), *chatter(0, scope=scope))
    ]
    with running.deployment(**{"limits.scopes": scopes}) as deployment:
        worker = deployment.start().ready()
        deployment.send(events)
        wait_until(
            lambda: worker.metric("events_total") >= len(events) and not worker.metric("unscored_seconds"),
            300,
        )
        time.sleep(SETTLING)
        before, began = worker.cpu_seconds(), time.monotonic()
        time.sleep(SECONDS)
        return (worker.cpu_seconds() - before) / (time.monotonic() - began)
