"""Events held in memory, so that they can be played back a part at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.reader import Reader
from streamtd.backends.clock import wall_clock
from streamtd.events.columns import Decoded, Events
from streamtd.pipeline.intake import single_lane
from streamtd.window.batch import Batch

_BATCH_EVENTS = 8192


class Recording:
    def __init__(self) -> None:
        self._parts: dict[str, list[Events]] = defaultdict(list)

    def keep(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Pass batches on, and remember their events."""
        for batch in batches:
            self._parts[batch.scope].append(batch.events)
            yield batch

    def events(self, scope: str) -> Events:
        parts = self._parts[scope]
        if len(parts) > 1:
            columns = zip(*((part.ids, part.authors, part.texts) for part in parts), strict=True)
            ids, authors, texts = (list(chain.from_iterable(column)) for column in columns)
            parts[:] = [Events(np.concatenate([part.rows for part in parts]), ids, authors, texts)]
        return parts[0]

    def play(self, reader: Reader, scope: str, positions: NDArray[np.intp]) -> Iterator[Batch]:
        for start in range(0, len(positions), _BATCH_EVENTS):
            chosen = self.events(scope).take(positions[start : start + _BATCH_EVENTS])
            yield from single_lane(reader, Decoded({scope: chosen}, 0, []), wall_clock())
