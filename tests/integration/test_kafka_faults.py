"""A broker that goes away or will not take what is sent, topics that are replaced, and strangers in the group."""

import signal
import threading
import time

import pytest
from kafka import TopicPartition

from streamtd.backends.broker.groups import Group, Route
from streamtd.backends.broker.protocols import BrokerTimeoutError
from streamtd.backends.kafka.member import KafkaMember
from streamtd.core.errors import UserError
from tests.conftest import QUICK
from tests.harness.deployment import Deployment, fetch
from tests.harness.faults import Feeder, assert_nothing_lost, ride_out_an_outage, simulated
from tests.harness.posts import BRIDGE, FIRE, post, story
from tests.harness.servers import Broker, wait_until


def test_a_broker_outage_longer_than_every_deadline_loses_nothing(java, redis_server, tmp_path):
    records = simulated(4000)
    with (
        Broker(tmp_path / "kafka") as broker,
        Deployment(broker.address, redis_server.url, tmp_path, **QUICK) as deployment,
    ):
        worker, feeder = deployment.start().ready(), Feeder(deployment, records, shares=2)
        feeder.advance()
        wait_until(lambda: worker.metric("verdicts_published_total"))
        ride_out_an_outage(worker, broker, seconds=20)
        feeder.finish()
        assert_nothing_lost(deployment, records)
        worker.ready().stop()


def test_what_cannot_be_sent_stays_pending_and_holds_back_the_input(deployment):
    records = simulated(3000, scopes=1)
    worker = deployment.start().ready()
    deployment.alter_topic("output", max_message_bytes=100)
    deployment.send(records[:300])
    wait_until(lambda: "keeps what it could not send" in worker.log(), what=worker.log)
    taken = worker.metric("events_total", outcome="accepted")
    deployment.send(records[300:])
    wait_until(lambda: worker.log().count("keeps what it could not send") >= 3)
    assert (worker.metric("events_total", outcome="accepted"), worker.status("/readyz")) == (taken, 503)
    assert deployment.history() == []
    worker.kill()

    deployment.alter_topic("output", max_message_bytes=1 << 20)
    worker = deployment.start().ready()
    deployment.alter_topic("dead_letter", max_message_bytes=100)
    assert_nothing_lost(deployment, records)
    deployment.send([b"not an event", *story("a", BRIDGE, scope="after")])
    wait_until(lambda: worker.status("/readyz") == 503, what=worker.log)
    deployment.alter_topic("dead_letter", max_message_bytes=1 << 20)
    deployment.wait_for_verdict(scope="after", sources=3)
    assert [letter.value for letter in deployment.records("dead_letter")] == [b"not an event"]


def test_a_replaced_input_is_read_from_its_start_and_a_replaced_internal_topic_stops_the_daemon(deployment):
    worker = deployment.start().ready()
    deployment.send(story("a", BRIDGE))
    deployment.wait_for_verdict(sources=3)

    # So that the new topic has passed the old offset when it looks.
    worker.process.send_signal(signal.SIGSTOP)
    deployment.delete_topic("input")
    deployment.send(story("b", FIRE, reposts=5))
    worker.process.send_signal(signal.SIGCONT)
    deployment.wait_for_verdict(text=FIRE, sources=6)

    deployment.delete_topic("internal")
    wait_until(lambda: "batches is missing" in fetch(f"http://127.0.0.1:{worker.port}/readyz")[1])
    assert "was deleted or replaced" in deployment.run("check", status=1).stderr
    deployment.create_topic("internal", partitions=4)
    assert worker.process.wait(60) == 1
    assert "replaced" in worker.log().splitlines()[-1]
    for command in ("check", "run"):
        assert "was deleted or replaced" in deployment.run(command, status=1).stderr

    deployment.send([post("b-9", repost_of="b")])
    deployment.start(**{"state.accept_gap": True})
    deployment.wait_for_verdict(text=FIRE, sources=7)


