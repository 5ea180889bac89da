"""Asking Kafka and Redis how they are, so that readiness is right even when no record is moving."""

import logging
import threading

from streamtd.backends.broker.protocols import BrokerError
from streamtd.backends.broker.topics import Role, TopicStatus
from streamtd.backends.store import Store, StoreError, StoreUnreachableError
from streamtd.daemon.context import Context
from streamtd.daemon.resuming import replaced

log = logging.getLogger(__name__)

_SECONDS = 1


def probe_kafka(context: Context, stop: threading.Event) -> None:
    """Raises, and so stops the daemon, if the internal topic is replaced."""
    health = context.health
    context.metrics.dependency_up.labels("kafka").set_function(lambda: "kafka" not in health.problems())
    names = {role: topic.name for role, topic in context.topics.items()}
    while not stop.is_set():
        try:
            with health.waiting_for("kafka"):
                statuses = context.broker.describe(names.values())
            problems = [_follow_topic(context, role, statuses[name]) for role, name in names.items()]
            health.note_probe("kafka", "; ".join(filter(None, problems)) or None)
        except BrokerError as error:
            health.note_probe("kafka", str(error))
        context.clock.sleep(_SECONDS)


def _follow_topic(context: Context, role: Role, seen: TopicStatus) -> str | None:
    """Returns what keeps it from being used."""
    known = context.topics[role]
    if seen.topic is None:
        return f"may not see the topic {known.name}" if seen.hidden else f"the topic {known.name} is missing"
    if seen.topic.id != known.id:
        if role == "internal":
            raise replaced(known.name)
        log.error("the topic %s was deleted and created again: what it held is gone", known.name)
    if role != "internal":  # Its number of partitions is where scopes live, and must not move.
        context.topics[role] = seen.topic
    return f"the topic {known.name} has a partition without a leader" if seen.leaderless else None


def probe_redis(context: Context, store: Store, stop: threading.Event) -> None:
    """Raises, and so stops the daemon, if Redis is switched to a policy that evicts."""
    metrics, health = context.metrics, context.health
    metrics.dependency_up.labels("redis").set_function(lambda: "redis" not in health.problems())
    while not stop.is_set():
        try:
            with health.waiting_for("redis"):
                used, limit = store.memory()
            metrics.redis_used.set(used)
            metrics.redis_limit.set(limit)
            health.note_probe("redis", None)
        except StoreError as error:
            if context.settings.redis.url is None and isinstance(error, StoreUnreachableError):
                raise  # Nobody else would start the embedded server again.
            health.note_probe("redis", str(error))
        context.clock.sleep(_SECONDS)
