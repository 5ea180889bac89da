"""One scope, driven in this process."""

import json
from functools import cache

import numpy as np

from streamtd.backends.config import load_settings
from streamtd.backends.toolkit import Toolkit
from streamtd.core.keys import keys_of
from streamtd.core.marks import STANCE_NAMES
from streamtd.pipeline.inspection import placements, window_matrices
from streamtd.window.batch import Batch, pack, unpack

NOW = 1_700_000_000_000


@cache
def toolkit(**settings):
    return Toolkit(load_settings(flags={name.replace("__", "."): value for name, value in settings.items()}))


class Stream:
    def __init__(self, **settings):
        self.toolkit = toolkit(**settings)
        self.scope = self.toolkit.new_scope("default")
        self.stored, self.history = {}, []

    def add(self, events, lanes=None, lane_count=1, labels=False, paced=False):
        decode = self.toolkit.decoder.decode_labels if labels else self.toolkit.decoder.decode
        decoded = decode([json.dumps(event).encode() for event in events])
        assert not decoded.rejected, decoded.rejected
        for name, found in decoded.scopes.items():
            on_lanes = np.array(lanes or [0] * len(events), np.uint16)[found.rows["record"]]
            batch = Batch(name, found, self.toolkit.reader.read(found), on_lanes, lane_count, NOW, NOW)
            self.scope.add(unpack(pack(batch)), self.round, paced)
        return self

    def label(self, label, **target):
        return self.add([target | {"label": label}], labels=True)

    def round(self, pace="live"):
        self.scope.run_round(pace)
        self._collect()

    def verdicts(self):
        """The latest of each, after as many rounds as it takes."""
        while self.scope.needs_round:
            self.round("final")
        self._collect()
        return list({verdict["assertion_id"]: verdict for verdict in self.history}.values())

    def only(self, *fields):
        (verdict,) = self.verdicts()
        return tuple(verdict[field] for field in fields) if fields else verdict

    def placed(self, *ids):
        """Each post's assertion key and stance."""
        _, assertions, stances = placements(self.scope, keys_of(ids))
        return [
            (key, STANCE_NAMES[stance])
            for key, stance in zip(assertions.tolist(), stances.tolist(), strict=True)
        ]

    def save(self):
        for section, fields in self.scope.changes().items():
            merged = self.stored.get(section, {}) | fields
            self.stored[section] = {field: value for field, value in merged.items() if value}
        return b"\n".join(value for fields in self.stored.values() for value in fields.values())

    def restart(self):
        self.save()
        self._collect()
        self.scope = self.toolkit.new_scope("default")
        self.scope.restore({section: dict(fields) for section, fields in self.stored.items()})
        return self

    def entries(self):
        return entries(self.scope)

    def _collect(self):
        self.history += [json.loads(update.line) for update in self.scope.ledger.updates]
        self.scope.ledger.updates.clear()


def entries(scope):
    """Each matrix of the window as a set of (row id, assertion id)."""
    matrices, ids = window_matrices(scope)
    rows = {name: ids["features" if name == "fc" else "sources"] for name in matrices}
    return {
        name: {
            (rows[name][row], ids["assertions"][column])
            for row, column in zip(*matrix.nonzero(), strict=True)
        }
        for name, matrix in matrices.items()
    }
