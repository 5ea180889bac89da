import json

import pytest

from streamtd.cli import feed
from streamtd.events.decoder import Decoder
from tests.harness.posts import follow, post


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


def seconds_sent(monkeypatch, events, speed):
    monkeypatch.setattr(feed, "time", clock := Clock())
    slices = feed.Pace(Decoder(), speed).slices([json.dumps(event).encode() for event in events])
    return [round(clock.now) for records in slices for _ in records]


def test_records_are_sent_at_a_multiple_of_their_own_pace(monkeypatch):
    events = [follow("a", "b"), post(0), post(1, hours=1), {"junk": 1}, post(2, hours=1), post(3, hours=4)]
    assert seconds_sent(monkeypatch, events, speed=360) == [0, 0, 10, 10, 10, 40]


@pytest.mark.parametrize("date", ["2099-01-01T00:00:00Z", "1970-01-01T00:00:00Z"])
@pytest.mark.parametrize("place", range(6))
def test_one_stray_date_holds_nothing_up(monkeypatch, date, place):
    events = [post(hour, hours=hour) for hour in range(5)]
    events.insert(place, post("stray") | {"created_at": date})
    sent = seconds_sent(monkeypatch, events, speed=3600)
    assert (len(sent), 3 <= sent[-1] <= 4) == (6, True)


@pytest.mark.parametrize("place", [0, 3, 50, 100])
def test_nor_do_several_in_a_row(monkeypatch, place):
    events = [post(hour, hours=hour) for hour in range(100)]
    events[place:place] = [post(f"stray-{number}", hours=9000) for number in range(5)]
    sent = seconds_sent(monkeypatch, events, speed=3600)
    assert (len(sent), 75 <= sent[-1] <= 99) == (105, True)
