"""The fault runs that are too slow for the tests: python -m benchmarks.faults [RUN ...] [--stream FILE]"""

import argparse
import json
import secrets
import signal
import subprocess
import threading
import time
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from kafka.errors import KafkaError
from xopen import xopen

from benchmarks.services import services
from streamtd.backends.broker.records import Outgoing
from streamtd.backends.kafka.reading import follow
from streamtd.backends.kafka.sending import send_all
from tests.conftest import QUICK
from tests.harness.deployment import STREAMTD, Deployment, Worker, environment
from tests.harness.faults import (
    FACTS,
    Feeder,
    assert_as_a_clean_replay,
    assert_nothing_lost,
    assert_revisions_only_grow,
    fail_over,
    kill_at_random,
    ride_out_an_outage,
    simulated,
)
from tests.harness.posts import BRIDGE, post, story
from tests.harness.proxy import Proxy
from tests.harness.servers import Broker, RedisServer, three_brokers, wait_until

MOST_SECONDS_TO_RESUME = 20
_CLEAN = "every post counted once, verdicts and matrices equal a clean replay, and no revision repeated"


def kills(arguments: Namespace) -> None:
    """Kill workers at random, among two of each role."""
    records = simulated(4000 * arguments.kills, scopes=8, seed=arguments.seed, rate=0.2)
    with services() as running, running.deployment(**QUICK) as deployment:
        workers = [deployment.start(role) for role in ("ingest", "ingest", "score", "score")]
        feeder = Feeder(deployment, records, shares=arguments.kills + 1)
        kill_at_random(deployment, workers, feeder, arguments.kills, arguments.seed)
        feeder.finish()
        assert_nothing_lost(deployment, records)
        print(f"{arguments.kills} kills, {len(records):,} events: {_CLEAN}")


def outage(arguments: Namespace) -> None:
    """Stop the only broker for longer than every timeout, the client library's included."""
    records, seconds = simulated(8000, seed=arguments.seed), 330
    with services() as running, running.deployment() as deployment:
        worker = deployment.start().ready()
        deployment.send(records[:4000])
        wait_until(lambda: worker.metric("verdicts_published_total"))
        watch = [*STREAMTD, "watch"]
        with subprocess.Popen(watch, env=environment(deployment.values), stdout=subprocess.PIPE) as watching:
            try:
                time.sleep(10)  # For it to connect.
                ride_out_an_outage(worker, running.broker, seconds)
                _expect_verdicts(deployment, worker, f"an outage of {seconds} s")
                assert any(b'"probe-' in line for line in watching.stdout), "`watch` did not last"
            finally:
                watching.kill()
        deployment.send(records[4000:])
        assert_nothing_lost(deployment, records + _probes(deployment))
        print(_CLEAN)
        worker.ready()
        running.broker.kill()
        worker.process.terminate()
        assert (worker.process.wait(30), "stopped without draining" in worker.log()) == (1, True)
        print("told to stop while the broker was down, it exited 1")


def brokers(arguments: Namespace) -> None:
    """In a cluster of three, kill the coordinators, freeze them, and kill the only broker that the settings name."""
    records = simulated(30_000, scopes=8, seed=arguments.seed, rate=0.2)
    with (
        TemporaryDirectory() as name,
        three_brokers(Path(name)) as cluster,
        RedisServer(Path(name, "redis")) as redis,
        Deployment(None, redis.url, Path(name), **_addressed(cluster)) as deployment,
    ):
        worker = deployment.start(**{"kafka.bootstrap_servers": cluster[1].address}).ready()
        feeder = Feeder(deployment, records, shares=6)
        for fault, whom in [
            ("kill", "group coordinator"),
            ("kill", "transaction coordinator"),
            ("freeze", "group coordinator"),
            ("freeze", "transaction coordinator"),
            ("kill", "named broker"),
        ]:
            wait_until(lambda: _in_sync(deployment) == set(cluster), 200)
            node = _leaders(deployment).get(whom, 1)
            feeder.advance()
            time.sleep(0.5)
            cluster[node].process.send_signal(signal.SIGKILL if fault == "kill" else signal.SIGSTOP)
            rest = {other: broker for other, broker in cluster.items() if other != node}
            with Deployment(None, None, Path(name), **deployment.values | _addressed(rest)) as observer:
                wait_until(lambda rest=rest: _in_sync(observer) == set(rest), 200)
                _expect_verdicts(observer, worker, f"the {fault} of the {whom}")
            cluster[node].kill()
            cluster[node].start()
        feeder.finish()
        assert_nothing_lost(deployment, records + _probes(deployment))
        worker.ready().stop()
        print(_CLEAN)


