"""Whether Kafka lets a role do its work. Nothing here changes anything."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from kafka.admin import ConfigResource
from kafka.errors import (
    IncompatibleBrokerVersion,
    RetriableError,
    TransactionalIdNotFoundError,
)

from streamtd.backends.broker.groups import Group, Route
from streamtd.backends.broker.letters import SMALL_LETTER
from streamtd.backends.broker.topics import LARGEST_BATCH, PUBLISHED, Role, TopicStatus
from streamtd.backends.kafka.assignor import read_subscription
from streamtd.backends.kafka.clients import Clients, live_brokers
from streamtd.backends.kafka.deadlines import Client
from streamtd.backends.kafka.topics import COMPACTION_LAG, Configs, compacts_too_late, wanted_topic
from streamtd.core.errors import UserError
from streamtd.core.times import milliseconds
from streamtd.settings import Settings

Value = TypeVar("Value")

_RIGHTS: dict[str, dict[Role, str]] = {
    "ingest": {"input": "READ", "labels": "READ", "internal": "WRITE", "dead_letter": "WRITE"},
    "score": {"internal": "READ", "output": "WRITE", "dead_letter": "WRITE", "sources": "WRITE"},
}
_COORDINATOR_SECONDS = 30  # A new cluster makes the coordinators' own topics when they are first asked for.


def missing_rights(statuses: dict[Role, TopicStatus], work: str, settings: Settings) -> Iterator[str]:
    for role, right in _RIGHTS[work].items():
        if role in statuses and _lacks(statuses[role], right):
            yield f"may not {right.lower()} the topic {wanted_topic(settings, role).name}"


def rights_for_a_rebuild(statuses: dict[Role, TopicStatus], settings: Settings) -> Iterator[str]:
    roles: tuple[Role, ...] = ("output", "labels")
    for role in roles:
        if _lacks(statuses[role], "READ"):
            yield f"may not read the topic {wanted_topic(settings, role).name}, which a rebuild would need"


def unworkable_settings(settings: Settings, role: Role, configs: Configs) -> Iterator[str]:
    name = wanted_topic(settings, role).name
    if role in ("internal", "dead_letter") and "compact" in configs.get("cleanup.policy", ""):
        yield f"the topic {name} is compacted, which would refuse and drop records: set cleanup.policy=delete"
    largest_verdict = min(LARGEST_BATCH, 4 * settings.limits.text_length + SMALL_LETTER)
    needed = {"internal": LARGEST_BATCH, "output": largest_verdict}.get(role, SMALL_LETTER)
    if role not in ("input", "labels") and int(configs.get("max.message.bytes", needed)) < needed:
        yield f"the topic {name} would refuse our records: raise its max.message.bytes to {needed} or more"


def risky_settings(settings: Settings, role: Role, configs: Configs) -> Iterator[str]:
    wanted, policy = wanted_topic(settings, role), configs.get("cleanup.policy", "")
    retention = int(configs.get("retention.ms", -1)) if "delete" in policy else -1
    if role == "internal" and 0 <= retention < milliseconds(settings.memory):
        yield f"the topic {wanted.name} keeps less than the window and its retention, so a rebuild may not reach"
    if role == "labels" and retention >= 0:
        yield f"the topic {wanted.name} drops old labels, which a rebuild needs: set cleanup.policy=compact"
    if role in PUBLISHED and "compact" not in policy:
        yield f"the topic {wanted.name} keeps deleted text to the end of its retention, as it is not compacted"
    if compacts_too_late(wanted, configs):
        yield (
            f"the topic {wanted.name} keeps deleted text for longer than state.purge_within: "
            f"its {COMPACTION_LAG} must be {wanted.configs[COMPACTION_LAG]}, which the daemon sets if it may"
        )


def require_group(clients: Clients, admin: Client, group: Group) -> None:
    if not admin.may_join(group.name):
        raise UserError(f"may not read as the group {group.name}")
    # A worker that was killed stays in its group for one session.
    deadline = time.monotonic() + clients.seconds("session_timeout_ms") + 1
    while holders := [route for route in _routes_in(admin, group) if route.differs_from(group.route)]:
        if time.monotonic() > deadline:
            raise UserError(group.taken_by(holders[0]))
        time.sleep(0.5)


def require_transactions(clients: Clients, admin: Client, identifiers: list[str]) -> None:
    for identifier in identifiers:
        if not admin.may_transact(identifier):
            raise UserError(f"may not write under the transactional id {identifier}")
    _ask_coordinator(admin, "transaction.state.log", _describe_transaction, admin, identifiers[0])
    longest = _broker_setting(admin, "transaction.max.timeout.ms")
    if longest and longest < clients.seconds("transaction_timeout_ms") * 1000:
        raise UserError(f"the brokers allow kafka.options.transaction_timeout_ms to be {longest} at most")


def _lacks(seen: TopicStatus, right: str) -> bool:
    return bool(seen.allowed) and right not in seen.allowed


def _routes_in(admin: Client, group: Group) -> list[Route]:
    found = _ask_coordinator(admin, "offsets.topic", admin.describe_groups, [group.name])[group.name]
    said = [member["member_metadata"] for member in found["members"] if member["member_metadata"]]
    return [read_subscription(member["topics"], member["user_data"])[1] for member in said]


def _describe_transaction(admin: Client, identifier: str) -> None:
    with suppress(TransactionalIdNotFoundError, IncompatibleBrokerVersion):
        admin.describe_transactions([identifier])


def _ask_coordinator(admin: Client, its_topic: str, ask: Callable[..., Value], *arguments: object) -> Value:
    deadline, setting = time.monotonic() + _COORDINATOR_SECONDS, f"{its_topic}.replication.factor"
    while True:
        try:
            return ask(*arguments)
        except RetriableError:
            brokers = len(live_brokers(admin))
            if (_broker_setting(admin, setting) or 0) > brokers or time.monotonic() > deadline:
                raise UserError(
                    f"Kafka has no coordinator: the brokers' {setting} must not be above the {brokers} that are up"
                ) from None
            time.sleep(0.2)


def _broker_setting(admin: Client, name: str) -> int | None:
    """None if we may not see it."""
    broker = str(live_brokers(admin)[0]["broker_id"])
    found = admin.describe_configs([ConfigResource("BROKER", broker, [name])], config_filter="all")
    setting = found["broker"][broker].get(name)
    return int(setting["value"]) if setting and setting["value"] else None
