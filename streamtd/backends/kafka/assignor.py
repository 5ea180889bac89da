"""Sharing out a group's partitions, and keeping a second deployment out of the group."""

from typing import Any

import orjson
from kafka.coordinator.assignors.abstract import ConsumerProtocolAssignment, ConsumerProtocolSubscription
from kafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor

from streamtd.backends.broker.groups import Route
from streamtd.backends.clock import wall_clock


def read_subscription(topics: list[str], user_data: bytes | None) -> tuple[int, Route]:
    """When the member started, and its route. One that does not say counts as the oldest."""
    try:
        said = orjson.loads(user_data or b"")
        return int(said["since"]), Route(sorted(topics), str(said["writes"]))
    except (ValueError, KeyError, TypeError):
        return 0, Route(sorted(topics), None)


class Assignor(RoundRobinPartitionAssignor):  # type: ignore[misc]
    """Round robin among the members that have the oldest one's route. The others are told whose group it is."""

    def __init__(self, route: Route) -> None:
        self._user_data = orjson.dumps({"since": wall_clock(), "writes": route.writes})
        self.holder = ""  # The route of the deployment that has the group, if that is not ours.

    def metadata(self, topics: set[str]) -> Any:
        return ConsumerProtocolSubscription(self.version, list(topics), self._user_data)

    def assign(self, cluster: Any, members: list[Any]) -> dict[str, Any]:
        said = [read_subscription(member.metadata.topics, member.metadata.user_data) for member in members]
        _, oldest = min(said, key=lambda subscription: subscription[0])
        own = [
            member for member, (_, route) in zip(members, said, strict=True) if not route.differs_from(oldest)
        ]
        refusal = ConsumerProtocolAssignment(self.version, [], str(oldest).encode())
        return {member.member_id: refusal for member in members} | dict(super().assign(cluster, own))

    def on_assignment(self, assignment: Any, generation: int) -> None:
        self.holder = bytes(assignment.user_data or b"").decode(errors="replace")
