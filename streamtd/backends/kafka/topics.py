"""Creating the topics that are missing, or saying exactly what to create."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Literal, NamedTuple

from kafka import KafkaAdminClient
from kafka.errors import BrokerResponseError, TopicAlreadyExistsError, UnknownTopicOrPartitionError

from streamtd.backends.kafka.clients import LARGEST_RECORD, Clients
from streamtd.core.errors import UserError
from streamtd.core.times import milliseconds
from streamtd.settings import Settings

Role = Literal["input", "labels", "internal", "output", "dead_letter", "sources"]


def roles_in_use(settings: Settings) -> list[Role]:
    roles: list[Role] = ["input", "labels", "internal", "output", "dead_letter"]
    return [*roles, "sources"] if settings.kafka.topics.sources else roles


class Topic(NamedTuple):
    name: str
    partitions: int
    id: str  # Differs if the topic was deleted and created again.


class _Wanted(NamedTuple):
    name: str
    partitions: int
    configs: dict[str, str]


def _wanted(settings: Settings, role: Role) -> _Wanted:
    kafka = settings.kafka
    kept = {"retention.ms": str(milliseconds(kafka.retention or settings.memory + timedelta(days=1)))}
    large = {"max.message.bytes": str(LARGEST_RECORD)}
    compacted = kept | {"cleanup.policy": "compact,delete"}
    return {
        "input": _Wanted(kafka.topics.input, kafka.partitions, kept),
        "labels": _Wanted(kafka.topics.labels, 1, {"cleanup.policy": "compact"}),
        "internal": _Wanted(kafka.internal_topic, kafka.internal_partitions, kept | large),
        "output": _Wanted(kafka.topics.output, kafka.partitions, compacted),
        "sources": _Wanted(kafka.topics.sources or "", kafka.partitions, compacted),
        "dead_letter": _Wanted(kafka.topics.dead_letter, 1, kept | large),
    }[role]


def topic_name(settings: Settings, role: Role) -> str:
    return _wanted(settings, role).name


def find_topic(admin: KafkaAdminClient, name: str) -> Topic | None:
    (found,) = admin.describe_topics([name])
    if found["error_code"] == UnknownTopicOrPartitionError.errno:
        return None
    return Topic(name, len(found["partitions"]), str(found.get("topic_id"))) if found["partitions"] else None


def ensure_topics(clients: Clients, settings: Settings, roles: Iterable[Role]) -> dict[Role, Topic]:
    wanted = {role: _wanted(settings, role) for role in roles}
    with clients.admin() as admin:
        missing = [topic for topic in wanted.values() if find_topic(admin, topic.name) is None]
        for position, topic in enumerate(missing):
            spec = {
                "num_partitions": topic.partitions,
                "replication_factor": settings.kafka.replication or -1,
                "configs": topic.configs,
            }
            try:
                admin.create_topics({topic.name: spec})
            except TopicAlreadyExistsError:
                pass  # Another worker was quicker.
            except BrokerResponseError as error:
                commands = "; ".join(map(_command, missing[position:]))
                raise UserError(
                    f"may not create topics ({type(error).__name__}); create them with: {commands}"
                ) from None
        if missing:
            admin.wait_for_topics([topic.name for topic in missing])
        found = {role: find_topic(admin, topic.name) for role, topic in wanted.items()}
    if unseen := [wanted[role].name for role, topic in found.items() if topic is None]:
        raise UserError(f"may not describe the topic {unseen[0]}")
    return {role: topic for role, topic in found.items() if topic}


def _command(topic: _Wanted) -> str:
    configs = " ".join(f"--config {name}={value}" for name, value in topic.configs.items())
    return f"kafka-topics.sh --create --topic {topic.name} --partitions {topic.partitions} {configs}"
