"""What we need repaired in kafka-python, or added to it.

Only here are its insides touched. So pyproject.toml holds it to one minor version, and each repair has a test.
"""

import socket
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.consumer.fetcher import Fetcher
from kafka.coordinator.consumer import ConsumerCoordinator
from kafka.errors import GroupAuthorizationFailedError, TransactionalIdAuthorizationFailedError
from kafka.net.inet import KafkaNetSocket
from kafka.protocol.consumer import HeartbeatRequest
from kafka.protocol.producer import EndTxnRequest


class Consumer(KafkaConsumer):  # type: ignore[misc]
    """Can wait for records in few, long fetches. An empty fetch costs as much CPU as a small one."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._hold: int | None = None
        self._fetcher._create_fetch_requests = self._create_held_requests

    def hold_fetches(self, milliseconds: int | None) -> None:
        """Have the broker hold each further fetch this long, or until its first record. None: as configured."""
        self._hold = milliseconds

    def _create_held_requests(self) -> Any:
        """A broker gets one fetch at a time. So one that leaves a partition out is not held, or that would wait."""
        fetcher = self._fetcher
        unread = fetcher._completed_fetches or fetcher._next_partition_records
        hold = self._hold if not unread and self._subscription.has_all_fetch_positions() else None
        fetcher.config["fetch_max_wait_ms"] = max(hold or 0, self.config["fetch_max_wait_ms"])
        fetcher.config["fetch_min_bytes"] = 1 if hold else self.config["fetch_min_bytes"]
        return Fetcher._create_fetch_requests(fetcher)


class Producer(KafkaProducer):  # type: ignore[misc]
    def flush(self, timeout: float | None = None) -> None:
        """`close(0)` flushes first. If that raised, the producer would live on, and send its records late."""
        if timeout != 0:
            super().flush(timeout or self.config["delivery_timeout_ms"] / 1000)


class Admin(KafkaAdminClient):  # type: ignore[misc]
    """Tries a right on behalf of a client that does not exist, so that no running one is disturbed."""

    def may_join(self, group: str) -> bool:
        request = HeartbeatRequest(group_id=group, generation_id=0, member_id="nobody")
        return bool(self._error_code(request) != GroupAuthorizationFailedError.errno)

    def may_transact(self, transactional_id: str) -> bool:
        request = EndTxnRequest(
            transactional_id=transactional_id, producer_id=2**62, producer_epoch=0, committed=False
        )
        return bool(self._error_code(request) != TransactionalIdAuthorizationFailedError.errno)

    def _error_code(self, request: Any) -> int:
        async def ask() -> Any:
            return await self._manager.send(request)

        return int(self._manager.run(ask).error_code)


def _contains_abort_marker(_: object, batch: Any) -> bool:
    """Compaction can empty a transaction's marker, and the original raises on one. See KAFKA-7467."""
    return bool(batch.is_control_batch and any(marker.abort for marker in batch))


async def _connect_or_close(
    factory: object, net: object, sock: socket.socket, *where: Any, **options: Any
) -> Any:
    """The original leaves a refused socket to the garbage collector, and an outage uses up the process's files."""
    try:
        return await _connect(factory, net, sock, *where, **options)
    except Exception:
        sock.close()
        raise


def _need_rejoin_or_rejoining(coordinator: Any) -> bool:
    """A join for changed metadata takes away its own reason. If it outlasts a poll, the original never ends it."""
    return bool(coordinator.rejoining or _need_rejoin(coordinator))


_need_rejoin, ConsumerCoordinator.need_rejoin = ConsumerCoordinator.need_rejoin, _need_rejoin_or_rejoining
_connect, KafkaNetSocket.sock_connect = KafkaNetSocket.sock_connect, _connect_or_close
Fetcher.PartitionRecords._contains_abort_marker = _contains_abort_marker
