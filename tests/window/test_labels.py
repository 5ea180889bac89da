from tests.harness.posts import BRIDGE, FIRE, chatter, post, story
from tests.harness.stream import Stream


def by_the_same_crowd(name, text, hours=0):
    reposts = [post(f"{name}-{n}", f"crowd-{n}", hours, repost_of=name) for n in range(8)]
    return [post(name, "leader", hours, text), *reposts]


def probability_of(stream, text):
    return next(verdict["probability"] for verdict in stream.verdicts() if verdict["text"] == text)


def test_a_label_decides_survives_a_restart_and_can_be_withdrawn():
    stream = Stream().add(story("a", BRIDGE))
    unlabelled = stream.only("probability", "verdict", "labelled")
    identifier = stream.only()["assertion_id"]
    assert stream.label(False, assertion_id=identifier).only("verdict", "labelled") == ("likely_false", True)
    assert stream.restart().add([post("more", repost_of="a")]).only("verdict", "sources") == (
        "likely_false",
        4,
    )
    assert stream.label(None, assertion_id=identifier).only("verdict", "labelled") == unlabelled[1:]


def test_a_label_waits_for_its_post_and_the_latest_one_holds():
    stream = Stream().label(True, post_id="a-1").label(False, post_id="a").restart().add(story("a", BRIDGE))
    assert stream.only("verdict") == ("likely_false",)
    assert stream.label(True, post_id="a-1").only("verdict") == ("likely_true",)


def test_a_label_on_a_denial_counts_inverted_and_one_on_a_comment_is_refused():
    replies = [post("no", text="This is fake", reply_to="a"), post("hm", text="oh dear", reply_to="a")]
    stream = Stream().add([*story("a", BRIDGE), *replies])
    assert stream.label(True, post_id="no").label(True, post_id="hm").only("verdict") == ("likely_false",)
    (refusal,) = stream.refusals
    assert refusal.label == {"post_id": "hm", "label": True}
    assert "comment" in refusal.reason


def test_a_late_label_republishes_an_expired_assertion_and_reaches_its_supporters_other_claims():
    stream = Stream().add([*by_the_same_crowd("a", BRIDGE), *chatter(30)])
    stream.verdicts()
    before = probability_of(stream.add(by_the_same_crowd("b", FIRE, hours=7 * 24)), FIRE)
    expired, active = stream.restart().label(False, post_id="a").verdicts()
    assert (expired["status"], expired["verdict"]) == ("expired", "likely_false")
    assert active["probability"] < before - 0.03


def test_a_record_outlives_the_assertion_that_it_came_from():
    def after(label):
        stream = Stream(window__retention="5d").add(by_the_same_crowd("a", BRIDGE)).label(label, post_id="a")
        stream.add(chatter(10 * 24)).round()
        assert b"Harbour" not in stream.save()
        return probability_of(stream.restart().add(by_the_same_crowd("b", FIRE, hours=10 * 24)), FIRE)

    assert after(True) > after(False) + 0.05


def test_a_label_on_a_source_moves_what_it_claims():
    def after(label):
        return probability_of(
            Stream().add(by_the_same_crowd("a", BRIDGE)).label(label, source="leader"), BRIDGE
        )

    assert after(True) > after(None) > after(False)
