"""What any release has stored opens whole, and the stream goes on from it."""

import gzip
import json
from base64 import b64decode
from pathlib import Path

import pytest

from streamtd.backends.config import load_settings
from streamtd.backends.redis.stored_scopes import stored_scopes
from streamtd.core.times import iso_time
from streamtd.window.batch import unpack
from tests.harness.deployment import streamtd
from tests.harness.posts import BRIDGE, FIRE, post
from tests.harness.stream import Stream

RELEASED_FORMATS = [1]


@pytest.fixture(params=RELEASED_FORMATS)
def batch(request, redis_server):
    """Fills Redis from the sample, and gives its record from the internal topic."""
    sample = json.loads(
        gzip.decompress(Path(__file__).with_name(f"format-{request.param}.json.gz").read_bytes())
    )
    for key, (kind, content) in sample["redis"].items():
        if kind == "string":
            redis_server.client.set(key, b64decode(content))
        elif kind == "set":
            redis_server.client.sadd(key, *map(b64decode, content))
        else:
            redis_server.client.hset(key, items=[b64decode(part) for pair in content for part in pair])
    return b64decode(sample["batch"])


def test_the_state_and_a_batch_are_read_as_they_were_meant(batch, redis_server):
    stream = Stream()
    with stored_scopes(load_settings(flags={"redis.url": redis_server.url})) as stored:
        stream.scope = stored.load("default")
    assert {source for source, _ in stream.entries()["sc"] if "tick" not in source} == {
        "by-bridge",
        "by-bridge-0",
    }
    assert iso_time(stream.scope.window.clock.watermark).startswith("2014-10-23T")
    stream.scope.add(unpack(batch), stream.round)
    # The rewording joins by the stored index, is dependent by the stored follow, and the orphan finds its parent.
    (bridge,) = (verdict for verdict in stream.verdicts() if verdict["text"] == BRIDGE)
    assert [bridge[name] for name in ("sources", "independent_sources", "disputing_sources")] == [5, 1, 1]


def test_the_daemon_goes_on_from_it(batch, redis_server, tmp_path):
    events = [post("bridge-1", hours=30, repost_of="bridge"), post("late", hours=32, repost_of="fire-0")]
    settings = {"redis.url": redis_server.url, "estimation.compare": "pem-multif"}
    lines = "\n".join(map(json.dumps, events))
    printed = streamtd("run", "--input", "-", "--state-dir", tmp_path, settings=settings, input=lines).stdout
    verdicts = {verdict["text"]: verdict for verdict in map(json.loads, printed.splitlines())}
    assert [verdicts[FIRE][name] for name in ("status", "verdict", "labelled")] == [
        "active",
        "likely_false",
        True,
    ]
    assert verdicts[FIRE]["revision"] > 2
    assert BRIDGE not in verdicts or verdicts[BRIDGE]["sources"] == 2  # The deleted repost stays deleted.
