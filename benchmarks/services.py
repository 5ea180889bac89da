"""A real broker and a real Redis for one benchmark."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tests.harness.deployment import Deployment
from tests.harness.servers import Broker, RedisServer

SHIPPED: dict[str, object] = {
    "estimation.compare": "em-multif,pem-multif,cem-multif"
}  # All that config.yaml changes.


class Services(NamedTuple):
    broker: Broker
    redis: RedisServer
    folder: Path

    def deployment(self, **settings: object) -> Deployment:
        return Deployment(self.broker.address, self.redis.url, self.folder, **settings)


@contextmanager
def services() -> Iterator[Services]:
    with (
        TemporaryDirectory() as name,
        Broker(Path(name, "kafka")) as broker,
        RedisServer(Path(name, "redis")) as redis,
    ):
        yield Services(broker, redis, Path(name))
