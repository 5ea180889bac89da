"""Files that are not saved oldest first. A sliding window would find most of such a file late."""

import logging
import os
from collections.abc import Iterator
from itertools import chain
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamtd.backends.files.records import Chunk
from streamtd.core.errors import UserError
from streamtd.core.keys import key_of
from streamtd.events.columns import DELETE, EMBEDDED, ERASE, NO_TIME, Decoded
from streamtd.events.decoder import Decoder

log = logging.getLogger(__name__)

_STRETCHES = 32
_LAST = -NO_TIME
# Of a record: its latest time, its post and when that was edited, and whether it deletes or erases.
_DATES = np.dtype([("time", "i8"), ("post", "i8"), ("edited", "i8"), ("undoes", "?")])


def oldest_first(chunks: Iterator[Chunk], decoder: Decoder) -> Iterator[Chunk]:
    """A file's chunks, sorted by time if its first one keeps going back. A pipe can't be waited out."""
    first = next(chunks, None)
    if first is None:
        return
    if first.progress is not None and _keeps_going_back(decoded := decoder.decode(first.records)):
        log.info("the file is not in time order: sorting it")
        rest = ((chunk, decoder.decode(chunk.records)) for chunk in chunks)
        yield from _sorted(chain([(first, decoded)], rest), len(first.records))
    else:
        yield first
        yield from chunks


def record_times(decoded: Decoded, records: int) -> NDArray[np.int64]:
    """When each record is due, or NO_TIME."""
    return _due(_dates(decoded, records))


def _dates(decoded: Decoded, records: int) -> NDArray[Any]:
    dates = np.zeros(records, _DATES)
    dates["time"] = NO_TIME
    for scope, events in decoded.scopes.items():
        rows = events.rows
        np.maximum.at(dates["time"], rows["record"], rows["time"])
        posts = rows[(rows["time"] != NO_TIME) & (rows["flags"] & EMBEDDED == 0)]
        dates["post"][posts["record"]] = posts["id"] ^ key_of(scope)
        dates["edited"][posts["record"]] = posts["edited"]
        dates["undoes"][rows["record"][np.isin(rows["kind"], (DELETE, ERASE))]] = True
    return dates


def _due(dates: NDArray[Any]) -> NDArray[np.int64]:
    """An edit is due when it was made. But an export may lack the first version: then the oldest takes its place."""
    times = dates["time"].copy()
    if dates["edited"].any():
        order = np.lexsort((dates["edited"], dates["post"]))
        versions = dates[order]
        replaces = (versions["post"][1:] == versions["post"][:-1]) & (versions["edited"][1:] != 0)
        edits = order[1:][replaces]
        times[edits] = np.maximum(times[edits], dates["edited"][edits])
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


def _sorted(chunks: Iterator[tuple[Chunk, Decoded]], size: int) -> Iterator[Chunk]:
    """The records wait in a temporary file. Those before any damage come first, as they do unsorted."""
    damage = None
    dates, columns = [], []
    with TemporaryFile() as spool:
        try:
            for chunk, decoded in chunks:
                spool.writelines(chunk.records)
                dates.append(_dates(decoded, len(chunk.records)))
                columns.append(np.array([list(map(len, chunk.records)), chunk.lines]))
        except UserError as error:
            damage = error
        spool.flush()
        sizes, lines = np.concatenate(columns, axis=1)
        starts, order = sizes.cumsum() - sizes, np.argsort(_sort_keys(np.concatenate(dates)), kind="stable")
        for done in range(0, len(order), size):
            chosen = order[done : done + size]
            places = zip(sizes[chosen].tolist(), starts[chosen].tolist(), strict=True)
            records = [os.pread(spool.fileno(), length, start) for length, start in places]
            yield Chunk(records, lines[chosen].tolist(), (done + len(chosen)) / len(order))
    if damage:
        raise damage


def _sort_keys(dates: NDArray[Any]) -> NDArray[np.int64]:
    """Follows have no time and come first. Deletes and erasures with none come last, after what they undo."""
    return np.where(dates["undoes"] & (dates["time"] == NO_TIME), _LAST, _due(dates))
