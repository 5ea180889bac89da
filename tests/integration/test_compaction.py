"""Deleted text leaves the stores that we own, and what compaction leaves behind can be read."""

import json
import subprocess
import sys
from pathlib import Path

from kafka.consumer.fetcher import Fetcher

from streamtd.backends.broker.verdicts import verdict_record
from streamtd.backends.kafka.sending import send_all
from streamtd.backends.kafka.topics import topic_configs
from streamtd.verdicts.model import Update, tombstone
from tests.conftest import QUICK
from tests.harness.deployment import STREAMTD, Deployment, environment
from tests.harness.posts import BRIDGE, FIRE, delete, story
from tests.harness.servers import wait_until

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "follow_verdicts.py"


def holds(folder, text):
    try:
        return any(text.encode() in path.read_bytes() for path in folder.rglob("*.aof*"))
    except FileNotFoundError:  # It is being rewritten.
        return holds(folder, text)


def deletes(name):
    return [delete(each) for each in (name, f"{name}-0", f"{name}-1")]


def test_deleted_text_leaves_the_embedded_file_and_a_quiet_output_topic(broker, tmp_path):
    with Deployment(broker.address, None, tmp_path, **QUICK, **{"state.purge_within": "4s"}) as deployment:
        deployment.create_topic("output", cleanup_policy="compact,delete")  # As earlier releases did.
        deployment.start().ready()
        with deployment.clients.admin() as admin:
            assert topic_configs(admin, deployment.topics["output"].name)["max.compaction.lag.ms"] == "2000"
        deployment.send([*story("a", BRIDGE), *story("b", FIRE)])
        deployment.wait_for_verdict(text=FIRE, sources=3)
        assert holds(tmp_path / "state", BRIDGE)
        deployment.send(deletes("a"))
        deployment.wait_for_verdict(status="deleted")
        wait_until(lambda: {verdict.get("text") for verdict in deployment.history()} == {FIRE, None})
        wait_until(lambda: not holds(tmp_path / "state", BRIDGE) and holds(tmp_path / "state", FIRE))


def test_a_stop_leaves_no_deleted_text_in_the_embedded_file(tmp_path):
    with Deployment("127.0.0.1:0", None, tmp_path) as deployment:
        for events in ([*story("a", BRIDGE), *story("b", FIRE)], deletes("a")):
            lines = "\n".join(map(json.dumps, events))
            deployment.run("run", "--input", "-", "--state-dir", tmp_path / "state", input=lines)
    assert (holds(tmp_path / "state", BRIDGE), holds(tmp_path / "state", FIRE)) == (False, True)


def test_a_transactions_marker_that_compaction_has_emptied_is_passed_over(deployment, monkeypatch):
    hasty = {"segment_ms": 100, "delete_retention_ms": 0, "min_cleanable_dirty_ratio": 0}
    deployment.create_topic("output", cleanup_policy="compact", **hasty)
    topic, emptied = deployment.topics["output"].name, []
    record = verdict_record(topic, Update.of(tombstone("default", f"default:{1:016x}", 1)))
    for records in ([record], []):  # The second aborts what the first left open, as after a crash.
        with deployment.clients.producer(transactional_id=topic) as producer:
            producer.init_transactions()
            producer.begin_transaction()
            send_all(producer, records)

    def spy(records, batch, repaired=Fetcher.PartitionRecords._contains_abort_marker):
        emptied.append(batch.is_control_batch and not batch.records_count)
        return repaired(records, batch)

    def compacted():
        send_all(deployment.producer, [record])
        deployment.records("output")
        return any(emptied)

    monkeypatch.setattr(Fetcher.PartitionRecords, "_contains_abort_marker", spy)
    wait_until(compacted, what="an emptied marker to reach the repair")

    deployment.alter_topic("output", delete_retention_ms=3_600_000)
    deployment.start()
    deployment.send(story("a", BRIDGE))
    deployment.wait_for_verdict(sources=3)
    example = [
        sys.executable,
        EXAMPLE,
        "--broker",
        deployment.values["kafka.bootstrap_servers"],
        "--topic",
        topic,
    ]
    for command in ([*STREAMTD, "watch", "--from-start"], example):
        options = {"env": environment(deployment.values), "cwd": deployment.folder, "text": True}
        with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as subscriber:
            found = any(BRIDGE in line for line in subscriber.stdout)
            subscriber.terminate()
        assert found
