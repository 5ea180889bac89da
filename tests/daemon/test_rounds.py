"""When live rounds start and end."""

import json
from concurrent.futures import Executor, Future

from streamtd.daemon import rounds as rounds_module
from streamtd.daemon.executors import Executors, InlineExecutor
from streamtd.daemon.owned_scopes import OwnedScopes
from streamtd.daemon.rounds import Rounds
from streamtd.pipeline.intake import single_lane
from streamtd.pipeline.round import Round
from tests.harness.cluster import Cluster, metric
from tests.harness.posts import BRIDGE, FIRE, story


class HeldExecutor(Executor):
    """Runs nothing until it is told to."""

    def __init__(self):
        self.tasks = []

    def submit(self, task, *arguments):
        self.tasks.append((Future(), task, arguments))
        return self.tasks[-1][0]

    def release(self):
        future, task, arguments = self.tasks.pop(0)
        future.set_result(task(*arguments))


class Bench:
    def __init__(self, executors=None, **settings):
        context = Cluster(**settings).context()
        self.toolkit, self.metrics, self.clock = context.toolkit, context.metrics, context.clock
        self.scopes = OwnedScopes(self.toolkit, self.metrics, self.clock, 0, None)
        self.rounds = Rounds(self.scopes, executors or Executors.inline(), self.metrics, self.clock, step=1)

    def add(self, events, produced_at=0):
        decoded = self.toolkit.decoder.decode([json.dumps(event).encode() for event in events])
        for batch in single_lane(self.toolkit.reader, decoded, self.clock.wall()):
            self.scopes.modify(batch.scope).add(batch, None)
            self.rounds.note_arrival(batch.scope, produced_at)

    def advance(self, seconds=0):
        """Returns the verdicts that came of it."""
        self.clock.sleep(seconds)
        self.rounds.start_due()
        self.rounds.finish_done()
        return [json.loads(update.line) for update in self.scopes.take_delta().updates]

    def count(self, outcome):
        return metric(self.metrics, "rounds_total", outcome=outcome)


def test_the_first_change_is_scored_at_once_and_the_next_a_step_later():
    bench = Bench()
    bench.add(story("a", BRIDGE), produced_at=7)
    assert [verdict["text"] for verdict in bench.advance()] == [BRIDGE]
    assert [bench.rounds.take_finished().arrivals for _ in range(2)] == [[7], []]
    bench.add(story("b", FIRE))
    assert (bench.advance(0.5), bench.rounds.longest_wait, bench.rounds.is_idle) == ([], 0.5, False)
    assert FIRE in [verdict["text"] for verdict in bench.advance(0.5)]
    for _ in range(10):
        bench.advance(1)
    assert (bench.rounds.longest_wait, bench.rounds.is_idle) == (0, True)


def test_a_long_fit_is_not_overlapped_and_holds_up_no_other_scope():
    held = HeldExecutor()
    bench = Bench(Executors(held, held))
    bench.add([*story("a", BRIDGE, scope="quick"), *story("a", BRIDGE, scope="slow")])
    assert (bench.advance(), bench.rounds.is_gathering) == ([], True)
    held.release()
    assert ([verdict["scope"] for verdict in bench.advance(0.5)], bench.rounds.is_gathering) == (
        ["quick"],
        False,
    )
    bench.add(story("b", FIRE, scope="slow"))
    bench.advance(0.5)
    assert bench.count("skipped") == 1
    held.release()
    assert [(verdict["scope"], verdict["text"]) for verdict in bench.advance()] == [("slow", BRIDGE)]


def test_a_round_that_fails_is_logged_once_and_tried_again_each_step(monkeypatch, caplog):
    bench = Bench()
    bench.add(story("a", BRIDGE))
    monkeypatch.setattr(Round, "fit_headline", lambda _: 1 / 0)
    assert [bench.advance(1) for _ in range(3)] == [[], [], []]
    assert (bench.count("failed"), caplog.text.count("are failing")) == (3, 1)
    monkeypatch.undo()
    assert [verdict["text"] for verdict in bench.advance(1)] == [BRIDGE]


def test_slow_comparisons_follow_the_verdict(monkeypatch):
    monkeypatch.setattr(rounds_module, "_QUICK", 0)
    held = HeldExecutor()
    bench = Bench(Executors(InlineExecutor(), held), estimation__compare="em-multif")
    bench.add(story("a", BRIDGE))
    (verdict,) = bench.advance()
    assert ("em-multif" in verdict["scores"], bench.rounds.is_idle) == (False, False)
    held.release()
    later = bench.advance(1) + bench.advance(1)
    assert "em-multif" in later[-1]["scores"]


def test_source_reliabilities_are_handed_over_once():
    bench = Bench(kafka__topics__sources="sources", estimation__min_claims=1)
    bench.add(story("a", BRIDGE))
    bench.rounds.settle()
    assert [bool(bench.rounds.take_finished().source_updates) for _ in range(2)] == [True, False]
