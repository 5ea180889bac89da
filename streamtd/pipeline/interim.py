"""A round over only the assertions that changed, for a scope too large to be fitted every second."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streamtd.core.table import Slots
from streamtd.estimators import calibrated
from streamtd.estimators.alignment import NEW
from streamtd.estimators.model import Result
from streamtd.pipeline.round import Round


class LastFit:
    """A full round's result, and where each account and assertion stood in it."""

    def __init__(self, round_: Round) -> None:
        self.result, snapshot = round_.headline, round_.snapshot
        self._sources, self._assertions = _by_slot(snapshot.accounts), _by_slot(snapshot.assertions)

    def positions(self, round_: Round) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        snapshot = round_.snapshot
        return (
            self._sources.take(snapshot.accounts, mode="clip"),
            self._assertions.take(snapshot.assertions, mode="clip"),
        )


def _by_slot(slots: Slots) -> NDArray[np.int32]:
    """With one entry more, for every slot beyond."""
    positions = np.full(int(slots.max(initial=0)) + 2, NEW, np.int32)
    positions[slots] = np.arange(len(slots))
    return positions


@dataclass
class InterimRound(Round):
    last: LastFit | None = None

    def fit_headline(self) -> None:
        assert self.last is not None
        name, last = self.settings.algorithm, self.last.result
        if len(self.snapshot.assertions):
            self.results[name] = calibrated.update(self.evidence(name)[0], last, *self.last.positions(self))
        else:
            self.results[name] = Result(np.zeros(0), np.zeros(0), 0, True, name, last.state)

    def fit_comparisons(self) -> None:
        """They need every assertion, and wait for a full round."""
