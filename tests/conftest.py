import logging
import os

import pytest
from hypothesis import HealthCheck, settings

from deploy.kafka import launch
from tests.harness.deployment import Deployment
from tests.harness.servers import Broker, RedisServer

# Seeded, and without deadlines, since the first example may have to wait for the compiler.
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

logging.getLogger("kafka").setLevel(logging.CRITICAL)  # It logs every retry of a fault that is on purpose.

QUICK = {
    "window.step": "200ms",
    "window.partition_skew": "1s",
    "kafka.options.session_timeout_ms": 4000,
    "kafka.options.heartbeat_interval_ms": 500,
}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI everything is installed, so a skip there means that something is broken."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def java():
    if missing := launch.missing_programs():
        pytest.skip(f"the Kafka broker needs Java 17+ and Maven; not on PATH: {', '.join(missing)}")


@pytest.fixture(scope="session")
def broker(java, tmp_path_factory):
    with Broker(tmp_path_factory.mktemp("kafka")) as server:
        yield server


@pytest.fixture
def redis_server(tmp_path):
    with RedisServer(tmp_path / "redis", "--appendonly", "yes") as server:
        yield server


@pytest.fixture
def deployment(broker, redis_server, tmp_path):
    with Deployment(broker.address, redis_server.url, tmp_path, **QUICK) as deployed:
        yield deployed
