"""The daemon and its commands, on a real broker and a real Redis."""

import json
import subprocess

import pytest
from kafka import TopicPartition
from kafka.admin import ConfigResource
from scipy import sparse

from streamtd.backends.broker.records import header
from tests.conftest import QUICK
from tests.harness.deployment import STREAMTD, Deployment, environment
from tests.harness.faults import assert_revisions_only_grow
from tests.harness.posts import BRIDGE, FIRE, chatter, delete, post, story
from tests.harness.servers import wait_until


@pytest.fixture(scope="module")
def running(broker, tmp_path_factory):
    """One daemon with the embedded server. Each test has a scope of its own."""
    settings = QUICK | {"estimation.compare": "em-multif,pem-multif,cem-multif", "limits.scopes": 12}
    settings["kafka.topics.sources"] = "reliability"
    with Deployment(broker.address, None, tmp_path_factory.mktemp("daemon"), **settings) as deployment:
        deployment.start().ready()
        yield deployment


def write_events(path, events):
    path.write_text("".join(json.dumps(event) + "\n" for event in events))
    return path


def test_fed_events_come_out_in_watch_and_every_record_is_counted(running, tmp_path):
    (worker,) = running.workers
    counted = worker.metric("events_total")
    events = [*story("a", BRIDGE), *story("a", BRIDGE), {"limit": {"track": 5}}, {"id": "no author"}]
    running.run("feed", write_events(tmp_path / "events.jsonl", events), "--scope", "fed")
    command = [*STREAMTD, "watch", "--from-start", "--scope", "fed", "--verdict", "unverified"]
    with subprocess.Popen(command, env=environment(running.values), stdout=subprocess.PIPE) as watch:
        verdict = json.loads(watch.stdout.readline())
        watch.terminate()
    assert (watch.returncode, verdict["scope"], verdict["text"], verdict["sources"]) == (0, "fed", BRIDGE, 3)
    assert list(verdict["scores"]) == ["calibrated-multif", "em-multif", "pem-multif", "cem-multif"]
    wait_until(lambda: worker.metric("events_total") == counted + len(events))
    assert worker.metric("events_total", outcome="duplicate") == 3
    assert worker.metric("event_to_verdict_seconds_count") > 0
    assert (worker.status("/healthz"), worker.status("/readyz"), worker.status("/posts")) == (200, 200, 404)


def test_unreadable_records_are_dead_lettered_whole_and_can_be_listed_and_replayed(running):
    broken = b'\xff{"id": "1", \x1b[31m'
    half_emoji = json.dumps(post("b", text=FIRE + " \ud83d")).encode()
    running.send([broken, None, half_emoji, post("b-0", repost_of="b")], 2, [("scope", b"letters")])
    assert running.wait_for_verdict(scope="letters")["text"].startswith(FIRE)
    (letter,) = [record for record in running.records("dead_letter") if record.value == broken]
    assert (header(letter, "origin_topic"), header(letter, "origin_partition")) == (
        running.topics["input"].name,
        "2",
    )
    reason = header(letter, "reason")

    listed = running.run("dead-letters", "--reason", reason).stdout
    assert (json.loads(listed)["scope"], "\x1b" in listed) == ("letters", False)
    running.run("dead-letters", "replay")
    wait_until(lambda: [record.value for record in running.records("dead_letter")].count(broken) == 2)
    assert json.loads(running.run("dead-letters", "--reason", reason).stdout)["offset"] > letter.offset


def test_a_label_takes_effect_and_one_on_a_comment_is_dead_lettered(running, tmp_path):
    running.send(
        [*story("a", BRIDGE), post("hm", text="oh dear", reply_to="a")], headers=[("scope", b"checked")]
    )
    identifier = running.wait_for_verdict(scope="checked")["assertion_id"]
    running.run("label", "--assertion", identifier, "false")
    running.wait_for_verdict(scope="checked", verdict="likely_false", labelled=True)
    (tmp_path / "labels.csv").write_text("post_id,label\na,true\nhm,true\n")
    running.run("label", tmp_path / "labels.csv", "--scope", "checked")
    running.wait_for_verdict(scope="checked", verdict="likely_true")
    wait_until(
        lambda: any("comment" in header(letter, "reason") for letter in running.records("dead_letter"))
    )


def test_source_reliability_is_published_when_asked_for(running):
    claims = [post(f"{author}{n}", author, assertion=f"{n}") for author in ("ann", "bob") for n in range(2)]
    running.send([*claims, post("once", "cat", assertion="0")], headers=[("scope", b"sourced")])
    published = wait_until(
        lambda: [json.loads(r.value) for r in running.records("sources") if b"sourced" in r.key]
    )
    assert {(source["source"], source["claims"]) for source in published} == {("ann", 2), ("bob", 2)}
    assert all(0 < source["reliability"] < 1 for source in published)


