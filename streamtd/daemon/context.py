"""What the two roles share."""

from dataclasses import dataclass

from streamtd.backends.broker.protocols import Broker
from streamtd.backends.broker.topics import Role, Topic
from streamtd.backends.clock import Clock
from streamtd.backends.toolkit import Toolkit
from streamtd.daemon.health import Health
from streamtd.daemon.metrics import Metrics
from streamtd.settings import Settings


@dataclass(frozen=True)
class Context:
    settings: Settings
    toolkit: Toolkit
    broker: Broker
    clock: Clock
    topics: dict[Role, Topic]  # The Kafka probe keeps it current.
    metrics: Metrics
    health: Health
