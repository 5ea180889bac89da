"""The public sets that may be trained on."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from xopen import xopen

THREAD_SETS = ("rumoureval", "covid")


class Reply(NamedTuple):
    corpus: str
    id: str
    thread: str
    direct: bool  # It answers the thread's first post.
    text: str
    stance: str


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_events(path: Path) -> Iterator[dict[str, Any]]:
    with xopen(path, "rb") as lines:
        yield from map(orjson.loads, lines)


def replies(data: Path) -> list[Reply]:
    found = []
    for corpus in THREAD_SETS:
        events = {event["id"]: event for event in read_events(data / corpus / "events.jsonl.gz")}
        for row in read_csv(data / corpus / "stance.csv"):
            event, thread = events[row["post_id"]], row["root_id"]
            direct = event.get("reply_to") == thread
            found.append(Reply(corpus, event["id"], thread, direct, event.get("text", ""), row["stance"]))
    return found


def rumours(data: Path) -> list[str]:
    """Posts that a set's authors picked as making a claim. Reddit's are mostly questions, and are left out."""
    texts = {
        event["id"]: event["text"]
        for corpus in THREAD_SETS
        for event in read_events(data / corpus / "events.jsonl.gz")
        if "reply_to" not in event and (corpus == "covid" or event["id"].isdecimal())
    }
    resolved = {row["post_id"] for row in read_csv(data / "pheme" / "truth.csv")}
    for path in sorted(data.glob("pheme/*.jsonl.xz")):
        texts |= {
            tweet["id_str"]: tweet["text"] for tweet in read_events(path) if tweet["id_str"] in resolved
        }
    return list(texts.values())
