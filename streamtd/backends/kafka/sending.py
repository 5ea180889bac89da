"""Sending records so that a failure is always seen."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from kafka import KafkaProducer, OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError
from xxhash import xxh3_64_intdigest

from streamtd.backends.kafka.clients import Clients

Headers = list[tuple[str, bytes]]


class Outgoing(NamedTuple):
    topic: str
    value: bytes | None
    key: bytes | None = None
    headers: Headers | None = None
    partition: int | None = None


def partition_of(scope: str, partitions: int) -> int:
    """The internal partition that holds a scope. Part of the stored format."""
    return xxh3_64_intdigest(scope.encode()) % partitions


def send_all(producer: KafkaProducer, records: Iterable[Outgoing]) -> None:
    """Return once all are acknowledged. `flush` alone would not raise for a failed send."""
    futures = [producer.send(*record) for record in records]
    producer.flush()
    for future in futures:
        future.get()


class Publisher:
    """Sends for one internal partition. Making one shuts out every earlier one, in whatever process."""

    def __init__(self, clients: Clients, group: str, partition: TopicPartition) -> None:
        self._group, self._partition = group, partition
        self._producer = clients.producer(
            transactional_id=f"{group}.{partition.partition}", retry_backoff_ms=20
        )
        try:
            self._producer.init_transactions()
        except BaseException:
            self.close()
            raise

    def publish(self, records: Iterable[Outgoing], offset: int, note: str) -> None:
        """The records and the offset become visible together, or not at all. After an error, close it."""
        self._producer.begin_transaction()
        send_all(self._producer, records)
        self._producer.send_offsets_to_transaction(
            {self._partition: OffsetAndMetadata(offset, note)}, self._group
        )
        self._producer.commit_transaction()

    def close(self) -> None:
        close_at_once(self._producer)


def close_at_once(producer: KafkaProducer) -> None:
    """Give up whatever is unsent."""
    with suppress(KafkaError):
        producer.close(timeout=0)
