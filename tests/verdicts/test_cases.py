"""Small inputs that once gave a wrong verdict, and others of the same kinds."""

import csv
import json
from pathlib import Path

import pytest

from tests.harness.posts import BRIDGE, post, story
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


def test_a_debunk_is_not_condemned_by_those_who_spread_the_rumour():
    calm = [event for n in range(30) for event in story(f"calm-{n}", None, 20, assertion=f"calm-{n}")]
    spreaders = [
        post(f"spread-{n}", f"by-calm-{n}", text=f"{BRIDGE} {'!' * n} omg{n % 2 * ' wow'}{n * ' so sad'}")
        for n in range(25)
    ]
    verdict = about(Stream().add([*calm, post(1, text=f"Hoax: {BRIDGE}"), *spreaders]), "Hoax")
    assert (verdict["disputing_sources"], verdict["verdict"]) == (25, "unverified")


@pytest.mark.parametrize("algorithm", ["calibrated-multif", "voting"])
def test_chatter_is_counted_and_listed_but_decided_only_by_a_label(algorithm):
    stream = Stream(estimation__algorithm=algorithm).add(
        story("a", "So scared about this hurricane tonight", 9)
    )
    assert stream.only("sources", "verdict") == (10, "unverified")
    assert stream.only()["claim"] < 0.5
    assert stream.label(True, post_id="a").only("claim", "verdict") == (1, "likely_true")


@pytest.mark.parametrize(
    ("fields", "is_claim"),
    [
        ({"text": BRIDGE}, True),
        ({"text": "Garlic water cures the new flu overnight"}, True),
        ({"text": "Il ponte di Altavilla è crollato stamattina"}, True),
        ({"text": "สะพานข้ามแม่น้ำเจ้าพระยาถล่มเมื่อเช้านี้"}, True),
        ({"text": "lol so tired", "assertion": "keyed"}, True),
        ({"media": True}, True),
        ({"text": "Praying for everyone in Kelmouth tonight"}, False),
        ({"text": "The mayor should resign"}, False),
        ({"text": "This storm is ruining my weekend lol"}, False),
        ({"text": "Has the bridge on Harbour Road collapsed?"}, False),
        ({"text": "¿Se ha caído el puente de Valdemar?"}, False),
    ],
)
def test_what_counts_as_a_claim(fields, is_claim):
    assert (Stream().add([post(1, **fields), post(2, repost_of="1")]).only()["claim"] >= 0.5) == is_claim


@pytest.mark.parametrize(("tag", "stance"), [("es", "deny"), ("pt-BR", "support")])
def test_the_platforms_tag_settles_a_text_that_could_be_in_either_language(tag, stance):
    stream = Stream().add(
        [post(1, text="Metro circula centro", lang=tag), post(2, text="Metro no circula centro", lang=tag)]
    )
    assert relations_to_first(stream, "2") == [stance]


def test_a_tag_that_the_words_plainly_contradict_is_overruled():
    stream = Stream().add([post(1, text=BRIDGE), post(2, text="This is a hoax", reply_to="1", lang="ht")])
    assert relations_to_first(stream, "2") == ["deny"]
