"""The daemon's small parts, apart from the loops that the integration tests run."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from streamtd.backends.broker.protocols import BrokerError, BrokerTimeoutError
from streamtd.backends.broker.records import Outgoing
from streamtd.backends.clock import FakeClock
from streamtd.backends.kafka.deadlines import Client, DeadlineError
from streamtd.daemon.alignment import Alignment
from streamtd.daemon.health import STALL_SECONDS, Health
from streamtd.daemon.outbox import Outbox, Sent, transactions
from streamtd.events.decoder import Decoder
from streamtd.pipeline.intake import packed_batches
from streamtd.verdicts.model import Update, tombstone
from streamtd.window.batch import unpack
from tests.harness.posts import post
from tests.harness.stream import toolkit


def decode(events):
    return Decoder().decode([json.dumps(event).encode() for event in events])


def test_a_loop_that_gets_nowhere_is_stuck_only_while_its_dependencies_are_up():
    clock = FakeClock()
    health = Health(clock)

    def probe(problem):
        with ThreadPoolExecutor(1, "probe") as prober:
            prober.submit(health.note_probe, "kafka", problem).result()

    health.beat()
    with health.waiting_for("kafka"):
        clock.sleep(2 * STALL_SECONDS)
        probe("down")
        assert (health.stuck(), list(health.problems())) == ([], ["kafka"])
        clock.sleep(2 * STALL_SECONDS)
        probe(None)
        assert health.stuck() == ["MainThread is stuck"]
    health.note_failure(BrokerTimeoutError("no answer"))
    assert health.stuck() == ["MainThread is stuck"]
    health.note_failure(BrokerError("refused"))
    assert health.stuck() == []


def test_waiting_for_the_reader_of_a_pipe_is_not_being_stuck():
    clock = FakeClock()
    health = Health(clock)
    health.beat()
    with health.waiting_for("output"):
        clock.sleep(2 * STALL_SECONDS)
        assert health.stuck() == []
    assert health.stuck() == []
    clock.sleep(2 * STALL_SECONDS)
    assert len(health.stuck()) == 1


def test_a_client_whose_call_hangs_is_spent():
    released = threading.Event()
    with Client(released, seconds=0.05, close=threading.Event.set) as client:
        with pytest.raises(DeadlineError, match="no answer in"):
            client.wait()
        with pytest.raises(DeadlineError, match="an earlier call"):
            client.is_set()
    assert released.is_set()


def test_transactions_are_bounded_and_go_on_from_any_note():
    records = [Outgoing("topic", bytes([number]) * 400_000) for number in range(7)]
    lots = list(transactions(records, 5, 0))
    assert [(len(lot), sent.note) for lot, sent in lots] == [(3, "5/3"), (3, "5/6"), (1, "5")]
    assert list(transactions(records, 5, Sent.from_note("5/3").first_unsent(5))) == lots[1:]
    assert [Sent.from_note(note).first_unsent(5) for note in ("", "other", "4", "5", "6/1")] == [
        0,
        0,
        0,
        None,
        None,
    ]
    assert [Sent.from_note(sent.note) for sent in (Sent(5, None, 9), Sent(5, 3, 9))] == [
        (5, None, 9),
        (5, 3, 9),
    ]
    assert list(transactions([], 5, 0)) == [([], Sent(5))]


def test_an_outbox_comes_back_as_it_was_stored():
    letter = Outgoing("dead", b"\xff\n\x00", None, [("reason", b"why\n")])
    outbox = Outbox([Update.of(tombstone("s", "s:1", 3))], [letter, Outgoing("sources", None, b"key", None)])
    assert Outbox.unpack(outbox.pack()) == outbox
    assert Outbox.unpack(Outbox([], []).pack()) == ([], [])


def test_a_partition_is_paused_only_when_it_is_far_ahead_of_one_with_a_backlog():
    alignment = Alignment(window_length=3_600_000)
    decoded, lanes = (
        decode([post(n, hours=100 if n else 0) for n in range(10_001)]),
        np.ones(10_001, np.uint16),
    )
    lanes[0] = 0
    paused = []
    for _ in range(6):
        alignment.note(decoded, lanes)
        paused.append(alignment.far_ahead({0, 1}))
    assert paused == [set()] * 5 + [{1}]
    assert alignment.far_ahead({1}) == set()


def test_batches_fit_a_record_and_merge_partitions_by_time():
    events = [post(n, hours=n % 200, text="字" * (20_000 if n % 50 < 5 else 5)) for n in range(400)]
    lanes = np.repeat([3, 5], 200).astype(np.uint16)
    packed = [value for _, value in packed_batches(toolkit().reader, decode(events), lanes, 6, 0, 0)]
    assert max(map(len, packed)) < 1_000_000
    batches = list(map(unpack, packed))
    assert [name for batch in batches for name in batch.events.ids] == [
        str(n + k) for n in range(200) for k in (0, 200)
    ]
    assert np.concatenate([batch.lanes for batch in batches]).tolist() == [3, 5] * 200
