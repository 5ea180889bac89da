"""`check` and `run` refuse the same things, in the same words."""

import re
import socket
from contextlib import ExitStack
from pathlib import Path

from streamtd.backends.config import load_settings
from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.topics import look_up
from streamtd.backends.redis import checks
from streamtd.core.errors import UserError
from streamtd.daemon.preflight import Preflight
from tests.harness.posts import BRIDGE, story
from tests.harness.servers import RedisServer

DOCS = Path(__file__).parents[2] / "docs"


def problems(deployment, role="all", **settings):
    """As `check` finds them, without the wait for a process to start."""
    settings = load_settings(flags=deployment.values | settings)
    preflight = Preflight(settings, Clients(settings.kafka), role, starting=False)
    with ExitStack() as stack:
        preflight.examine(stack)
    try:
        preflight.raise_problems()
    except UserError as error:
        return str(error)
    return ""


def test_both_commands_name_every_problem_in_one_line_and_create_nothing(deployment, redis_server):
    deployment.create_topic("internal", cleanup_policy="compact", max_message_bytes=100_000)
    redis_server.client.execute_command("ACL", "SETUSER", "default", "-@scripting")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        deployment.values |= {"http.port": taken.getsockname()[1], "kafka.replication": 3}
        (line,) = {deployment.run(command, status=1).stderr for command in ("check", "run")}
    for problem in ("can't listen", "is compacted", "max.message.bytes", "replication factor of 3", "'eval'"):
        assert problem in line
    assert line.count("\n") == 1
    with deployment.clients.admin() as admin:
        assert not look_up(admin, deployment.settings, ["input"])["input"].topic


def test_a_scorer_without_a_shared_redis_is_refused(deployment):
    del deployment.values["redis.url"]
    for command in ("check", "run"):
        assert "needs redis.url" in deployment.run(command, "--role", "score", status=1).stderr


def test_a_redis_that_cannot_hold_the_state_is_refused(deployment, redis_server, tmp_path, monkeypatch):
    assert (problems(deployment), redis_server.client.dbsize()) == ("", 0)
    with RedisServer(tmp_path / "replica", "--replicaof", "127.0.0.1", str(redis_server.port)) as replica:
        assert "read-only replica" in problems(deployment, **{"redis.url": replica.url})
        assert problems(deployment, "ingest", **{"redis.url": replica.url}) == ""

    redis_server.client.execute_command("ACL", "SETUSER", "default", "-hdel", "-set")
    assert "may not run SET, HDEL" in problems(deployment)
    monkeypatch.setattr(checks, "_OLDEST_VERSION", 99)
    assert "needs 99 or later" in problems(deployment)


def test_the_redis_user_in_the_manual_has_all_that_it_needs(deployment, redis_server):
    (rule,) = re.findall(r"^ACL SETUSER .*", (DOCS / "access.md").read_text(), re.MULTILINE)
    redis_server.client.execute_command(*rule.split())
    deployment.values["redis.url"] = redis_server.url.replace("//", "//streamtd:PASSWORD@")
    deployment.start().ready()
    deployment.send(story("a", BRIDGE))
    assert BRIDGE in deployment.run("explain", deployment.wait_for_verdict(sources=3)["assertion_id"]).stdout


def test_a_state_folder_that_cannot_be_written_is_refused(deployment, tmp_path):
    del deployment.values["redis.url"]
    (tmp_path / "file").touch()
    assert "can't be written" in problems(deployment, **{"state.dir": tmp_path / "file" / "state"})
    assert (problems(deployment), (tmp_path / "state").exists()) == ("", False)


def test_transactions_longer_than_the_brokers_allow_are_refused(deployment):
    assert "900000 at most" in problems(deployment, **{"kafka.options.transaction_timeout_ms": 1_000_000})


def test_check_passes_beside_a_running_daemon_and_warns_of_risky_topics(deployment):
    deployment.create_topic("labels")
    deployment.create_topic("output")
    deployment.create_topic("internal")
    worker = deployment.start().ready()
    deployment.values["http.port"] = worker.port
    printed = deployment.run("check").stdout
    assert "a running streamtd has port" in printed
    for warning in ("drops old labels", "keeps deleted text", "a rebuild may not reach"):
        assert (warning in printed, warning in worker.log()) == (True, True)
