"""`streamtd run --input`."""

import logging
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from streamtd.backends.files import Chunk, read_labels, read_records
from streamtd.backends.files.order import oldest_first
from streamtd.cli.progress import progress_bar
from streamtd.daemon.standalone import standalone
from streamtd.events.decoder import Decoder
from streamtd.settings import Settings
from streamtd.verdicts.model import Update

log = logging.getLogger(__name__)


def run_input(arguments: Namespace, settings: Settings, stop: threading.Event) -> None:
    path = arguments.input
    if path != "-":
        Path(path).stat()  # A missing file is reported before anything is started.
    labels = read_labels(arguments.labels) if arguments.labels else []
    keeps_state = getattr(arguments, "state.dir") is not None
    if not keeps_state and "dir" in settings.state.model_fields_set:
        log.warning(
            "state.dir is set, but with --input nothing is read from it or kept in it: pass --state-dir to use it"
        )
    # A bar would be torn up by verdicts on the same terminal.
    bar = nullcontext(lambda _: None) if sys.stdout.isatty() else progress_bar("Replaying")
    with standalone(settings, keeps_state, print_updates) as (replay, _), bar as progress:

        def read() -> Iterator[Chunk]:
            for chunk in oldest_first(read_records(path, settings.limits), Decoder(settings.limits)):
                yield chunk
                if chunk.progress is not None:
                    progress(chunk.progress)

        replay.run(path, read, not Path(path).is_file() or path == "-", labels, stop)
    replay.log_summary()


def print_updates(updates: list[Update]) -> None:
    sys.stdout.buffer.write(b"".join(update.line + b"\n" for update in updates))
    sys.stdout.buffer.flush()
