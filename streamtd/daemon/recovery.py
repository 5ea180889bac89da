"""What a rebuild needs from topics other than the internal one."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import orjson

from streamtd.backends.broker.records import Record, header
from streamtd.backends.broker.topics import Role, partition_of
from streamtd.backends.broker.verdicts import verdict_line
from streamtd.daemon.context import Context
from streamtd.events.ids import parse_assertion_id
from streamtd.pipeline.intake import single_lane
from streamtd.verdicts.model import SCHEMA_VERSION
from streamtd.window.batch import Batch

_LABELS_AT_ONCE = 5000


def last_published(context: Context, partition: int) -> dict[str, dict[int, bytes]]:
    """By scope and key, the last record on the output topic. New revisions have to start above these."""
    latest: dict[str, dict[int, bytes]] = defaultdict(dict)
    for record in _read(context, "output"):
        try:
            scope, key = parse_assertion_id((record.key or b"").decode())
            if partition_of(scope, context.topics["internal"].partitions) == partition:
                line = verdict_line(record)
                if orjson.loads(line)["schema_version"] == SCHEMA_VERSION:
                    latest[scope][key] = line
        except (ValueError, KeyError, TypeError):
            continue  # Not one of ours.
    return latest


def standing_labels(context: Context, partition: int) -> Iterator[Batch]:
    """The labels of this partition's scopes. Their topic is compacted, and outlasts the internal one."""
    records, toolkit = _read(context, "labels"), context.toolkit
    while lot := list(islice(records, _LABELS_AT_ONCE)):
        scopes = [header(record, "scope") for record in lot]
        decoded = toolkit.decoder.decode_labels([record.value for record in lot], scopes)
        for batch in single_lane(toolkit.reader, decoded, context.clock.wall()):
            if partition_of(batch.scope, context.topics["internal"].partitions) == partition:
                yield batch


def _read(context: Context, role: Role) -> Iterator[Record]:
    for record in context.broker.read_to_end(context.topics[role]):
        context.health.beat()
        yield record