def test_a_quiet_topic_expires_revives_and_tombstones(running):
    scope = [("scope", b"ageing")]
    running.send([*story("a", BRIDGE), *chatter(30)], lambda position: position % 3, scope)
    running.wait_for_verdict(scope="ageing", status="expired", sources=3)
    running.send([post("late", hours=31, repost_of="a")], 4, scope)
    identifier = running.wait_for_verdict(scope="ageing", status="active", sources=1)["assertion_id"]
    running.send([delete(name) for name in ("a", "a-0", "a-1", "late")], 5, scope)
    running.wait_for_verdict(scope="ageing", status="deleted")
    assert [record.value for record in running.records("output") if record.key == identifier.encode()][
        -1
    ] is None
    assert_revisions_only_grow(running.history())


def test_export_reads_the_matrices_from_another_process(running, tmp_path):
    large = [post(9007199254740992 + n, str(9007199254740992 + n), repost_of="a") for n in range(2)]
    running.send([post("a", "ann", text=BRIDGE, media=True), *large], headers=[("scope", b"exported")])
    identifier = running.wait_for_verdict(scope="exported", sources=3)["assertion_id"]
    running.run("export", tmp_path, "--scope", "exported")
    ids = json.loads((tmp_path / "ids.json").read_text())
    assert (ids["sources"], ids["assertions"]) == (
        ["9007199254740992", "9007199254740993", "ann"],
        [identifier],
    )
    matrices = [
        sparse.load_npz(tmp_path / f"{name}.npz").toarray().ravel().tolist() for name in ("sc", "d", "fc")
    ]
    assert matrices == [[1, 1, 1], [1, 1, 0], [0, 1, 0]]


def test_aborted_transactions_leave_gaps_that_count_for_nothing(running):
    with running.clients.producer(
        transactional_id=f"{running.settings.kafka.group_id}.collector"
    ) as producer:
        producer.init_transactions()
        for events, end in [
            (story("a", BRIDGE), "commit"),
            (story("b", FIRE), "abort"),
            (story("a", BRIDGE, 4), "commit"),
        ]:
            producer.begin_transaction()
            for event in events:
                producer.send(
                    running.topics["input"].name, json.dumps(event | {"scope": "txn"}).encode(), partition=1
                )
            producer.flush()
            getattr(producer, f"{end}_transaction")()
    running.wait_for_verdict(scope="txn", sources=5)
    assert [verdict["text"] for verdict in running.verdicts().values() if verdict["scope"] == "txn"] == [
        BRIDGE
    ]
    wait_until(
        lambda: running.workers[0].metric("consumer_lag_records", topic=running.topics["input"].name) == 0
    )


def test_scopes_past_the_limit_are_refused_with_their_bytes(running):
    running.send([post(number, scope=f"extra-{number}") for number in range(13)])
    letter = wait_until(lambda: [r for r in running.records("dead_letter") if b"extra-12" in r.value])[0]
    assert "limits.scopes" in header(letter, "reason")


def test_the_daemon_made_its_topics_and_check_finds_all_well(running):
    output = running.topics["output"].name
    with running.clients.admin() as admin:
        configs = admin.describe_configs([ConfigResource("TOPIC", output)])
    assert configs["topic"][output]["cleanup.policy"]["value"] == "compact,delete"
    assert "with stored state" in running.run("check").stdout


def test_sigterm_drains_and_commits_and_a_restart_goes_on_from_redis_alone(running):
    scope = [("scope", b"fed")]
    running.send(story("c", FIRE), 3, scope)
    wait_until(
        lambda: any(
            b"warehouse" in record.value and record.key == b"fed" for record in running.records("internal")
        )
    )
    running.workers[0].stop()
    running.wait_for_verdict(scope="fed", text=FIRE, sources=3)
    partition = TopicPartition(running.topics["input"].name, 3)
    with running.clients.consumer(group_id=running.settings.kafka.group_id) as consumer:
        assert consumer.committed(partition) == 3
    with running.clients.consumer(group_id=f"{running.settings.kafka.group_id}.score") as consumer:
        read = [TopicPartition(running.topics["internal"].name, number) for number in range(4)]
        with running.clients.admin() as admin:
            admin.delete_records({part: consumer.committed(part) for part in read})

    running.start().ready()
    running.send([post("c-9", repost_of="c")], 3, scope)
    running.wait_for_verdict(scope="fed", text=FIRE, sources=4)
    assert_revisions_only_grow(running.history())
