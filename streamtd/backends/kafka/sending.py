"""Sending records so that a failure is always seen."""

from collections.abc import Iterable
from typing import NamedTuple

from kafka import OffsetAndMetadata, TopicPartition
from kafka.errors import MessageSizeTooLargeError, RecordListTooLargeError
from xxhash import xxh3_64_intdigest

from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.deadlines import Client

Headers = list[tuple[str, bytes]]
TOO_LARGE = (MessageSizeTooLargeError, RecordListTooLargeError)


class Outgoing(NamedTuple):
    topic: str
    value: bytes | None
    key: bytes | None = None
    headers: Headers | None = None
    partition: int | None = None

    @property
    def size(self) -> int:
        headers = sum(len(name) + len(value) for name, value in self.headers or ())
        return len(self.value or b"") + len(self.key or b"") + headers


def partition_of(scope: str, partitions: int) -> int:
    """The internal partition that holds a scope. Part of the stored format."""
    return xxh3_64_intdigest(scope.encode()) % partitions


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


class Publisher:
    """Sends for one internal partition. Making one shuts out every earlier one, in whatever process."""

    def __init__(self, clients: Clients, group: str, partition: TopicPartition) -> None:
        self._group, self._partition = group, partition
        self._producer = clients.producer(
            patient=False, transactional_id=transactional_id(group, partition.partition), retry_backoff_ms=20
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

    def write_unseen(self, records: Iterable[Outgoing]) -> None:
        """They reach the log, but no subscriber."""
        self._producer.begin_transaction()
        send_all(self._producer, records)
        self._producer.abort_transaction()

    def close(self) -> None:
        self._producer.close()
