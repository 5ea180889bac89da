"""One account with many followers: `score` with the estimators that read D, beside the defaults."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import Row, command, write

FOLLOWERS, STORIES, REPOSTS = 40_000, 800, 100
CONFIG = Path(__file__).parents[1] / "config.yaml"


def measure(data: Path | None) -> Iterator[Row]:
    for scale in (1, 10):
        followers, stories = scale * FOLLOWERS, scale * STORIES
        with TemporaryDirectory() as folder:
            path = write(
                Path(folder, "events.jsonl"), map(str.encode, map(json.dumps, _events(followers, stories)))
            )
            if scale == 1:
                command("score", "--config", CONFIG, path)  # Whatever has to be compiled.
            ours, defaults = command("score", "--config", CONFIG, path), command("score", path)
        yield (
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
