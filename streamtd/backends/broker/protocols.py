"""A broker and its clients. Any call but `close` may raise BrokerError."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Protocol

from streamtd.backends.broker.groups import Group
from streamtd.backends.broker.records import Outgoing, Record
from streamtd.backends.broker.topics import Extent, Topic, TopicPartition, TopicStatus


class BrokerError(Exception):
    """Its text is one line, fit for the log."""


class BrokerTimeoutError(BrokerError, TimeoutError):
    """No answer came in time. What was asked may still have been done."""


class RecordTooLargeError(BrokerError):
    """The topic would refuse it again."""


class Polled(NamedTuple):
    records: dict[TopicPartition, list[Record]]
    rebalanced: bool = False  # Every position went back to what was last committed.
    out_of_range: tuple[TopicPartition, ...] = ()  # The broker no longer has the records that were next.


class Offsets(Protocol):
    def extent(self, partition: TopicPartition) -> Extent: ...

    def oldest_time(self, partition: TopicPartition) -> int | None:
        """The timestamp of the first record that is left."""


class Member(Offsets, Protocol):
    """One member of a consumer group. A partition with no committed offset is read from its start."""

    @property
    def stable(self) -> bool:
        """Not in a rebalance. Until then it must keep polling."""

    def poll(self, seconds: float) -> Polled:
        """Waits at most so long for records. A long wait is cheap, and ends with the first record.

        After an error, call `rejoin`. Raises UserError if the group belongs to a deployment with other topics.
        """

    def rejoin(self, why: str) -> None:
        """Have the next poll begin again as a new member, from what was last committed."""

    def assignment(self) -> set[TopicPartition]: ...

    def partition_count(self, topic: str) -> int: ...

    def position(self, partition: TopicPartition) -> int: ...

    def seek(self, partition: TopicPartition, offset: int) -> None: ...

    def pause(self, *partitions: TopicPartition) -> None: ...

    def resume(self, *partitions: TopicPartition) -> None: ...

    def paused(self) -> set[TopicPartition]: ...

    def backlog(self, partition: TopicPartition) -> int | None:
        """Records not yet polled, as of the last fetch. None if that is not known."""

    def commit(self, offsets: Mapping[TopicPartition, tuple[int, str]]) -> bool:
        """Offsets with their notes. False if it was refused, as in a rebalance. The records then come again."""

    def committed(self, partition: TopicPartition) -> tuple[int, str]:
        """The committed offset, and the note that went with it. 0 and empty if there is none."""

    def close(self) -> None:
        """Leave the group."""


class Sender(Protocol):
    def send(self, records: Iterable[Outgoing]) -> None:
        """Return once all are acknowledged. After an error any of them may have arrived, and it can be used again."""

    def close(self) -> None: ...


class Publisher(Protocol):
    """Sends in transactions. After an error, close it."""

    def publish(self, records: Iterable[Outgoing], offset: int, note: str) -> None:
        """The records and its partition's offset become visible together, or not at all."""

    def write_unseen(self, records: Iterable[Outgoing]) -> None:
        """They reach the log, but no subscriber."""

    def close(self) -> None: ...


class Broker(Protocol):
    def join(self, group: Group, large_records: bool = False) -> Member:
        """Small records are gathered into large polls. Large ones come a few at a time, and at once."""

    def sender(self) -> Sender: ...

    def publisher(self, group: str, partition: TopicPartition) -> Publisher:
        """Shuts out every earlier one for that partition, in whatever process."""

    def read_to_end(self, topic: Topic) -> Iterator[Record]:
        """What the topic holds now, outside any group."""

    def describe(self, names: Iterable[str]) -> dict[str, TopicStatus]: ...
