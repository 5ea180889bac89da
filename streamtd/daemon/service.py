"""The daemon on Kafka: connect, run the roles on their threads, and drain them in order."""

import logging
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from streamtd.backends.clock import SystemClock
from streamtd.backends.http import serving
from streamtd.backends.kafka.broker import KafkaBroker
from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.topics import ensure_topics, hasten_compaction, roles_in_use
from streamtd.backends.redis.connection import location
from streamtd.backends.store import layout_for
from streamtd.core.errors import UserError
from streamtd.daemon import endpoints
from streamtd.daemon.health import Health
from streamtd.daemon.metrics import Metrics
from streamtd.daemon.preflight import Preflight
from streamtd.settings import Settings

log = logging.getLogger(__name__)

_DRAIN_SECONDS = 25  # Within the 30 that supervisors commonly allow.


class _Loop(threading.Thread):
    """A loop that ends for any reason ends the daemon."""

    def __init__(self, name: str, work: Callable[[threading.Event], None], ended: threading.Event) -> None:
        super().__init__(name=name, daemon=True)
        self._work, self._ended = work, ended
        self.stop = threading.Event()
        self.error: Exception | None = None
        self.start()

    def run(self) -> None:
        try:
            self._work(self.stop)
        except Exception as error:
            self.error = error
        self._ended.set()


def serve(settings: Settings, role: str, stop: threading.Event) -> None:
    clock = SystemClock()
    clients, metrics, health = Clients(settings.kafka), Metrics(), Health(clock)
    health.report("daemon", "starting")
    with ExitStack() as stack:
        stack.enter_context(clients.errors_explained())
        preflight = Preflight(settings, clients, role, starting=True)
        store = preflight.examine(stack)
        preflight.raise_problems()
        for warning in preflight.warnings:
            log.warning("%s", warning)
        topics = ensure_topics(clients, settings, roles_in_use(settings))
        hasten_compaction(clients, settings)
        respond = partial(endpoints.respond, metrics, health)
        address = stack.enter_context(serving(settings.http.host, settings.http.port, respond))

        # Imported only now, so that a wrong address is reported without waiting for numba.
        from streamtd.backends.toolkit import Toolkit
        from streamtd.daemon.context import Context
        from streamtd.daemon.executors import Executors
        from streamtd.daemon.ingest import Ingest
        from streamtd.daemon.memory import guard_for
        from streamtd.daemon.probes import probe_kafka, probe_redis
        from streamtd.daemon.scorer import Scorer
        from streamtd.daemon.warm_up import warm_up

        toolkit = Toolkit(settings, scores=store is not None)
        context = Context(settings, toolkit, KafkaBroker(clients), clock, topics, metrics, health)
        if store:
            store.require(layout_for(settings, topics["internal"].partitions))
        state = f", state in {location(settings)}" if store else ""
        log.info(
            "role %s: %s to %s%s, metrics at %s/metrics",
            role,
            topics["input"].name,
            topics["output"].name,
            state,
            address,
        )
        warm_up(context.toolkit, scores=store is not None)
        memory = guard_for(settings, store, metrics)

        # A fit gives up the GIL at every array operation, and should not wait 5 ms each time to get it back.
        sys.setswitchinterval(0.0005)
        roles, probes = [], [_Loop("kafka-probe", partial(probe_kafka, context), stop)]
        if role != "score":
            roles.append(_Loop("ingest", Ingest(context).run, stop))
        if store:
            roles.append(_Loop("score", Scorer(context, store, Executors.start(), memory).run, stop))
            probes.append(_Loop("redis-probe", partial(probe_redis, context, store), stop))
        while not stop.is_set() and not health.has_beaten(loop.name for loop in roles):
            stop.wait(0.1)
        health.report("daemon", None)
        while not stop.wait(1):  # A signal that lands on another thread is handled only once this one wakes.
            pass
        health.report("daemon", "stopping")
        _drain(roles, probes)


def _drain(roles: list[_Loop], probes: list[_Loop]) -> None:
    _raise_errors(probes)  # What they stop for leaves nothing to drain into.
    deadline = time.monotonic() + _DRAIN_SECONDS
    for loop in roles:
        loop.stop.set()
        loop.join(max(0, deadline - time.monotonic()))
    for loop in probes:
        loop.stop.set()
    _raise_errors(probes + roles)
    if any(loop.is_alive() for loop in roles):
        raise UserError("stopped without draining, as Kafka or Redis is down; the next start redoes the rest")
    log.info("drained and committed")


def _raise_errors(loops: list[_Loop]) -> None:
    for loop in loops:
        if loop.error:
            raise loop.error
