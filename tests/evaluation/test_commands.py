"""`simulate` and `evaluate`, as a user runs them."""

import csv
import gzip
import json
from types import SimpleNamespace

import numpy as np
import pytest

from streamtd.cli import main
from streamtd.estimators.catalogue import ALGORITHMS
from streamtd.evaluation.answers import label_draws


@pytest.fixture
def streamtd(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command):
        try:
            code = main(command.split())
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    assert run("simulate --events 4000 --out events --truth truth").code == 0
    return run


@pytest.fixture
def evaluate(streamtd):
    def run(flags):
        done = streamtd(f"evaluate events --truth truth --json {flags}")
        assert done.code == 0, done.err
        return {row["estimator"]: row for row in map(json.loads, done.out.splitlines())}

    return run


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def write_stream(folder, posts, answers):
    """Posts are (id, author, minute, other fields)."""
    events = [
        {"id": post, "author": author, "created_at": 1_600_000_000 + 60 * minute, **fields}
        for post, author, minute, fields in posts
    ]
    (folder / "events").write_text("".join(json.dumps(event) + "\n" for event in events))
    (folder / "truth").write_text("post_id,label\n" + "".join(f"{post},{label}\n" for post, label in answers))


def test_simulate_writes_the_same_stream_anywhere(streamtd, tmp_path):
    streamtd("simulate --events 4000 --out events.gz")
    written = (tmp_path / "events").read_text()
    assert streamtd("simulate --events 4000").out == written and written.count("\n") == 4000
    assert gzip.decompress((tmp_path / "events.gz").read_bytes()).decode() == written


def test_each_simulated_story_is_one_assertion(streamtd, tmp_path):
    streamtd("score events --posts posts")
    assertion_of = {row["post_id"]: row["assertion_id"] for row in table(tmp_path / "posts")}
    stories = [assertion_of[row["post_id"]] for row in table(tmp_path / "truth")]
    assert len(set(stories)) == len(stories)
    assert len(set(assertion_of.values())) < 1.1 * len(stories)


@pytest.mark.parametrize("share", [0, 0.3])
@pytest.mark.parametrize("algorithm", ["calibrated-multif", "pem-multif"])
def test_figures_are_those_of_score(streamtd, evaluate, tmp_path, algorithm, share):
    answers = np.array([(row["post_id"], row["label"]) for row in table(tmp_path / "truth")])
    [given] = label_draws(len(answers), share, draws=1)
    (tmp_path / "labels").write_text(
        "post_id,label\n" + "".join(",".join(row) + "\n" for row in answers[given])
    )
    scored = streamtd(f"score events --algorithm {algorithm} --labels labels --posts posts").out
    verdicts = {verdict["assertion_id"]: verdict for verdict in map(json.loads, scored.splitlines())}
    posts = {row["post_id"]: verdicts.get(row["assertion_id"], {}) for row in table(tmp_path / "posts")}
    errors = [posts[post].get("probability", 0.5) - (label == "true") for post, label in answers[~given]]
    decided = [posts[post].get("verdict", "unverified") != "unverified" for post, _ in answers[~given]]

    row = evaluate(f"--algorithm {algorithm} --label-share {share} --draws 1")[algorithm]
    assert row["scored"] == len(errors)
    assert row["brier"] == pytest.approx(np.mean(np.square(errors)), abs=1e-3)
    assert row["decided"] == pytest.approx(np.mean(decided))


def test_the_table_has_every_estimator_that_can_run(streamtd, evaluate):
    lines = streamtd("evaluate events --truth truth").out.splitlines()
    assert [line.split("  ")[0] for line in lines[1:]] == [
        *(n for n in ALGORITHMS if n != "neural"),
        "always true",
    ]
    assert "neural" in evaluate("--label-share 10% --draws 1")


def test_a_post_in_a_labelled_assertion_is_not_scored(evaluate, tmp_path):
    posts = [(f"p{n}", f"u{n}", n, {"assertion": f"story{n // 5}"}) for n in range(10)]
    write_stream(tmp_path, posts, [(post[0], "true") for post in posts])
    assert evaluate("--algorithm voting --label-share 0.1")["voting"]["scored"] == 5


