"""Taking a text off the output topic when its post is deleted, even after that post has been forgotten."""

from collections.abc import Iterator, Mapping
from datetime import timedelta

from streamtd.core.keys import NO_KEY, Keys, key_of
from streamtd.core.marks import SUPPORT
from streamtd.core.table import Changes, Rows
from streamtd.core.times import milliseconds
from streamtd.settings import Settings
from streamtd.verdicts.ledger import Ledger
from streamtd.verdicts.traces import Traces
from streamtd.window.sweeping import Swept
from streamtd.window.window import Window


class Retractions:
    def __init__(self, settings: Settings, window: Window, ledger: Ledger) -> None:
        self._window, self._ledger, self._traces = window, ledger, Traces()
        # Kafka removes a record some time after its retention is up.
        self._kept_for = 2 * milliseconds(settings.kafka.retention or settings.memory + timedelta(days=7))

    @property
    def nbytes(self) -> int:
        return self._traces.nbytes

    def note_events(self, events: Rows) -> None:
        self._retract(self._traces.withdrawn_by(events))

    def note_sweep(self, swept: Swept, now: int) -> None:
        """`now` is by the wall clock, as the topic's retention is."""
        crowded_out = self._traces.add(list(self._published_among(swept)), now, self._kept_for)
        self._ledger.forget(swept.forgotten)
        self._retract(crowded_out)

    def changes(self) -> Changes:
        return self._traces.changes()

    def restore(self, pages: Mapping[str, bytes]) -> None:
        self._traces.restore(pages)

    def _published_among(self, swept: Swept) -> Iterator[tuple[int, int, int]]:
        """The keys of each forgotten post whose words are a verdict's text, of its author, and of that assertion."""
        texts = self._ledger.published_texts([key for key, _ in swept.lost_texts])
        for (key, samples), text in zip(swept.lost_texts, texts, strict=True):
            if sample := next((s for s in samples if s.stance == SUPPORT and s.text == text), None):
                yield sample.key, key_of(sample.author) if sample.author else NO_KEY, key

    def _retract(self, assertions: Keys) -> None:
        if len(assertions):
            self._ledger.publish_tombstones(self._window.reopen(assertions).tolist(), even_if_forgotten=True)
