"""Iterating to a fixed point."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from streamtd.estimators.model import Floats, Options

_BROAD = 0.02  # A step that moves everything at once closes slowly, so it has to be this much smaller.


@dataclass
class Settler:
    options: Options
    warm: bool
    iterations: int = 1
    converged: bool = True

    def settle(self, step: Callable[[Floats], Floats], start: Floats, warm_step: float) -> Floats:
        """The last value given to `step`. Starting from it again changes nothing, so refits never drift.

        A live round has a deadline and another round behind it, so a warm fit stops sooner: at steps
        of `warm_step`, which leave a probability within about 0.01 of where it would end.
        """
        value = following = start
        for iteration in range(self.options.max_iterations):
            value, following = following, step(following)
            self.iterations = max(self.iterations, iteration + 1)
            moves = np.abs(following - value)
            if moves.max() <= self.options.tolerance:
                return value
            if self.warm and max(moves.max(), moves.mean() / _BROAD) <= warm_step:
                return value
        self.converged = False
        return value
