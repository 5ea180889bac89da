"""Who counts as a witness, and for what."""

import itertools

import pytest

from tests.harness.posts import BRIDGE, FIRE, chatter, delete, follow, post, story
from tests.harness.stream import Stream

REWORDED = "Breaking: the bridge on Harbour Road has collapsed into the river"
DENIAL = "The bridge on Harbour Road has not collapsed into the river"
COUNTS = ("sources", "independent_sources", "disputing_sources")


def tweet_v2(identifier, author, text, **fields):
    return {
        "data": {
            "id": identifier,
            "author_id": author,
            "text": text,
            "created_at": "2014-10-22T00:00:00Z",
            **fields,
        }
    }


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_chain_of_reposts_joins_its_original_in_any_order(order):
    chain = [post(1, text=BRIDGE, media=True), post(2, repost_of="1"), post(3, repost_of="2")]
    verdict = Stream().add([chain[position] for position in order]).only()
    assert (verdict["text"], verdict["sources"], verdict["independent_sources"]) == (BRIDGE, 3, 1)
    assert verdict["features"] == {"url": False, "image": True, "multi_source": False}


def test_a_very_long_chain_that_arrives_backwards_is_released():
    chain = [post(number, repost_of=str(number - 1)) for number in range(5000, 0, -1)]
    assert Stream().add([*chain, post(0, text=BRIDGE)]).only("sources") == (5001,)


def test_posts_that_name_each_other_as_parent_state_nothing():
    stream = Stream().add([post(1, reply_to="2"), post(2, reply_to="1")])
    assert stream.verdicts() == []


def test_one_account_gets_no_verdict_until_another_reacts():
    stream = Stream().add([post(1, "ann", text=BRIDGE), post(2, "ann", repost_of="1")])
    assert stream.verdicts() == []
    assert stream.add([post(3, text="oh dear", reply_to="1")]).only(*COUNTS) == (1, 1, 0)


def test_stances_compose_down_a_thread():
    thread = {
        "support": [
            post("claim", text=BRIDGE),
            post("quote", text="stay safe everyone", quote_of="claim"),
            post("affirms", text="Confirmed, I saw it myself", reply_to="claim"),
        ],
        "deny": [
            post("denial", text="This is fake", reply_to="claim"),
            post("relayed", repost_of="denial"),
            post("negates", text=DENIAL, quote_of="claim"),
            post("apart", text=DENIAL),
        ],
        "doubt": [post("asks", text="Is this true? Source?", reply_to="claim")],
        "comment": [
            post("remark", text="oh dear", reply_to="claim"),
            post("counter", text="That is false", reply_to="denial"),
        ],
    }
    stream = Stream().add([event for events in thread.values() for event in events])
    for stance, events in thread.items():
        assert [found for _, found in stream.placed(*(event["id"] for event in events))] == [stance] * len(
            events
        )
    assert stream.only(*COUNTS) == (3, 1, 5)


def test_pasted_text_is_one_independent_source_and_a_rewording_is_another():
    stream = Stream().add([post(number, text=f"{BRIDGE} https://t.co/{number}") for number in range(20)])
    assert stream.only(*COUNTS) == (20, 1, 0)
    assert stream.add([post("own", text=REWORDED)]).only(*COUNTS) == (21, 2, 0)


def test_a_retweet_known_only_by_its_text_is_no_witness_and_takes_nothing_from_the_original():
    stream = Stream().add([post(1, text=f"RT @news: {BRIDGE}"), post(2, text=f"RT @news: {REWORDED}")])
    assert stream.only(*COUNTS) == (2, 0, 0)
    assert stream.add([post(3, text=BRIDGE)]).only(*COUNTS) == (3, 1, 0)


def test_retweets_of_a_missing_original_stand_in_for_it_until_it_comes():
    reference = {"referenced_tweets": [{"type": "retweeted", "id": "9"}]}
    clipped = [tweet_v2(name, name, f"RT @news: {BRIDGE[:45]}…", **reference) for name in ("11", "12")]
    stream = Stream().add(clipped)
    assert stream.only(*COUNTS) == (2, 0, 0)
    assert stream.add([tweet_v2("9", "90", BRIDGE)]).only("text", *COUNTS) == (BRIDGE, 3, 1, 0)


