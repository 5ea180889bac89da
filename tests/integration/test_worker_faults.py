"""Workers that die, freeze, come and go."""

import signal
import sys
from pathlib import Path

from tests.harness.faults import Feeder, assert_nothing_lost, kill_at_random, simulated
from tests.harness.posts import BRIDGE, story
from tests.harness.servers import wait_until

TROUBLED = [sys.executable, str(Path(__file__).with_name("troubled_daemon.py"))]


def partitions_of(worker):
    return {sample.labels["partition"] for sample in worker.samples("window_events")}


def test_killing_either_role_at_random_loses_nothing(deployment):
    records = simulated(6000)
    workers = [deployment.start("ingest"), deployment.start("score")]
    feeder = Feeder(deployment, records, shares=4)
    kill_at_random(deployment, workers, feeder, kills=3, seed=4)
    feeder.finish()
    assert_nothing_lost(deployment, records)


def test_workers_join_freeze_and_leave_under_load_with_slow_rounds(deployment):
    records = simulated(6000, scopes=8)
    deployment.start("ingest")
    first, feeder = deployment.start("score", TROUBLED).ready(), Feeder(deployment, records, shares=5)
    feeder.advance()
    second = deployment.start("all").ready()
    feeder.advance()
    wait_until(lambda: len(partitions_of(first)) == len(partitions_of(second)) == 2, what=deployment.logs)
    assert not partitions_of(first) & partitions_of(second)

    feeder.advance()
    first.process.send_signal(signal.SIGSTOP)
    wait_until(lambda: len(partitions_of(second)) == 4, what=deployment.logs)
    feeder.advance()
    published = second.metric("verdicts_published_total")
    wait_until(lambda: second.metric("verdicts_published_total") > published, what=deployment.logs)
    first.process.send_signal(signal.SIGCONT)
    wait_until(lambda: len(partitions_of(second)) == 2, what=deployment.logs)

    feeder.advance()
    second.stop()
    feeder.finish()
    assert_nothing_lost(deployment, records)


def test_a_scope_whose_rounds_fail_or_hang_does_not_hold_up_the_others(deployment):
    worker = deployment.start(command=TROUBLED, **{"kafka.internal_partitions": 1}).ready()
    for scope in (b"failing", b"hanging"):
        deployment.send(story("a", BRIDGE), headers=[("scope", scope)])
    wait_until(lambda: worker.metric("rounds_total", outcome="failed") > 1)
    deployment.send(story("a", BRIDGE, reposts=3), headers=[("scope", b"hanging")])
    wait_until(lambda: worker.metric("rounds_total", outcome="skipped") > 1)
    deployment.send(story("a", BRIDGE), headers=[("scope", b"sound")])
    deployment.wait_for_verdict(scope="sound")
    assert {verdict["scope"] for verdict in deployment.history()} == {"sound"}
    assert (worker.status("/healthz"), worker.log().count("scope failing are failing")) == (200, 1)
