import json
import random

import pytest

from streamtd.backends.files import read_records
from streamtd.backends.files.order import oldest_first
from streamtd.core.errors import UserError
from streamtd.events.decoder import Decoder
from streamtd.events.limits import Limits
from tests.harness.posts import delete, follow, post

POSTS = [post(hour, hours=hour) for hour in range(300)]


def reread(tmp_path, events, found, chunk=100):
    (tmp_path / "events").write_text(
        events if isinstance(events, str) else "\n".join(map(json.dumps, events))
    )
    for part in oldest_first(read_records(tmp_path / "events", Limits(), chunk), Decoder()):
        found += zip(map(json.loads, part.records), part.lines, strict=True)
    return [event for event, _ in found]


@pytest.mark.parametrize(
    "events",
    [
        POSTS[::-1],
        [event for page in range(290, -1, -10) for event in POSTS[page : page + 10]],
        random.Random(0).sample(POSTS, len(POSTS)),
    ],
    ids=["reversed", "pages newest first", "shuffled"],
)
def test_a_file_that_keeps_going_back_is_sorted_and_keeps_its_line_numbers(tmp_path, events):
    assert reread(tmp_path, events, found := []) == POSTS
    assert all(events[line - 1] == event for event, line in found)


def test_follows_come_first_and_deletes_last(tmp_path):
    assert reread(tmp_path, [delete(5), *POSTS[::-1], follow("a", "b")], []) == [
        follow("a", "b"),
        *POSTS,
        delete(5),
    ]


@pytest.mark.parametrize(
    "events",
    [
        [],
        [follow("a", "b")],
        [post("stray", hours=9000), *POSTS[50:80], *POSTS[:3], delete(60), *POSTS[80:]],
        [
            event | {"scope": str(hour // 50)}
            for start in (250, 100, 0)
            for hour, event in enumerate(POSTS[start:][:50], start)
        ],
    ],
    ids=["empty", "undated", "strays and stragglers", "scopes with clocks of their own"],
)
def test_any_other_file_keeps_its_order(tmp_path, events):
    assert reread(tmp_path, events, [], chunk=1000) == events


def test_an_edit_is_sorted_by_when_it_was_made_unless_it_is_the_oldest_version(tmp_path):
    def edit(hour, edited):
        return POSTS[hour] | {"edited_at": POSTS[edited]["created_at"]}

    in_order = [*POSTS[:5], edit(5, 200), *POSTS[6:100], edit(7, 99), *POSTS[100:], edit(5, 299)]
    newest_first = in_order[::-1]
    edits_last = sorted(newest_first, key=lambda event: "edited_at" in event)
    assert reread(tmp_path, edits_last, []) == in_order


def test_a_run_of_late_edits_is_no_reason_to_sort(tmp_path):
    edits = [
        event | {"edited_at": post(0, hours=300 + n)["created_at"]} for n, event in enumerate(POSTS[::-1])
    ]
    events = [*POSTS, follow("a", "b"), *edits]
    assert reread(tmp_path, events, [], chunk=1000) == events


def test_what_came_before_damage_is_still_read(tmp_path):
    with pytest.raises(UserError, match="truncated"):
        reread(tmp_path, json.dumps(POSTS[::-1])[:-20], found := [])
    assert [event for event, _ in found] == POSTS[1:]
