"""Charts of an evaluation, with a panel for each estimator. Needs the `plots` extra."""

import math
from collections.abc import Collection, Mapping
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from streamtd.evaluation.metrics import always_true, calibration, mean_metrics, pooled
from streamtd.evaluation.protocols import Results

_COLUMNS = 5


def plot_calibration(results: Results, path: Path) -> None:
    title = "Calibration (area: share of answers; dotted: perfect)"
    figure, panels = _chart(results, title, "Stated P(true)", "Share that is true")
    for name, axes in panels.items():
        stated, observed, sizes = calibration(pooled(results[name]))
        axes.plot([0, 1], [0, 1], "k:")
        axes.scatter(stated, observed, 4 + 400 * sizes / sizes.sum(), alpha=0.7, clip_on=False)
    figure.savefig(path)


def plot_reactions(curve: Mapping[int, Results], path: Path) -> None:
    title = "Accuracy as reactions come in (dotted: always true)"
    first = next(iter(curve.values()))
    figure, panels = _chart(first, title, "Reactions seen per assertion, at most", "Accuracy")
    for name, axes in panels.items():
        axes.axhline(mean_metrics(list(map(always_true, first[name]))).accuracy, color="k", linestyle=":")
        axes.semilogx(list(curve), [mean_metrics(results[name]).accuracy for results in curve.values()], ".-")
        axes.xaxis.set_major_formatter("{x:g}")
    figure.savefig(path)


def _chart(names: Collection[str], title: str, x: str, y: str) -> tuple[Figure, dict[str, Axes]]:
    rows, columns = math.ceil(len(names) / _COLUMNS), min(len(names), _COLUMNS)
    figure = Figure(figsize=(max(6, 2.8 * columns), 1.5 + 2.6 * rows), layout="constrained")
    figure.suptitle(title)
    figure.supxlabel(x)
    figure.supylabel(y)
    panels = (
        figure.add_subplot(rows, columns, place, title=name, ylim=(0, 1))
        for place, name in enumerate(names, 1)
    )
    return figure, dict(zip(names, panels, strict=True))
