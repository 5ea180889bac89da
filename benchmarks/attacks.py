"""Every estimator on simulated streams, with and without an attack: python -m benchmarks.attacks

The tables are Markdown.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from streamtd.backends.clock import wall_clock
from streamtd.core.keys import keys_of
from streamtd.estimators.catalogue import ALGORITHMS
from streamtd.evaluation.answers import ANSWER, label_draws
from streamtd.evaluation.contenders import Contenders, contenders
from streamtd.evaluation.metrics import Outcomes
from streamtd.evaluation.simulator import Simulation, simulate
from streamtd.evaluation.trial import Trial
from streamtd.events.columns import DEFAULT_SCOPE
from streamtd.pipeline.intake import single_lane
from streamtd.settings import Settings

DRESSED_SHARES = (0.05, 0.1, 0.15)
WORLDS = {"paper": 10_000, "crowd": 40_000}  # Events of each model.
LABEL_SHARE = 0.3  # Fact-checked before a crowd strikes, so that sources have a record.


def field() -> Contenders:
    estimation = Settings().estimation
    names = [name for name, algorithm in ALGORITHMS.items() if not algorithm.needs_labels]
    return contenders(estimation, names) | contenders(estimation, ["pem-multif"], {"penalty_limit": [1]})


def play(
    label_share: float = 0, targets: list[str] | None = None, **settings: Any
) -> tuple[dict[str, Outcomes], list[str]]:
    """Outcomes, and the stories attacked. With labels, only the attacked stories or `targets` are scored."""
    trial, blocks = Trial(Settings()), list(simulate(Simulation(**settings)))
    decoded = (trial.toolkit.decoder.decode(block.records) for block in blocks)
    trial.add(batch for each in decoded for batch in single_lane(trial.toolkit.reader, each, wall_clock()))
    posts, truths = zip(*(answer for block in blocks for answer in block.answers), strict=True)
    answers = np.array(
        [(DEFAULT_SCOPE, True, *answer) for answer in zip(keys_of(posts), truths, strict=True)], ANSWER
    )
    targets = targets or [post for block in blocks for post in block.attacked]
    scored = np.isin(posts, targets) if label_share else np.ones(len(posts), np.bool_)
    (given,) = label_draws(len(answers), label_share, draws=1)
    return trial.judge(field(), answers[scored], answers[given & ~scored]), targets


def dressed(model: str, seeds: range) -> Iterator[list[str]]:
    yield ["estimator", "no attack", *(f"{share:.0%} dressed" for share in DRESSED_SHARES)]
    attacks = [{}, *({"attack": "dressed", "attack_share": share} for share in DRESSED_SHARES)]
    runs = [
        [play(model=model, events=WORLDS[model], seed=seed, **attack)[0] for seed in seeds]
        for attack in attacks
    ]
    for name in field():
        yield [
            f"`{name}`",
            *(f"{np.mean([run[name].right.mean() for run in column]):.3f}" for column in runs),
        ]


def _verdict(outcomes: Outcomes) -> str:
    return "unverified" if not outcomes.decided.all() else "right" if outcomes.right.all() else "wrong"


def swarmed(seeds: range) -> Iterator[list[str]]:
    attacks = ("paste", "pile-on")
    yield [
        "estimator",
        *(f"{attack}: {what}" for attack in attacks for what in ("right before", "right after", "reversed")),
    ]
    changes: Counter[tuple[str, str, str]] = Counter()
    for attack in attacks:
        for model, events in WORLDS.items():
            for seed in seeds:
                after, targets = play(LABEL_SHARE, model=model, events=events, seed=seed, attack=attack)
                before, _ = play(LABEL_SHARE, targets, model=model, events=events, seed=seed)
                for name in after:
                    was, now = _verdict(before[name]), _verdict(after[name])
                    changes[name, attack, "before"] += was == "right"
                    changes[name, attack, "after"] += now == "right"
                    changes[name, attack, "reversed"] += (was, now) == ("right", "wrong")
    for name in field():
        counts = (
            changes[name, attack, what] for attack in attacks for what in ("before", "after", "reversed")
        )
        yield [f"`{name}`", *map(str, counts)]


def show(title: str, rows: Iterator[list[str]]) -> None:
    heading = next(rows)
    lines = (f"| {' | '.join(row)} |" for row in (heading, ["---", *["--:"] * (len(heading) - 1)], *rows))
    print(f"### {title}\n", *lines, "", sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    seeds = range(100, 100 + parser.parse_args().seeds)
    for model in WORLDS:
        show(f"Accuracy with false stories dressed up, {model} model", dressed(model, seeds))
    show(f"Verdicts on the target of 200 new accounts, in {len(WORLDS) * len(seeds)} streams", swarmed(seeds))


if __name__ == "__main__":
    main()
