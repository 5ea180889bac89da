"""Kafka as the daemon's broker."""

from collections.abc import Iterable, Iterator

from streamtd.backends.broker.groups import Group
from streamtd.backends.broker.records import Record
from streamtd.backends.broker.topics import Topic, TopicPartition, TopicStatus
from streamtd.backends.kafka.clients import Clients, broker_errors
from streamtd.backends.kafka.deadlines import Client
from streamtd.backends.kafka.member import KafkaMember
from streamtd.backends.kafka.reading import read_to_end
from streamtd.backends.kafka.sending import KafkaPublisher, KafkaSender
from streamtd.backends.kafka.topics import describe_topics


class KafkaBroker:
    def __init__(self, clients: Clients) -> None:
        self._clients = clients
        self._admin: Client | None = None

    def join(self, group: Group, large_records: bool = False) -> KafkaMember:
        options = {"max_poll_records": 200, "fetch_min_bytes": 1} if large_records else {}
        return KafkaMember(self._clients, group, **options)

    def sender(self) -> KafkaSender:
        return KafkaSender(self._clients)

    def publisher(self, group: str, partition: TopicPartition) -> KafkaPublisher:
        return KafkaPublisher(self._clients, group, partition)

    def read_to_end(self, topic: Topic) -> Iterator[Record]:
        with broker_errors():
            yield from read_to_end(self._clients, topic)

    @broker_errors()
    def describe(self, names: Iterable[str]) -> dict[str, TopicStatus]:
        self._admin = self._admin or self._clients.admin()
        try:
            self._clients.learn_brokers(self._admin)
            return describe_topics(self._admin, names)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Of the client that `describe` keeps."""
        if self._admin:
            self._admin.close()
        self._admin = None
