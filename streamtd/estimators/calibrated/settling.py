"""Iterating to a fixed point."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from streamtd.estimators.model import Floats, Options

# A live round has a deadline and another round behind it. It stops once no step matters to a probability.
WARM_TOLERANCE = 1e-3


@dataclass
class Settler:
    options: Options
    warm: bool
    iterations: int = 1
    converged: bool = True

    def settle(self, step: Callable[[Floats], Floats], start: Floats) -> Floats:
        """The last value given to `step`. Starting from it again changes nothing, so refits never drift."""
        tolerance = max(self.options.tolerance, WARM_TOLERANCE * self.warm)
        value = following = start
        for iteration in range(self.options.max_iterations):
            value, following = following, step(following)
            self.iterations = max(self.iterations, iteration + 1)
            if np.abs(following - value).max(initial=0) <= tolerance:
                return value
        self.converged = False
        return value
