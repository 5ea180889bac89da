"""Accuracy on public data, from the events through the pipeline: python -m benchmarks.accuracy --data PATH

PATH holds a folder for each set, with event files and `truth.csv`, and `crisis/` and `panels/`. The tables are
Markdown. It exits 1 if the default estimator's decided verdicts are too often wrong anywhere.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from scipy import sparse

import streamtd
from benchmarks.tables import print_header, print_row
from streamtd.backends.files import read_labels
from streamtd.backends.files.input import FileInput
from streamtd.core.keys import keys_of
from streamtd.evaluation.answers import Answers, answers_from, label_draws
from streamtd.evaluation.contenders import contenders
from streamtd.evaluation.metrics import Flags, Outcomes, mean_metrics, measure, pooled
from streamtd.evaluation.protocols import in_hindsight, in_time_order
from streamtd.evaluation.recording import Recording
from streamtd.evaluation.trial import Trial
from streamtd.events.columns import DEFAULT_SCOPE
from streamtd.events.ids import assertion_id
from streamtd.settings import Settings

DEFAULT, BASELINE = "calibrated-multif", "dispute-share"
PEERS = ("em-multif", "pem-multif", "cem-multif")
MAIN_SETS = ("weibo", "twitter15", "politifact", "pheme")
OTHER_SETS = (
    "pheme/ottawashooting",
    "pheme/germanwings-crash",
    "pheme/ferguson",
    "covid",
    "rumoureval",
    "mediaeval",
)
ONE_LABEL_DRAWS = 20
RIDEAU_CENTRE = ("524949887591653376", "524950428598153216")  # Two posts of one false report in Ottawa.

# Wherever so many verdicts are decided in all draws together, at least this share must be right.
FEWEST_DECIDED, LEAST_RIGHT = 20, 0.85
MOST_CONDEMNED = 3  # Of a keyword stream's assertions, with no labels.
MOST_BEHIND_MAJORITY = 0.03

Row = tuple[str, str, list[Outcomes]]  # Labels, estimator, and an outcome for each draw.


def load(data: Path, name: str) -> tuple[Trial, Recording, Answers]:
    """A set, or one event of it, as in "pheme/ferguson"."""
    folder, _, event = name.partition("/")
    trial, recording = Trial(Settings()), Recording()
    files = sorted((data / folder).glob(f"{event}*.jsonl*"))
    trial.add(recording.keep(FileInput(trial.toolkit).batches(list(map(str, files)))))
    answers = answers_from(read_labels(str(data / folder / "truth.csv")))
    return trial, recording, answers[trial.standing(answers).present]


def last_verdicts(*arguments: object) -> dict[str, dict[str, Any]]:
    command = [sys.executable, "-m", "streamtd", *map(str, arguments)]
    lines = subprocess.run(command, check=True, capture_output=True).stdout.splitlines()
    return {verdict["assertion_id"]: verdict for verdict in map(orjson.loads, lines)}


def held_out(answers: Answers) -> Flags:
    """The half whose labels were not looked at while the default was designed."""
    return np.asarray(answers["key"] % 2 == 1)


def rumours(truth: Path, answers: Answers) -> Answers:
    """Without twitter15's "non-rumor" posts, which mostly come from news accounts."""
    with truth.open() as lines:
        news = [row["post_id"] for row in csv.DictReader(lines) if row.get("original_label") == "non-rumor"]
    return answers[~np.isin(answers["key"], keys_of(news))]


def streamed(events: Path, trial: Trial, answers: Answers) -> Outcomes:
    """The last verdicts of `run --input` at the default window."""
    last = last_verdicts("run", "--input", events)
    _, assertions, denies = trial.standing(answers)
    probability, decided = np.full(len(answers), 0.5), np.zeros(len(answers), np.bool_)
    for row, (post, assertion) in enumerate(zip(answers["key"].tolist(), assertions.tolist(), strict=True)):
        # A post founds an assertion of its own if the one that it would have joined is forgotten.
        if verdict := last.get(assertion_id(DEFAULT_SCOPE, post)):
            probability[row] = verdict["probability"]
        elif verdict := last.get(assertion_id(DEFAULT_SCOPE, assertion)):
            probability[row] = abs(denies[row] - verdict["probability"])
        decided[row] = verdict is not None and verdict["verdict"] != "unverified"
    return Outcomes(answers["true"], probability, decided)


