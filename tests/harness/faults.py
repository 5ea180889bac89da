"""Disturb a running deployment, then hold what it stored and published against a clean replay."""

import json
import random
import sys
import threading
import time
from collections import defaultdict
from pathlib import Path

from kafka import TopicPartition
from pytest import approx

from streamtd.backends.redis.stored_scopes import stored_scopes
from streamtd.backends.toolkit import Toolkit
from streamtd.core.errors import UserError
from streamtd.core.keys import keys_of
from streamtd.evaluation.simulator import Simulation, simulate
from streamtd.window.batch import Batch, unpack
from tests.harness.servers import wait_until
from tests.harness.stream import entries

COUNTS = ("sources", "independent_sources", "disputing_sources")
FACTS = ("status", "text", "verdict", "features", *COUNTS)


def simulated(events, scopes=4, seed=1, rate=0.02):
    """Slow enough in event time for the window to slide over it."""
    simulation = Simulation(events=events, scopes=scopes, seed=seed, rate=rate)
    return [record for block in simulate(simulation) for record in block.records]


class Feeder(threading.Thread):
    """Sends the records over six partitions, a share at each `advance`, so that every fault meets work."""

    def __init__(self, deployment, records, shares, lanes=6):
        super().__init__(daemon=True)
        self._deployment, self._records, self._lanes = deployment, records, lanes
        self._share, self._allowed = -(-len(records) // shares), 0
        self.start()

    def advance(self):
        self._allowed += self._share

    def finish(self):
        self._allowed = len(self._records)
        self.join()

    def run(self):
        sent = 0
        while sent < len(self._records):
            due = self._records[sent : min(self._allowed, sent + max(50, self._share // 20))]
            self._deployment.send(due, lambda position, sent=sent: (sent + position) // 7 % self._lanes)
            sent += len(due)
            time.sleep(0.05)


def kill_at_random(deployment, workers, feeder, kills, seed):
    chance = random.Random(seed)
    for _ in range(kills):
        victim = chance.randrange(len(workers))
        workers[victim].ready()
        feeder.advance()
        time.sleep(chance.uniform(0.1, 1))
        workers[victim].kill()
        workers[victim] = deployment.start(workers[victim].role)


def ride_out_an_outage(worker, broker, seconds):
    """Stop the broker for so long, and start it again."""
    files = worker.open_files()
    broker.stop()
    wait_until(lambda: worker.status("/readyz") == 503, what=worker.log)
    time.sleep(seconds)
    assert worker.status("/healthz") == 200
    assert worker.open_files() < files + 30, "clients that failed to connect were left open"
    broker.start()


def fail_over(proxy, old, new):
    """As Sentinel or a managed service does it: the old primary lives on as a replica, with its connections."""
    old.client.execute_command("FAILOVER")
    wait_until(lambda: new.is_primary and old.client.info()["master_failover_state"] == "no-failover")
    proxy.target = new.port


def clean_replay(deployment):
    """Every scope as the internal topic leaves it, with no fault and no Redis."""
    toolkit, scopes = Toolkit(deployment.settings), defaultdict(dict)
    for record in deployment.records("internal"):
        message, held = unpack(record.value), scopes[record.partition]
        if isinstance(message, Batch):
            scope = held[message.scope] = held.get(message.scope) or toolkit.new_scope(message.scope)
            scope.add(message, lambda scope=scope: scope.run_round("live"))
        else:
            for scope in held.values():
                scope.note_drained(message)
                scope.sweep_if_due(lambda scope=scope: scope.run_round("live"))
    replayed = {name: scope for held in scopes.values() for name, scope in held.items()}
    for scope in replayed.values():
        while not scope.settled:
            scope.run_round("final")
    return replayed


def wait_for_drain(deployment):
    """Until ingest has committed the whole input, and the clocks have stopped moving."""
    topic = deployment.topics["input"]
    partitions = [TopicPartition(topic.name, number) for number in range(topic.partitions)]
    with deployment.clients.consumer(group_id=deployment.settings.kafka.group_id) as consumer:
        ends = consumer.end_offsets(partitions)
        wait_until(
            lambda: all((consumer.committed(p) or 0) >= end for p, end in ends.items()), 300, deployment.logs
        )

    def settled():
        scopes = clean_replay(deployment)
        return (
            scopes if all(s.window.clock.watermark == s.window.clock.front for s in scopes.values()) else None
        )

    return wait_until(settled, 300, deployment.logs)


def assert_nothing_lost(deployment, records):
    expected = assert_as_a_clean_replay(deployment)
    posts = defaultdict(list)
    for event in map(json.loads, records):
        if "author" in event:
            posts[event.get("scope", "default")].append(event["id"])
    assert all(
        expected[name].window.lookup.placements(keys_of(ids)).live.all() for name, ids in posts.items()
    )


def assert_as_a_clean_replay(deployment):
    """Returns that replay's scopes."""
    expected = wait_for_drain(deployment)
    wanted = {
        verdict["assertion_id"]: [*map(verdict.get, FACTS), approx(verdict["probability"], abs=0.01)]
        for scope in expected.values()
        for verdict in map(json.loads, scope.ledger.unsaved_records())
    }
    assert wanted

    def differences():
        published = {
            name: [*map(verdict.get, FACTS), verdict.get("probability")]
            for name, verdict in deployment.verdicts().items()
        }
        return [
            (wanted.get(n), published.get(n)) for n in wanted | published if wanted.get(n) != published.get(n)
        ]

    wait_until(lambda: not differences(), 120, lambda: f"{differences()[:3]}\n{deployment.logs()}")

    def stored_matrices_match():
        try:
            with stored_scopes(deployment.settings) as stored:
                return all(entries(stored.load(name)) == entries(scope) for name, scope in expected.items())
        except UserError:  # A rebuild has not reached this scope yet.
            return False

    wait_until(stored_matrices_match, 60, deployment.logs)
    assert_revisions_only_grow(deployment.history())
    return expected


def assert_revisions_only_grow(history):
    last = {}
    for verdict in history:
        assert verdict["revision"] > last.get(verdict["assertion_id"], 0), verdict
        last[verdict["assertion_id"]] = verdict["revision"]


def troubled(trouble):
    """The command for a daemon with this trouble."""
    return [sys.executable, str(Path(__file__).parents[1] / "integration" / "troubled_daemon.py"), trouble]
