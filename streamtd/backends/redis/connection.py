"""Connecting to a Redis or Valkey server, single or clustered."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from redis import ConnectionError as RedisConnectionError
from redis import Redis, RedisCluster
from redis.backoff import NoBackoff
from redis.cluster import ClusterNode
from redis.exceptions import RedisClusterException, RedisError
from redis.retry import Retry

from streamtd.backends.config import read_secret
from streamtd.backends.redis.embedded import embedded_server
from streamtd.backends.store import StoreError, StoreUnreachableError
from streamtd.core.errors import UserError
from streamtd.settings import Settings

Client = Any  # A Link, a Redis or a RedisCluster. Their own annotations mix in the async forms.
REDIS_ERRORS = (RedisError, RedisClusterException)

# No retries: after a timeout the library would apply a write again without a word.
_DEFAULTS = {"socket_timeout": 30, "socket_connect_timeout": 5, "retry": Retry(NoBackoff(), 0)}


class Link:
    """Has a client's methods. Each thread has a client of its own, which is replaced after any error.

    A client's open connections would stay with a server that has been demoted, and its map of a cluster with
    a node that has gone.
    """

    def __init__(self, url: str, options: dict[str, Any]) -> None:
        self._url, self._options = url, options
        self._own = threading.local()
        # As last seen, since the one in the URL may be the one that is lost.
        self._cluster_nodes: list[tuple[str, int]] = []

    def __getattr__(self, command: str) -> Any:
        return partial(self._call, command)

    @contextmanager
    def using(self) -> Iterator[Client]:
        if getattr(self._own, "client", None) is None:
            self._own.client = self._open()
        try:
            yield self._own.client
        except REDIS_ERRORS:
            self.close()
            raise

    def close(self) -> None:
        if (client := getattr(self._own, "client", None)) is not None:
            self._own.client = None
            self._note_nodes(client)
            with suppress(*REDIS_ERRORS):
                client.close()

    def _call(self, command: str, *arguments: Any, **options: Any) -> Any:
        with self.using() as client:
            return getattr(client, command)(*arguments, **options)

    def _open(self) -> Client:
        if not self._cluster_nodes:
            with ExitStack() as unless_kept:
                single = unless_kept.enter_context(_single(self._url, self._options))
                if not single.info("cluster").get("cluster_enabled"):
                    unless_kept.pop_all()
                    return single
        seeds = [ClusterNode(host, port) for host, port in self._cluster_nodes]  # type: ignore[no-untyped-call]
        cluster = RedisCluster.from_url(self._url, startup_nodes=seeds, **self._options)
        self._note_nodes(cluster)
        return cluster

    def _note_nodes(self, client: Client) -> None:
        if isinstance(client, RedisCluster):
            nodes = client.get_nodes()  # type: ignore[no-untyped-call]
            self._cluster_nodes = [(node.host, node.port) for node in nodes] or self._cluster_nodes


@contextmanager
def connect(settings: Settings, writing: bool) -> Iterator[Link]:
    """Any Redis error that reaches here becomes one line, without the password."""
    with ExitStack() as stack:
        options = _DEFAULTS | settings.redis.options
        if settings.redis.url is None:
            url = f"unix://{stack.enter_context(embedded_server(settings.state, writing))}"
        else:
            url = settings.redis.url.get_secret_value()
            if password := read_secret(settings.redis.password, settings.redis.password_file):
                options["password"] = password
        link = Link(url, options)
        stack.callback(link.close)
        with errors_explained(settings):
            try:
                with link.using():  # So that a wrong address or option is reported at once.
                    pass
            except TypeError as error:
                raise UserError(f"setting redis.options: {error}") from None
            yield link


@contextmanager
def errors_explained(settings: Settings) -> Iterator[None]:
    try:
        yield
    except (*REDIS_ERRORS, StoreError) as error:
        raise UserError(f"{location(settings)}: {error}") from None


@contextmanager
def store_errors() -> Iterator[None]:
    """Turns the library's errors into the store's."""
    try:
        yield
    except RedisConnectionError as error:
        raise StoreUnreachableError(str(error)) from error
    except REDIS_ERRORS as error:
        raise StoreError(str(error)) from error


def location(settings: Settings) -> str:
    if settings.redis.url is None:
        return f"the embedded Redis in {settings.state.dir}"
    parts = urlsplit(settings.redis.url.get_secret_value())
    return f"Redis at {parts.netloc.rpartition('@')[2] or parts.path}"


def _single(url: str, options: dict[str, Any]) -> Client:
    try:
        # A password with a slash or a hash in it would be taken for the host, and shown in errors.
        parts = urlsplit(url)
        if parts.scheme != "unix" and "@" in parts.path + parts.query + parts.fragment:
            raise ValueError
        return Redis.from_url(url, **options)
    except ValueError:
        raise UserError(
            "setting redis.url: expected redis://, rediss:// or unix://, percent-encoded"
        ) from None
