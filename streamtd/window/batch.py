"""What ingest hands to a scorer, and its form on the internal topic."""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from streamtd.assertions.reader import READING, TOKEN, Readings
from streamtd.core.errors import UserError
from streamtd.core.rows import widened
from streamtd.events.columns import EVENT, Events
from streamtd.window import format_1

FORMAT_VERSION = 2  # Of the internal topic and of everything in Redis.

_PREFIX = struct.Struct("<HI")  # Format version, and length of the JSON part.


@dataclass(frozen=True)
class Batch:
    scope: str
    events: Events
    readings: Readings
    lanes: NDArray[np.uint16]  # Each event's input partition.
    lane_count: int
    now: int  # Ingest's wall clock, carried along so that a replay of the topic behaves the same.
    produced_at: int  # When the oldest of its records reached the input topic.
    unread: bool = False  # Its readings are an older release's, so its texts have to be read again.


@dataclass(frozen=True)
class Drained:
    """These input partitions had nothing more to read at `now`."""

    lanes: list[int]
    now: int


def pack(message: Batch | Drained) -> bytes:
    arrays: list[bytes] = []
    if isinstance(message, Drained):
        head = orjson.dumps({"drained": message.lanes, "now": message.now})
    else:
        events, readings = message.events, message.readings
        head = orjson.dumps(
            {
                "scope": message.scope,
                "lane_count": message.lane_count,
                "now": message.now,
                "produced_at": message.produced_at,
                "strings": [events.ids, events.authors, events.texts],
            }
        )
        arrays = [array.tobytes() for array in (events.rows, readings.rows, message.lanes, readings.tokens)]
    return b"".join([_PREFIX.pack(FORMAT_VERSION, len(head)), head, *arrays])


def unpack(packed: bytes) -> Batch | Drained:
    """Raises ValueError for bytes that `pack` did not write."""
    try:
        version, length = _PREFIX.unpack_from(packed)
        offset = _PREFIX.size + length
        head = orjson.loads(memoryview(packed)[_PREFIX.size : offset])
        if version > FORMAT_VERSION:
            raise UserError(f"the internal topic holds format {version}, from a newer streamtd: upgrade")
        if "drained" in head:
            return Drained(head["drained"], head["now"])
        ids, authors, texts = head["strings"]
        arrays: list[NDArray[Any]] = []
        stored_event, stored_reading = (EVENT, READING) if version > 1 else format_1.BATCH_ROWS
        for dtype, count in (
            (stored_event, len(ids)),
            (stored_reading, len(ids)),
            (np.dtype("<u2"), len(ids)),
            (TOKEN, -1),
        ):
            # Copied, because a read-only array would have every loop compiled a second time.
            arrays.append(np.frombuffer(packed, dtype, count, offset).copy())
            offset += arrays[-1].nbytes
        rows, readings, lanes, tokens = arrays
        if version == 1:
            rows = widened(rows, EVENT)
        return Batch(
            head["scope"],
            Events(rows, ids, authors, texts),
            Readings(readings, tokens),
            lanes,
            head["lane_count"],
            head["now"],
            head["produced_at"],
            unread=version == 1,
        )
    except (struct.error, KeyError, TypeError) as error:
        raise ValueError("not a streamtd batch") from error
