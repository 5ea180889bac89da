"""Lining up Redis with Kafka when a scorer takes over a partition."""

import logging
from collections import defaultdict

import orjson
from kafka import TopicPartition

from streamtd.backends.clock import wall_clock
from streamtd.backends.kafka.member import Member
from streamtd.backends.kafka.reading import read_to_end
from streamtd.backends.kafka.records import verdict_line
from streamtd.backends.kafka.sending import partition_of
from streamtd.backends.redis.store import Checkpoint
from streamtd.core.errors import UserError
from streamtd.core.times import milliseconds
from streamtd.daemon.context import Context
from streamtd.events.ids import parse_assertion_id
from streamtd.verdicts.model import SCHEMA_VERSION

log = logging.getLogger(__name__)


def repartitioned(topic: str) -> UserError:
    return UserError(
        f"{topic} has gained partitions, which would split scopes: start afresh under another kafka.group_id"
    )


def resume_offset(context: Context, member: Member, partition: TopicPartition, stored: Checkpoint) -> int:
    """Where to read from. Stops the daemon rather than skip records that were never scored."""
    first, end = member.extent(partition)
    same_topic = not stored.sequence or stored.log == context.topics["internal"].id
    if same_topic and first <= stored.position <= end:
        return stored.position
    where = f"{partition.topic}[{partition.partition}]"
    if same_topic and stored.position < first:
        oldest = member.oldest_time(partition)
        if oldest is not None and wall_clock() - oldest >= milliseconds(context.settings.memory):
            log.warning(
                "%s starts at offset %d, which still covers the window and its retention", where, first
            )
            return first
        problem = f"Redis needs {where} from offset {stored.position}, but the log no longer reaches back past {first}"
    else:
        problem = (
            f"Redis has read {where} up to offset {stored.position}, but the topic was replaced or cut short"
        )
    if not context.settings.state.accept_gap:
        raise UserError(f"{problem}: restore a backup, or set state.accept_gap to go on with the gap")
    context.metrics.records_missed.inc(max(0, first - stored.position))
    log.error("%s: going on with the gap", problem)
    return first


def last_published(context: Context, partition: int) -> dict[str, dict[int, bytes]]:
    """By scope and key, the last record on the output topic. New revisions have to start above these."""
    latest: dict[str, dict[int, bytes]] = defaultdict(dict)
    for record in read_to_end(context.clients, context.topics["output"]):
        try:
            scope, key = parse_assertion_id((record.key or b"").decode())
            if partition_of(scope, context.topics["internal"].partitions) == partition:
                line = verdict_line(record)
                if orjson.loads(line)["schema_version"] == SCHEMA_VERSION:
                    latest[scope][key] = line
        except (ValueError, KeyError, TypeError):
            continue  # Not one of ours.
    return latest
