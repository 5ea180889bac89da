"""Whether a Redis can hold our state."""

from typing import Any

from redis import RedisCluster
from redis.exceptions import ReadOnlyError, RedisError

from streamtd.backends.redis.connection import Link
from streamtd.backends.store import MemoryUse
from streamtd.core.errors import UserError

_OLDEST_VERSION = 7  # For scripts that declare whether they write.


def memory(link: Link) -> MemoryUse:
    """Of the node that is nearest its limit. Raises if a node is one that we can't or must not write to."""
    with link.using() as client:
        nodes = _primaries(client)
        for node in nodes:
            _require_fit(node)
    usage = [MemoryUse(node["used_memory"], node.get("maxmemory", 0)) for node in nodes]
    return max(usage, key=lambda node: (node.used / node.limit if node.limit else 0, node.used))


def _primaries(client: Any) -> list[dict[str, Any]]:
    if not isinstance(client, RedisCluster):
        return [client.info()]
    primaries = client.get_primaries()  # type: ignore[no-untyped-call]
    return [client.get_redis_connection(node).info() for node in primaries]


def _require_fit(node: dict[str, Any]) -> None:
    if int((version := str(node.get("redis_version", _OLDEST_VERSION))).partition(".")[0]) < _OLDEST_VERSION:
        raise RedisError(f"it is version {version}, and streamtd needs {_OLDEST_VERSION} or later, or Valkey")
    if node.get("role") == "slave":
        raise ReadOnlyError("it is a read-only replica: give the primary's address")
    if (policy := node.get("maxmemory_policy", "")).startswith("allkeys"):
        raise UserError(f"Redis's maxmemory-policy {policy} would drop streamtd's keys: set it to noeviction")
