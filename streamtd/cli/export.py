"""`streamtd export`."""

import logging
from argparse import Namespace
from pathlib import Path

import orjson
from scipy import sparse

from streamtd.backends.redis.stored_scopes import stored_scopes
from streamtd.backends.scope_names import sole_scope
from streamtd.cli.progress import progress_bar
from streamtd.pipeline.inspection import window_matrices
from streamtd.settings import Settings

log = logging.getLogger(__name__)


def run(arguments: Namespace, settings: Settings) -> None:
    folder = Path(arguments.out or arguments.folder or "export")
    with progress_bar("Exporting"):
        with stored_scopes(settings) as stored:
            scope = stored.load(arguments.scope or sole_scope(stored))
            matrices, ids = window_matrices(scope)
        folder.mkdir(parents=True, exist_ok=True)
        for name, matrix in matrices.items():
            sparse.save_npz(folder / f"{name}.npz", matrix, compressed=False)
        (folder / "ids.json").write_bytes(orjson.dumps({"scope": scope.name, **ids}))
    log.info("wrote %d sources × %d assertions to %s", *matrices["sc"].shape, folder)
