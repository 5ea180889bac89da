"""`state.memory` bounds a scorer over all its scopes."""

import json
import logging

import pytest

from streamtd.backends import machine
from streamtd.backends.store import MemoryUse
from tests.harness.cluster import Cluster
from tests.harness.deployment import streamtd
from tests.harness.posts import post, story

ROOM = 48_000_000


def stories(first, count, hours, scope):
    return [
        event
        for n in range(first, first + count)
        for event in story(f"s{n}", None, 49, hours(n), assertion=f"{n}", scope=scope)
    ]


def fill(cluster, hours):
    worker = cluster.start()
    for first in range(0, 400, 20):
        cluster.send([event for scope in "ab" for event in stories(first, 20, hours, scope)])
        cluster.run(3)
        assert worker.metric("memory_needed_bytes") <= ROOM
    cluster.run(5)
    assert [verdict["sources"] for verdict in cluster.verdicts().values() if verdict["status"] == "expired"]
    return worker


def test_what_has_expired_goes_cold_early_and_nothing_is_lost(caplog):
    cluster = Cluster(state__memory=ROOM, kafka__internal_partitions=2)
    worker = fill(cluster, hours=lambda n: n)
    assert worker.metric("cold_posts") > 20_000
    assert worker.metric("expired_early_total") == worker.metric("forgotten_early_total") == 0
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []
    assert {verdict["sources"] for verdict in cluster.verdicts().values()} == {50}


def test_a_window_that_does_not_fit_is_shortened_and_the_log_says_so(caplog):
    cluster = Cluster(state__memory=ROOM, kafka__internal_partitions=2)
    worker = fill(cluster, hours=lambda n: n / 100)
    assert worker.metric("expired_early_total") + worker.metric("window_events") == 40_000
    assert "it is at state.memory" in caplog.text and "the window now starts at 2014-10-22T0" in caplog.text
    assert [verdict["sources"] for verdict in cluster.verdicts().values()] == [50] * 800
    cluster.send([post("late", hours=4, repost_of="s0", scope="a")])
    cluster.run(5)
    assert cluster.history()[-1]["status"] == "active"


def test_the_oldest_cold_posts_go_before_redis_is_full(caplog, monkeypatch):
    cluster = Cluster(state__memory=ROOM, kafka__internal_partitions=2)
    worker = fill(cluster, hours=lambda n: n)
    monkeypatch.setattr(
        cluster.store, "memory", lambda: MemoryUse(100 * worker.metric("cold_posts"), 2_000_000)
    )
    cluster.run(10)
    assert 10_000 < worker.metric("cold_posts") <= 17_000
    assert "it is at Redis's maxmemory" in caplog.text


def test_cold_posts_on_the_same_machine_are_forgotten_before_the_window_is_cut(tmp_path):
    events = tmp_path / "events.jsonl"
    events.write_text("\n".join(map(json.dumps, stories(0, 8000, lambda n: n / 5, "a"))))
    settings = {"state.memory": "360MB", "window.retention": "100d", "http.port": 0}
    done = streamtd("run", "--input", events, "--state-dir", tmp_path / "state", settings=settings)
    assert "were forgotten early" in done.stderr
    assert "expired early" not in done.stderr
    assert {verdict["sources"] for verdict in map(json.loads, done.stdout.splitlines())} >= {50}


def test_a_bound_that_is_too_small_to_start_is_refused():
    done = streamtd("run", "--input", "-", settings={"state.memory": "50MB"}, input="", status=1)
    assert "state.memory allows 50 MB" in done.stderr


@pytest.mark.parametrize(
    ("own", "file"),
    [
        ("0::/pod/app", "pod/memory.max"),
        ("0::/", "memory.max"),
        ("4:memory:/docker/x", "memory/memory.limit_in_bytes"),
    ],
)
def test_the_containers_limit_is_found(own, file, tmp_path, monkeypatch):
    (tmp_path / "own").write_text(f"3:cpu,cpuacct:/\n{own}\n")
    (tmp_path / "pod/app").mkdir(parents=True)
    (tmp_path / "memory").mkdir()
    (tmp_path / "pod/app/memory.max").write_text("max\n")
    (tmp_path / file).write_text("123456789\n")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_OWN_CGROUPS", tmp_path / "own")
    assert machine.memory_limit() == 123456789
