"""The daemon's consumer groups."""

from typing import NamedTuple

from streamtd.settings import KafkaSettings


class Route(NamedTuple):
    """The topics of a group's member. All members must have the same."""

    reads: list[str]  # Sorted.
    writes: str | None  # None if the member does not say, as an earlier release does not.

    def differs_from(self, other: "Route") -> bool:
        return self.reads != other.reads or len({self.writes, other.writes} - {None}) > 1

    def __str__(self) -> str:
        return f"reads {' and '.join(self.reads)}" + (f" and writes {self.writes}" if self.writes else "")


class Group(NamedTuple):
    name: str
    route: Route

    def taken_by(self, holder: object) -> str:
        return (
            f"the group {self.name} belongs to a running deployment that {holder}, while this one "
            f"{self.route}: give this one a kafka.group_id of its own, or stop the other first"
        )


def ingest_group(kafka: KafkaSettings) -> Group:
    return Group(
        kafka.group_id, Route(sorted([kafka.topics.input, kafka.topics.labels]), kafka.internal_topic)
    )


def score_group(kafka: KafkaSettings) -> Group:
    return Group(f"{kafka.group_id}.score", Route([kafka.internal_topic], kafka.topics.output))
