"""What the two roles share."""

from dataclasses import dataclass

from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.topics import Role, Topic
from streamtd.backends.toolkit import Toolkit
from streamtd.daemon.health import Health
from streamtd.daemon.metrics import Metrics
from streamtd.settings import Settings


@dataclass(frozen=True)
class Context:
    settings: Settings
    toolkit: Toolkit
    clients: Clients
    topics: dict[Role, Topic]  # The Kafka probe keeps it current.
    metrics: Metrics
    health: Health
