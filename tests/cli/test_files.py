"""`score` and `run --input`, as a shell runs them."""

import csv
import json
import random
import subprocess
import time

import pytest
from jsonschema import validate

from streamtd.backends.config import load_settings
from streamtd.backends.redis.stored_scopes import stored_scopes
from tests.harness.deployment import STREAMTD, environment, streamtd
from tests.harness.faults import simulated
from tests.harness.posts import BRIDGE, FIRE, chatter, delete, post, story
from tests.harness.servers import free_port
from tests.harness.stream import entries


def as_lines(events):
    return "".join(json.dumps(event) + "\n" for event in events)


def parsed(output):
    return [json.loads(line) for line in output.splitlines()]


def latest(verdicts):
    return {verdict["assertion_id"]: verdict for verdict in verdicts}


def test_score_takes_years_as_one_window_and_writes_posts_and_sources(tmp_path):
    events = [
        *story("b", FIRE, hours=20_000),
        *story("a", BRIDGE),
        post("=no", text="This is fake", reply_to="a"),
    ]
    events += [post("wow", text="wow"), post("lost", repost_of="unknown"), delete("b-1"), {"id": "broken"}]
    (tmp_path / "labels.csv").write_text("post_id,label\nb,true\n")
    flags = ["--labels", "labels.csv", "--posts", "posts.csv", "--sources", "sources.csv"]
    done = streamtd("score", "-", *flags, input=as_lines(events), cwd=tmp_path)
    fire, bridge = parsed(done.stdout)
    assert (fire["verdict"], fire["sources"], bridge["disputing_sources"]) == ("likely_true", 2, 1)
    assert "line 11" in parsed(done.stderr)[0]["message"]
    validate(bridge, json.loads(streamtd("schema", "verdict").stdout))

    b, a = fire["assertion_id"], bridge["assertion_id"]
    rows = list(csv.reader((tmp_path / "posts.csv").read_text().splitlines()))
    claims = {row[0]: row.pop() for row in rows}
    assert (claims["post_id"], claims["a-0"], float(claims["a"])) == ("claim", "", bridge["claim"])
    assert float(claims["wow"]) < 0.5 < bridge["claim"]
    assert rows == [
        ["post_id", "assertion_id", "stance"],
        *([name, b, "support"] for name in ("b", "b-0")),
        *([name, a, "support"] for name in ("a", "a-0", "a-1")),
        ["'=no", a, "deny"],
        *([name, "", "comment"] for name in ("wow", "lost")),
    ]
    sources = list(csv.DictReader((tmp_path / "sources.csv").read_text().splitlines()))
    assert {(source["source"], source["claims"]) for source in sources} == {
        (f"by-{name}", "1") for name in ("a", "a-0", "a-1", "b", "b-0")
    }


def test_a_replay_shows_an_assertions_whole_life_and_keeps_nothing(tmp_path):
    events = [*story("a", BRIDGE), *chatter(30), post("late", hours=40, repost_of="a"), *chatter(42)]
    events += [delete(name) for name in ("a", "a-0", "a-1", "late")]
    (tmp_path / "events.jsonl").write_text(as_lines(events))
    verdicts = parsed(streamtd("run", "--input", "events.jsonl", cwd=tmp_path).stdout)
    assert [(v["revision"], v["status"]) for v in verdicts] == [
        (1, "active"),
        (2, "expired"),
        (3, "active"),
        (4, "deleted"),
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["events.jsonl"]


def test_a_quiet_pipe_gets_its_verdicts_and_sigterm_ends_it_cleanly():
    command = [*STREAMTD, "run", "--input", "-"]
    with subprocess.Popen(
        command, env=environment({}), stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as daemon:
        daemon.stdin.write(as_lines(story("a", BRIDGE, reposts=1)).encode())
        daemon.stdin.flush()
        assert json.loads(daemon.stdout.readline())["sources"] == 2
        daemon.terminate()
        assert daemon.wait(20) == 0


def test_a_replay_that_is_killed_and_started_again_ends_the_same(tmp_path):
    (tmp_path / "events.jsonl").write_bytes(b"\n".join(simulated(100_000, scopes=2, rate=0.2)))
    replay = ["run", "--input", tmp_path / "events.jsonl", "--state-dir"]
    undisturbed = parsed(streamtd(*replay, tmp_path / "calm").stdout)

    printed, chance = [], random.Random(0)
    for _ in range(2):
        command = [*STREAMTD, *replay, tmp_path / "killed"]
        with (
            (tmp_path / "out").open("w") as out,
            subprocess.Popen(command, env=environment({}), stdout=out) as daemon,
        ):
            while not (tmp_path / "out").stat().st_size and daemon.poll() is None:
                time.sleep(0.01)
            time.sleep(chance.uniform(0, 0.3))
            daemon.kill()
        printed += parsed((tmp_path / "out").read_text().rpartition("\n")[0])
    printed += parsed(streamtd(*replay, tmp_path / "killed").stdout)

    def by_revision(verdicts):
        return {json.dumps(verdict) for verdict in verdicts}

    assert latest(printed) == latest(undisturbed)
    assert by_revision(printed) == by_revision(undisturbed)
    matrices = []
    for name in ("calm", "killed"):
        with stored_scopes(load_settings(flags={"state.dir": tmp_path / name})) as stored:
            matrices.append(entries(stored.load(undisturbed[0]["scope"])))
    assert matrices[0] == matrices[1]


def test_another_file_continues_the_same_state(tmp_path):
    for name, events in {
        "monday": story("a", BRIDGE),
        "tuesday": [post("late", hours=20, repost_of="a")],
    }.items():
        (tmp_path / name).write_text(as_lines(events))
        last = parsed(streamtd("run", "--input", name, "--state-dir", "state", cwd=tmp_path).stdout)[-1]
    assert (last["revision"], last["sources"]) == (2, 4)


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["score", "missing.jsonl"], {}, "missing.jsonl"),
        (["run", "--input", "missing.jsonl"], {}, "missing.jsonl"),
        (["feed", "missing.jsonl"], {}, "missing.jsonl"),
        (["score", "junk.jsonl"], {}, "junk.jsonl, line 1"),
        (["score", "junk.jsonl", "--algorithm", "magic"], {}, "unknown algorithm 'magic'"),
        (["score", "story.jsonl", "--algorithm", "neural"], {}, "label"),
        (["score", "story.jsonl"], {"window.max_events": 100}, "window.max_events"),
        (["run"], {"window.lenght": "1h"}, "did you mean window.length"),
        (["run", "--role", "score"], {}, "needs redis.url"),
        (["run"], {}, "Kafka at 127.0.0.1"),
        (["export"], {"redis.url": "redis://:hush@127.0.0.1:{port}"}, "Redis at 127.0.0.1"),
        (["export"], {}, "holds no state"),
        (["label", "true"], {}, "--post"),
    ],
)
def test_a_mistake_gives_one_clear_line(tmp_path, arguments, settings, cause):
    (tmp_path / "junk.jsonl").write_text('{"id": 1}\n')
    (tmp_path / "story.jsonl").write_text(as_lines(story("a", BRIDGE, reposts=200)))
    port = free_port()
    settings = {
        "kafka.bootstrap_servers": f"127.0.0.1:{port}",
        "kafka.options.bootstrap_timeout_ms": 300,
    } | settings
    settings = {name: str(value).format(port=port) for name, value in settings.items()}
    (line,) = streamtd(*arguments, settings=settings, status=1, cwd=tmp_path).stderr.splitlines()
    assert (cause in line, "hush" in line) == (True, False), line
