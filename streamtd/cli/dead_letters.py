"""`streamtd dead-letters`."""

import json
import logging
from argparse import Namespace
from collections.abc import Iterator
from itertools import islice

from kafka import OffsetAndMetadata, TopicPartition

from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.member import Record
from streamtd.backends.kafka.reading import header, read_to_end
from streamtd.backends.kafka.records import DEAD_LETTER_HEADERS, ORIGIN_PARTITION, ORIGIN_TOPIC, REASON
from streamtd.backends.kafka.sending import Outgoing, send_all
from streamtd.backends.kafka.topics import Topic, ensure_topics, topic_name
from streamtd.settings import Settings

log = logging.getLogger(__name__)


def run(arguments: Namespace, settings: Settings) -> None:
    clients = Clients(settings.kafka)
    with clients.errors_explained():
        topic = ensure_topics(clients, settings, ["dead_letter"])["dead_letter"]
        with clients.consumer(group_id=f"{settings.kafka.group_id}.dead-letters") as marks:
            partitions = [TopicPartition(topic.name, number) for number in range(topic.partitions)]
            replayed = {part.partition: offset for part in partitions if (offset := marks.committed(part))}
            letters = _letters(clients, topic, replayed, arguments.reason or "")
            if arguments.action == "list":
                for letter in letters:
                    print(json.dumps(_listing(letter)))
                return
            reached = _replay(clients, settings, letters)
            if reached and not arguments.reason:  # With a filter, those that it passed over still wait.
                marks.commit(reached)


def _letters(clients: Clients, topic: Topic, starts: dict[int, int], reason: str) -> Iterator[Record]:
    return (
        record for record in read_to_end(clients, topic, starts) if reason in (header(record, REASON) or "")
    )


def _listing(letter: Record) -> dict[str, object]:
    facts = {name: header(letter, name) for name in (*DEAD_LETTER_HEADERS, "scope")}
    value = (letter.value or b"").decode(errors="backslashreplace")
    return {"offset": letter.offset, **{name: fact for name, fact in facts.items() if fact}, "value": value}


def _replay(
    clients: Clients, settings: Settings, letters: Iterator[Record]
) -> dict[TopicPartition, OffsetAndMetadata]:
    """Send each back where it came from, if that is one of our topics. Returns how far that got."""
    ours = [topic_name(settings, role) for role in ("input", "labels", "internal")]
    reached: dict[TopicPartition, OffsetAndMetadata] = {}
    count = 0
    with clients.producer() as producer:
        while chunk := list(islice(letters, 1000)):
            outgoing = [_restored(letter) for letter in chunk if header(letter, ORIGIN_TOPIC) in ours]
            send_all(producer, outgoing)
            count += len(outgoing)
            reached |= {
                TopicPartition(at.topic, at.partition): OffsetAndMetadata(at.offset + 1) for at in chunk
            }
    log.info("sent %d dead letters in again", count)
    return reached


def _restored(letter: Record) -> Outgoing:
    headers = [(name, value or b"") for name, value in letter.headers if name not in DEAD_LETTER_HEADERS]
    partition = header(letter, ORIGIN_PARTITION)
    origin = header(letter, ORIGIN_TOPIC) or ""
    return Outgoing(origin, letter.value or b"", letter.key, headers, int(partition) if partition else None)
