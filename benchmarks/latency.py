"""From sending an event to receiving its verdict, at a steady 20,000 events a second on a full window."""

import threading
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson

from benchmarks.services import Services, services
from benchmarks.timing import Row, simulated, write
from streamtd.backends.kafka.reading import follow
from tests.harness.deployment import Deployment
from tests.harness.servers import wait_until

RATE, SECONDS, WINDOW = 20_000, 30, 1_600_000
SLICES = 20  # A second. Each carries one new story, whose verdict is timed.


def measure(data: Path | None) -> Iterator[Row]:
    records = simulated(events=WINDOW + RATE * SECONDS, seed=7)
    with services() as running:
        for compare in ("", "em-multif,pem-multif,cem-multif"):
            p50, p99 = np.percentile(_delays(running, records, compare), [50, 99])
            what = f"Event to verdict at {RATE:,}/s, {WINDOW:,} events in the window"
            yield (
                what + (", three estimators compared" if compare else ""),
                f"p50 {p50:.2f} s, p99 {p99:.2f} s",
                "",
                "",
            )


def _delays(running: Services, records: list[bytes], compare: str) -> list[float]:
    with running.deployment(**{"estimation.compare": compare}) as deployment:
        worker = deployment.start().ready()
        deployment.run("feed", write(running.folder / "window.jsonl", records[:WINDOW]))
        wait_until(
            lambda: worker.metric("events_total") >= WINDOW and not worker.metric("unscored_seconds"), 300
        )
        sent: dict[bytes, float] = {}
        received: dict[bytes, float] = {}
        subscriber = threading.Thread(target=_subscribe, args=(deployment, received), daemon=True)
        subscriber.start()
        time.sleep(2)
        _produce(deployment, records[WINDOW:], sent)
        subscriber.join(120)
    return [received[name] - at for name, at in sent.items()]


def _produce(deployment: Deployment, records: list[bytes], sent: dict[bytes, float]) -> None:
    topic, size, began = deployment.topics["input"], RATE // SLICES, time.monotonic()
    for number in range(SECONDS * SLICES):
        due = began + number / SLICES
        time.sleep(max(0, due - time.monotonic()))
        piece, name = records[number * size : (number + 1) * size], f"timed-{number}"
        when = next(event["created_at"] for event in map(orjson.loads, piece) if "created_at" in event)
        story = {"created_at": when, "text": name, "assertion": name}
        timed = [orjson.dumps(story | {"id": f"{name}{author}", "author": author}) for author in "ab"]
        sent[name.encode()] = (
            due  # When it should have gone, so a producer that falls behind flatters nothing.
        )
        for record in timed + piece:
            deployment.producer.send(topic.name, record, partition=number % topic.partitions)


def _subscribe(deployment: Deployment, received: dict[bytes, float]) -> None:
    for records in follow(deployment.clients, deployment.topics["output"], from_start=False):
        for record in records:
            if b'"text":"timed-' in record.value:
                received.setdefault(orjson.loads(record.value)["text"].encode(), time.monotonic())
        if len(received) == SECONDS * SLICES:
            return
