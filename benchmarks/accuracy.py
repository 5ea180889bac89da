"""Accuracy on public data, from the events through the pipeline: python benchmarks/accuracy.py --data PATH

PATH holds a folder for each set, with event files and `truth.csv`. The tables are Markdown.
"""

import argparse
import csv
import math
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import orjson

from streamtd.backends.file_input import FileInput
from streamtd.backends.files import read_labels
from streamtd.core.keys import keys_of
from streamtd.evaluation.answers import Answers, answers_from, label_draws
from streamtd.evaluation.contenders import contenders
from streamtd.evaluation.metrics import Flags, Outcomes, mean_metrics
from streamtd.evaluation.protocols import in_hindsight, in_time_order
from streamtd.evaluation.recording import Recording
from streamtd.evaluation.trial import Trial
from streamtd.events.columns import DEFAULT_SCOPE
from streamtd.events.ids import assertion_id
from streamtd.settings import Settings

DEFAULT = "calibrated-multif"
PEERS = ("em-multif", "pem-multif", "cem-multif")
SETS = ("weibo", "twitter15", "politifact", "pheme")
SHARES = (0, 0.1)

Row = tuple[str, float, list[Outcomes]]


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
    command = [sys.executable, "-m", "streamtd", "run", "--input", str(events)]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    last = {verdict["assertion_id"]: verdict for verdict in map(orjson.loads, lines)}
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


def rows_of(folder: Path, peers: tuple[str, ...]) -> Iterable[Row]:
    settings, recording = Settings(), Recording()
    trial, files = Trial(settings), sorted(folder.glob("*.jsonl*"))
    trial.add(recording.keep(FileInput(trial.toolkit).batches(list(map(str, files)))))
    answers = answers_from(read_labels(str(folder / "truth.csv")))
    default, everyone = (contenders(settings.estimation, names) for names in ([DEFAULT], [DEFAULT, *peers]))
    unseen, contested = held_out(answers), rumours(folder / "truth.csv", answers)
    for share in SHARES:
        draws = label_draws(len(answers), share)
        whole = in_hindsight(trial, everyone, answers, draws)
        yield "default", share, whole[DEFAULT]
        halves = [trial.judge(default, answers[unseen & ~given], answers[given])[DEFAULT] for given in draws]
        yield "default, held-out half", share, halves
        if len(contested) < len(answers):
            subset = in_hindsight(trial, default, contested, label_draws(len(contested), share))
            yield "default, true against false rumours", share, subset[DEFAULT]
        if folder.name != "politifact":  # Its times are made up.
            yield (
                "default, in time order",
                share,
                in_time_order(trial, recording, default, answers, draws)[DEFAULT],
            )
        if folder.name == "weibo" and not share:
            outcomes = streamed(files[0], trial, answers)
            yield "default, `run --input`", share, [outcomes]
            yield (
                "default, `run --input`, held-out half",
                share,
                [Outcomes(*(each[unseen] for each in outcomes))],
            )
        for name in peers:
            yield f"`{name}`", share, whole[name]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--peers", nargs="*", default=PEERS)
    arguments = parser.parse_args()
    for name in arguments.sets:
        print(f"### {name}\n\n| labels | estimator | macro-F1 | AUC | Brier | decided | of those right |")
        print("|---|---|--:|--:|--:|--:|--:|")
        for title, share, draws in rows_of(arguments.data / name, tuple(arguments.peers)):
            found = mean_metrics(draws)
            figures = found.macro_f1, found.auc, found.brier, found.decided, found.decided_right
            cells = ("-" if math.isnan(figure) else f"{figure:.3f}" for figure in figures)
            print(f"| {share:.0%} | {title} | {' | '.join(cells)} |", flush=True)
        print()


if __name__ == "__main__":
    main()
