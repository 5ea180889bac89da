"""Compiling or loading every loop before the first record, so that none holds up a live stream."""

from contextlib import suppress

import orjson

from streamtd.backends.toolkit import Toolkit
from streamtd.core.errors import UserError
from streamtd.core.times import milliseconds
from streamtd.pipeline.intake import single_lane
from streamtd.pipeline.scope import Shortage

_START = 10**12


def warm_up(toolkit: Toolkit, scores: bool) -> None:
    """Some loops run only in a warm round, or once assertions have expired."""
    scope, gap = toolkit.new_scope("default"), milliseconds(toolkit.settings.window.length) + 1

    def score() -> None:
        with suppress(UserError):  # An estimator that needs labels.
            scope.run_round("final")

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
            scope.add(batch, score)
        score()
        scope.shed(score, Shortage())
