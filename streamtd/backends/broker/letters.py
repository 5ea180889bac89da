"""Dead letters as records."""

from streamtd.backends.broker.records import Headers, Outgoing, Record

ORIGIN_TOPIC, ORIGIN_PARTITION, ORIGIN_OFFSET = "origin_topic", "origin_partition", "origin_offset"
REASON = "reason"
ORIGIN_BYTES = "origin_bytes"  # Only on a letter that is abridged.
DEAD_LETTER_HEADERS = (ORIGIN_TOPIC, ORIGIN_PARTITION, ORIGIN_OFFSET, REASON, ORIGIN_BYTES)

SMALL_LETTER = 16_000  # Bytes. An abridged letter is below this, and the dead-letter topic must take it.
_KEPT_OF_VALUE, _KEPT_OF_OTHERS = 4096, 1024


def dead_letter(topic: str, record: Record, reason: str) -> Outgoing:
    """The record's own key, bytes and headers, then where it came from and why it was refused."""
    facts = {
        ORIGIN_TOPIC: record.topic,
        ORIGIN_PARTITION: record.partition,
        ORIGIN_OFFSET: record.offset,
        REASON: reason,
    }
    headers = own_headers(record) + [(name, str(fact).encode()) for name, fact in facts.items()]
    return Outgoing(topic, record.value or b"", record.key, headers)


def own_headers(record: Record) -> Headers:
    """Those that its producer gave it."""
    return [(name, value or b"") for name, value in record.headers if name not in DEAD_LETTER_HEADERS]


def abridged(letter: Outgoing) -> Outgoing:
    """The first bytes and the reference, for a letter that is too large for its topic."""
    if letter.size <= SMALL_LETTER:
        return letter
    value, headers = letter.value or b"", dict(letter.headers or ())
    headers[ORIGIN_BYTES] = b"%d" % len(value)
    kept = [
        (name, headers[name][:_KEPT_OF_OTHERS]) for name in ("scope", *DEAD_LETTER_HEADERS) if name in headers
    ]
    return Outgoing(letter.topic, value[:_KEPT_OF_VALUE], letter.key and letter.key[:_KEPT_OF_OTHERS], kept)
