"""Dead letters that are too large, and replaying."""

import json
import random

from streamtd.backends.broker.letters import ORIGIN_TOPIC, REASON
from streamtd.backends.broker.records import Outgoing, header
from streamtd.backends.broker.topics import LARGEST_BATCH
from streamtd.backends.kafka.sending import send_all
from tests.harness.posts import BRIDGE, post, story
from tests.harness.servers import wait_until


def letter(deployment, value, reason, origin=None):
    headers = [
        (ORIGIN_TOPIC, (origin or deployment.topics["input"].name).encode()),
        (REASON, reason.encode()),
    ]
    return Outgoing(deployment.topics["dead_letter"].name, value, None, headers)


def waiting(deployment):
    return [json.loads(line)["value"] for line in deployment.run("dead-letters").stdout.splitlines()]


def values(deployment, role):
    return [record.value for record in deployment.records(role)]


def test_a_letter_too_large_for_its_topic_is_abridged_and_the_stream_goes_on(deployment):
    noise = random.Random(1).randbytes
    deployment.values |= {"limits.text_length": 3_000_000, "limits.record_bytes": 3_000_000}
    deployment.create_topic("dead_letter")
    deployment.create_topic("internal", max_message_bytes=LARGEST_BATCH)
    deployment.create_topic("input", max_message_bytes=3_000_000)
    fits, over, compressed = noise(500_000), noise(1_100_000), b"x" * 17_000_000
    long_post = json.dumps(post("long", text=noise(700_000).hex())).encode()
    with deployment.clients.producer(max_request_size=20_000_000, compression_type="gzip") as producer:
        topic = deployment.topics["input"].name
        send_all(producer, [Outgoing(topic, value) for value in (b"junk", over, fits, compressed, long_post)])
    deployment.send(story("a", BRIDGE))
    deployment.start()
    deployment.wait_for_verdict(sources=3)
    letters = deployment.records("dead_letter")
    assert [each.value for each in letters] == [
        b"junk",
        over[:4096],
        fits,
        compressed[:4096],
        long_post[:4096],
    ]
    assert [header(letters[3], name) for name in ("origin_offset", "origin_bytes")] == ["3", "17000000"]

    # The scorer's letters go out in its transactions.
    deployment.alter_topic("dead_letter", max_message_bytes=100_000)
    send_all(deployment.producer, [Outgoing(deployment.topics["internal"].name, b"\0\0" + fits)])
    deployment.send([post("a-9", repost_of="a")])
    deployment.wait_for_verdict(sources=4)
    assert wait_until(lambda: values(deployment, "dead_letter")[5:]) == [b"\0\0" + fits[:4094]]

    deployment.workers[0].kill()
    sent = len(deployment.records("input"))
    assert "1 dead letters still wait" in deployment.run("dead-letters", "replay").stderr
    assert values(deployment, "input")[sent:] == [b"junk", over, fits, long_post]
    assert waiting(deployment) == ["x" * 4096]


def test_a_label_that_the_scorer_refused_is_replayed_once_under_its_key(deployment):
    deployment.start()
    deployment.send([*story("a", BRIDGE), post("hm", text="oh dear", reply_to="a")])
    deployment.run("label", "--post", "hm", "true")
    wait_until(lambda: deployment.records("dead_letter"), what=deployment.logs)
    deployment.workers[0].kill()
    for _ in range(2):
        deployment.run("dead-letters", "replay")
    original, replayed = deployment.records("labels")
    assert (replayed.key, waiting(deployment)) == (original.key, [])


def test_a_replay_marks_just_what_it_sent(deployment):
    former = f"{deployment.topics['input'].name}.former"
    letters = [(b"1", "too long"), (b"2", "no author"), (b"3", "too long", former), (b"4", "too long")]
    send_all(deployment.producer, [letter(deployment, *each) for each in letters])
    assert former in deployment.run("dead-letters", "replay", "--reason", "long").stderr
    send_all(deployment.producer, [letter(deployment, b"4 again", "too long")])
    assert waiting(deployment) == ["2", "3", "4 again"]
    deployment.run("dead-letters", "replay")
    assert sorted(values(deployment, "input")) == [b"1", b"2", b"4", b"4 again"]

    deployment.values["kafka.topics.input"] = former
    del deployment.settings, deployment.topics
    deployment.run("dead-letters", "replay")
    assert (values(deployment, "input"), waiting(deployment)) == ([b"3"], [])
