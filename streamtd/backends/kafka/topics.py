"""Creating the topics that are missing, or saying exactly what to create."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from kafka.admin import ConfigResource
from kafka.errors import (
    BrokerResponseError,
    KafkaError,
    TopicAlreadyExistsError,
    TopicAuthorizationFailedError,
    UnknownTopicOrPartitionError,
    for_code,
)

from streamtd.backends.broker.topics import PUBLISHED, Role, Topic, TopicStatus
from streamtd.backends.kafka.clients import LARGEST_RECORD, Clients
from streamtd.backends.kafka.deadlines import Client
from streamtd.core.errors import UserError
from streamtd.core.times import milliseconds
from streamtd.settings import Settings

Configs = dict[str, str]
COMPACTION_LAG = "max.compaction.lag.ms"


def roles_in_use(settings: Settings) -> list[Role]:
    roles: list[Role] = ["input", "labels", "internal", "output", "dead_letter"]
    return [*roles, "sources"] if settings.kafka.topics.sources else roles


class Wanted(NamedTuple):
    name: str
    partitions: int
    configs: Configs

    @property
    def command(self) -> str:
        configs = " ".join(f"--config {name}={value}" for name, value in self.configs.items())
        return f"kafka-topics.sh --create --topic {self.name} --partitions {self.partitions} {configs}"


def wanted_topic(settings: Settings, role: Role) -> Wanted:
    kafka = settings.kafka
    kept = {"retention.ms": str(milliseconds(kafka.retention or settings.memory + timedelta(days=1)))}
    large = {"max.message.bytes": str(LARGEST_RECORD)}
    # The other half of the time is for the segment to be closed and cleaned.
    lag = str(milliseconds(settings.state.purge_within / 2))
    compacted = kept | {"cleanup.policy": "compact,delete", COMPACTION_LAG: lag}
    return {
        "input": Wanted(kafka.topics.input, kafka.partitions, kept),
        "labels": Wanted(kafka.topics.labels, 1, {"cleanup.policy": "compact"}),
        "internal": Wanted(kafka.internal_topic, kafka.internal_partitions, kept | large),
        "output": Wanted(kafka.topics.output, kafka.partitions, compacted),
        "sources": Wanted(kafka.topics.sources or "", kafka.partitions, compacted),
        "dead_letter": Wanted(kafka.topics.dead_letter, 1, kept | large),
    }[role]


def topic_name(settings: Settings, role: Role) -> str:
    return wanted_topic(settings, role).name


def describe_topics(admin: Client, names: Iterable[str]) -> dict[str, TopicStatus]:
    statuses = {}
    for found in admin.describe_topics(list(names)):
        error, partitions = for_code(found["error_code"]), found["partitions"]
        if not partitions and error not in (TopicAuthorizationFailedError, UnknownTopicOrPartitionError):
            raise error(found["name"])
        statuses[found["name"]] = TopicStatus(
            Topic(found["name"], len(partitions), str(found.get("topic_id"))) if partitions else None,
            error is TopicAuthorizationFailedError,
            set(found.get("authorized_operations") or ()),
            any(partition["leader_id"] < 0 for partition in partitions),
        )
    return statuses


def look_up(admin: Client, settings: Settings, roles: Iterable[Role]) -> dict[Role, TopicStatus]:
    names = {role: topic_name(settings, role) for role in roles}
    statuses = describe_topics(admin, names.values())
    return {role: statuses[name] for role, name in names.items()}


def create(admin: Client, settings: Settings, roles: list[Role], pretend: bool = False) -> None:
    missing = [wanted_topic(settings, role) for role in roles]
    for position, topic in enumerate(missing):
        spec = {
            "num_partitions": topic.partitions,
            "replication_factor": settings.kafka.replication or -1,
            "configs": topic.configs,
        }
        answers = admin.create_topics({topic.name: spec}, validate_only=pretend, raise_errors=False)
        (answer,) = answers["topics"]
        error: type[BrokerResponseError] = for_code(answer["error_code"])
        if error is TopicAuthorizationFailedError:
            names = ", ".join(topic.name for topic in missing[position:])
            commands = "; ".join(topic.command for topic in missing[position:])
            raise UserError(
                f"can neither see nor create the topics {names}: grant access to those that exist, "
                f"and create the others with: {commands}"
            )
        # Another worker may have been quicker.
        if answer["error_code"] and error is not TopicAlreadyExistsError:
            raise UserError(
                f"can't create the topic {topic.name}: {answer['error_message'] or error.__name__}"
            )
    if not pretend:
        admin.wait_for_topics([topic.name for topic in missing])


def topic_configs(admin: Client, name: str) -> Configs:
    """Empty if we may not see them."""
    found = admin.describe_configs([ConfigResource("TOPIC", name)], config_filter="all")["topic"][name]
    return {setting: entry["value"] for setting, entry in found.items()}


def compacts_too_late(wanted: Wanted, configs: Configs) -> bool:
    if COMPACTION_LAG not in wanted.configs or "compact" not in configs.get("cleanup.policy", ""):
        return False
    return int(configs.get(COMPACTION_LAG, 0)) > int(wanted.configs[COMPACTION_LAG])


def hasten_compaction(clients: Clients, settings: Settings) -> None:
    """For topics that were made by hand or by an earlier release, if we may."""
    with clients.admin() as admin:
        for wanted in (wanted_topic(settings, role) for role in roles_in_use(settings) if role in PUBLISHED):
            if compacts_too_late(wanted, topic_configs(admin, wanted.name)):
                change = {COMPACTION_LAG: wanted.configs[COMPACTION_LAG]}
                with suppress(KafkaError):
                    admin.alter_configs([ConfigResource("TOPIC", wanted.name, change)], incremental=True)


def ensure_topics(clients: Clients, settings: Settings, roles: Iterable[Role]) -> dict[Role, Topic]:
    with clients.admin() as admin:
        statuses = look_up(admin, settings, roles)
        if missing := [role for role, seen in statuses.items() if seen.topic is None]:
            create(admin, settings, missing)
            statuses = look_up(admin, settings, statuses)
    if unseen := [role for role, seen in statuses.items() if seen.topic is None]:
        raise UserError(f"may not describe the topic {topic_name(settings, unseen[0])}")
    return {role: seen.topic for role, seen in statuses.items() if seen.topic}
