"""Small inputs that once gave a wrong verdict, and others of the same kinds."""

import csv
import json
from pathlib import Path

import pytest

from tests.harness.posts import post
from tests.harness.stream import Stream
from tests.verdicts import relations

CASES = Path(__file__).parents[1] / "cases" / "verdicts"
with (CASES / "pairs.csv").open(encoding="utf-8") as file:
    PAIRS = [(row["form"], row["answer"], row["first"], row["second"]) for row in csv.DictReader(file)]

ALLOWED = {
    "same": {"support"},
    "affirm": {"support"},
    "denial": {"deny"},
    "deny": {"deny"},
    "doubt": {"doubt"},
    "comment": {"comment"},
    "different": {"apart"},
    "no denial": {"support", "comment", "apart"},
    "no witness": {"deny", "doubt", "apart"},
}


def played(name):
    return Stream().add(
        [json.loads(line) for line in (CASES / f"{name}.jsonl").read_text("utf-8").splitlines()]
    )


def relations_to_first(stream, *ids):
    (first, _), *others = stream.placed("1", *ids)
    return [stance if key == first else "apart" for key, stance in others]


def about(stream, word):
    (verdict,) = (verdict for verdict in stream.verdicts() if word in verdict["text"])
    return verdict


@pytest.mark.parametrize(("form", "answer", "first", "second"), PAIRS + relations.ALL)
def test_how_two_posts_relate(form, answer, first, second):
    parent = {"reply": {"reply_to": "1"}, "quote": {"quote_of": "1"}, "post": {}}[form]
    stream = Stream().add([post(1, text=first), post(2, text=second, **parent)])
    assert relations_to_first(stream, "2")[0] in ALLOWED[answer]


def test_questions_of_sympathy_dispute_nothing():
    bridge = about(played("sympathy"), "bridge")
    assert (bridge["disputing_sources"], bridge["verdict"]) == (0, "unverified")


@pytest.mark.parametrize(
    ("name", "word", "critics"), [("two-strangers", "bridge", 2), ("pile-on", "ferry", 20)]
)
def test_strangers_do_not_outvote_witnesses(name, word, critics):
    verdict = about(played(name), word)
    assert (verdict["disputing_sources"], verdict["verdict"]) == (critics, "unverified")
    assert verdict["probability"] > 0.2


def test_defending_a_claim_is_not_denying_it():
    assert relations_to_first(played("defending"), *"2345") == ["doubt", "support", "comment", "comment"]


def test_a_wrong_detail_does_not_make_the_event_false():
    stream = played("added-detail").add([post(3, repost_of="1")]).label(False, post_id="2")
    assert about(stream, "62")["verdict"] == "likely_false"
    assert about(stream, "Sad news")["verdict"] == "unverified"


def test_a_negation_in_a_side_clause_denies_nothing():
    stream = played("side-clause").label(False, post_id="2")
    assert relations_to_first(stream, "2") == ["support"]
    assert stream.only("verdict", "probability") == ("likely_false", 0.01)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("debunks-en", ["deny"] * 2),
        ("denials-de", ["deny"] * 4),
        ("portuguese-no", ["support"] * 2),
        ("german-die", ["support"] * 2),
        ("shared-footer", ["apart"]),
    ],
)
def test_how_later_posts_stand_to_the_first(name, expected):
    assert relations_to_first(played(name), *"2345"[: len(expected)]) == expected
