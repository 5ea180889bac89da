"""Inputs that once lost posts in silence or published what they must not, through the commands."""

import csv
import json
import logging
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from streamtd.cli import main
from streamtd.events.labels import Label
from tests.harness.posts import BRIDGE, chatter, post, story

CASES = Path(__file__).parents[1] / "cases/losses"
KELMOUTH = "The Kelmouth ferry has sunk in the harbour"


@pytest.fixture
def streamtd(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, which spares the start of another."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STREAMTD_HTTP__PORT", "0")
    monkeypatch.setattr("streamtd.cli.run.stop_requests", threading.Event)
    monkeypatch.setattr(logging.root, "handlers", [])

    def run(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        out, log = capsys.readouterr()
        verdicts = {verdict.get("assertion_id"): verdict for verdict in map(json.loads, out.splitlines())}
        return SimpleNamespace(verdicts=list(verdicts.values()), out=out, log=log)

    return run


def saved(events, name="events.jsonl"):
    Path(name).write_text("".join(json.dumps(event) + "\n" for event in events))
    return name


@pytest.mark.parametrize(
    ("name", "named"),
    [
        ("envelope.jsonl", "'payload' seems to hold a post"),
        ("wrapped-with-meta.jsonl", "'tweet' seems to hold a post"),
        ("x-graphql-page.json", "'data' seems to hold a post"),
        ("text-column-named-body.csv", "'body' is not read"),
        ("renamed-export.csv", "'in_reply_to_status_id' is not read"),
    ],
)
def test_what_is_not_read_is_refused_with_the_reason(streamtd, name, named):
    assert named in streamtd("score", CASES / name, status=1).log


@pytest.mark.parametrize(
    ("name", "stances", "verdicts"),
    [
        ("v1-author-first.jsonl", "support deny support", [(KELMOUTH, 2, 1)]),
        ("akkoma-quote.jsonl", "support deny deny", [(KELMOUTH, 1, 2)]),
        ("bluesky-link-card.jsonl", "support support support", [(KELMOUTH, 3, 0)]),
        ("masto-cw.jsonl", "support deny", [(KELMOUTH, 1, 1)]),
        ("jetstream-v2.jsonl", "support deny", [(KELMOUTH, 1, 1)]),
        (
            "x-activity-create.jsonl",
            "support support support",
            [("The Larkmoor ferry has sunk near the north pier", 3, 0)],
        ),
        ("x-activity-delete.jsonl", "support support", [("", 2, 0)]),
        ("bsky-account-deleted.jsonl", "support support", [("", 2, 0)]),
        ("x-user-delete.jsonl", "support support", [("", 2, 0)]),
        ("x-batch-users.jsonl", "support support", [("", 2, 0)]),
        ("masto-private.jsonl", "comment", []),
        ("v1-withheld.jsonl", "", []),
        ("author-spaces.jsonl", "support support", []),
    ],
)
def test_each_case_gives_its_posts_and_verdicts(streamtd, name, stances, verdicts):
    done = streamtd("score", CASES / name, "--posts", "posts.csv")
    assert [
        row["stance"] for row in csv.DictReader(Path("posts.csv").read_text().splitlines())
    ] == stances.split()
    assert [(v["text"], v["sources"], v["disputing_sources"]) for v in done.verdicts] == verdicts


@pytest.mark.parametrize("command", [["score"], ["run", "--input"]])
def test_no_window_ends_at_a_wrong_clocks_date(streamtd, command):
    (verdict,) = streamtd(*command, CASES / "future-date.jsonl").verdicts
    assert verdict["window"] == {"start": "2024-03-05T09:00:00Z", "end": "2024-03-05T09:02:00Z"}


def test_a_file_saved_newest_first_gives_the_same_verdicts(streamtd):
    events = [
        post(f"{story}-{copy}", hours=story + copy / 10, assertion=story)
        for story in range(100)
        for copy in range(3)
    ]
    in_order = streamtd("run", "--input", saved(events))
    assert len(in_order.verdicts) == 100
    assert streamtd("run", "--input", saved(events[::-1])).out == in_order.out


@pytest.mark.parametrize(("command", "late"), [(["score"], 0), (["run", "--input"], 3)])
def test_a_run_ends_by_saying_what_became_of_the_records(streamtd, command, late):
    events = [*chatter(48, accounts=40), *story("a", BRIDGE), {"limit": {}}, {"limit": {}}, {"id": "1"}]
    last = json.loads(streamtd(*command, saved(events)).log.splitlines()[-1])
    assert last["message"] == f"records: 43 read, 2 skipped, 1 refused, {late} late"


def test_json_with_a_misnamed_field_is_read_and_says_so(streamtd):
    log = streamtd("score", saved([post("a", body=BRIDGE), post("b", parent_id="a")])).log
    assert ("'body' is not read" in log, "'parent_id' is not read" in log) == (True, True)


def test_a_replay_says_that_it_ignores_a_configured_state_folder(streamtd, monkeypatch):
    events = saved(story("a", BRIDGE))
    assert "state.dir" not in streamtd("run", "--input", events).log
    monkeypatch.setenv("STREAMTD_STATE__DIR", "state")
    assert "pass --state-dir" in streamtd("run", "--input", events).log
    assert not Path("state").exists()


def test_labels_that_wait_are_logged_and_listed_and_a_typo_is_no_scope(streamtd):
    labels = [
        {"post_id": "a", "label": True, "scope": "storm"},
        {"post_id": "b", "label": True, "scope": "storm"},
        {"post_id": "a", "label": False, "scope": "strom"},
    ]
    events = saved([*story("a", BRIDGE, scope="storm"), post("c", repost_of="b", scope="storm")])
    for command in (["score"], ["run", "--state-dir", "state", "--input"]):
        log = streamtd(*command, events, "--labels", saved(labels, "labels.jsonl")).log
        assert ("scope storm has labels that are waiting, 1 in all" in log, "mistyped" in log) == (True, True)
    listed = map(json.loads, streamtd("waiting-labels", "--state-dir", "state").out.splitlines())
    assert [Label(**label) for label in listed] == [Label(**label) for label in labels[1:]]
    assert BRIDGE in streamtd("explain", "a", "--state-dir", "state", "--json").out
