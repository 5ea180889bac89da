"""`streamtd evaluate`."""

import logging
import math
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

import orjson

from streamtd.backends.files import read_labels
from streamtd.backends.files.input import FileInput
from streamtd.cli.progress import progress_bar
from streamtd.core.errors import UserError
from streamtd.estimators.catalogue import ALGORITHMS
from streamtd.evaluation.answers import Answers, answers_from, label_draws
from streamtd.evaluation.contenders import Contenders, contenders
from streamtd.evaluation.metrics import Metrics, always_true, mean_metrics
from streamtd.evaluation.protocols import by_reactions_seen, in_hindsight, in_time_order
from streamtd.evaluation.recording import Recording
from streamtd.evaluation.trial import Trial
from streamtd.settings import Settings

log = logging.getLogger(__name__)

_HEADINGS = (
    "scored",
    "accuracy",
    "precision",
    "recall",
    "F1",
    "macro-F1",
    "AUC",
    "Brier",
    "decided",
    "of those right",
)


def run(arguments: Namespace, settings: Settings) -> None:
    field = _contenders(arguments, settings)
    answers = answers_from(read_labels(arguments.truth))
    if arguments.plots:
        if not find_spec("matplotlib"):
            raise UserError("--plots needs matplotlib: pip install 'streamtd[plots]'")
        Path(arguments.plots).mkdir(parents=True, exist_ok=True)

    trial, recording = Trial(settings), Recording()
    files = FileInput(trial.toolkit)
    with progress_bar("Reading") as progress:
        batches = files.batches(arguments.files, progress)
        trial.add(recording.keep(batches) if arguments.time_ordered or arguments.plots else batches)
    answers = _present(trial, answers)
    draws = label_draws(len(answers), arguments.label_share, arguments.draws, arguments.seed)
    with progress_bar("Comparing") as progress:
        if arguments.time_ordered:
            results = in_time_order(trial, recording, field, answers, draws, arguments.steps, progress)
        else:
            results = in_hindsight(trial, field, answers, draws, progress)

    table = {name: mean_metrics(outcomes) for name, outcomes in results.items()}
    table["always true"] = mean_metrics([always_true(draw) for draw in next(iter(results.values()))])
    if not table["always true"].scored:
        raise UserError("no answer is left to score: lower --label-share")
    print(_json_lines(table) if arguments.json else _text(table), flush=True)
    files.log_summary()

    if arguments.plots:
        from streamtd.evaluation import plots

        plots.plot_calibration(results, Path(arguments.plots, "calibration.png"))
        # This curve is not in time order, so it can't be given a share that leaves nothing to score.
        labels = label_draws(len(answers), 0) if arguments.time_ordered else draws[:1]
        with progress_bar("Plotting"):
            curve = dict(by_reactions_seen(trial, recording, field, answers, labels))
        plots.plot_reactions(curve, Path(arguments.plots, "reactions.png"))


def _contenders(arguments: Namespace, settings: Settings) -> Contenders:
    usable = [
        name for name, algorithm in ALGORITHMS.items() if arguments.label_share or not algorithm.needs_labels
    ]
    field = contenders(settings.estimation, arguments.algorithms or usable, dict(arguments.sweep))
    for estimation in field.values():
        if estimation.algorithm not in usable:
            raise UserError(f"{estimation.algorithm} learns from labels: give it some with --label-share")
    return field


def _present(trial: Trial, answers: Answers) -> Answers:
    present = trial.standing(answers).present
    if not present.any():
        raise UserError("none of the answers names a post or an assertion of the input, in its scope")
    if not present.all():
        log.warning(
            "left out %d of %d answers, which name nothing in the input", (~present).sum(), len(present)
        )
    return answers[present]


def _json_lines(table: dict[str, Metrics]) -> str:
    return "\n".join(
        orjson.dumps({"estimator": name, **row._asdict()}).decode() for name, row in table.items()
    )


def _text(table: dict[str, Metrics]) -> str:
    rows = [["estimator", *_HEADINGS]]
    for name, (scored, *shares) in table.items():
        rows.append(
            [name, f"{scored:.0f}", *("-" if math.isnan(share) else f"{share:.3f}" for share in shares)]
        )
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)
