"""docs/examples, as their readers would run them."""

import json
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress
from queue import Queue
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from streamtd.backends.broker.verdicts import verdict_record
from streamtd.backends.kafka.sending import send_all
from streamtd.pipeline.scope import Scope
from streamtd.verdicts.model import Update
from tests.deploy.tools import ROOT
from tests.harness.posts import BRIDGE, FIRE, delete, post, story
from tests.harness.servers import wait_until
from tests.harness.stream import Stream

TIME_US = 1_700_000_000_000_000


@pytest.fixture
def example(deployment, broker, tmp_path):
    """Starts one, and gives a function that returns the lines it has printed."""
    with ExitStack() as stack:

        def start(name, role, *arguments):
            output = tmp_path / f"{name}.out"
            command = [sys.executable, ROOT / "docs" / "examples" / f"{name}.py", *arguments]
            command += ["--broker", broker.address, "--topic", deployment.topics[role].name]
            printed = stack.enter_context(output.open("w"))
            process = stack.enter_context(subprocess.Popen(command, stdout=printed, cwd=tmp_path))
            stack.callback(process.kill)
            return lambda: output.read_text().splitlines()

        yield start


@contextmanager
def jetstream(messages, queries):
    """A stand-in that sends what is put in the queue, and hangs up at a None."""

    def handle(connection):
        queries.append(parse_qs(urlsplit(connection.request.path).query))
        with suppress(ConnectionClosed):
            for message in iter(messages.get, None):
                connection.send(json.dumps(message))

    with serve(handle, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}/subscribe"
        finally:
            messages.put(None)


def commit(account, collection, **record):
    change = {"operation": "create" if record else "delete", "collection": f"app.bsky.feed.{collection}"}
    change |= {"rkey": "1"} | ({"record": record} if record else {})
    return {"did": f"did:plc:{account}", "time_us": TIME_US, "kind": "commit", "commit": change}


def test_from_jetstream_through_the_daemon_to_a_subscriber(deployment, example):
    original = commit("ann", "post", text=BRIDGE)
    subject = {"uri": "at://did:plc:ann/app.bsky.feed.post/1"}
    reposts = [commit(account, "repost", subject=subject) for account in ("bo", "cy")]
    messages, queries = Queue(), []
    printed = example("follow_verdicts", "output")
    worker = deployment.start()

    def send_until(expected, *sent):
        for message in sent:
            messages.put(message)
        wait_until(lambda: printed() and expected in printed()[-1], what=lambda: (printed(), worker.log()))

    with jetstream(messages, queries) as url:
        example("feed_jetstream", "input", url)
        worker.ready()
        send_until(f"sources=2 {BRIDGE!r}", original, reposts[0])
        send_until("sources=3", None, original, *reposts)  # It hangs up, and then repeats itself.
        send_until("deleted", commit("bo", "repost"), commit("cy", "repost"), commit("ann", "post"))

    assert {line.split()[0] for line in printed()} == set(deployment.verdicts())
    assert printed()[0].startswith("bluesky:")
    assert "app.bsky.feed.repost" in queries[0]["wantedCollections"]
    assert [query.get("cursor") for query in queries[:2]] == [None, [str(TIME_US - 5_000_000)]]
    assert worker.metric("events_total", outcome="duplicate") == 2


def test_a_subscriber_follows_merges_and_ignores_repeats_and_aborted_verdicts(deployment, example):
    stream, merges = Stream(), []
    merger = SimpleNamespace(propose=lambda *_: merges, behind=False)
    stream.scope = Scope("default", stream.toolkit.settings, stream.toolkit.reader, merger)
    stream.add(story("a", BRIDGE, reposts=1) + story("b", FIRE, reposts=2)).verdicts()
    (absorbed, _), (survivor, _) = stream.placed("a", "b")
    merges.append((absorbed, survivor, False))
    stream.add([post("late", repost_of="b")]).verdicts()
    stream.add([delete(name) for name in ("a", "a-0", "b", "b-0", "b-1", "late")]).verdicts()
    history = stream.history
    (merged,) = (verdict for verdict in history if verdict["status"] == "merged")

    topic = deployment.topics["output"].name
    producer = deployment.clients.producer(transactional_id=topic)
    producer.init_transactions()
    for verdicts, end in (
        ([history[0] | {"revision": 99, "text": "never committed"}], producer.abort_transaction),
        (history[:-1] * 2 + history[-1:], producer.commit_transaction),
    ):
        producer.begin_transaction()
        # One partition, so that the last line printed is the last record.
        send_all(producer, [verdict_record(topic, Update.of(v))._replace(partition=0) for v in verdicts])
        end()
    producer.close()

    printed = example("follow_verdicts", "output")
    wait_until(lambda: f"{merged['merged_into']} deleted" in printed(), what=printed)
    assert [line.split()[:2] for line in printed()] == [[v["assertion_id"], v["status"]] for v in history]
    assert f"{merged['assertion_id']} merged into {merged['merged_into']}" in printed()
