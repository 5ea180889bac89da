"""Event time: expiry, revival, lateness, stray dates, uneven partitions and the size cap."""

import random

import pytest

from streamtd.verdicts import change_log
from streamtd.window.batch import Drained
from tests.harness.posts import BRIDGE, chatter, follow, post, story
from tests.harness.stream import NOW, Stream


def statuses(stream):
    stream.verdicts()
    return [verdict["status"] for verdict in stream.history]


def test_an_assertion_is_scored_before_it_expires_and_a_late_reaction_revives_it():
    stream = Stream().add([*story("a", BRIDGE), *chatter(30)])
    assert statuses(stream) == ["active", "expired"]
    stream.restart().add([post("late", hours=31, repost_of="a-1")])
    assert stream.only("status", "revision", "sources", "text") == ("active", 3, 1, BRIDGE)
    assert stream.add(chatter(60)).only("status", "sources") == ("expired", 4)


def test_a_post_that_arrives_during_a_round_is_not_expired_by_it():
    stream = Stream().add(chatter(0))
    round_ = stream.scope.begin_round()
    stream.add([*story("a", BRIDGE), *chatter(30)])
    round_.fit_headline()
    stream.scope.finish_round(round_, "live")
    assert statuses(stream) == ["active", "expired"]


def test_past_its_retention_an_assertion_is_forgotten_and_its_revisions_still_only_grow():
    stream = Stream(window__retention="2d").add(
        [*story("a", BRIDGE, assertion="k"), *chatter(30), *chatter(200)]
    )
    stream.add([post("late", hours=200, repost_of="a")])
    assert stream.only("status", "revision") == ("expired", 2)
    assert b"Harbour" not in stream.save()
    stream.restart().add(story("b", BRIDGE, hours=200, assertion="k"))
    assert stream.only("status", "revision", "sources") == ("active", 3, 3)


def stories(count):
    return [event for n in range(count) for event in story(f"s{n}", None, 2, n / 5, assertion=f"{n}")]


def without_window(stream):
    return {verdict["assertion_id"]: verdict | {"window": None} for verdict in stream.verdicts()}


@pytest.mark.parametrize("date", ["2099-01-01T00:00:00Z", "1970-01-01T00:00:00Z", "2014-10-24T00:00:00Z"])
@pytest.mark.parametrize(
    "places",
    [[0] * 3, [1] * 15, [9] * 5, [150] * 15, [300] * 15, range(0, 300, 3)],
    ids=["first", "second", "early", "midway", "last", "scattered"],
)
def test_stray_dates_move_and_evict_nothing_however_they_are_spread(date, places):
    events = stories(100)
    for number, place in reversed(list(enumerate(places))):
        events.insert(place, post(f"stray-{number}") | {"created_at": date})
    disturbed = Stream().add(events)
    assert without_window(disturbed) == without_window(Stream().add(stories(100)))
    assert all("2014-10-22T19" < verdict["window"]["end"] < "2014-10-22T20" for verdict in disturbed.history)


def test_nor_do_any_number_from_one_account():
    strays = [post(f"stray-{number}", "stray", hours=500) for number in range(100)]
    stream = Stream().add([*stories(10), *strays, *story("a", BRIDGE, hours=2)])
    assert statuses(stream) == ["active"] * 11


def test_time_leaps_even_while_some_accounts_clocks_are_stuck():
    later = [post(number, hours=0 if number % 5 == 0 else 50) for number in range(40)]
    assert Stream().add([*story("a", BRIDGE), *chatter(0), *later]).only("status") == ("expired",)


def test_three_accounts_move_a_clock_that_keeps_up_with_the_wall_clock():
    def posts(count, hours_ago):
        return [post(f"{hours_ago}-{n}") | {"created_at": NOW - hours_ago * 3_600_000} for n in range(count)]

    assert Stream().add([*posts(16, 20), *posts(3, 0)]).scope.window.clock.watermark == NOW


