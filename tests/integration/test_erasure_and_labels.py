"""Erasure and waiting labels, through the daemon and its commands."""

import json
import re
import shlex
from pathlib import Path

from tests.harness.faults import troubled
from tests.harness.posts import BRIDGE, FIRE, chatter, delete, post, story
from tests.harness.servers import wait_until

MANUAL = (Path(__file__).parents[2] / "docs/erasure.md").read_text()


def test_a_waiting_label_shows_and_an_erasure_reaches_every_scope(deployment):
    worker = deployment.start().ready()
    for scope, text in (("default", BRIDGE), ("storm", FIRE)):
        deployment.send([post("a", "u7", text=text, scope=scope), *story("a", None, scope=scope)[1:]])
        deployment.wait_for_verdict(text=text, sources=3)

    assert (
        "those that have: default, storm"
        in deployment.run("label", "--post", "a", "false", "--scope", "strom").stderr
    )
    assert "has not arrived" in deployment.run("label", "--post", "b", "false").stderr
    wait_until(lambda: worker.metric("labels_waiting") == 2 and "mistyped" in worker.log())
    assert worker.metric("scopes") == 2
    deployment.send([post("b", text="A flood has closed the northern railway line")])
    wait_until(lambda: worker.metric("labels_waiting") == 1)

    _, *everywhere = shlex.split(re.findall(r"```sh\n(.*)", MANUAL)[0])
    deployment.run(*everywhere)
    for scope in ("default", "storm"):
        deployment.wait_for_verdict(scope=scope, text="", sources=2)


def test_a_rebuild_does_not_publish_deleted_text_again_even_if_it_is_interrupted(deployment, redis_server):
    settings = {"window.retention": "2d", "kafka.partitions": 1}
    deployment.values |= settings
    worker = deployment.start().ready()
    deployment.send([*chatter(0), *story("a", BRIDGE), *story("b", FIRE), *chatter(40)])
    deployment.wait_for_verdict(text=BRIDGE, status="expired")
    deployment.send([delete("a")])
    deployment.wait_for_verdict(text="")
    worker.stop()
    published = len(deployment.history())

    redis_server.client.flushall()
    for _ in range(2):  # The second start goes on from what the first has committed.
        (deployment.folder / "held up").unlink(missing_ok=True)
        worker = deployment.start(command=troubled("held-up-before-a-delete")).ready()
        wait_until((deployment.folder / "held up").exists)
        worker.stop()
    deployment.start().ready()
    deployment.send([post("again", hours=41, repost_of="b")])
    deployment.wait_for_verdict(text=FIRE, status="active")
    assert BRIDGE not in json.dumps(deployment.history()[published:])
