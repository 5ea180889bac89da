"""Ingest's sending: it goes on trying, but never with a record that can only be refused again."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby
from typing import NamedTuple

from kafka.errors import KafkaError

from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.deadlines import Client
from streamtd.backends.kafka.sending import TOO_LARGE, Outgoing, send_all
from streamtd.daemon.health import Health


class Parcel(NamedTuple):
    record: Outgoing
    substitute: Callable[[], Outgoing] | None = None  # For one that its topic may find too large.


class Courier:
    def __init__(self, clients: Clients, health: Health) -> None:
        self._clients, self._health = clients, health
        self._producer: Client | None = None

    def deliver(self, parcels: Iterable[Parcel]) -> None:
        """Return once all are acknowledged. One that may be too large goes alone, so that no other is repeated."""
        for substitute, alike in groupby(parcels, lambda parcel: parcel.substitute):
            records = [parcel.record for parcel in alike]
            self._health.persist("kafka", KafkaError, partial(self._try, records, substitute))

    def close(self) -> None:
        if self._producer:
            self._producer.close()
        self._producer = None

    def _try(self, records: list[Outgoing], substitute: Callable[[], Outgoing] | None) -> None:
        try:
            self._send(records)
        except TOO_LARGE:
            if substitute is None:
                raise
            self._send([substitute()])

    def _send(self, records: list[Outgoing]) -> None:
        self._producer = self._producer or self._clients.producer(patient=False)
        try:
            send_all(self._producer, records)
        except KafkaError:
            self.close()
            raise