def rows_of(data: Path, name: str) -> Iterable[Row]:
    trial, recording, answers = load(data, name)
    main, estimation = name in MAIN_SETS, trial.settings.estimation
    default = contenders(estimation, [DEFAULT])
    unseen, contested = held_out(answers), rumours(data / name.partition("/")[0] / "truth.csv", answers)
    for labels, share in (("none", 0), ("10%", 0.1)):
        draws = label_draws(len(answers), share)
        others = [BASELINE, *PEERS] if name == "weibo" and not share else PEERS if main else []
        whole = in_hindsight(trial, contenders(estimation, [DEFAULT, *others]), answers, draws)
        yield labels, "default", whole[DEFAULT]
        if main:
            halves = [trial.judge(default, answers[unseen & ~given], answers[given]) for given in draws]
            yield labels, "default, held-out half", [half[DEFAULT] for half in halves]
        if len(contested) < len(answers) and share:
            subset = in_hindsight(trial, default, contested, label_draws(len(contested), share))
            yield labels, "default, true against false rumours", subset[DEFAULT]
        if name != "politifact":  # Its times are made up.
            yield (
                labels,
                "default, in time order",
                in_time_order(trial, recording, default, answers, draws)[DEFAULT],
            )
        if name == "weibo" and not share:
            yield (
                labels,
                "default, `run --input`",
                [streamed(data / name / "events.jsonl.gz", trial, answers)],
            )
        yield from ((labels, f"`{other}`", whole[other]) for other in others)
    one_each = label_draws(len(answers), 1 / len(answers), ONE_LABEL_DRAWS)
    yield "one", "default", in_hindsight(trial, default, answers, one_each)[DEFAULT]


def labelled_sets(data: Path, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        print(f"\n### {name}")
        print_header(
            "labels", "estimator", "macro-F1", "AUC", "Brier", "decided", "in all draws", "of those right"
        )
        for labels, title, draws in rows_of(data, name):
            found, together = mean_metrics(draws), pooled(draws)
            decided, right = together.decided.sum(), measure(together).decided_right
            print_row(labels, title, found.macro_f1, found.auc, found.brier, found.decided, decided, right)
            if title.startswith("default") and decided >= FEWEST_DECIDED and right < LEAST_RIGHT:
                yield f"{name}, {labels} labelled, {title}: {right:.0%} of {decided} decided verdicts are right"


def streams(data: Path) -> Iterator[str]:
    """Here most assertions have no known answer, so it is those that are condemned which are counted."""
    ottawa = data / "pheme" / "ottawashooting.jsonl.xz"
    runs = {"crisis": (data / "crisis" / "events.jsonl.gz", None), "Ottawa": (ottawa, None)}
    runs |= {f"Ottawa, with {post} labelled false": (ottawa, post) for post in RIDEAU_CENTRE}
    print_header("stream", "command", "verdicts", "chatter", "other `likely_false`", "`likely_true`")
    for title, (events, post) in runs.items():
        with tempfile.NamedTemporaryFile("w", suffix=".csv") as labels:
            print(f"post_id,label\n{post},false", file=labels, flush=True)
            for command in (["score"], ["run", "--input"]):
                found = last_verdicts(*command, events, *(["--labels", labels.name] if post else [])).values()
                unlabelled = [verdict["verdict"] for verdict in found if not verdict["labelled"]]
                chatter, condemned = (
                    sum(verdict["claim"] < 0.5 for verdict in found),
                    unlabelled.count("likely_false"),
                )
                print_row(
                    title,
                    f"`{' '.join(command)}`",
                    len(found),
                    chatter,
                    condemned,
                    unlabelled.count("likely_true"),
                )
                if condemned > MOST_CONDEMNED:
                    yield f"{title}, {command[0]}: {condemned} are likely_false. Read them."


def panels(data: Path) -> Iterator[str]:
    print_header("panel", "items", "default", "majority vote")
    for path in sorted((data / "panels").glob("*-votes.csv")):
        name = path.name.removesuffix("-votes.csv")
        item, voter, says = np.loadtxt(path, int, delimiter=",", skiprows=1, unpack=True)
        known, truth = np.loadtxt(
            path.with_name(f"{name}-truth.csv"), int, delimiter=",", skiprows=1, unpack=True
        )
        yes, no = (sparse.coo_array((votes, (voter, item))) for votes in (says, 1 - says))
        probability = streamtd.estimate(yes, denials=no, algorithm=DEFAULT).probability[known]
        lead = np.sign(yes.sum(axis=0) - no.sum(axis=0))[known]
        ours, majority = (
            np.mean((probability > 0.5) == truth),
            np.mean(lead * (2 * truth - 1) + 1) / 2,
        )  # A tie is half right.
        print_row(name, len(known), ours, majority)
        if ours < majority - MOST_BEHIND_MAJORITY:
            yield f"panel {name}: {ours:.3f} against the majority's {majority:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sets", nargs="*", default=MAIN_SETS + OTHER_SETS)
    arguments = parser.parse_args()
    data = arguments.data
    if failures := [*labelled_sets(data, arguments.sets), *streams(data), *panels(data)]:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
