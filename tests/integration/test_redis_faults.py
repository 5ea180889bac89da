"""A Redis that restarts, forgets, fills up, fails over, or loses a reply."""

import os
import shutil
import signal
import time

from kafka import TopicPartition

from streamtd.backends.redis.connection import connect
from tests.conftest import QUICK
from tests.harness.deployment import Deployment
from tests.harness.faults import Feeder, assert_nothing_lost, fail_over, simulated, wait_for_drain
from tests.harness.posts import BRIDGE, FIRE, delete, post, story
from tests.harness.proxy import Proxy
from tests.harness.servers import RedisServer, wait_until


def pauses_then_resumes(worker, mend):
    wait_until(lambda: worker.status("/readyz") == 503, what=worker.log)
    assert worker.status("/healthz") == 200
    mend()
    worker.ready()


def test_restarts_lost_replies_full_memory_and_lost_state_lose_nothing(broker, redis_server, tmp_path):
    records, client = simulated(6000), redis_server.client
    with (
        Proxy(redis_server.port, b"Applied already") as proxy,
        Deployment(broker.address, proxy.url, tmp_path, **QUICK) as deployment,
    ):
        worker, feeder = deployment.start().ready(), Feeder(deployment, records, shares=6)

        def scores_more():
            accepted = worker.metric("events_total", outcome="accepted")
            feeder.advance()
            wait_until(
                lambda: worker.metric("events_total", outcome="accepted") >= accepted + 900, what=worker.log
            )

        proxy.losses = 3
        scores_more()
        wait_until(lambda: proxy.losses <= 0)
        assert worker.metric("events_total", outcome="duplicate") == 0

        redis_server.stop()
        backup = shutil.copytree(redis_server.folder, tmp_path / "backup")
        feeder.advance()
        pauses_then_resumes(worker, redis_server.start)

        client.config_set("maxmemory", 1)
        feeder.advance()
        pauses_then_resumes(worker, lambda: client.config_set("maxmemory", 0))
        scores_more()

        redis_server.kill()
        shutil.rmtree(redis_server.folder)
        shutil.copytree(backup, redis_server.folder)
        redis_server.start()
        scores_more()
        wait_until(lambda: "rebuilding" in worker.log())

        client.flushall()
        feeder.finish()
        assert_nothing_lost(deployment, records)


def test_a_failover_behind_one_address_loses_nothing(broker, tmp_path):
    records = simulated(3000)
    with (
        RedisServer(tmp_path / "first") as first,
        RedisServer(tmp_path / "second") as second,
        Proxy(first.port) as proxy,
        Deployment(broker.address, proxy.url, tmp_path, **QUICK) as deployment,
    ):
        second.replicate(first)
        worker, feeder = deployment.start().ready(), Feeder(deployment, records, shares=2)
        feeder.advance()
        wait_until(lambda: worker.metric("verdicts_published_total"), what=worker.log)
        fail_over(proxy, first, second)
        feeder.finish()
        assert_nothing_lost(deployment, records)
        worker.ready().stop()


def test_the_daemon_exits_when_its_embedded_server_dies(broker, tmp_path):
    with Deployment(broker.address, None, tmp_path, **QUICK) as deployment:
        worker = deployment.start().ready()
        with connect(deployment.settings, writing=False) as server:
            os.kill(server.info()["process_id"], signal.SIGKILL)
        assert worker.process.wait(60) == 1
        assert "the embedded Redis" in worker.log().splitlines()[-1]


def test_a_rebuild_keeps_labels_that_the_internal_topic_has_lost(deployment, redis_server):
    deployment.values |= {"kafka.internal_partitions": 1, "window.length": "2s", "window.retention": "1s"}
    worker, internal = deployment.start().ready(), TopicPartition(deployment.topics["internal"].name, 0)
    deployment.run("label", "--post", "a", "false")
    label = wait_until(lambda: [record for record in deployment.records("internal") if record.key])[0]
    deployment.send(story("a", BRIDGE))
    deployment.wait_for_verdict(sources=3, labelled=True)

    time.sleep(3)  # What is left then covers the window and its retention.
    with deployment.clients.admin() as admin:
        admin.delete_records({internal: label.offset + 1})
    redis_server.client.flushall()
    wait_until(lambda: "rebuilding" in worker.log(), what=worker.log)
    deployment.send([post("a-9", repost_of="a")])
    assert deployment.wait_for_verdict(sources=4)["verdict"] == "likely_false"


def test_a_rebuild_still_sends_tombstones_and_stops_where_the_log_no_longer_reaches(deployment, redis_server):
    worker = deployment.start(**{"kafka.internal_partitions": 1}).ready()
    deployment.send([*story("a", BRIDGE), *story("b", FIRE)])
    deployment.wait_for_verdict(text=FIRE)
    redis_server.client.flushall()
    deployment.send([delete(name) for name in ("a", "a-0", "a-1")])
    assert deployment.wait_for_verdict(status="deleted")["revision"] > 1
    values = [
        value for key in redis_server.client.keys("*:default") for value in redis_server.client.hvals(key)
    ]
    assert (any(b"warehouse" in value for value in values), any(b"Harbour" in value for value in values)) == (
        True,
        False,
    )

    wait_for_drain(deployment)
    with deployment.clients.admin() as admin:
        admin.delete_records({TopicPartition(deployment.topics["internal"].name, 0): 2})
    redis_server.client.flushall()
    assert worker.process.wait(60) == 1
    assert "the log no longer reaches" in worker.log().splitlines()[-1]
    assert "Traceback" not in worker.log()


def test_settings_that_would_lose_or_misread_state_are_refused(deployment, redis_server):
    def refusal(**settings):
        deployment.values |= settings
        (line,) = deployment.run("run", status=1).stderr.splitlines()
        return line

    redis_server.client.config_set("maxmemory-policy", "allkeys-lru")
    assert "noeviction" in refusal()
    redis_server.client.config_set("maxmemory-policy", "noeviction")

    key = f"streamtd:{deployment.settings.kafka.group_id}:layout"
    source = f"topic {deployment.topics['internal'].name}"
    layout = f'{{"version": %d, "source": "{source}", "partitions": 4, "similarity": "cosine"}}'
    redis_server.client.set(key, layout % 99)
    assert "format 99" in refusal()
    redis_server.client.set(key, layout % 1)
    assert "similarity cosine" in refusal(**{"assertions.similarity": "jaccard"})
    with deployment.clients.admin() as admin:
        admin.create_partitions({deployment.topics["internal"].name: 5})
    assert "partitions 4" in refusal(**{"assertions.similarity": "cosine"})
