"""`streamtd feed`."""

import logging
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from streamtd.backends.broker.records import Outgoing
from streamtd.backends.files import read_records
from streamtd.backends.files.order import oldest_first, record_times
from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.sending import send_all
from streamtd.backends.kafka.topics import ensure_topics
from streamtd.cli.progress import progress_bar
from streamtd.core.errors import UserError
from streamtd.events.columns import NO_TIME
from streamtd.events.decoder import Decoder, check_scope
from streamtd.settings import Settings

log = logging.getLogger(__name__)

_RUN = 1000  # Records sent to one partition before the next, so a small file keeps its order.
_SLICE_SECONDS = 0.02
_NEIGHBOURS = 15  # On each side.
_STRAY_MS = 86_400_000


def run(arguments: Namespace, settings: Settings) -> None:
    for path in arguments.files:
        if path != "-":
            Path(path).stat()  # Nothing is sent if a file is missing.
    try:
        headers = (
            [("scope", check_scope(arguments.scope, settings.limits).encode())] if arguments.scope else None
        )
    except ValueError as error:
        raise UserError(f"--{error}") from None
    clients, decoder = Clients(settings.kafka), Decoder(settings.limits)
    pace = arguments.speed and Pace(decoder, arguments.speed)
    sent, too_large = 0, []
    with clients.errors_explained(), progress_bar("Feeding") as progress:
        topic = ensure_topics(clients, settings, ["input"])["input"]
        with clients.producer() as producer:
            for done, path in enumerate(arguments.files):
                for chunk in oldest_first(read_records(path, settings.limits), decoder):
                    most = settings.limits.record_bytes
                    records = [record for record in chunk.records if len(record) <= most]
                    if len(records) < len(chunk.records):
                        lines = zip(chunk.lines, chunk.records, strict=True)
                        too_large += [f"{path}, line {line}" for line, record in lines if len(record) > most]
                    for due in pace.slices(records) if pace else [records]:
                        outgoing = (
                            Outgoing(topic.name, record, None, headers, number // _RUN % topic.partitions)
                            for number, record in enumerate(due, sent)
                        )
                        send_all(producer, outgoing)
                        sent += len(due)
                    progress((done + (chunk.progress or 0)) / len(arguments.files))
    log.info("sent %d records to %s", sent, topic.name)
    if too_large:
        raise UserError(
            f"{len(too_large)} records were over limits.record_bytes and not sent, first at {too_large[0]}"
        )


class Pace:
    """Holds records back until their time has come."""

    def __init__(self, decoder: Decoder, speed: float) -> None:
        self._decoder, self._speed = decoder, speed
        self._origin: tuple[int, float] | None = None  # The first event time, and when that was played.

    def slices(self, records: list[bytes]) -> Iterator[list[bytes]]:
        times = self._times(records)
        start = 0
        while start < len(records):
            stop = int(np.searchsorted(times, NO_TIME, "right"))
            if stop <= start:
                self._origin = self._origin or (int(times[start]), time.monotonic())
                first, began = self._origin
                time.sleep(max(0, (times[start] - first) / 1000 / self._speed + began - time.monotonic()))
                played = first + (time.monotonic() + _SLICE_SECONDS - began) * 1000 * self._speed
                stop = max(start + 1, int(np.searchsorted(times, played, "right")))
            yield records[start:stop]
            start = stop

    def _times(self, records: list[bytes]) -> np.ndarray:
        """When each record is due: the median time of its neighbours, so a few stray dates hold nothing up."""
        times = record_times(self._decoder.decode(records), len(records))
        dated = np.flatnonzero(times != NO_TIME)
        if len(dated) > 2:
            own, side = times[dated], min(_NEIGHBOURS, (len(dated) - 1) // 2)
            middle = np.pad(np.median(sliding_window_view(own, 2 * side + 1), axis=1), side, "edge")
            # Near an end the neighbours lie to one side. There a time holds unless it is far from all the rest.
            near_end = np.minimum(np.arange(len(own)), np.arange(len(own))[::-1]) < side
            reach = max(4 * np.median(np.abs(own - np.median(own))), _STRAY_MS)
            times[dated] = np.where(near_end, np.where(np.abs(own - middle) <= reach, own, NO_TIME), middle)
        return np.maximum.accumulate(times)
