"""Workers that die, freeze, come and go."""

import signal

from tests.harness.faults import (
    Feeder,
    assert_nothing_lost,
    assert_revisions_only_grow,
    kill_at_random,
    simulated,
    troubled,
)
from tests.harness.posts import BRIDGE, post, story
from tests.harness.servers import wait_until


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
    first, feeder = (
        deployment.start("score", troubled("slow-rounds")).ready(),
        Feeder(deployment, records, shares=5),
    )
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
    worker = deployment.start(command=troubled("slow-rounds"), **{"kafka.internal_partitions": 1}).ready()
    for scope in (b"failing", b"hanging"):
        deployment.send(story("a", BRIDGE), headers=[("scope", scope)])
    wait_until(lambda: worker.metric("rounds_total", outcome="failed") > 1)
    deployment.send(story("a", BRIDGE, reposts=3), headers=[("scope", b"hanging")])
    wait_until(lambda: worker.metric("rounds_total", outcome="skipped") > 1)
    deployment.send(story("a", BRIDGE), headers=[("scope", b"sound")])
    deployment.wait_for_verdict(scope="sound")
    assert {verdict["scope"] for verdict in deployment.history()} == {"sound"}
    assert (worker.status("/healthz"), worker.log().count("scope failing are failing")) == (200, 1)


def test_a_call_that_hangs_fails_liveness_while_kafka_is_up_and_its_client_is_replaced(deployment):
    settings = {"kafka.options.request_timeout_ms": 5000}
    worker = deployment.start(command=troubled("hanging-calls"), **settings).ready()
    (deployment.folder / "hang").touch()
    deployment.send(story("a", BRIDGE))
    wait_until(lambda: "no answer" in worker.log() and worker.status("/healthz") == 503, what=worker.log)
    (deployment.folder / "hang").unlink()
    deployment.wait_for_verdict(sources=3)
    wait_until(lambda: worker.ready().status("/healthz") == 200, what=worker.log)
    assert_revisions_only_grow(deployment.history())

    worker.process.send_signal(signal.SIGHUP)
    assert (worker.process.wait(40), "drained and committed" in worker.log()) == (0, True)


def test_a_commit_larger_than_redis_takes_goes_in_pieces_and_out_once_despite_a_crash(
    deployment, redis_server
):
    redis_server.client.config_set("proto-max-bulk-len", "1mb")
    redis_server.client.config_set("client-query-buffer-limit", "5mb")
    count, long_step = 5000, {"window.step": "1h"}  # One round at the first post, and one at the stop.
    worker = deployment.start(command=troubled("dies-halfway"), **long_step).ready()
    deployment.send([post("first")])
    wait_until(lambda: worker.metric("rounds_total", outcome="completed"), what=worker.log)
    deployment.send([post(n, assertion=str(n // 2), text=f"Claim {n // 2}") for n in range(2 * count)])
    wait_until(lambda: worker.metric("events_total", outcome="accepted") > 2 * count, what=worker.log)
    worker.process.terminate()
    assert worker.process.wait(60) == 9, worker.log()
    assert 0 < len(deployment.history()) < count

    deployment.start()
    wait_until(lambda: len(deployment.verdicts()) == count, what=deployment.logs)
    assert_revisions_only_grow(deployment.history())
