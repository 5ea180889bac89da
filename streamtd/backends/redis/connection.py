"""Connecting to a Redis or Valkey server, single or clustered."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from redis import Redis, RedisCluster
from redis.backoff import NoBackoff
from redis.exceptions import RedisClusterException, RedisError
from redis.retry import Retry

from streamtd.backends.config import read_secret
from streamtd.backends.redis.embedded import embedded_server
from streamtd.core.errors import UserError
from streamtd.settings import Settings

Client = Any  # A Redis or a RedisCluster. Their own annotations mix in the async forms.
REDIS_ERRORS = (RedisError, RedisClusterException)

# No retries: after a timeout the library would apply a write again without a word.
_DEFAULTS = {"socket_timeout": 60, "socket_connect_timeout": 5, "retry": Retry(NoBackoff(), 0)}


class Memory(NamedTuple):
    used: int
    limit: int  # 0 for none.


@contextmanager
def connect(settings: Settings, writing: bool) -> Iterator[Client]:
    """Any Redis error that reaches here becomes one line, without the password."""
    with ExitStack() as stack:
        options = _DEFAULTS | settings.redis.options
        if settings.redis.url is None:
            url = f"unix://{stack.enter_context(embedded_server(settings.state.dir, writing))}"
        else:
            url = settings.redis.url.get_secret_value()
            if password := read_secret(settings.redis.password, settings.redis.password_file):
                options["password"] = password
        try:
            yield stack.enter_context(_client(url, options))
        except REDIS_ERRORS as error:
            raise UserError(f"{location(settings)}: {error}") from None


def location(settings: Settings) -> str:
    if settings.redis.url is None:
        return f"the embedded Redis in {settings.state.dir}"
    parts = urlsplit(settings.redis.url.get_secret_value())
    return f"Redis at {parts.netloc.rpartition('@')[2] or parts.path}"


def memory(client: Client) -> Memory:
    """Of the node that is nearest its limit. Refuses a policy under which Redis would drop our keys."""
    if isinstance(client, RedisCluster):
        primaries = client.get_primaries()  # type: ignore[no-untyped-call]
        nodes = [node.redis_connection.info("memory") for node in primaries]
    else:
        nodes = [client.info("memory")]
    for node in nodes:
        if (policy := node.get("maxmemory_policy", "")).startswith("allkeys"):
            raise UserError(
                f"Redis's maxmemory-policy {policy} would drop streamtd's keys: set it to noeviction"
            )
    usage = [Memory(node["used_memory"], node.get("maxmemory", 0)) for node in nodes]
    return max(usage, key=lambda node: (node.used / node.limit if node.limit else 0, node.used))


def _client(url: str, options: dict[str, Any]) -> Client:
    try:
        # A password with a slash or a hash in it would be taken for the host, and shown in errors.
        parts = urlsplit(url)
        if parts.scheme != "unix" and "@" in parts.path + parts.query + parts.fragment:
            raise ValueError
        client: Client = Redis.from_url(url, **options)
        clustered = client.info("cluster").get("cluster_enabled")
    except ValueError:
        raise UserError(
            "setting redis.url: expected redis://, rediss:// or unix://, percent-encoded"
        ) from None
    except TypeError as error:
        raise UserError(f"setting redis.options: {error}") from None
    if clustered:
        client.close()
        return RedisCluster.from_url(url, **options)
    return client
