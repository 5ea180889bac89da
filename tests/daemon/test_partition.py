"""One partition's commits, and how it takes up from them."""

import pytest

from streamtd.backends.broker.groups import score_group
from streamtd.backends.broker.records import Outgoing, header
from streamtd.backends.broker.topics import TopicPartition
from streamtd.backends.store import FencedError
from streamtd.core.errors import UserError
from streamtd.daemon import outbox
from streamtd.daemon.executors import Executors
from streamtd.daemon.ingest import Ingest
from streamtd.daemon.partition import Partition
from tests.harness.cluster import Cluster
from tests.harness.faults import assert_revisions_only_grow
from tests.harness.posts import BRIDGE, FIRE, delete, post, story
from tests.harness.simulation import COMMIT_STEPS, Crash, Intercepted


class Bench(Cluster):
    def __init__(self, **settings):
        super().__init__(**settings)
        self.key, self._ingest = TopicPartition(self.topics["internal"].name, 0), Ingest(self.context())

    def feed(self, events):
        self.send(events)
        self._ingest.turn()

    def opened(self, hook=lambda moment, call: None):
        context = self.context(Intercepted(self.broker, "broker", hook))
        partition = Partition(context, Intercepted(self.store, "store", hook), Executors.inline(), self.key)
        partition.open(self.broker.join(score_group(self.settings.kafka)))
        return partition

    def score(self, partition):
        partition.consume(self.log.read(self.key, partition.position))
        partition.finish()
        return partition


@pytest.mark.parametrize("call", COMMIT_STEPS)
@pytest.mark.parametrize("moment", ["before", "after"])
def test_each_verdict_goes_out_once_wherever_a_commit_is_broken_off(monkeypatch, moment, call):
    monkeypatch.setattr(outbox, "_TRANSACTION_BYTES", 1)
    bench = Bench()
    bench.feed([*story("a", BRIDGE), *story("b", FIRE)])

    def crash(*where):
        if where == (moment, call):
            raise Crash

    with pytest.raises(Crash):
        bench.score(bench.opened(crash))
    bench.score(bench.opened())
    assert sorted((v["text"], v["revision"], v["sources"]) for v in bench.history()) == [
        (FIRE, 1, 3),
        (BRIDGE, 1, 3),
    ]


def test_an_earlier_owner_can_neither_store_nor_publish():
    bench = Bench()
    bench.feed(story("a", BRIDGE))
    earlier, _ = bench.opened(), bench.opened()
    with pytest.raises(FencedError):
        bench.score(earlier)
    assert (bench.history(), bench.store.partition(0).scopes()) == ([], {})


def test_a_rebuild_goes_on_from_the_published_revisions_and_brings_back_no_deleted_text():
    bench = Bench()
    empty = bench.store.backup()
    bench.feed(story("a", BRIDGE))
    partition = bench.score(bench.opened())
    bench.feed([delete(name) for name in ("a", "a-0", "a-1")])
    bench.score(partition)
    published = bench.history()

    bench.store.restore(empty)
    partition = bench.opened()
    for record in bench.log.read(bench.key, 0):
        bench.clock.sleep(10)
        partition.consume([record])
        partition.advance()
    assert (bench.history(), published[-1]["status"]) == (published, "deleted")
    assert_revisions_only_grow(published)


@pytest.mark.parametrize("accept_gap", [False, True])
def test_records_that_were_deleted_before_they_were_scored_need_consent(accept_gap):
    bench = Bench(state__accept_gap=accept_gap)
    bench.feed([post(1)])
    bench.log.delete_before(bench.key, 1)
    if accept_gap:
        assert bench.opened().position == 1
    else:
        with pytest.raises(UserError, match="the log no longer reaches"):
            bench.opened()


def test_a_stray_record_on_the_internal_topic_becomes_a_dead_letter():
    bench = Bench()
    bench.log.append([Outgoing(bench.key.topic, b"stray")])
    bench.feed(story("a", BRIDGE))
    bench.score(bench.opened())
    (letter,) = bench.records("dead_letter")
    assert (letter.value, header(letter, "origin_topic")) == (b"stray", bench.key.topic)
    assert bench.only("sources") == (3,)


def test_a_quiet_partition_finds_out_that_the_store_has_lost_its_state():
    bench = Bench()
    empty, partition = bench.store.backup(), bench.opened()
    bench.store.restore(empty)
    partition.advance()
    bench.clock.sleep(5)
    with pytest.raises(FencedError):
        partition.advance()
