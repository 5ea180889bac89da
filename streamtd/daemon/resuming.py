"""Lining up Redis with the internal topic."""

from typing import NamedTuple

from streamtd.backends.broker.protocols import Offsets
from streamtd.backends.broker.topics import Topic, TopicPartition
from streamtd.backends.store import Checkpoint
from streamtd.core.errors import UserError
from streamtd.core.times import milliseconds
from streamtd.settings import Settings

_WAYS_ON = "restore a backup, or set state.accept_gap to go on with the gap"


class Resume(NamedTuple):
    offset: int
    gap: str = ""  # Why that is not where Redis left off.
    missed: int = 0  # Records in the gap that could still have mattered, if that is known.


def repartitioned(topic: str) -> UserError:
    return UserError(
        f"{topic} has gained partitions, which would split scopes: start afresh under another kafka.group_id"
    )


def replaced(topic: str) -> UserError:
    return UserError(
        f"the topic {topic} was deleted or replaced, with whatever was not yet scored: {_WAYS_ON}"
    )


def resume_point(
    settings: Settings, offsets: Offsets, topic: Topic, number: int, stored: Checkpoint, now: int
) -> Resume:
    """Where to read a partition from. Refuses to skip records that were never scored."""
    partition, where = TopicPartition(topic.name, number), f"{topic.name}[{number}]"
    first, end = offsets.extent(partition)
    if stored.sequence and stored.log != topic.id:
        if not settings.state.accept_gap:
            raise replaced(topic.name)
        return Resume(first, f"the topic {topic.name} was replaced")
    if first <= stored.position <= end:
        return Resume(stored.position)
    if stored.position < first:
        oldest = offsets.oldest_time(partition)
        if oldest is not None and now - oldest >= milliseconds(settings.memory):
            return Resume(first, f"{where} has lost its start, but still covers the window and its retention")
        gap = f"Redis needs {where} from offset {stored.position}, but the log no longer reaches back past {first}"
    else:
        gap = (
            f"Redis has read {where} up to offset {stored.position}, but the topic was replaced or cut short"
        )
    if not settings.state.accept_gap:
        raise UserError(f"{gap}: {_WAYS_ON}")
    return Resume(first, gap, max(0, first - stored.position))
