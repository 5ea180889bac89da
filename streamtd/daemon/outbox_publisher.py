"""Publishing one partition's outboxes, in transactions that note how far each has got."""

from streamtd.backends.broker.groups import score_group
from streamtd.backends.broker.letters import abridged
from streamtd.backends.broker.protocols import Publisher, RecordTooLargeError
from streamtd.backends.broker.topics import PUBLISHED, TopicPartition
from streamtd.backends.broker.verdicts import verdict_record
from streamtd.backends.store import Checkpoint
from streamtd.core.times import milliseconds
from streamtd.daemon.context import Context
from streamtd.daemon.outbox import Outbox, transactions
from streamtd.verdicts.model import Update, tombstone

# Well formed, and with a revision that is above none, for a subscriber that reads aborted records too.
_NOTHING = Update.of(tombstone("streamtd", f"streamtd:{0:016x}", 0))


class OutboxPublisher:
    def __init__(self, context: Context, partition: TopicPartition) -> None:
        self._context, self._partition = context, partition
        self._publisher: Publisher | None = None
        self._abridging = False  # The last attempt was refused as too large.
        self._prompted_in = self._purge_turn()

    @property
    def is_open(self) -> bool:
        return self._publisher is not None

    def open(self) -> None:
        group = score_group(self._context.settings.kafka).name
        self._publisher = self._context.broker.publisher(group, self._partition)

    def close(self) -> None:
        if self._publisher:
            self._publisher.close()
        self._publisher = None

    def send(self, outbox: Outbox, checkpoint: Checkpoint, start: int, rebuilding_until: int) -> None:
        """The commit's records from `start` on. After an error, close it, and ask Kafka how far it got."""
        assert self._publisher is not None
        health, output = self._context.health, self._context.topics["output"].name
        others = map(abridged, outbox.others) if self._abridging else outbox.others
        records = [*(verdict_record(output, update) for update in outbox.updates), *others]
        for lot, sent in transactions(records, checkpoint.sequence, start):
            note = sent._replace(rebuilding_until=rebuilding_until).note
            try:
                with health.waiting_for("kafka"):
                    self._publisher.publish(lot, checkpoint.position, note)
            except RecordTooLargeError:
                self._abridging = True
                raise
            if lot:
                health.beat()
        self._abridging = False

    def prompt_compaction(self) -> None:
        """Kafka compacts only closed segments, and closes one only when written to, which a quiet topic is not."""
        if self._partition.partition != 0 or (turn := self._purge_turn()) == self._prompted_in:
            return
        assert self._publisher is not None
        self._prompted_in = turn
        topics = [topic for role, topic in self._context.topics.items() if role in PUBLISHED]
        with self._context.health.waiting_for("kafka"):
            self._publisher.write_unseen(
                verdict_record(topic.name, _NOTHING)._replace(partition=number)
                for topic in topics
                for number in range(topic.partitions)
            )

    def _purge_turn(self) -> int:
        """By the wall clock, so that restarts do not put it off."""
        return self._context.clock.wall() // milliseconds(self._context.settings.state.purge_interval)
