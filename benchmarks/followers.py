"""One account with many followers: `score` with the estimators that read D, beside the defaults."""

import json
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import Row, command, write

FOLLOWERS, STORIES, REPOSTS = 40_000, 800, 100
CONFIG = Path(__file__).parents[1] / "config.yaml"


def measure(data: Path | None) -> list[Row]:
    # A command's peak memory is reported as no less than its parent's, which earlier benchmarks have raised.
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        return [fresh.submit(_row, scale * FOLLOWERS, scale * STORIES).result() for scale in (1, 10)]


def _row(followers: int, stories: int) -> Row:
    with TemporaryDirectory() as folder:
        records = (json.dumps(event).encode() for event in _events(followers, stories))
        path = write(Path(folder, "events.jsonl"), records)
        command("score", "--config", CONFIG, path)  # Whatever has to be compiled.
        ours, defaults = command("score", "--config", CONFIG, path), command("score", path)
    return (
        f"`score --config config.yaml`, {followers:,} followers, {stories:,} stories reposted {REPOSTS} times each",
        f"{ours.seconds:.1f} s, peak {ours.peak_megabytes:,.0f} MB",
        f"the defaults: {defaults.seconds:.1f} s, peak {defaults.peak_megabytes:,.0f} MB",
        f"{ours.peak_megabytes / defaults.peak_megabytes:.2f}× the memory",
    )


def _events(followers: int, stories: int) -> Iterator[dict[str, str]]:
    rng = np.random.default_rng(7)
    for follower in range(followers):
        yield {"type": "follow", "follower": f"u{follower}", "followee": "hub"}
    for story in range(stories):
        created_at = f"{np.datetime64('2020-01-01T00:00:00') + story}Z"
        post = {"id": f"s{story}", "author": "hub", "created_at": created_at}
        yield post | {"text": f"Bridge {story} has collapsed", "assertion": f"story-{story}"}
        for follower in rng.choice(followers, REPOSTS, replace=False):
            yield post | {"id": f"s{story}-{follower}", "author": f"u{follower}", "repost_of": post["id"]}
