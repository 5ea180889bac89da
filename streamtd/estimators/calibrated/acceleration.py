"""EM in fewer steps, by squared extrapolation (SQUAREM)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from streamtd.estimators.model import Floats


class FixedPoint(NamedTuple):
    belief: Floats
    iterations: int
    converged: bool


def fixed_point(
    step: Callable[[Floats], Floats], belief: Floats, most_steps: int, tolerance: float
) -> FixedPoint:
    """Probabilities that `step` moves by no more than `tolerance`, or those that the last step gave.

    After every three steps it leaps on along the curve of the last two. A leap goes the way that the steps
    were going, so it is not drawn to a fixed point that they would leave, such as all beliefs being equal.
    """
    path, longest = [belief], 1.0
    for iteration in range(1, most_steps + 1):
        if len(path) == 4:
            move, bend = path[2] - path[1], path[3] - 2 * path[2] + path[1]
            length = np.clip(
                np.linalg.norm(move) / max(np.linalg.norm(bend), np.finfo(float).eps), 1, longest
            )
            longest *= 4 if length == longest else 1  # The first leaps are short, while the path still turns.
            path = [np.clip(path[1] + 2 * length * move + length**2 * bend, 0, 1)]
        path.append(step(path[-1]))
        if np.abs(path[-1] - path[-2]).max() <= tolerance:
            return FixedPoint(path[-1], iteration, True)
    return FixedPoint(path[-1], most_steps, False)
