"""Compiling or loading every loop before the first record, so that none stalls a consumer group."""

from contextlib import suppress

import orjson

from streamtd.backends.toolkit import Toolkit
from streamtd.core.errors import UserError
from streamtd.pipeline.intake import single_lane


def warm_up(toolkit: Toolkit, scores: bool) -> None:
    post = {"created_at": "2000-01-01T00:00:00Z", "text": "The river has flooded the lower town"}
    records = [orjson.dumps(post | {"id": number, "author": number}) for number in "1234"]
    for batch in single_lane(toolkit.reader, toolkit.decoder.decode(records), 10**12):
        if scores:
            scope = toolkit.new_scope(batch.scope)
            scope.add(batch, lambda: None)
            with suppress(UserError):  # An estimator that needs labels.
                scope.run_round("final")
            toolkit.new_scope(batch.scope).restore(
                {
                    name: {field: value for field, value in fields.items() if value}
                    for name, fields in scope.changes().items()
                }
            )
