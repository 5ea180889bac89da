"""An edit replaces a post's text, and the post goes where the new text belongs."""

import itertools
import json
from pathlib import Path

import pytest

from tests.harness.posts import BRIDGE, FIRE, chatter, delete, edited, erase, post, story
from tests.harness.stream import Stream

REWORDED = "Breaking: the bridge on Harbour Road has collapsed into the river"
CORRECTED = "Correction: the bridge on Harbour Road has not collapsed into the river"
SHOWN = ("text", "sources", "independent_sources", "disputing_sources")


def standing(stream):
    return [tuple(verdict[name] for name in SHOWN) for verdict in stream.verdicts() if "text" in verdict]


def test_a_mastodon_post_that_is_edited_into_a_correction_denies():
    lines = (Path(__file__).parents[1] / "cases/losses/masto-edit.jsonl").read_text().splitlines()
    stream = Stream().add(list(map(json.loads, lines)))
    assert [stance for _, stance in stream.placed("1", "2")] == ["support", "deny"]
    assert stream.only(*SHOWN) == ("The Kelmouth ferry has sunk in the harbour", 1, 1, 1)


@pytest.mark.parametrize("keyed", [{}, {"assertion": "k"}], ids=["clustered", "keyed"])
@pytest.mark.parametrize("cold", [False, True])
def test_those_who_passed_on_the_old_words_still_claim_them_until_the_post_is_deleted(keyed, cold):
    first, *reposts = story("a", BRIDGE, **keyed)
    stream = Stream().add([first, *reposts, *chatter(30 * cold)])
    stream = stream.cool() if cold else stream
    assert stream.add([edited(first, CORRECTED)]).restart().only(*SHOWN) == (BRIDGE, 2, 0, 1)
    assert stream.cool().add([delete("a")]).only(*SHOWN) == ("", 2, 0, 0)
    assert b"Harbour" not in stream.save()


@pytest.mark.parametrize("withdrawal", [delete("a"), erase("by-a")], ids=["delete", "erase"])
def test_a_delete_reaches_every_version_wherever_it_has_gone(withdrawal):
    first, *reposts = story("a", BRIDGE)
    stream = Stream().add([first, *reposts, edited(first, FIRE), post("b", repost_of="a"), *chatter(30)])
    assert standing(stream) == [(BRIDGE, 2, 0, 0), (FIRE, 2, 1, 0)]
    assert standing(stream.cool().add([withdrawal])) == [("", 2, 0, 0), ("", 1, 0, 0)]
    assert not {b"Harbour", b"warehouse"} & set(stream.save().split())


def test_even_long_after_the_edit_on_an_assertion_that_lives_on():
    first, *reposts = story("a", BRIDGE)
    stream = Stream(window__retention="2d").add([first, *reposts, edited(first, FIRE)])
    for hours in range(20, 300, 20):
        stream.add([post(f"more-{hours}", hours=hours, repost_of="a-0"), *chatter(hours)])
    assert stream.only("text") == (BRIDGE,)
    assert stream.add([delete("a")]).only("text") == ("",)


def test_an_edit_under_a_producers_key_does_not_change_what_the_others_claim():
    first, *reposts = story("a", BRIDGE, assertion="k")
    assert Stream().add([first, *reposts, edited(first, FIRE)]).only("text", "sources") == (BRIDGE, 3)


def test_a_rewording_replaces_the_text_and_makes_no_second_witness():
    first, *reposts = story("a", f"{BRIDGE} xylophone")
    stream = Stream().add([first, *reposts])
    stream.verdicts()
    assert stream.add([edited(first, REWORDED)]).only(*SHOWN) == (REWORDED, 3, 1, 0)
    assert b"xylophone" not in stream.save()


def test_a_text_that_nobody_passed_on_goes_with_the_edit():
    first = post("a", text=BRIDGE)
    stream = Stream().add([first]).restart().add([edited(first, FIRE), post("b", repost_of="a")])
    assert standing(stream) == [(FIRE, 2, 1, 0)]
    assert b"Harbour" not in stream.save()


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_the_newest_version_wins_in_any_order(order):
    first = post("a", text=REWORDED)
    versions = [first, edited(first, FIRE, 1), edited(first, CORRECTED, 2)]
    stream = Stream().add(story("b", BRIDGE))
    for position in [*order, *order]:
        stream.add([versions[position]]).restart()
    assert standing(stream) == [(BRIDGE, 3, 1, 1)]


def test_a_reaction_is_read_again_too_even_while_it_waits_for_its_parent():
    denial, remark = post("x", text="This is fake", reply_to="a"), post("y", text="oh dear", reply_to="a")
    stream = Stream().add([remark, edited(remark, "Is this true? Source?"), *story("a", BRIDGE), denial])
    assert stream.only("disputing_sources") == (2,)
    assert stream.add([edited(denial, "Confirmed, I saw it myself")]).only(*SHOWN) == (BRIDGE, 4, 1, 1)
    assert b"fake" not in stream.save()


def test_nobody_edits_another_accounts_post_or_a_deleted_one():
    first, *reposts = story("a", BRIDGE)
    stream = Stream().add([first, *reposts, edited(first, CORRECTED, 5) | {"author": "mallory"}])
    assert stream.only(*SHOWN) == (BRIDGE, 3, 1, 0)
    assert stream.add([delete("a"), edited(first, REWORDED)]).only(*SHOWN) == ("", 2, 0, 0)


def test_a_label_stays_with_the_words_that_were_checked():
    first, *reposts = story("a", BRIDGE)
    stream = (
        Stream()
        .add([first, *reposts])
        .label(False, post_id="a")
        .add([edited(first, CORRECTED), *chatter(30)])
    )
    assert stream.only("verdict", "labelled") == ("likely_false", True)
    assert stream.cool().label(None, post_id="a").only("labelled") == (False,)


def test_one_that_could_mean_either_version_is_refused():
    first, *reposts = story("a", BRIDGE)
    stream = Stream().add([first, *reposts, edited(first, CORRECTED)]).label(False, post_id="a")
    assert stream.only("labelled") == (False,)
    assert ["edited" in refusal.reason for refusal in stream.refusals] == [True]
