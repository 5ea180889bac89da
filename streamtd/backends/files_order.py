"""Files that are not saved oldest first. A sliding window would find most of such a file late."""

import logging
import os
from collections.abc import Iterator
from itertools import chain
from tempfile import TemporaryFile

import numpy as np
from numpy.typing import NDArray

from streamtd.backends.files import Chunk
from streamtd.core.errors import UserError
from streamtd.events.columns import DELETE, ERASE, NO_TIME, Decoded
from streamtd.events.decoder import Decoder

log = logging.getLogger(__name__)

_STRETCHES = 32
_LAST = -NO_TIME


def oldest_first(chunks: Iterator[Chunk], decoder: Decoder) -> Iterator[Chunk]:
    """A file's chunks, sorted by time if its first one keeps going back. A pipe can't be waited out."""
    first = next(chunks, None)
    if first is None:
        return
    chunks = chain([first], chunks)
    if first.progress is not None and _keeps_going_back(decoder.decode(first.records)):
        log.info("the file is not in time order: sorting it")
        chunks = _sorted(chunks, decoder, len(first.records))
    yield from chunks


def record_times(decoded: Decoded, records: int) -> NDArray[np.int64]:
    """The latest time in each record, or NO_TIME."""
    times = np.full(records, NO_TIME)
    for events in decoded.scopes.values():
        np.maximum.at(times, events.rows["record"], events.rows["time"])
    return times


def _keeps_going_back(decoded: Decoded) -> bool:
    """Whether a quarter of the steps from one stretch of records to the next lead back. Strays and stragglers don't."""
    if not decoded.scopes:
        return False
    busiest = max(decoded.scopes.items(), key=lambda item: len(item[1]))  # Scopes have clocks of their own.
    times = record_times(Decoded(dict([busiest]), 0, []), busiest[1].rows["record"][-1] + 1)
    times = times[times != NO_TIME]
    if len(times) < 2:
        return False
    steps = np.diff([np.median(stretch) for stretch in np.array_split(times, min(_STRETCHES, len(times)))])
    back, forth = np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)
    return bool(back * 4 >= len(steps) or (back > 1 and not forth))


def _sorted(chunks: Iterator[Chunk], decoder: Decoder, size: int) -> Iterator[Chunk]:
    """The records wait in a temporary file. Those before any damage come first, as they do unsorted."""
    damage = None
    columns = []
    with TemporaryFile() as spool:
        try:
            for chunk in chunks:
                spool.writelines(chunk.records)
                lengths = list(map(len, chunk.records))
                columns.append(
                    np.array([_sort_keys(decoder.decode(chunk.records), len(lengths)), lengths, chunk.lines])
                )
        except UserError as error:
            damage = error
        spool.flush()
        keys, sizes, lines = np.concatenate(columns, axis=1)
        starts, order = sizes.cumsum() - sizes, np.argsort(keys, kind="stable")
        for done in range(0, len(order), size):
            chosen = order[done : done + size]
            places = zip(sizes[chosen].tolist(), starts[chosen].tolist(), strict=True)
            records = [os.pread(spool.fileno(), length, start) for length, start in places]
            yield Chunk(records, lines[chosen].tolist(), (done + len(chosen)) / len(order))
    if damage:
        raise damage


def _sort_keys(decoded: Decoded, records: int) -> NDArray[np.int64]:
    """Follows have no time and come first. Deletes and erasures with none come last, after what they undo."""
    times = record_times(decoded, records)
    for events in decoded.scopes.values():
        undoing = events.rows["record"][np.isin(events.rows["kind"], (DELETE, ERASE))]
        times[undoing[times[undoing] == NO_TIME]] = _LAST
    return times
