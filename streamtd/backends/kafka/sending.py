"""Sending records so that a failure is always seen."""

from collections.abc import Iterable

from kafka import OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError

from streamtd.backends.broker.records import Outgoing
from streamtd.backends.kafka.clients import Clients, broker_errors
from streamtd.backends.kafka.deadlines import Client


def send_all(producer: Client, records: Iterable[Outgoing]) -> None:
    """Return once all are acknowledged. `flush` alone would not raise for a failed send."""
    pending, send = list(records), producer.send
    # The deadline is for each batch, so that much data on a slow link is no timeout.
    with producer.guarding():
        futures = [send(*record) for record in pending]
        producer.flush(producer.seconds)
        for future in futures:
            future.get(producer.seconds)


def transactional_id(group: str, partition: int) -> str:
    return f"{group}.{partition}"


class KafkaSender:
    def __init__(self, clients: Clients) -> None:
        self._clients = clients
        self._producer: Client | None = None

    @broker_errors()
    def send(self, records: Iterable[Outgoing]) -> None:
        self._producer = self._producer or self._clients.producer(patient=False)
        try:
            send_all(self._producer, records)
        except KafkaError:
            self.close()
            raise

    def close(self) -> None:
        if self._producer:
            self._producer.close()
        self._producer = None


class KafkaPublisher:
    """Sends for one internal partition. Making one shuts out every earlier one, in whatever process."""

    @broker_errors()
    def __init__(self, clients: Clients, group: str, partition: tuple[str, int]) -> None:
        self._group, self._partition = group, TopicPartition(*partition)
        self._producer = clients.producer(
            patient=False,
            transactional_id=transactional_id(group, self._partition.partition),
            retry_backoff_ms=20,
        )
        try:
            self._producer.init_transactions()
        except BaseException:
            self.close()
            raise

    @broker_errors()
    def publish(self, records: Iterable[Outgoing], offset: int, note: str) -> None:
        self._producer.begin_transaction()
        send_all(self._producer, records)
        self._producer.send_offsets_to_transaction(
            {self._partition: OffsetAndMetadata(offset, note)}, self._group
        )
        self._producer.commit_transaction()

    @broker_errors()
    def write_unseen(self, records: Iterable[Outgoing]) -> None:
        self._producer.begin_transaction()
        send_all(self._producer, records)
        self._producer.abort_transaction()

    def close(self) -> None:
        self._producer.close()
