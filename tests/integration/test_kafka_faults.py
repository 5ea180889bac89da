"""A broker that restarts, or will not take what is sent."""

from kafka.admin import ConfigResource

from tests.conftest import QUICK
from tests.harness.deployment import Deployment
from tests.harness.faults import Feeder, assert_nothing_lost, simulated
from tests.harness.posts import BRIDGE, story
from tests.harness.servers import Broker, wait_until


def limit_records(deployment, role, size):
    resource = ConfigResource("TOPIC", deployment.topics[role].name, {"max.message.bytes": str(size)})
    with deployment.clients.admin() as admin:
        admin.alter_configs([resource])


def test_a_broker_restart_loses_nothing(java, redis_server, tmp_path):
    records = simulated(4000)
    with (
        Broker(tmp_path / "kafka") as broker,
        Deployment(broker.address, redis_server.url, tmp_path, **QUICK) as deployment,
    ):
        worker, feeder = deployment.start().ready(), Feeder(deployment, records, shares=2)
        feeder.advance()
        wait_until(lambda: worker.metric("verdicts_published_total"))
        broker.kill()
        wait_until(lambda: worker.status("/readyz") == 503)
        assert worker.status("/healthz") == 200
        broker.start()
        feeder.finish()
        assert_nothing_lost(deployment, records)
        worker.ready().stop()


def test_what_cannot_be_sent_stays_pending_and_holds_back_the_input(deployment):
    records = simulated(3000, scopes=1)
    limit_records(deployment, "output", 100)
    worker = deployment.start().ready()
    deployment.send(records[:300])
    wait_until(lambda: "keeps what it could not send" in worker.log(), what=worker.log)
    taken = worker.metric("events_total", outcome="accepted")
    deployment.send(records[300:])
    wait_until(lambda: worker.log().count("keeps what it could not send") >= 3)
    assert (worker.metric("events_total", outcome="accepted"), worker.status("/readyz")) == (taken, 503)
    assert deployment.history() == []
    worker.kill()

    limit_records(deployment, "output", 1 << 20)
    limit_records(deployment, "dead_letter", 100)
    worker = deployment.start().ready()
    assert_nothing_lost(deployment, records)
    deployment.send([b"not an event", *story("a", BRIDGE, scope="after")])
    wait_until(lambda: worker.status("/readyz") == 503, what=worker.log)
    limit_records(deployment, "dead_letter", 1 << 20)
    deployment.wait_for_verdict(scope="after", sources=3)
    assert [letter.value for letter in deployment.records("dead_letter")] == [b"not an event"]
