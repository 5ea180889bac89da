"""A cluster in memory in which a seeded chance injects faults at the calls to its broker and its store."""

import random
from collections import Counter, defaultdict
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from streamtd.backends.broker.protocols import BrokerError, BrokerTimeoutError
from streamtd.backends.memory.groups import SESSION_SECONDS
from streamtd.backends.store import StoreError
from streamtd.core.errors import UserError
from tests.harness.cluster import TICK, Cluster

STORE_CALLS = ("store.claim", "store.load", "store.commit", "store.clear_outbox")
BROKER_CALLS = ("broker.publisher", "publisher.publish", "sender.send", "member.commit", "member.poll")
COMMIT_STEPS = ("store.commit", "publisher.publish", "store.clear_outbox")
_CLIENTS = {
    "broker.join": "member",
    "broker.sender": "sender",
    "broker.publisher": "publisher",
    "store.partition": "store",
}
_FEWEST_WORKERS, _MOST_WORKERS = 2, 4


class Fault(NamedTuple):
    effect: str
    moment: str  # "before" or "after" the call has taken effect.
    call: str


FAULTS = [
    *(
        Fault(effect, moment, call)
        for effect in ("crash", "error")  # An error after the call is a lost reply.
        for moment in ("before", "after")
        for call in STORE_CALLS + BROKER_CALLS
    ),
    *(Fault("freeze", "before", call) for call in ("store.claim", "sender.send", *COMMIT_STEPS)),
    *(Fault("failover", "before", call) for call in (*STORE_CALLS, "publisher.publish")),
    *(Fault(effect, "before", "turn") for effect in ("join", "leave", "older_store", "empty_store")),
]


def _error(fault):
    if fault.call in STORE_CALLS:
        return StoreError("injected")
    return (BrokerTimeoutError if fault.moment == "after" else BrokerError)("injected")


class Crash(BaseException):
    """Nothing in the daemon catches it, so its worker ends as if it had been killed."""


class Intercepted:
    """Has a client's methods, and calls `hook` before and after each."""

    def __init__(self, client, kind, hook):
        self._client, self._kind, self._hook = client, kind, hook

    def __getattr__(self, name):
        attribute = getattr(self._client, name)
        return partial(self._call, f"{self._kind}.{name}", attribute) if callable(attribute) else attribute

    def _call(self, call, method, *arguments, **options):
        self._hook("before", call)
        result = method(*arguments, **options)
        self._hook("after", call)
        return Intercepted(result, _CLIENTS[call], self._hook) if call in _CLIENTS else result


class FaultyCluster(Cluster):
    def __init__(self, seed, **settings):
        super().__init__(**settings)
        self.fired = Counter()
        self._chance = random.Random(seed)
        self._backups = [self.store.backup()]  # One after each write that the store still has.
        self._running = []  # The workers that are within a turn: any that are frozen, and then the current one.
        self._armed = defaultdict(list)
        for _ in range(_FEWEST_WORKERS):
            self._join()

    def arm(self, faults):
        """Each fires once, at one of the next calls that it is for."""
        for fault in faults:
            self._armed[fault.moment, fault.call].append(fault)

    def disarm(self):
        self._armed.clear()

    def run(self, seconds):
        until = self.clock.monotonic() + seconds
        while self.clock.monotonic() < until:
            if not self._running:
                self._hook("before", "turn")
            for worker in self._chance.sample(self.workers, len(self.workers)):
                if worker in self.workers and worker not in self._running:
                    self._as(worker, worker.turn)
            self.clock.sleep(TICK)

    def _as(self, worker, action):
        self._running.append(worker)
        try:
            action()
        except Crash:
            self.workers.remove(worker)
            self._join()
        finally:
            self._running.pop()

    def _hook(self, moment, call):
        if moment == "after" and call in ("store.claim", "store.commit", "store.clear_outbox"):
            self._backups.append(self.store.backup())
        armed = self._armed[moment, call]
        if (possible := list(filter(self._can_happen, armed))) and self._chance.random() < 0.7:
            armed.remove(fault := self._chance.choice(possible))
            self.fired[fault] += 1
            if fault.effect == "error":
                raise _error(fault)
            getattr(self, f"_{fault.effect}")()

    def _can_happen(self, fault):
        return {
            "freeze": len(self._running) == 1,
            "join": len(self.workers) < _MOST_WORKERS,
            "leave": len(self.workers) > _FEWEST_WORKERS,
            "failover": len(self._backups) > 1,
        }.get(fault.effect, True)

    def _crash(self):
        raise Crash

    def _freeze(self):
        """The others take over its partitions, and then it goes on as if nothing had happened."""
        self.run(SESSION_SECONDS + 3)

    def _failover(self):
        self._go_back_to(max(0, len(self._backups) - 1 - self._chance.randint(1, 6)))

    def _older_store(self):
        self._go_back_to(self._chance.randrange(len(self._backups)))

    def _empty_store(self):
        self._go_back_to(0)

    def _go_back_to(self, backup):
        del self._backups[backup + 1 :]
        self.store.restore(self._backups[-1])

    def _join(self):
        self.start(
            Intercepted(self.broker, "broker", self._hook), Intercepted(self.store, "store", self._hook)
        )

    def _leave(self):
        worker = self._chance.choice(self.workers)

        def stop():
            with suppress(UserError):  # A fault kept it from draining, and it says so.
                worker.stop()
            self.workers.remove(worker)

        self._as(worker, stop)
