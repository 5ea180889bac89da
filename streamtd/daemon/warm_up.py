"""Compiling or loading every loop before the first record, so that none holds up a live stream."""

from contextlib import suppress

import orjson

from streamtd.backends.toolkit import Toolkit
from streamtd.core.errors import UserError
from streamtd.core.times import milliseconds
from streamtd.pipeline.intake import single_lane

_START = 10**12


def warm_up(toolkit: Toolkit, scores: bool) -> None:
    """Some loops run only in a warm round, once assertions have expired, or when a scope is loaded."""
    scope, gap = toolkit.new_scope("default"), milliseconds(toolkit.settings.window.length) + 1
    for stage in range(3):
        posts = [
            {
                "id": f"{stage}.{claim}.{author}",
                "author": f"{author + stage}",
                "created_at": _START + stage * gap,
            }
            | (
                {"assertion": f"{stage}.{claim}"}
                if claim
                else {"text": "The river has flooded the lower town"}
            )
            for claim in range(3)
            for author in range(4)
        ]
        for batch in single_lane(
            toolkit.reader, toolkit.decoder.decode(list(map(orjson.dumps, posts))), 2**61
        ):
            if not scores:
                return
            scope.add(batch, lambda: None)
        with suppress(UserError):  # An estimator that needs labels.
            scope.run_round("final")
    changes = scope.changes().items()
    stored = {
        section: {field: value for field, value in fields.items() if value} for section, fields in changes
    }
    toolkit.new_scope("default").restore(stored)
