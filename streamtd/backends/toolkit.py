"""The pipeline's parts, set up from the settings. This is where word lists and models are loaded."""

from streamtd.assertions.merging import SemanticMerger
from streamtd.backends.languages import load_reader
from streamtd.core.lazy import Fetch
from streamtd.events.decoder import Decoder
from streamtd.pipeline.scope import Scope
from streamtd.settings import Settings


class Toolkit:
    def __init__(self, settings: Settings, scores: bool = True) -> None:
        self.settings = settings
        self.decoder = Decoder(settings.limits)
        self.reader = load_reader(settings.assertions)
        self._embed = None
        if scores and settings.assertions.similarity == "semantic":
            from streamtd.backends.embeddings import load_embedder

            self._embed = load_embedder(settings.assertions)

    def new_scope(self, name: str, sliding: bool = True, fetch: Fetch | None = None) -> Scope:
        merger = SemanticMerger(self.settings.assertions, self.reader, self._embed) if self._embed else None
        return Scope(name, self.settings, self.reader, merger, sliding, fetch)