def million(arguments: Namespace) -> None:
    """Have one commit change a million assertions."""
    count = arguments.assertions
    with services() as running, running.deployment(**{"window.step": "1h"}) as deployment:
        worker = deployment.start().ready()
        deployment.send([post("first")])
        wait_until(lambda: worker.metric("rounds_total", outcome="completed"))
        deployment.send(
            post(n, f"a{n % 50_000}", assertion=str(n // 2), text=BRIDGE) for n in range(2 * count)
        )
        wait_until(lambda: worker.metric("events_total", outcome="accepted") > 2 * count, 900, worker.log)
        worker.kill()  # The next one's first round takes them all.
        worker = deployment.start()
        wait_until(lambda: worker.metric("verdicts_published_total") >= count, 1800, worker.log)
        history = deployment.history()
        assert_revisions_only_grow(history)
        assert len({verdict["assertion_id"] for verdict in history}) == count
        print(f"{count:,} verdicts of one commit came out, each once")


def stream(arguments: Namespace) -> None:
    """Feed --stream over two minutes, restart the broker and fail Redis over, and compare with `run --input`."""
    with xopen(arguments.stream, "rb") as lines:
        records = list(lines)
    with (
        services() as running,
        RedisServer(running.folder / "replica") as replica,
        Proxy(running.redis.port) as proxy,
        # One partition, so that the posts come in the order of the file.
        Deployment(
            running.broker.address, proxy.url, running.folder, **{"kafka.partitions": 1}
        ) as deployment,
    ):
        replica.replicate(running.redis)
        worker = deployment.start().ready()

        def scored() -> float:
            return worker.metric("events_total", outcome="accepted")

        def trickle(pipe: IO[bytes]) -> None:
            with pipe:
                for record in records:
                    pipe.write(record)
                    time.sleep(120 / len(records))

        feed = [*STREAMTD, "feed", "-"]
        with subprocess.Popen(feed, env=environment(deployment.values), stdin=subprocess.PIPE) as feeding:
            trickling = threading.Thread(target=trickle, args=(feeding.stdin,), daemon=True)
            trickling.start()
            wait_until(lambda: scored() > len(records) / 10)
            print(f"stopping the broker for 30 s at {scored():,.0f} of {len(records):,} events")
            ride_out_an_outage(worker, running.broker, 30)
            before = scored()
            wait_until(lambda: scored() > before, what=worker.log)
            print(f"failing Redis over at {scored():,.0f}")
            fail_over(proxy, running.redis, replica)
            assert feeding.poll() is None, "the stream ended before the faults did"
            trickling.join()
        assert feeding.returncode == 0
        assert_as_a_clean_replay(deployment)
        worker.ready().stop()
        clean = map(json.loads, deployment.run("run", "--input", arguments.stream).stdout.splitlines())
        assert _facts(clean) == _facts(deployment.history())
        print(f"{_CLEAN}; all {len(deployment.verdicts()):,} have the counts of `run --input`")


def _addressed(cluster: dict[int, Broker]) -> dict[str, str]:
    return {"kafka.bootstrap_servers": ",".join(broker.address for broker in cluster.values())}


def _facts(history: Iterable[dict]) -> dict[str, list]:
    return {verdict["assertion_id"]: [verdict.get(fact) for fact in FACTS] for verdict in history}


def _expect_verdicts(deployment: Deployment, worker: Worker, fault: str) -> None:
    """Call it the moment that Kafka has recovered."""
    recovered, scope = time.monotonic(), f"probe-{secrets.token_hex(4)}"
    with deployment.clients.producer() as producer:
        events = [json.dumps(event).encode() for event in story("a", BRIDGE, scope=scope)]
        send_all(
            producer, [Outgoing(deployment.topics["input"].name, event, partition=0) for event in events]
        )
    for records in follow(deployment.clients, deployment.topics["output"], from_start=True):
        seconds = time.monotonic() - recovered
        assert seconds <= MOST_SECONDS_TO_RESUME, f"no verdict after {fault}\n{worker.log()}"
        if any(record.key.startswith(scope.encode()) for record in records):
            break
    print(f"after {fault}, a new post had its verdict {seconds:.0f} s from Kafka's recovery")


def _probes(deployment: Deployment) -> list[bytes]:
    return [record.value for record in deployment.records("input") if b'"probe-' in record.value]


def _partitions(deployment: Deployment) -> dict[str, list[dict]]:
    """By topic. Empty if the broker that was asked is the one that is gone."""
    with suppress(KafkaError), deployment.clients.admin() as admin:
        return {topic["name"]: topic["partitions"] for topic in admin.describe_topics()}
    return {}


def _leaders(deployment: Deployment) -> dict[str, int]:
    topics = wait_until(lambda: _partitions(deployment))
    return {
        "group coordinator": topics["__consumer_offsets"][0]["leader_id"],
        "transaction coordinator": topics["__transaction_state"][0]["leader_id"],
    }


def _in_sync(deployment: Deployment) -> set[int] | None:
    """The brokers that are in sync, once every partition has the same ones."""
    found = {frozenset(each["isr_nodes"]) for topic in _partitions(deployment).values() for each in topic}
    return set(*found) if len(found) == 1 else None


RUNS = {run.__name__: run for run in (kills, outage, brokers, million, stream)}


def main() -> None:
    summaries = "\n".join(f"{name}: {run.__doc__}" for name, run in RUNS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=summaries, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("runs", nargs="*", metavar="RUN", help="default: all; `stream` only with --stream")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--assertions", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--stream", type=lambda path: str(Path(path).resolve()), help="a file of posts")
    arguments = parser.parse_args()
    possible = [name for name in RUNS if name != "stream" or arguments.stream]
    if unknown := set(arguments.runs) - set(possible):
        parser.error(f"can't run {', '.join(unknown)}")
    for name in arguments.runs or possible:
        print(f"== {name}", flush=True)
        RUNS[name](arguments)


if __name__ == "__main__":
    main()
