"""`score` and `run --input` beside merely parsing the file, on real streams and on the shapes that hurt."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
from xopen import xopen

from benchmarks.timing import Row, command, medians, simulated, write
from tests.harness.posts import BRIDGE, follow, post

MILLION = 1_000_000


def measure(data: Path | None) -> Iterator[Row]:
    if data:
        for name in ("weibo", "twitter15"):
            yield from _compare(name, data / name / "events.jsonl.gz", runs=3)
    with TemporaryDirectory() as folder:
        for name, records in _shapes():
            yield from _compare(name, write(Path(folder, "events.jsonl"), records), runs=1)


def _shapes() -> Iterator[tuple[str, Iterator[bytes] | list[bytes]]]:
    yield "100,000 simulated events", simulated(events=100_000, seed=7)
    yield "1,000,000 simulated events", simulated(events=MILLION, seed=7)
    yield "1,000 small scopes", simulated(events=200_000, scopes=1000, seed=7)
    reposts = (post(n, repost_of="0") if n else post(0, text=BRIDGE) for n in range(MILLION + 1))
    yield "one assertion with a million reposts", map(orjson.dumps, reposts)
    followers = [follow(f"by-{n}", "by-0") for n in range(1, MILLION + 1)]
    claims = [post(n, hours=n / 1e5, assertion=f"{n % 100}") for n in range(100_000)]
    yield "an account with a million followers", map(orjson.dumps, followers + claims)


def _parse(path: Path) -> None:
    with xopen(path, "rb", threads=0) as file:
        for line in file:
            json.loads(line)


def _compare(name: str, path: Path, runs: int) -> Iterator[Row]:
    jobs = [partial(command, "score", path), partial(command, "run", "--input", path), partial(_parse, path)]
    *ours, floor = medians(*jobs, runs=runs)
    for what, seconds in zip(("score", "run --input"), ours, strict=True):
        yield (
            f"`{what}`, {name}",
            f"{seconds:.1f} s",
            f"`json.loads`: {floor:.2f} s",
            f"{seconds / floor:.1f}× its time",
        )
