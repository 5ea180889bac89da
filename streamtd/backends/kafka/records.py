"""Verdicts and dead letters as Kafka records."""

import orjson

from streamtd.backends.kafka.member import Record
from streamtd.backends.kafka.reading import header
from streamtd.backends.kafka.sending import Outgoing
from streamtd.verdicts.model import Update, tombstone

ORIGIN_TOPIC, ORIGIN_PARTITION, ORIGIN_OFFSET, REASON = (
    "origin_topic",
    "origin_partition",
    "origin_offset",
    "reason",
)
DEAD_LETTER_HEADERS = (ORIGIN_TOPIC, ORIGIN_PARTITION, ORIGIN_OFFSET, REASON)


def verdict_record(topic: str, update: Update) -> Outgoing:
    key = update.assertion_id.encode()
    if update.status == "deleted":
        return Outgoing(topic, None, key, [("revision", b"%d" % update.revision)])
    return Outgoing(topic, update.line, key)


def verdict_line(record: Record) -> bytes:
    """The JSON of a record on the output topic, a tombstone included."""
    if record.value is not None:
        return bytes(record.value)
    identifier = (record.key or b"").decode(errors="replace")
    return orjson.dumps(
        tombstone(identifier.rpartition(":")[0], identifier, int(header(record, "revision") or 0))
    )


def dead_letter(topic: str, record: Record, reason: str) -> Outgoing:
    """The record's own key, bytes and headers, then where it came from and why it was refused."""
    facts = (record.topic, record.partition, record.offset, reason)
    headers = [(name, value or b"") for name, value in record.headers]
    headers += [(name, str(fact).encode()) for name, fact in zip(DEAD_LETTER_HEADERS, facts, strict=True)]
    return Outgoing(topic, record.value, record.key, headers)
