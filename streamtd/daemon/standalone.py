"""Setting up the daemon without a broker."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from streamtd.backends.clock import SystemClock
from streamtd.backends.http import serving
from streamtd.backends.redis.connection import connect
from streamtd.backends.redis.store import RedisStore
from streamtd.backends.toolkit import Toolkit
from streamtd.core.errors import UserError
from streamtd.daemon import endpoints
from streamtd.daemon.health import Health
from streamtd.daemon.memory import guard_for
from streamtd.daemon.metrics import Metrics
from streamtd.daemon.replay import Replay
from streamtd.settings import Settings
from streamtd.verdicts.model import Update

log = logging.getLogger(__name__)


@contextmanager
def standalone(
    settings: Settings, keeps_state: bool, emit: Callable[[list[Update]], None]
) -> Iterator[tuple[Replay, str]]:
    """Gives the replay, and the address of its metrics."""
    clock = SystemClock()
    toolkit, metrics, health = Toolkit(settings), Metrics(), Health(clock)
    with ExitStack() as stack:
        store = None
        if keeps_state:
            store = RedisStore(stack.enter_context(connect(settings, writing=True)), settings.kafka.group_id)
            store.require_usable()
        respond = partial(endpoints.respond, metrics, health)
        try:
            address = stack.enter_context(serving(settings.http.host, settings.http.port, respond))
        except UserError:
            if "port" in settings.http.model_fields_set:
                raise
            # A replay is often run beside a daemon, which has the usual port.
            address = stack.enter_context(serving(settings.http.host, 0, respond))
        log.debug("metrics at %s/metrics", address)
        memory = guard_for(settings, store, metrics)
        yield Replay(toolkit, store, emit, metrics, health, clock, memory), f"{address}/metrics"
