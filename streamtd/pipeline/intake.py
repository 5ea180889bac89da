"""The stateless half: records in, batches out."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.reader import Reader
from streamtd.events.columns import Decoded, Events
from streamtd.window.batch import Batch, pack

_MOST_BYTES = 900_000  # Of a packed batch, to fit a topic with Kafka's default limit.
_MOST_EVENTS = 6000


def single_lane(reader: Reader, decoded: Decoded, now: int) -> Iterator[Batch]:
    """Batches for input that has one order, such as a file."""
    for scope, events in decoded.scopes.items():
        yield Batch(scope, events, reader.read(events), np.zeros(len(events), np.uint16), 1, now, now)


def packed_batches(
    reader: Reader,
    decoded: Decoded,
    record_lanes: NDArray[np.uint16],
    lane_count: int,
    now: int,
    produced_at: int,
) -> Iterator[tuple[str, bytes]]:
    """Each scope's batches for the internal topic. A lane's records must lie together, in their order."""

    def pieces(scope: str, events: Events, order: NDArray[np.intp]) -> Iterator[tuple[str, bytes]]:
        chosen = events.take(order)
        lanes = record_lanes[chosen.rows["record"]]
        packed = pack(Batch(scope, chosen, reader.read(chosen), lanes, lane_count, now, produced_at))
        if len(packed) <= _MOST_BYTES or len(order) == 1:
            yield scope, packed
        else:
            for part in np.array_split(order, min(len(order), len(packed) // _MOST_BYTES + 1)):
                yield from pieces(scope, events, part)

    for scope, events in decoded.scopes.items():
        order = _interleave(events.rows["time"], record_lanes[events.rows["record"]])
        size = _events_that_fit(events.texts)
        for start in range(0, len(order), size):
            yield from pieces(scope, events, order[start : start + size])


def _events_that_fit(texts: Sequence[str]) -> int:
    """A guess on the safe side, so that few batches are read twice."""
    per_event = 130 + 4 * sum(map(len, texts)) // len(texts)
    return max(1, min(_MOST_EVENTS, _MOST_BYTES // per_event))


def _interleave(times: NDArray[np.int64], lanes: NDArray[np.uint16]) -> NDArray[np.intp]:
    """Merge lanes by time, keeping the order within each, so that most parents come before their reactions."""
    stretches = np.split(times, np.flatnonzero(lanes[1:] != lanes[:-1]) + 1)
    return np.argsort(
        np.concatenate([np.maximum.accumulate(stretch) for stretch in stretches]), kind="stable"
    )
