"""What each signal of the default estimator adds: python -m benchmarks.ablation --data PATH

Each cell is the macro-F1 and the Brier score on the held-out half of a set. The table is Markdown.
"""

import argparse
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.accuracy import DEFAULT, held_out, load
from benchmarks.tables import print_header, print_row
from streamtd.estimators import calibrated
from streamtd.estimators.calibrated.signals import TRUST
from streamtd.evaluation.answers import label_draws
from streamtd.evaluation.contenders import contenders
from streamtd.evaluation.metrics import mean_metrics

TRIALS = {"weibo": 0, "twitter15": 0.1, "politifact": 0.1, "pheme": 0.1}  # The share that is labelled.
DRAWS = 20
WITHOUT = {
    "nothing": (),
    **{f"`{name}`": (name,) for name in ("disputes", *TRUST, "second_look", "wording", "reach")},
    "all trust": TRUST,
}


def column(data: Path, name: str, share: float) -> list[str]:
    trial, _, answers = load(data, name)
    default, cells = contenders(trial.settings.estimation, [DEFAULT]), []
    for without in WITHOUT.values():
        with patch.object(calibrated, "fit", partial(calibrated.fit, without=without)):
            draws = label_draws(len(answers), share, DRAWS)
            scored = (
                trial.judge(default, answers[held_out(answers) & ~given], answers[given]) for given in draws
            )
            found = mean_metrics([outcomes[DEFAULT] for outcomes in scored])
        cells.append(f"{found.macro_f1:.3f} / {found.brier:.3f}")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    print_header("without", *(f"{name}, {share:.0%} labelled" for name, share in TRIALS.items()))
    for row in zip(WITHOUT, *(column(data, *trial) for trial in TRIALS.items()), strict=True):
        print_row(*row)


if __name__ == "__main__":
    main()
