"""`streamtd simulate`."""

import bz2
import gzip
import logging
import lzma
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from streamtd.backends.files import write_csv
from streamtd.cli.progress import progress_bar
from streamtd.core.errors import UserError, first_problem
from streamtd.evaluation.simulator import Simulation, simulate
from streamtd.settings import Settings

log = logging.getLogger(__name__)

_OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": partial(gzip.GzipFile, compresslevel=1, mtime=0),
    ".bz2": bz2.open,
    ".xz": partial(lzma.open, preset=0),
}


def run(arguments: Namespace, settings: Settings) -> None:
    flags = {name: getattr(arguments, name) for name in Simulation.model_fields}
    try:
        simulation = Simulation.model_validate(
            {name: flag for name, flag in flags.items() if flag is not None}
        )
    except ValidationError as error:
        raise UserError(first_problem(error)) from None

    answers = _write_events(simulation, arguments.out)
    if arguments.truth:
        header = (
            ["post_id", "label"]
            + ["scope"] * (simulation.scopes > 1)
            + ["attacked"] * bool(simulation.attack)
        )
        write_csv(arguments.truth, header, ([answer[column] for column in header] for answer in answers))
    else:
        deque(answers, maxlen=0)


def _write_events(simulation: Simulation, path: str) -> Iterator[dict[str, str]]:
    """Writes the events as their answers are drawn, so that neither is held in memory."""
    opened = (
        nullcontext(sys.stdout.buffer) if path == "-" else _OPENERS.get(Path(path).suffix, open)(path, "wb")
    )
    written = attacked = 0
    with opened as out, progress_bar("Simulating") as progress:
        for block in simulate(simulation):
            out.write(b"\n".join([*block.records, b""]))
            written += len(block.records)
            attacked += len(block.attacked)
            progress(written / simulation.events)
            for (post, true), scope in zip(block.answers, block.scopes, strict=True):
                label, hit = str(true).lower(), str(post in block.attacked).lower()
                yield {"post_id": post, "label": label, "scope": scope, "attacked": hit}
    if simulation.attack and not attacked:
        log.warning("the stream is too short to hold a story to attack")
