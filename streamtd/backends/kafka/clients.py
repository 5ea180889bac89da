"""kafka-python clients with our defaults, the user's security settings, and the user's options on top."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import KafkaError

from streamtd.backends.config import read_secret
from streamtd.core.errors import UserError
from streamtd.settings import KafkaSettings

LARGEST_RECORD = 16 << 20

_COMMON = {
    "client_id": "streamtd",
    "bootstrap_timeout_ms": 5000,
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
_CLIENTS = (KafkaConsumer, KafkaProducer, KafkaAdminClient)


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
            "bootstrap_servers": list(settings.bootstrap_servers),
            "security_protocol": settings.security_protocol,
            "sasl_mechanism": settings.sasl_mechanism,
            "sasl_plain_username": settings.sasl_username,
            "sasl_plain_password": read_secret(settings.sasl_password, settings.sasl_password_file),
            **{name: path and str(path) for name, path in files.items()},
        }

    def consumer(self, **own: Any) -> KafkaConsumer:
        return self._connect(KafkaConsumer, _CONSUMER, own)

    def producer(self, **own: Any) -> KafkaProducer:
        return self._connect(KafkaProducer, _PRODUCER, own)

    @contextmanager
    def admin(self) -> Iterator[KafkaAdminClient]:
        admin = self._connect(KafkaAdminClient, {"request_timeout_ms": 10_000}, {})
        try:
            yield admin
        finally:
            admin.close()

    @contextmanager
    def errors_explained(self) -> Iterator[None]:
        """For work that should stop, with one line, if Kafka can't do it."""
        try:
            yield
        except KafkaError as error:
            raise UserError(
                f"Kafka at {', '.join(self.settings.bootstrap_servers)}: {describe(error)}"
            ) from None

    def _connect(self, client: Callable[..., Any], defaults: dict[str, Any], own: dict[str, Any]) -> Any:
        config = _COMMON | defaults | self._connection | self.settings.options | _FIXED | own
        known = client.DEFAULT_CONFIG  # type: ignore[attr-defined]
        try:
            return client(**{name: value for name, value in config.items() if name in known})
        except (ValueError, TypeError, AssertionError) as error:
            raise UserError(f"the kafka settings can't be used: {error}") from None


def describe(error: BaseException) -> str:
    text = " ".join(str(error).split())[:300]
    if "bootstrap" in text.lower():
        return "no broker answered, or it refused the TLS or SASL settings"
    return text or type(error).__name__