def test_input_that_kafka_dropped_is_counted_and_new_partitions_are_read_but_not_internal_ones(deployment):
    deployment.values |= {"kafka.partitions": 1, "kafka.options.metadata_max_age_ms": 500}
    topics, worker = deployment.topics, deployment.start().ready()
    deployment.send(story("a", BRIDGE))
    deployment.wait_for_verdict(sources=3)
    worker.stop()
    deployment.send([post("unread"), post("a-8", repost_of="a")])
    with deployment.clients.admin() as admin:
        admin.delete_records({TopicPartition(topics["input"].name, 0): 4})
        worker = deployment.start()
        deployment.wait_for_verdict(sources=4)
        assert worker.metric("records_missed_total") == 1

        admin.create_partitions({topics["input"].name: 2})
        wait_until(lambda: 1 in deployment.producer.partitions_for(topics["input"].name))
        deployment.send([post("a-9", repost_of="a")], partition=1)
        deployment.wait_for_verdict(sources=5)
        admin.create_partitions({topics["internal"].name: 5})
    assert (worker.process.wait(60), "would split scopes" in worker.log()) == (1, True)


def test_a_second_deployment_in_the_group_is_refused_and_the_first_goes_on(deployment):
    worker = deployment.start().ready()
    name, kafka = deployment.settings.kafka.group_id, deployment.settings.kafka
    other_input = deployment.start(**{"kafka.topics.input": f"{name}.other"})
    other_output = deployment.start("score", **{"kafka.topics.output": f"{name}.elsewhere"})
    for newcomer, named in ((other_input, kafka.topics.input), (other_output, kafka.topics.output)):
        assert newcomer.process.wait(60) == 1
        (line,) = newcomer.log().splitlines()
        assert ("belongs to a running deployment" in line, named in line) == (True, True), line

    # One that started at the same moment gets past that check, and is turned away by the group's leader.
    intruder = KafkaMember(deployment.clients, Group(name, Route([kafka.topics.output], "elsewhere")))
    with pytest.raises(UserError, match="belongs to a running deployment"):
        wait_until(lambda: intruder.poll(0.1).records)
    deployment.send(story("a", BRIDGE))
    deployment.wait_for_verdict(sources=3)
    worker.ready().stop()


def test_a_member_whose_client_gets_nothing_while_records_wait_replaces_it(deployment, monkeypatch):
    deployment.values["kafka.options.request_timeout_ms"] = 3000
    topic = deployment.topics["input"]
    member = KafkaMember(deployment.clients, Group(topic.name, Route([topic.name], None)))
    deployment.send([post(1)])
    wait_until(lambda: member.poll(0.1).records)
    monkeypatch.setattr(member.consumer, "poll", lambda timeout_ms: {}, raising=False)
    deployment.send([post(2)])
    with pytest.raises(BrokerTimeoutError, match="records are waiting") as stall:
        wait_until(lambda: member.poll(0.1).records)
    member.rejoin(str(stall.value))
    (records,) = wait_until(lambda: member.poll(0.1).records).values()
    member.close()
    assert [record.offset for record in records] == [0, 1]


def test_a_rebalance_for_new_partitions_ends_even_if_its_join_outlasts_a_poll(deployment):
    deployment.values |= {"kafka.partitions": 1, "kafka.options.metadata_max_age_ms": 200}
    topic = deployment.topics["input"]
    member = KafkaMember(deployment.clients, Group(topic.name, Route([topic.name], None)))
    wait_until(lambda: not member.poll(0.1).records and member.assignment())
    with deployment.clients.admin() as admin:
        admin.create_partitions({topic.name: 2})
    wait_until(lambda: not member.consumer.poll(timeout_ms=0) and not member.stable)
    time.sleep(1)  # The join ends, with no poll there to take its result.
    wait_until(lambda: not member.poll(0.1).records and len(member.assignment()) == 2, 30)
    member.close()


def test_a_producer_that_is_closed_with_records_unsent_is_really_gone(deployment):
    topic = deployment.topics["input"].name
    before = set(threading.enumerate())
    producer = deployment.clients.producer(linger_ms=60_000)
    (sender,) = (thread for thread in set(threading.enumerate()) - before if "network" in thread.name)
    producer.send(topic, b"given up")
    producer.close()
    sender.join(30)
    assert not sender.is_alive()
