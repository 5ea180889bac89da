"""Keep a table of streamtd's verdicts, and print each change. Needs `pip install kafka-python`."""

import argparse
import json
from typing import Any

from kafka import KafkaConsumer
from kafka.consumer.fetcher import Fetcher

# kafka-python 3.0 raises on a transaction's marker that compaction has emptied. Other clients need no such line.
Fetcher.PartitionRecords._contains_abort_marker = lambda _, batch: (
    batch.is_control_batch and any(marker.abort for marker in batch)
)

verdicts: dict[str, dict[str, Any]] = {}  # What a subscriber would keep in its database,
revisions: dict[str, int] = {}  # with this, which outlives a merge or a delete.


def apply(record: Any) -> str | None:
    assertion = record.key.decode()
    verdict = None if record.value is None else json.loads(record.value)
    revision = verdict["revision"] if verdict else int(dict(record.headers)["revision"])
    if revision <= revisions.get(assertion, 0):
        return None  # A repeat.
    revisions[assertion] = revision

    if verdict is None:  # A tombstone: its posts were deleted, so drop the text too.
        verdicts.pop(assertion, None)
        return f"{assertion} deleted"
    if verdict["status"] == "merged":  # Its posts now count for the other assertion.
        verdicts.pop(assertion, None)
        return f"{assertion} merged into {verdict['merged_into']}"
    verdicts[assertion] = verdict
    # The text is a stranger's: !r keeps its control characters off the terminal.
    return "{assertion_id} {status} {verdict} p={probability:.2f} sources={sources} {text!r}".format(
        **verdict
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--broker", default="127.0.0.1:9092")
    parser.add_argument("--topic", default="streamtd.verdicts")
    options = parser.parse_args()
    # With no group_id it starts from the beginning each time, as a table in memory must.
    for record in KafkaConsumer(
        options.topic,
        bootstrap_servers=options.broker,
        auto_offset_reset="earliest",
        isolation_level="read_committed",  # Otherwise it would see verdicts that were never committed.
    ):
        if change := apply(record):
            print(change, flush=True)
