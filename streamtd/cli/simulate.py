"""`streamtd simulate`."""

import bz2
import gzip
import logging
import lzma
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, cast

from pydantic import ValidationError

from streamtd.cli.progress import progress_bar
from streamtd.core.errors import UserError, first_problem
from streamtd.evaluation.simulator import Block, Simulation, simulate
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
    if arguments.out == arguments.truth != os.devnull:
        raise UserError("--out and --truth need separate places")

    columns = (
        ["post_id", "label"] + ["scope"] * (simulation.scopes > 1) + ["attacked"] * bool(simulation.attack)
    )
    written = attacked = 0
    with (
        _create(arguments.out) as out,
        _create(arguments.truth) as truth,
        progress_bar("Simulating") as progress,
    ):
        truth.write(",".join(columns).encode() + b"\n")
        for block in simulate(simulation):
            out.write(b"\n".join([*block.records, b""]))
            truth.writelines(_answer_lines(block, columns))
            written += len(block.records)
            attacked += len(block.attacked)
            progress(written / simulation.events)
    if simulation.attack and not attacked:
        log.warning("the stream is too short to hold a story to attack")


def _create(path: str) -> AbstractContextManager[BinaryIO]:
    if path == "-":
        return nullcontext(sys.stdout.buffer)
    return cast(BinaryIO, _OPENERS.get(Path(path).suffix, open)(path, "wb"))


def _answer_lines(block: Block, columns: list[str]) -> Iterator[bytes]:
    for (post, true), scope in zip(block.answers, block.scopes, strict=True):
        cells = {"post_id": post, "label": true, "scope": scope, "attacked": post in block.attacked}
        yield ",".join(str(cells[column]) for column in columns).lower().encode() + b"\n"