def test_a_denial_is_scored_inverted_and_no_verdict_as_a_half(evaluate, tmp_path):
    posts = [
        ("claim", "a", 0, {"text": "The north bridge in Elmford has collapsed"}),
        ("denial", "b", 1, {"reply_to": "claim", "text": "This is fake news"}),
        ("alone", "c", 2, {"text": "Schools across Harwick will close on Monday"}),
    ]
    write_stream(tmp_path, posts, [("denial", "false"), ("alone", "true"), ("absent", "true")])
    row = evaluate("--algorithm voting")["voting"]
    assert (row["scored"], row["accuracy"], row["brier"], row["decided"]) == (2, 1, 0.125, 0.5)


def test_time_order_hides_later_posts(evaluate, tmp_path):
    # In hindsight the second story has more votes. When the first is judged, it has the most.
    early = [(f"early{n}", f"u{n}", n, {"assertion": "early"}) for n in range(2)]
    late = [(f"late{n}", f"u{n}", 10 + n, {"assertion": "late"}) for n in range(8)]
    write_stream(tmp_path, late + early, [("late0", "true"), ("early0", "true")])
    assert evaluate("--algorithm voting")["voting"]["accuracy"] == 0.5
    assert evaluate("--algorithm voting --time-ordered")["voting"]["accuracy"] == 1


def test_time_order_gives_only_earlier_labels(evaluate, tmp_path):
    posts = [(f"p{n}", f"u{n % 2}", n, {"assertion": f"story{n // 2}"}) for n in range(8)]
    write_stream(tmp_path, posts, [(f"p{n}", "false") for n in range(0, 8, 2)])
    row = evaluate("--algorithm neural --time-ordered --label-share 1")["neural"]
    assert (row["scored"], row["accuracy"], row["decided"]) == (
        4,
        0.75,
        0.75,
    )  # The first has none to learn from.


def test_scopes_are_scored_apart(streamtd, evaluate, tmp_path):
    streamtd("simulate --events 3000 --scopes 3 --attack paste --out events --truth truth")
    answers = table(tmp_path / "truth")
    assert [row["attacked"] for row in answers].count("true") == 1
    for flags in ("", "--time-ordered"):
        assert evaluate(f"--algorithm cem {flags}")["cem"]["scored"] == len(answers)


def test_a_sweep_varies_the_estimators_that_read_the_option(evaluate):
    rows = evaluate("--algorithm em-multif,pem-multif,cem --sweep alpha=1,0.01 --sweep lambda=0.2")
    assert list(rows) == [
        "em-multif",
        "pem-multif alpha=1",
        "pem-multif alpha=0.01",
        "cem lam=0.2",
        "always true",
    ]
    assert (
        rows["em-multif"]["brier"]
        == rows["pem-multif alpha=1"]["brier"]
        != rows["pem-multif alpha=0.01"]["brier"]
    )


def test_plots_are_written(evaluate, tmp_path):
    pytest.importorskip("matplotlib")
    evaluate("--algorithm voting,cem --plots charts")
    for name in ("calibration", "reactions"):
        assert (tmp_path / "charts" / f"{name}.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("simulate --events -1", "events"),
        ("simulate --truth -", "separate"),
        ("simulate --out missing/events --truth answers", "missing/events"),
        ("simulate --rate fast", "rate"),
        ("simulate --truth missing/truth", "missing/truth"),
        ("evaluate events --truth missing", "missing"),
        ("evaluate events --truth truth --algorithm pem", "unknown algorithm"),
        ("evaluate events --truth truth --algorithm neural", "--label-share"),
        ("evaluate events --truth truth --algorithm cem --label-share 1", "no answer is left"),
        ("evaluate events --truth truth --label-share 2", "from 0 to 1"),
        ("evaluate events --truth truth --sweep alpha=7", "alpha"),
        ("evaluate events --truth truth --sweep beta=1", "can't be swept"),
        ("evaluate events --truth truth --algorithm cem --sweep alpha=1", "reads alpha"),
    ],
)
def test_a_mistake_gets_one_line(streamtd, command, message):
    done = streamtd(command)
    assert done.code and not done.out and message in done.err and done.err.count("\n") == 1
