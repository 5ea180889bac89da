"""Ingest's sending: it goes on trying, but never with a record that can only be refused again."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby
from typing import NamedTuple

from streamtd.backends.broker.protocols import BrokerError, RecordTooLargeError, Sender
from streamtd.backends.broker.records import Outgoing
from streamtd.daemon.health import Health


class Delivery(NamedTuple):
    record: Outgoing
    substitute: Callable[[], Outgoing] | None = None  # For one that its topic may find too large.


class RetryingSender:
    def __init__(self, sender: Sender, health: Health) -> None:
        self._sender, self._health = sender, health

    def deliver(self, deliveries: Iterable[Delivery]) -> None:
        """Return once all are acknowledged. One that may be too large goes alone, so that no other is repeated."""
        for substitute, alike in groupby(deliveries, lambda delivery: delivery.substitute):
            records = [delivery.record for delivery in alike]
            self._health.persist("kafka", BrokerError, partial(self._try, records, substitute))

    def close(self) -> None:
        self._sender.close()

    def _try(self, records: list[Outgoing], substitute: Callable[[], Outgoing] | None) -> None:
        try:
            self._sender.send(records)
        except RecordTooLargeError:
            if substitute is None:
                raise
            self._sender.send([substitute()])
