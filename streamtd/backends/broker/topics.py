"""The daemon's topics and their partitions."""

from typing import Literal, NamedTuple

from xxhash import xxh3_64_intdigest

Role = Literal["input", "labels", "internal", "output", "dead_letter", "sources"]
PUBLISHED: tuple[Role, ...] = ("output", "sources")
LARGEST_BATCH = 950_000  # Bytes that the internal topic must take in one record.


class Topic(NamedTuple):
    name: str
    partitions: int
    id: str  # Differs if the topic was deleted and created again.


class TopicStatus(NamedTuple):
    """What the broker says of a topic."""

    topic: Topic | None  # None if it is missing, or hidden.
    hidden: bool  # We may not know whether it exists.
    allowed: set[str]  # Our rights on it, such as READ. Empty if the broker does not say.
    leaderless: bool


class TopicPartition(NamedTuple):
    topic: str
    partition: int


class Extent(NamedTuple):
    first: int  # The first offset that the broker still has.
    end: int  # The next to be written.


def partition_of(scope: str, partitions: int) -> int:
    """The internal partition that holds a scope. Part of the stored format."""
    return xxh3_64_intdigest(scope.encode()) % partitions
