"""Sending a command's few records to one topic."""

from collections.abc import Iterable

from streamtd.backends.broker.records import Outgoing
from streamtd.backends.broker.topics import Role
from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.sending import send_all
from streamtd.backends.kafka.topics import ensure_topics
from streamtd.settings import Settings


def send(settings: Settings, role: Role, records: Iterable[tuple[bytes, bytes | None]]) -> str:
    """Send these values and keys, and return the topic's name."""
    clients = Clients(settings.kafka)
    with clients.errors_explained():
        topic = ensure_topics(clients, settings, [role])[role]
        with clients.producer() as producer:
            send_all(producer, (Outgoing(topic.name, value, key) for value, key in records))
    return topic.name
