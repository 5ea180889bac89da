"""kafka-python clients with our defaults, the user's security settings, and the user's options on top."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from operator import methodcaller
from typing import Any

from kafka.errors import KafkaError, KafkaTimeoutError, MessageSizeTooLargeError, RecordListTooLargeError

from streamtd.backends.broker.protocols import BrokerError, BrokerTimeoutError, RecordTooLargeError
from streamtd.backends.config import read_secret
from streamtd.backends.http import host_and_port
from streamtd.backends.kafka.deadlines import Client, DeadlineError, call_within, close_quietly
from streamtd.backends.kafka.repairs import Admin, Consumer, Producer
from streamtd.core.errors import UserError
from streamtd.settings import KafkaSettings

LARGEST_RECORD = 16 << 20
TOO_LARGE = (MessageSizeTooLargeError, RecordListTooLargeError)
_BROKERS_TRIED_ALONE = 3

_COMMON = {
    "client_id": "streamtd",
    "bootstrap_timeout_ms": 5000,
    "request_timeout_ms": 10_000,  # Also the deadline of each call.
    "reconnect_backoff_max_ms": 2000,
    "metadata_max_age_ms": 30_000,  # How soon added partitions are noticed.
    "metrics_enabled": False,
}
_CONSUMER = {
    "max_poll_records": 12_000,
    "session_timeout_ms": 10_000,
    "heartbeat_interval_ms": 1000,
    "fetch_max_wait_ms": 50,
    "fetch_min_bytes": 1 << 16,
    "fetch_max_bytes": 4 << 20,
}
_PRODUCER = {
    "linger_ms": 5,
    "batch_size": 1 << 18,
    "compression_type": "lz4",
    "max_request_size": LARGEST_RECORD,
    "max_block_ms": 15_000,
    "delivery_timeout_ms": 120_000,
    "transaction_timeout_ms": 30_000,
}
# Nothing is lost or counted twice only as long as these hold.
_FIXED = {
    "enable_auto_commit": False,
    "auto_offset_reset": "none",
    "isolation_level": "read_committed",
    "allow_auto_create_topics": False,
    "acks": -1,
}
_CLIENTS = (Consumer, Producer, Admin)


class Clients:
    def __init__(self, settings: KafkaSettings) -> None:
        self.settings = settings
        for name in settings.options:
            if name in (*_FIXED, "group_id", "transactional_id"):
                raise UserError(f"setting kafka.options.{name}: streamtd's guarantees need it as it is")
            if not any(name in client.DEFAULT_CONFIG for client in _CLIENTS):
                raise UserError(f"setting kafka.options.{name}: kafka-python has no such option")
        files = {name: getattr(settings, name) for name in ("ssl_cafile", "ssl_certfile", "ssl_keyfile")}
        for name, path in files.items():
            if path and not path.is_file():
                raise UserError(f"setting kafka.{name}: {path} is not a file")
        self._connection = {
            "security_protocol": settings.security_protocol,
            "sasl_mechanism": settings.sasl_mechanism,
            "sasl_plain_username": settings.sasl_username,
            "sasl_plain_password": read_secret(settings.sasl_password, settings.sasl_password_file),
            **{name: path and str(path) for name, path in files.items()},
        }
        self._learned_brokers: list[str] = []
        self.deadline = self.seconds("request_timeout_ms")

    def seconds(self, option: str) -> float:
        """One of the options in milliseconds that has a default here."""
        value = (_COMMON | _CONSUMER | _PRODUCER | self.settings.options)[option]
        if not isinstance(value, int | float):
            raise UserError(f"setting kafka.options.{option}: expected a number")
        return value / 1000

    def consumer(self, **own: Any) -> Client:
        close = methodcaller("close", autocommit=False, timeout_ms=3000)
        return Client(self._connect(Consumer, _CONSUMER, own), self.deadline, close)

    def producer(self, patient: bool = True, **own: Any) -> Client:
        """A patient one waits out a broker's restart. That is for callers that do not try again themselves."""
        seconds = self.seconds("delivery_timeout_ms") if patient else self.deadline
        return Client(self._connect(Producer, _PRODUCER, own), seconds, methodcaller("close", timeout=0))

    def admin(self) -> Client:
        return Client(self._connect(Admin, {}, {}), self.deadline, methodcaller("close"))

    def learn_brokers(self, admin: Client) -> None:
        """So that a client can be replaced while the brokers named in the settings are down."""
        self._learned_brokers = [
            host_and_port(broker["host"], broker["port"]) for broker in live_brokers(admin)
        ]

    @contextmanager
    def errors_explained(self) -> Iterator[None]:
        """For work that should stop, with one line, if Kafka can't do it."""
        try:
            yield
        except (KafkaError, BrokerError) as error:
            raise UserError(
                f"Kafka at {', '.join(self.settings.bootstrap_servers)}: {describe(error)}"
            ) from None

    def _connect(self, kind: Callable[..., Any], defaults: dict[str, Any], own: dict[str, Any]) -> Any:
        """The library spends all its time on the first broker that it picks, if that one is silent."""
        config = _COMMON | defaults | self._connection | self.settings.options | _FIXED | own
        named = list(self.settings.bootstrap_servers)
        known = list({*named, *self._learned_brokers})
        attempts = [self._learned_brokers or named]
        if len(known) > 1:
            attempts += [[server] for server in random.sample(known, min(len(known), _BROKERS_TRIED_ALONE))]
        for servers in attempts[:-1]:
            with suppress(DeadlineError):
                return self._make(kind, {"bootstrap_servers": servers} | config)
        return self._make(kind, {"bootstrap_servers": attempts[-1]} | config)

    def _make(self, kind: Callable[..., Any], config: dict[str, Any]) -> Any:
        known, networks = kind.DEFAULT_CONFIG, []  # type: ignore[attr-defined]

        def network(**options: Any) -> Any:
            networks.append(known["kafka_client"](**options))
            return networks[-1]

        options = {name: value for name, value in config.items() if name in known} | {"kafka_client": network}
        try:
            return call_within(self.seconds("bootstrap_timeout_ms") + self.deadline, partial(kind, **options))
        except (ValueError, TypeError, AssertionError) as error:
            raise UserError(f"the kafka settings can't be used: {error}") from None
        except KafkaError as error:
            for abandoned in networks:  # Or each attempt in an outage would leave a thread and its sockets.
                close_quietly(abandoned.close)
            raise DeadlineError(str(error)) if isinstance(error, KafkaTimeoutError) else error from None


@contextmanager
def broker_errors() -> Iterator[None]:
    """Turns the library's errors into the broker's."""
    try:
        yield
    except DeadlineError as error:
        raise BrokerTimeoutError(describe(error)) from error
    except TOO_LARGE as error:
        raise RecordTooLargeError(describe(error)) from error
    except KafkaError as error:
        raise BrokerError(describe(error)) from error


def live_brokers(admin: Client) -> list[dict[str, Any]]:
    return [broker for broker in admin.describe_cluster()["brokers"] if not broker.get("is_fenced")]


def describe(error: BaseException) -> str:
    text = " ".join(str(error).split())[:300]
    if "bootstrap" in text.lower():
        return "no broker answered, or it refused the TLS or SASL settings"
    return text or type(error).__name__
