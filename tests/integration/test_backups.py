"""The manual's steps for a backup and a restore, with its commands as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import QUICK
from tests.harness.deployment import Deployment, environment
from tests.harness.faults import assert_revisions_only_grow
from tests.harness.posts import BRIDGE, post, story
from tests.harness.servers import RedisServer, wait_until

ROOT = Path(__file__).parents[2]
COPY, RESTORE, SNAPSHOT = re.findall(
    r"```sh\n(.*?)```", (ROOT / "docs" / "backups.md").read_text(), re.DOTALL
)


def shell(deployment, commands):
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(
        ["sh", "-ec", commands], env=environment(deployment.values) | path, cwd=deployment.folder, check=True
    )


def repost(deployment, sources):
    deployment.send([post(f"a-{sources}", repost_of="a")])
    deployment.wait_for_verdict(sources=sources)


def assert_caught_up(deployment, worker):
    """From the backup, and not from the start."""
    wait_until(lambda: re.search(r"rebuilding from offset [1-9]", worker.log()), what=worker.log)
    repost(deployment, 5)
    assert_revisions_only_grow(deployment.history())


def test_the_embedded_server_is_backed_up_and_restored(broker, tmp_path):
    with Deployment(broker.address, None, tmp_path, **QUICK, **{"state.dir": ".streamtd"}) as deployment:
        worker = deployment.start()
        deployment.send(story("a", BRIDGE))
        deployment.wait_for_verdict(sources=3)
        worker.stop()
        shell(deployment, COPY)
        worker = deployment.start()
        repost(deployment, 4)
        worker.stop()
        shell(deployment, RESTORE)
        assert_caught_up(deployment, deployment.start())


@pytest.mark.skipif(not shutil.which("redis-cli"), reason="the snapshot is taken with redis-cli")
def test_a_snapshot_is_taken_and_restored_under_a_running_daemon(broker, tmp_path):
    with (
        RedisServer(tmp_path / "redis") as server,
        Deployment(broker.address, server.url, tmp_path, **QUICK) as deployment,
    ):
        worker = deployment.start()
        deployment.send(story("a", BRIDGE))
        deployment.wait_for_verdict(sources=3)
        shell(deployment, SNAPSHOT)
        repost(deployment, 4)
        server.kill()
        shutil.copy(tmp_path / "dump.rdb", server.folder)
        server.start().client.config_set("appendonly", "yes")
        assert_caught_up(deployment, worker)
