"""Sources whose reliability has changed enough to publish."""

import numpy as np

from streamtd.core.json import to_json
from streamtd.estimators.alignment import carried_over
from streamtd.pipeline.inspection import source_reliabilities
from streamtd.pipeline.round import Round
from streamtd.pipeline.scope import Scope
from streamtd.verdicts.model import SCHEMA_VERSION

_MIN_CHANGE = 0.05


class ReliabilityFeed:
    """What it has published is not stored, so after a restart each source in the window goes out once more."""

    def __init__(self) -> None:
        self._keys, self._published = np.zeros(0, np.int64), np.zeros(0)

    def updates(self, scope: Scope, round_: Round) -> list[tuple[bytes, bytes | None]]:
        """The key and value of each record. An erased source gets a null value."""
        reliability, claims = source_reliabilities(round_)
        keys = round_.snapshot.account_keys
        published = carried_over(self._keys, self._published, keys, np.nan)
        moved = ~(np.abs(reliability - published) < _MIN_CHANGE)
        due = np.flatnonzero(moved & (claims >= round_.settings.min_claims))
        published[due] = reliability[due]
        self._keys, self._published = keys, published
        names = scope.window.lookup.names(round_.snapshot.accounts[due])
        head = {"schema_version": SCHEMA_VERSION, "scope": scope.name}
        erased: list[tuple[bytes, bytes | None]] = [
            (to_json([scope.name, name]), None) for name in scope.erased_sources
        ]
        return erased + [
            (
                to_json([scope.name, name]),
                to_json(head | {"source": name, "reliability": share, "claims": count}),
            )
            for name, share, count in zip(names, reliability[due].tolist(), claims[due].tolist(), strict=True)
            if name  # It has none if it was erased while the round ran.
        ]
