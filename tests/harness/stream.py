"""One scope, driven in this process."""

import json
from collections import Counter
from functools import cache

import numpy as np
import zstandard

from streamtd.backends.config import load_settings
from streamtd.backends.toolkit import Toolkit
from streamtd.core.compression import decompress
from streamtd.core.keys import keys_of
from streamtd.core.marks import STANCE_NAMES
from streamtd.pipeline.inspection import window_matrices
from streamtd.pipeline.scope import LAZY_SECTIONS, Shortage
from streamtd.window.batch import Batch, pack, unpack

NOW = 1_700_000_000_000


@cache
def toolkit(**settings):
    return Toolkit(load_settings(flags={name.replace("__", "."): value for name, value in settings.items()}))


class Stream:
    def __init__(self, **settings):
        self.toolkit = toolkit(**settings)
        self.stored, self.history, self.refusals, self.notices, self.counts = {}, [], [], [], Counter()
        self.scope = self.toolkit.new_scope("default", fetch=self._fetch)

    def add(self, events, lanes=None, lane_count=1, labels=False, paced=False):
        decode = self.toolkit.decoder.decode_labels if labels else self.toolkit.decoder.decode
        decoded = decode([json.dumps(event).encode() for event in events])
        assert not decoded.rejected, decoded.rejected
        for name, found in decoded.scopes.items():
            on_lanes = np.array(lanes or [0] * len(events), np.uint16)[found.rows["record"]]
            batch = Batch(name, found, self.toolkit.reader.read(found), on_lanes, lane_count, NOW, NOW)
            self.scope.add(unpack(pack(batch)), self.round, paced)
        self._collect()
        return self

    def label(self, label, **target):
        return self.add([target | {"label": label}], labels=True)

    def round(self, pace="live", kind="full"):
        self.scope.run_round(pace, kind)
        self._collect()

    def verdicts(self):
        """The latest of each, after as many rounds as it takes."""
        self.scope.sweep_if_due(self.round)
        while not self.scope.settled:
            self.round("final")
        self._collect()
        return list({verdict["assertion_id"]: verdict for verdict in self.history}.values())

    def only(self, *fields):
        (verdict,) = self.verdicts()
        return tuple(verdict[field] for field in fields) if fields else verdict

    def placed(self, *ids):
        """Each post's assertion key and stance."""
        _, assertions, stances = self.scope.window.lookup.placements(keys_of(ids))
        return [
            (key, STANCE_NAMES[stance])
            for key, stance in zip(assertions.tolist(), stances.tolist(), strict=True)
        ]

    def save(self):
        for section, fields in self.scope.changes().items():
            merged = self.stored.get(section, {}) | fields
            self.stored[section] = {field: value for field, value in merged.items() if value}
        return b"\n".join(readable(value) for fields in self.stored.values() for value in fields.values())

    def restart(self, **settings):
        """Under other `settings`, if any are given."""
        self.save()
        self._collect()
        self.toolkit = toolkit(**settings) if settings else self.toolkit
        return self.load()

    def load(self):
        self.scope = self.toolkit.new_scope("default", fetch=self._fetch)
        self.scope.restore(
            {name: dict(fields) for name, fields in self.stored.items() if name not in LAZY_SECTIONS}
        )
        self.scope.apply_settings()
        return self

    def cool(self):
        """Close what has expired, and send it cold."""
        self.scope.shed(self.round, Shortage())
        return self.restart()

    def entries(self):
        return entries(self.scope)

    def _collect(self):
        updates, refusals, counts, notices = self.scope.take_output()
        self.history += [json.loads(update.line) for update in updates]
        self.refusals += refusals
        self.counts += counts
        self.notices += notices

    def _fetch(self, section, fields):
        return [self.stored.get(section, {}).get(field, b"") for field in fields]


def readable(value):
    """A stored value, so that words can be searched for in it."""
    return decompress(value) if value.startswith(zstandard.FRAME_HEADER) else value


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
