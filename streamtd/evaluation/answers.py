"""Known answers, and which of them an estimator is given."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamtd.core.errors import UserError
from streamtd.core.keys import key_of
from streamtd.events.ids import parse_assertion_id
from streamtd.events.labels import Label

Answers = NDArray[Any]

ANSWER = np.dtype([("scope", "O"), ("on_post", "?"), ("key", "i8"), ("true", "?")])


def answers_from(labels: Iterable[Label]) -> Answers:
    """The last word on each post or assertion."""
    latest: dict[tuple[str, bool, int], bool | None] = {}
    for label in labels:
        if label.post_id is not None:
            latest[label.scope, True, key_of(label.post_id)] = label.label
        elif label.assertion_id is not None:
            latest[label.scope, False, parse_assertion_id(label.assertion_id)[1]] = label.label
    answers = np.array([(*target, true) for target, true in latest.items() if true is not None], ANSWER)
    if not len(answers):
        raise UserError("there is no true or false answer on a post or an assertion")
    return answers


def label_draws(count: int, share: float, draws: int = 5, seed: int = 0) -> list[NDArray[np.bool_]]:
    """Which of `count` answers are given as labels in each draw. With none or all given, one draw will do."""
    rng, given = np.random.default_rng(seed), round(share * count)
    return [rng.permutation(count) < given for _ in range(draws if 0 < given < count else 1)]
