"""A thousand faults, and then the verdicts of a run that had none."""

import json
import random

import pytest

from streamtd.daemon import outbox
from streamtd.window import schedule, sweeping
from tests.harness.cluster import Cluster
from tests.harness.faults import FACTS, assert_revisions_only_grow, simulated
from tests.harness.posts import delete
from tests.harness.simulation import FAULTS, FaultyCluster

EVENTS, SLICES, EACH_FAULT = 3000, 200, 22
# One input partition, as only then do the same records have one order. They span five windows.
SETTINGS = {"kafka__internal_partitions": 2, "window__length": "8h", "window__retention": "24h"}

SMALL_SWEEPS = [
    (schedule, "FEWEST_EXPIRED", 100),
    (schedule, "REVIEW_ROWS", 40),
    (sweeping, "FEWEST_TO_COOL", 1),
]


def slices(seed):
    """Each with its topic. Among the posts are deletes and labels of earlier ones, some of them long expired."""
    chance, events = random.Random(seed), list(map(json.loads, simulated(EVENTS, scopes=3, seed=seed)))
    size = EVENTS // SLICES
    for end in range(size, EVENTS + 1, size):
        posts = [event for event in events[:end] if "author" in event]
        deleted = chance.sample(posts, min(1, len(posts)))
        yield "input", events[end - size : end] + [delete(p["id"]) | {"scope": p["scope"]} for p in deleted]
        if end % (10 * size) == 0:
            target = chance.choice([post for post in posts if "text" in post])
            yield (
                "labels",
                [{"post_id": target["id"], "scope": target["scope"], "label": chance.random() < 0.5}],
            )


def play(cluster, seed, faults=()):
    """A share of the faults comes with each slice, so that all meet work."""
    planned = list(slices(seed))
    for number, (role, events) in enumerate(planned):
        cluster.send(events, role)
        if faults:
            cluster.arm(
                faults[number * len(faults) // len(planned) : (number + 1) * len(faults) // len(planned)]
            )
        cluster.run_until_stored()
    if faults:
        cluster.disarm()
    cluster.run(30)
    cluster.run_until_stored()


def standing(cluster):
    """Whether an assertion was published before all its posts were deleted depends on when rounds ran."""
    return {name: verdict for name, verdict in cluster.verdicts().items() if verdict["status"] != "deleted"}


def refused(cluster):
    """A set, as a label that is read twice is refused twice."""
    return {letter.value for letter in cluster.records("dead_letter")}


def assert_same_counts(found, expected):
    facts = (*FACTS, "hedging_sources", "labelled")
    found, expected = ({n: {f: v[f] for f in facts} for n, v in each.items()} for each in (found, expected))
    assert found == expected


def assert_same_probabilities_and_decisions(found, expected):
    def column(verdicts, field):
        return {name: verdict[field] for name, verdict in verdicts.items()}

    assert column(found, "probability") == pytest.approx(column(expected, "probability"), abs=0.01)
    assert column(found, "verdict") == column(expected, "verdict")


@pytest.mark.parametrize("seed", [13])
def test_a_thousand_faults_end_in_the_verdicts_of_a_clean_run(seed, monkeypatch):
    monkeypatch.setattr(outbox, "_TRANSACTION_BYTES", 2000)  # So that faults also fall between transactions.
    for module, name, value in SMALL_SWEEPS:
        monkeypatch.setattr(module, name, value)
    clean, faulty = Cluster(**SETTINGS), FaultyCluster(seed, **SETTINGS)
    clean.start()
    play(clean, seed)

    chance = random.Random(seed)
    faults = [fault for _ in range(EACH_FAULT) for fault in chance.sample(FAULTS, len(FAULTS))]
    play(faulty, seed, faults)

    assert faulty.fired.total() >= 1000
    assert [fault for fault in FAULTS if faulty.fired[fault] < EACH_FAULT / 2] == []
    expected = standing(clean)
    assert {(v["status"], v["labelled"]) for v in expected.values()} >= {("active", False), ("expired", True)}
    assert refused(faulty) == refused(clean)
    assert_revisions_only_grow(faulty.history())
    assert_same_counts(standing(faulty), expected)
    assert_same_probabilities_and_decisions(standing(faulty), expected)
    assert clean.workers[0].metric("cold_posts") > 0
