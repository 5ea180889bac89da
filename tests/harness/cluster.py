"""The daemon's loops on a broker, a store and a clock in memory, turned by the test's own thread."""

import json

from streamtd.backends.broker.groups import ingest_group
from streamtd.backends.broker.records import Outgoing
from streamtd.backends.broker.verdicts import verdict_line
from streamtd.backends.clock import FakeClock
from streamtd.backends.config import load_settings
from streamtd.backends.kafka.topics import roles_in_use, wanted_topic
from streamtd.backends.memory.broker import MemoryBroker
from streamtd.backends.memory.log import Log
from streamtd.backends.memory.store import MemoryStore
from streamtd.backends.toolkit import Toolkit
from streamtd.daemon.context import Context
from streamtd.daemon.executors import Executors
from streamtd.daemon.health import Health
from streamtd.daemon.ingest import Ingest
from streamtd.daemon.memory import MemoryGuard
from streamtd.daemon.metrics import Metrics
from streamtd.daemon.scorer import Scorer

TICK = 0.5  # Seconds between turns.


class Worker:
    """One process with both roles."""

    def __init__(self, context, store, executors):
        self.context = context
        memory = MemoryGuard(
            context.settings.state.memory or 1 << 40, context.metrics, store, shares_room=False
        )
        self.ingest, self.scorer = Ingest(context), Scorer(context, store, executors, memory)

    def turn(self):
        self.ingest.turn()
        self.scorer.turn()

    def stop(self):
        self.ingest.close()
        self.scorer.drain()

    def metric(self, name, **labels):
        return metric(self.context.metrics, name, **labels)


def metric(metrics, name, **labels):
    samples = (sample for family in metrics.registry.collect() for sample in family.samples)
    return sum(
        s.value for s in samples if s.name == f"streamtd_{name}" and labels.items() <= s.labels.items()
    )


class Cluster:
    def __init__(self, **settings):
        """A double underscore in a setting's name stands for a dot."""
        flags = {"kafka.partitions": 1, "kafka.internal_partitions": 1}
        self.settings = load_settings(
            flags=flags | {name.replace("__", "."): v for name, v in settings.items()}
        )
        self.toolkit, self.clock, self.store = Toolkit(self.settings), FakeClock(), MemoryStore()
        self.log = Log(self.clock)
        self.broker = MemoryBroker(self.log, self.clock)
        self.topics, self.workers = {}, []
        for role in roles_in_use(self.settings):
            self.create_topic(role)

    def create_topic(self, role, **options):
        wanted = wanted_topic(self.settings, role)
        self.topics[role] = self.log.create_topic(wanted.name, wanted.partitions, **options)

    def context(self, broker=None):
        health = Health(self.clock)
        return Context(
            self.settings, self.toolkit, broker or self.broker, self.clock, self.topics, Metrics(), health
        )

    def start(self, broker=None, store=None, executors=None):
        self.workers.append(
            Worker(self.context(broker), store or self.store, executors or Executors.inline())
        )
        return self.workers[-1]

    def run(self, seconds, *loops):
        """Turn these loops, or else every worker, for so long."""
        until = self.clock.monotonic() + seconds
        while self.clock.monotonic() < until:
            for loop in loops or self.workers:
                loop.turn()
            self.clock.sleep(TICK)

    def run_until_stored(self):
        """Until ingest has handed on all that was sent, and the store has taken it in."""
        group = ingest_group(self.settings.kafka)
        onlooker = self.broker.join(group)  # It never polls, and so never joins.
        inputs = [key for name in group.route.reads for key in self.log.partitions(name)]
        self._run_until(lambda: all(onlooker.committed(key)[0] == self.log.extent(key).end for key in inputs))
        ends = {
            key.partition: self.log.extent(key).end
            for key in self.log.partitions(self.topics["internal"].name)
        }
        self._run_until(
            lambda: all(self.store.partition(n).peek().position >= end for n, end in ends.items())
        )

    def _run_until(self, condition):
        deadline = self.clock.monotonic() + 3600
        while not condition():
            assert self.clock.monotonic() < deadline, "the workers get nowhere"
            self.run(TICK)

    def send(self, events, role="input", partition=0):
        values = (json.dumps(event).encode() if isinstance(event, dict) else event for event in events)
        self.log.append(Outgoing(self.topics[role].name, value, partition=partition) for value in values)

    def records(self, role):
        return list(self.broker.read_to_end(self.topics[role]))

    def history(self):
        """Every verdict and tombstone published, in order for each assertion."""
        return [json.loads(verdict_line(record)) for record in self.records("output")]

    def verdicts(self):
        return {verdict["assertion_id"]: verdict for verdict in self.history()}

    def only(self, *fields):
        (verdict,) = self.verdicts().values()
        return tuple(verdict[field] for field in fields)
