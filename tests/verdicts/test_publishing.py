import math
import random

import numpy as np
import pytest
from pydantic import TypeAdapter

from streamtd.estimators.catalogue import ALGORITHMS
from streamtd.verdicts import trail
from streamtd.verdicts.model import Verdict
from streamtd.verdicts.policy import JUDGEMENTS, judge
from streamtd.verdicts.settings import VerdictSettings
from tests.harness.posts import BRIDGE, FIRE, post, story
from tests.harness.stream import Stream


def verdicts_along(probabilities, thin=False):
    verdict, seen = np.zeros(1, np.uint8), []
    for probability in probabilities:
        verdict = judge(np.array([probability]), np.array([thin]), verdict, VerdictSettings())
        seen.append(JUDGEMENTS[verdict[0]].removeprefix("likely_"))
    return seen


def test_a_verdict_does_not_flap_around_its_threshold():
    assert verdicts_along([0.79, 0.81, 0.79, 0.81, 0.71, 0.69, 0.79]) == [
        "unverified",
        *["true"] * 4,
        *["unverified"] * 2,
    ]
    assert verdicts_along([0.9, 0.25, 0.1, 0.25]) == ["true", "unverified", "false", "false"]


def test_thin_evidence_is_unverified_whatever_the_probability():
    assert verdicts_along([0.99, 0.01], thin=True) == ["unverified"] * 2


def test_a_small_change_of_count_is_published_once_it_pauses():
    stream = Stream().add(story("a", BRIDGE, reposts=999))
    for number in range(5):
        stream.add([post(number, repost_of="a")]).round()
    assert [verdict["sources"] for verdict in stream.history] == [1001]
    assert stream.scope.needs_round
    stream.round()
    assert [verdict["sources"] for verdict in stream.history] == [1001, 1005]
    assert not stream.scope.needs_round


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_estimator_gives_valid_verdicts_whose_evidence_adds_up(algorithm):
    stream = Stream(estimation__algorithm=algorithm)
    stream.round()  # An empty window.
    stream.add(
        [*story("a", BRIDGE, 30_000), *story("b", FIRE), post("no", text="This is fake", reply_to="b")]
    )
    stream.add([post(f"{name}{n}", f"by-a-{n}", assertion=name) for name in "xy" for n in range(3)])
    verdicts = stream.label(True, post_id="x0").label(False, post_id="y0").verdicts()
    assert [verdict["sources"] for verdict in verdicts] == [30_001, 3, 3, 3]
    for verdict in verdicts:
        TypeAdapter(Verdict).validate_python(verdict, strict=True)
        assert 1 / (1 + math.exp(-sum(verdict["evidence"].values()))) == pytest.approx(
            verdict["probability"], abs=1e-5
        )


def test_compared_estimators_go_into_scores_and_one_that_fails_is_left_out():
    verdict = Stream(estimation__compare="em-multif,neural").add(story("a", BRIDGE)).only()
    assert list(verdict["scores"]) == ["calibrated-multif", "em-multif"]


def test_top_assertions_keeps_the_widest_reaching():
    stream = Stream(estimation__top_assertions=1).add([*story("a", BRIDGE, 2), *story("b", FIRE, 3)])
    assert stream.only("text") == (FIRE,)


def test_a_trail_stays_short_and_keeps_both_ends():
    points = b""
    for time in range(1000):
        points = trail.extend(points, time, 0.5, time)
    times = [point.time for point in trail.points(points)]
    assert (len(times) <= 64, times[0], times[-1], times == sorted(times)) == (True, 0, 999, True)


@pytest.mark.parametrize(
    "settings", [{"estimation__algorithm": "pem-multif"}, {"estimation__compare": "pem-multif"}]
)
def test_under_the_papers_estimators_what_has_expired_has_no_say_in_the_window(settings):
    def claims(name, hours, seed):
        chance = random.Random(seed)
        pairs = [
            (source, claim)
            for source in range(12)
            for claim in range(8)
            if chance.random() < 0.3 + claim / 20
        ]
        return [post(f"{name}{s}.{c}", f"u{s}", hours, assertion=f"{name}{c}") for s, c in pairs]

    def scores(events, status):
        verdicts = Stream(**settings).add(events).verdicts()
        return [verdict["scores"]["pem-multif"] for verdict in verdicts if verdict["status"] == status]

    old, new = claims("old", 0, 1), claims("new", 30, 2)
    assert scores(old + new, "active") == pytest.approx(scores(new, "active"), abs=1e-4)
    assert len(scores(old + new, "expired")) >= 7