def test_stating_it_after_someone_you_follow_is_dependent():
    events = [follow("bob", "ann"), post(1, "ann", 0, BRIDGE), post(2, "bob", 1, REWORDED)]
    assert Stream().add(events).only(*COUNTS) == (2, 1, 0)
    assert Stream().add([follow("ann", "bob"), *events[1:]]).only(*COUNTS) == (2, 2, 0)


def test_an_edit_is_no_second_witness_and_deleting_it_deletes_the_post():
    edit = tweet_v2("2", "70", REWORDED, edit_history_tweet_ids=["1", "2"])
    stream = Stream().add([tweet_v2("1", "70", BRIDGE), edit, edit, post(3, repost_of="2")])
    assert stream.only(*COUNTS) == (2, 1, 0)
    assert stream.add([delete(2)]).only("text", *COUNTS) == ("", 1, 0, 0)


def test_a_producers_key_groups_posts_whatever_they_say():
    events = [post(1, text=BRIDGE, assertion="1"), post(2, text=FIRE, assertion="1"), post(3, assertion="1")]
    events += [post(4, text="This is fake", reply_to="unknown", assertion="1")]
    assert Stream().add(events).only("text", *COUNTS) == (BRIDGE, 3, 3, 1)


def test_thin_texts_corroborate_nothing():
    stream = Stream().add([post(number, text="wow") for number in range(10)])
    assert stream.verdicts() == []
    assert stream.placed("1") == [(0, "comment")]


def test_ids_that_a_double_cannot_tell_apart_stay_distinct():
    first, second = 9007199254740992, 9007199254740993
    events = [post(first, text=BRIDGE) | {"id": first}, post(second, text=FIRE) | {"id": second}]
    stream = Stream().add(events).restart().add([post(1, repost_of=first), post(2, repost_of=second)])
    assert sorted(verdict["text"] for verdict in stream.verdicts()) == [FIRE, BRIDGE]


def test_a_deleted_post_stops_counting_and_its_text_goes():
    events = [post(1, text=f"{BRIDGE} xylophone"), post(2, text=REWORDED), post(3, repost_of="2")]
    stream = Stream().add(events)
    assert stream.only("text", "sources") == (f"{BRIDGE} xylophone", 3)
    assert b"xylophone" in stream.save()
    assert stream.add([delete(1), events[0]]).only("text", "sources") == (REWORDED, 2)
    assert b"xylophone" not in stream.save()
    assert stream.restart().add(events).only("text", "sources") == (REWORDED, 2)


def test_a_delete_may_come_first_or_name_a_stranger():
    stream = Stream().add([delete("a-0"), delete("nobody"), *story("a", BRIDGE)])
    assert stream.only("sources") == (2,)


@pytest.mark.parametrize("hours_later", [0, 48])
def test_an_assertion_with_no_post_left_gets_a_tombstone(hours_later):
    stream = Stream().add([*story("a", BRIDGE), *chatter(hours_later)])
    revision = stream.only()["revision"]
    stream.add([delete(name) for name in ("a", "a-0", "a-1")])
    assert stream.only("status", "revision") == ("deleted", revision + 1)
    assert b"Harbour" not in stream.save()


def test_a_resend_changes_nothing():
    events = [*story("a", BRIDGE), post("no", text="This is fake", reply_to="a"), follow("x", "y")]
    stream = Stream().add(events)
    before = stream.verdicts()
    assert stream.add(events).verdicts() == before
    assert +stream.counts == {"accepted": 5, "duplicate": 5}


def test_a_merge_loses_no_evidence_and_turns_an_opposite_around():
    stream = Stream().add([*story("a", BRIDGE), *story("b", FIRE, reposts=3)])
    stream.verdicts()
    (bridge, _), (fire, _) = stream.placed("a", "b")
    round_ = stream.scope.begin_round()
    round_.fit_headline()
    round_.merges = [(fire, bridge, True)]
    stream.scope.finish_round(round_, "live")
    survivor, merged = stream.restart().add([post("late", text=FIRE)]).label(True, post_id="b").verdicts()
    assert (merged["status"], merged["merged_into"]) == ("merged", survivor["assertion_id"])
    assert [survivor[name] for name in ("text", "verdict", *COUNTS)] == [BRIDGE, "likely_false", 3, 1, 5]
