"""Asking Kafka and Redis how they are, so that readiness is right even when no record is moving."""

import threading

from kafka.errors import KafkaError
from redis import ConnectionError as RedisConnectionError

from streamtd.backends.kafka.clients import describe
from streamtd.backends.redis.connection import REDIS_ERRORS, Client, memory
from streamtd.daemon.context import Context

_SECONDS = 1


def probe_kafka(context: Context, stop: threading.Event) -> None:
    context.metrics.dependency_up.labels("kafka").set_function(
        lambda: "kafka" not in context.health.problems()
    )
    while not stop.is_set():
        try:
            with context.clients.admin() as admin:
                while not stop.wait(_SECONDS):
                    with context.health.waiting_for("kafka"):
                        admin.describe_topics([context.topics["internal"].name])
                    context.health.report("kafka", None)
        except KafkaError as error:
            context.health.report("kafka", describe(error))
            context.health.beat()
            stop.wait(_SECONDS)


def probe_redis(context: Context, client: Client, stop: threading.Event) -> None:
    """Raises, and so stops the daemon, if Redis is switched to a policy that evicts."""
    metrics, health = context.metrics, context.health
    metrics.dependency_up.labels("redis").set_function(lambda: "redis" not in health.problems())
    while not stop.is_set():
        try:
            with health.waiting_for("redis"):
                used, limit = memory(client)
            metrics.redis_used.set(used)
            metrics.redis_limit.set(limit)
            health.report("redis", None)
        except REDIS_ERRORS as error:
            if context.settings.redis.url is None and isinstance(error, RedisConnectionError):
                raise  # Nobody else would start the embedded server again.
            health.report("redis", str(error))
        stop.wait(_SECONDS)