def test_no_number_of_accounts_can_move_the_clock_into_the_future():
    future = [post(f"future-{number}") | {"created_at": "2099-01-01T00:00:00Z"} for number in range(50)]
    assert Stream().add([*story("a", BRIDGE), *future]).only("status") == ("active",)


def test_a_post_older_than_the_window_is_late_but_its_reposts_in_the_window_count():
    stream = Stream().add([*chatter(48), *story("a", BRIDGE)])
    assert (stream.counts["late"], stream.verdicts()) == (3, [])
    stream.add([post(name, hours=48, repost_of="a") for name in "xy"])
    assert stream.only("text", "sources") == (BRIDGE, 2)


def test_years_over_six_partitions_that_drain_unevenly_lose_nothing():
    events = [
        event
        for day in range(0, 1000, 5)
        for event in story(f"s{day}", None, 11, day * 24, assertion=f"{day}")
    ]
    queues, chance, stream = [events[lane::6] for lane in range(6)], random.Random(1), Stream()
    while any(queues):
        lane, size = chance.randrange(6), chance.randint(1, 150)
        taken, queues[lane] = queues[lane][:size], queues[lane][size:]
        stream.add(taken, [lane] * len(taken), lane_count=6).round()
    assert +stream.counts == {"accepted": len(events)}
    assert [verdict["sources"] for verdict in stream.verdicts()] == [12] * 200
    first = {verdict["assertion_id"]: verdict["status"] for verdict in reversed(stream.history)}
    assert set(first.values()) == {"active"}


def test_a_silent_partition_holds_the_watermark_only_until_it_is_known_to_be_drained():
    stream = Stream().add([*story("a", BRIDGE), *chatter(30)], lane_count=2)
    for lanes, seconds, status in [
        ([0], 0, "active"),
        ([0], 60, "active"),
        ([1], 61, "active"),
        ([1], 62, "active"),
    ]:
        stream.scope.note_drained(Drained(lanes, NOW + seconds * 1000))
        assert stream.only("status") == (status,)
    stream.scope.note_drained(Drained([1], NOW + 63_000))
    assert stream.only("status") == ("expired",)


def test_at_the_cap_the_oldest_expire_early_and_the_window_shows_it():
    stream = Stream(window__max_events=100)
    stream.add(
        [
            event
            for number in range(50)
            for event in story(f"s{number}", None, 4, number / 10, assertion=f"{number}")
        ]
    )
    verdicts = stream.verdicts()
    window = stream.scope.window
    assert window.sizes[0] + stream.counts["expired_early"] == 250
    assert window.sizes[0] <= 100
    assert [verdict["sources"] for verdict in verdicts] == [5] * 50
    assert (verdicts[0]["status"], verdicts[-1]["status"]) == ("expired", "active")
    assert verdicts[-1]["window"]["start"] > "2014-10-22T02"


def test_waiting_orphans_and_follows_are_bounded_too():
    stream = Stream(window__max_events=100)
    stream.add(
        [event for n in range(1000) for event in (post(n, repost_of=f"gone-{n}"), follow(f"a{n}", f"b{n}"))]
    )
    assert stream.scope.window.held_rows <= 102
    assert len(stream.save()) < 20_000


def test_state_stays_flat_over_forty_windows_of_new_accounts_and_texts(monkeypatch):
    monkeypatch.setattr(change_log, "_KEPT", 5)
    stream, chance, sizes = Stream(window__length="1h", window__retention="1h"), random.Random(0), []
    for hour in range(40):
        for number in range(70):  # Enough to fill the memory of labels early on.
            text = " ".join("".join(chance.choices("bcdfgklmprstaeiou", k=7)) for _ in range(7))
            name, time = f"{hour:02}.{number:02}", hour + number / 70
            stream.add([*story(name, text, 2, time), follow(f"f{name}", f"by-{name}")]).label(
                True, post_id=name
            )
        stream.round()
        sizes.append(len(stream.save()))
    assert max(sizes[30:]) < 1.15 * max(sizes[15:25])
