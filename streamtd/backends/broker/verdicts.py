"""Verdicts as records."""

import orjson

from streamtd.backends.broker.records import Outgoing, Record, header
from streamtd.verdicts.model import Update, tombstone


def verdict_record(topic: str, update: Update) -> Outgoing:
    key = update.assertion_id.encode()
    if update.status == "deleted":
        return Outgoing(topic, None, key, [("revision", b"%d" % update.revision)])
    return Outgoing(topic, update.line, key)


def verdict_line(record: Record) -> bytes:
    """The JSON of a record on the output topic, a tombstone included."""
    if record.value is not None:
        return record.value
    identifier = (record.key or b"").decode(errors="replace")
    return orjson.dumps(
        tombstone(identifier.rpartition(":")[0], identifier, int(header(record, "revision") or 0))
    )
