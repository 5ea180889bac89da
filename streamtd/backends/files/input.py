"""Batches from files, where there is no dead-letter topic and refusals go to the log."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence

from streamtd.backends.clock import wall_clock
from streamtd.backends.files.records import Chunk, read_records
from streamtd.backends.toolkit import Toolkit
from streamtd.core.errors import UserError
from streamtd.events.columns import Decoded
from streamtd.events.labels import Label
from streamtd.events.lenient import parse
from streamtd.events.misnamed import advice, misnamed
from streamtd.pipeline.intake import single_lane
from streamtd.window.batch import Batch

log = logging.getLogger(__name__)

_MOST_WARNINGS = 20
_OF_PLATFORMS = ("id_str", "referenced_tweets", "reblog")
_INSPECTED = 200  # Records at the start of a file, for misnamed fields.


class FileInput:
    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit
        self.records = self.skipped = self.rejected = 0
        self._held_back: list[str] = []  # Until a record is read: if none is, the first one is the error.
        self._inspected: set[str] = set()

    def batches(
        self, paths: Sequence[str], progress: Callable[[float], None] | None = None
    ) -> Iterator[Batch]:
        for done, path in enumerate(paths):
            for chunk in read_records(path, self._toolkit.settings.limits):
                yield from self.decode(path, chunk)
                if progress and chunk.progress is not None:
                    progress((done + chunk.progress) / len(paths))
        self.finish()

    def decode(self, path: str, chunk: Chunk) -> Iterator[Batch]:
        decoded = self._toolkit.decoder.decode(chunk.records)
        if path not in self._inspected:
            self._inspected.add(path)
            _warn_of_misnamed_fields(path, chunk.records[:_INSPECTED], decoded)
        for position, reason in decoded.rejected[: max(0, _MOST_WARNINGS - self.rejected)]:
            self._held_back.append(f"{path}, line {chunk.lines[position]}: {reason}")
        self.records += len(chunk.records)
        self.skipped += decoded.skipped
        self.rejected += len(decoded.rejected)
        while self._held_back and self.records > self.rejected:
            log.warning("refused %s", self._held_back.pop(0))
        return single_lane(self._toolkit.reader, decoded, wall_clock())

    def refuse_scope(self, batch: Batch) -> None:
        if self.rejected < _MOST_WARNINGS:
            most = self._toolkit.settings.limits.scopes
            log.warning("refused scope %s: there are already %d scopes (limits.scopes)", batch.scope, most)
        self.rejected += len(set(batch.events.rows["record"].tolist()))

    def label_batches(self, labels: Iterable[Label]) -> Iterator[Batch]:
        decoded = self._toolkit.decoder.decode_labels([label.encode() for label in labels])
        if decoded.rejected:
            raise UserError(f"label {decoded.rejected[0][0] + 1}: {decoded.rejected[0][1]}")
        return single_lane(self._toolkit.reader, decoded, wall_clock())

    def finish(self) -> None:
        if self._held_back:
            raise UserError(f"no record could be read ({self.rejected:,} refused); {self._held_back[0]}")

    def log_summary(self, late: int = 0) -> None:
        """`late` counts posts, among the records that were read."""
        read = self.records - self.skipped - self.rejected
        log.log(
            logging.WARNING if self.rejected or late or not read else logging.INFO,
            "records: %d read, %d skipped, %d refused, %d late",
            *(read, self.skipped, self.rejected, late),
        )


def _warn_of_misnamed_fields(path: str, records: list[bytes], decoded: Decoded) -> None:
    """In JSON unknown fields are allowed, so unlike a CSV file's columns they stop nothing."""
    refused = {position for position, _ in decoded.rejected}
    parsed = (
        parse(record) for at, record in enumerate(records) if at not in refused and b'"author"' in record
    )
    posts = [
        record
        for record in parsed
        if isinstance(record.get("author"), str | int) and record.keys().isdisjoint(_OF_PLATFORMS)
    ]
    samples = {name: value for post in posts for name, value in post.items() if value}
    if found := misnamed(samples, samples):
        log.warning("%s: %s", path, advice(found, "field"))
