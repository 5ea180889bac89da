"""Listing dead letters, and sending them in again."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from kafka import OffsetAndMetadata, TopicPartition
from xxhash import xxh3_64_hexdigest

from streamtd.backends.broker.letters import (
    ORIGIN_BYTES,
    ORIGIN_OFFSET,
    ORIGIN_PARTITION,
    ORIGIN_TOPIC,
    REASON,
    SMALL_LETTER,
    own_headers,
)
from streamtd.backends.broker.records import Outgoing, Record, header
from streamtd.backends.broker.topics import Role, Topic
from streamtd.backends.kafka.clients import TOO_LARGE, Clients
from streamtd.backends.kafka.deadlines import Client
from streamtd.backends.kafka.reading import read_one, read_to_end
from streamtd.backends.kafka.replayed import MOST_NOTE_BYTES, Pass, Replayed
from streamtd.backends.kafka.sending import send_all
from streamtd.backends.kafka.topics import ensure_topics, topic_name
from streamtd.core.errors import UserError
from streamtd.events.labels import Label
from streamtd.settings import Settings

SENT = "were sent in again"
_GONE = "were dropped, as they are abridged and Kafka no longer has the record"
_TOO_LARGE = "still wait, as they are too large for their topic"
_FOREIGN = "still wait, as they came from {}, which is none of the topics that are set now"

_ORIGINS: tuple[Role, ...] = ("input", "labels", "internal")
_LETTERS_AT_ONCE = 1000


class DeadLetters:
    def __init__(self, clients: Clients, settings: Settings, marks: Client) -> None:
        """`marks` is a consumer of the group that remembers what has been replayed."""
        self._clients, self._settings, self._marks = clients, settings, marks
        topic = self._topic = ensure_topics(clients, settings, ["dead_letter"])["dead_letter"]
        self._partitions = [TopicPartition(topic.name, number) for number in range(topic.partitions)]
        self._roles = {topic_name(settings, role): role for role in _ORIGINS}
        self._origins: dict[Role, Topic] = {}

    def waiting(self, reason: str) -> Iterator[Record]:
        for partition in self._partitions:
            letters = self._waiting_in(partition, self._replayed(partition))
            yield from (letter for letter in letters if reason in _reason(letter))

    def replay(self, reason: str) -> Counter[str]:
        """Returns how many letters met each fate."""
        fates: Counter[str] = Counter({SENT: 0})
        for partition in self._partitions:
            self._replay_partition(partition, reason, fates)
        return fates

    def _replayed(self, partition: TopicPartition) -> Replayed:
        mark = self._marks.committed(partition, metadata=True)
        return Replayed.from_note(mark.offset, mark.metadata or "") if mark else Replayed()

    def _waiting_in(self, partition: TopicPartition, replayed: Replayed) -> Iterator[Record]:
        for letter in read_to_end(self._clients, self._topic, {partition.partition: replayed.start}):
            if replayed.is_waiting(letter.offset, _reason(letter), _origin(letter)):
                yield letter

    def _replay_partition(self, partition: TopicPartition, reason: str, fates: Counter[str]) -> None:
        """Marks each lot as it goes, so that a failure has little sent twice."""
        before = self._replayed(partition)
        letters, unsent = self._waiting_in(partition, before), set(before.unsent)
        first_waiting: int | None = None
        while lot := list(islice(letters, _LETTERS_AT_ONCE)):
            chosen = [letter for letter in lot if reason in _reason(letter)]
            fate_at = self._send(chosen)
            fates.update(fate_at.values())
            done = {offset for offset, fate in fate_at.items() if fate in (SENT, _GONE)}
            unsent = unsent - done | {offset for offset, fate in fate_at.items() if fate == _TOO_LARGE}
            if first_waiting is None:
                first_waiting = next((letter.offset for letter in lot if letter.offset not in done), None)
            latest = Pass(lot[-1].offset + 1, reason, sorted(self._roles))
            after = before.after(
                latest, latest.end if first_waiting is None else first_waiting, frozenset(unsent)
            )
            if len(after.note) > MOST_NOTE_BYTES:
                raise UserError("too many dead letters were passed over to keep track of: replay those first")
            self._marks.commit({partition: OffsetAndMetadata(after.start, after.note)})

    def _send(self, letters: list[Record]) -> dict[int, str]:
        """Returns each one's fate, by offset."""
        fates, small = {}, []
        for letter in letters:
            fates[letter.offset] = SENT
            if _origin(letter) not in self._roles:
                fates[letter.offset] = _FOREIGN.format(_origin(letter) or "an unnamed topic")
            elif (record := self._restored(letter)) is None:
                fates[letter.offset] = _GONE
            elif record.size <= SMALL_LETTER:
                small.append(record)
            else:  # Alone, so that its refusal is no other's, and after those before it.
                self._deliver(small)
                small = []
                try:
                    self._deliver([record])
                except TOO_LARGE:
                    fates[letter.offset] = _TOO_LARGE
        self._deliver(small)
        return fates

    def _deliver(self, records: list[Outgoing]) -> None:
        if records:
            with self._clients.producer() as producer:
                send_all(producer, records)

    def _restored(self, letter: Record) -> Outgoing | None:
        role = self._roles[_origin(letter)]
        if role not in self._origins:
            self._origins |= ensure_topics(self._clients, self._settings, [role])
        topic, partition = self._origins[role], int(header(letter, ORIGIN_PARTITION) or 0)
        record, offset = letter, header(letter, ORIGIN_OFFSET)
        if size := header(letter, ORIGIN_BYTES):
            whole = read_one(self._clients, topic, partition, int(offset)) if offset else None
            if whole is None or len(whole.value or b"") != int(size):
                return None
            record = whole
        value, key = record.value or b"", record.key
        if role == "labels" and key is None:  # A compacted topic takes nothing without one.
            key = (None if offset else _label_key(value)) or xxh3_64_hexdigest(value).encode()
        # A label that the scorer refused has no place of its own, and goes where its key does.
        return Outgoing(
            topic.name, value, key, own_headers(record), partition % topic.partitions if offset else None
        )


def _label_key(value: bytes) -> bytes | None:
    try:
        return Label.model_validate_json(value).key()
    except ValueError:
        return None


def _reason(letter: Record) -> str:
    return header(letter, REASON) or ""


def _origin(letter: Record) -> str:
    return header(letter, ORIGIN_TOPIC) or ""
