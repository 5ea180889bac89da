"""Charts of an evaluation. Needs the `plots` extra."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from streamtd.evaluation.metrics import always_true, calibration, mean_metrics, pooled
from streamtd.evaluation.protocols import Results


def plot_calibration(results: Results, path: Path) -> None:
    figure, axes = _chart(
        "Calibration (area shows the share of answers)", "Stated P(true)", "Share that is true"
    )
    axes.plot([0, 1], [0, 1], "k:", label="perfect")
    for name, draws in results.items():
        stated, observed, sizes = calibration(pooled(draws))
        (line,) = axes.plot(stated, observed, label=name)
        axes.scatter(stated, observed, 400 * sizes / sizes.sum(), color=line.get_color(), alpha=0.7)
    _save(figure, path)


def plot_reactions(curve: Mapping[int, Results], path: Path) -> None:
    figure, axes = _chart(
        "Accuracy as reactions come in", "Reactions seen per assertion, at most", "Accuracy"
    )
    first = next(iter(curve.values()))
    baseline = mean_metrics([always_true(draw) for draw in next(iter(first.values()))])
    axes.axhline(baseline.accuracy, color="k", linestyle=":", label="always true")
    for name in first:
        axes.plot(
            list(curve),
            [mean_metrics(results[name]).accuracy for results in curve.values()],
            ".-",
            label=name,
        )
    axes.set_xscale("log")
    axes.set_xticks(list(curve), list(map(str, curve)))
    _save(figure, path)


def _chart(title: str, x: str, y: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(9, 5.5), layout="constrained")
    axes = figure.add_subplot(title=title, xlabel=x, ylabel=y, ylim=(-0.03, 1.03))
    # The strong colours first, then their pale twins.
    axes.set_prop_cycle(color=[colormaps["tab20"](shade) for shade in (*range(0, 20, 2), *range(1, 20, 2))])
    return figure, axes


def _save(figure: Figure, path: Path) -> None:
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(path, dpi=120)
