"""Every kind of evidence about each assertion, on about the scale of log-odds and without its own label."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamtd.estimators.alignment import carried_over
from streamtd.estimators.calibrated import disputes, panel, vetting
from streamtd.estimators.calibrated.crowd import FIRST_HAND, HEDGER, QUOTER, Crowd, Shares
from streamtd.estimators.calibrated.memory import Memory, State
from streamtd.estimators.calibrated.records import WITNESSES, record_of, true_share, trust, votes
from streamtd.estimators.calibrated.settling import Settler
from streamtd.estimators.calibrated.spreading import LANES, spread
from streamtd.estimators.model import Evidence, Floats

STRONGEST = 2.0  # Signals from records level off here: sources are never as independent as they look.
GOOD_RECORD = 1.5  # Witnesses with this much behind them can't be outvoted by strangers alone.
SHARED_WITH_PANEL = 0.9  # Of what records say, a panel has said this much already.

_VOICES = np.dtype([("voices", "<f4", (2,))])
_CROWDS_REMEMBERED = 1024
_TELLING = 1.0  # Fewer voices say too little about dispute rates to be worth remembering.


def levelled(signal: Floats) -> Floats:
    return STRONGEST * np.tanh(signal / STRONGEST)


class Signals:
    def __init__(
        self,
        evidence: Evidence,
        crowd: Crowd,
        earlier: Mapping[str, NDArray[Any]],
        settler: Settler,
        average_label: float,
    ) -> None:
        self._evidence, self._crowd, self._earlier, self._settler = evidence, crowd, earlier, settler
        witnesses = np.maximum(crowd.witnesses, 1)
        # By the names in `weights.SIGNALS`. One that is missing is zero.
        self.values: dict[str, Floats] = {
            "prior": np.ones(len(witnesses)),
            "witnesses": 1 - 1 / witnesses,
            "reach": np.log1p(crowd.everyone.sum(axis=0)),
            "hedging": crowd.everyone[HEDGER] / witnesses,
        }
        self.shares: dict[str, Shares] = {}  # For the signals that are made of sources' votes.
        self.state: State = {}

        lattice, disputed, expired = self._hear_disputes()
        presence = vetting.presence(crowd, evidence.exposed is not None)
        self._unsaid = 1 - SHARED_WITH_PANEL * presence
        by_panel = self._consult_panel(presence, disputed) if presence else 0
        self._check_records(record_of(disputed + by_panel, evidence.labels), expired)
        if lattice is not None:
            by_regulars = np.minimum(disputes.judge(lattice, disputes.voices(crowd.regulars)), 0)
            self.values["disputes"] = disputed = disputed + self._vouched() * np.maximum(
                by_regulars - disputed, 0
            )
        if len(crowd.source) and not np.isnan(evidence.labels).all():
            self._spread_labels(average_label)
        # Trust is left out of the record that it grows from, or a reputation would feed on itself.
        self.record = record_of(disputed + by_panel, evidence.labels)

    def look_again(self, belief: Floats) -> Floats:
        """Supporters' votes by their records on what is now believed of every other assertion."""
        crowd = self._crowd
        backs = crowd.role <= QUOTER
        backers = crowd.regulars[: QUOTER + 1].sum(axis=0)
        average = (backers @ belief + 1) / (backers.sum() + 2)
        mass, no_past = np.column_stack([belief, 1 - belief]), np.zeros_like(crowd.past)
        cast = votes(crowd.source, crowd.assertion, backs, mass, no_past, average) * backs
        self.shares["second_look"] = lambda chosen: (
            crowd.source[crowd.assertion == chosen],
            cast[crowd.assertion == chosen],
        )
        pooled = np.bincount(crowd.assertion, cast, len(belief)) / np.sqrt(backers + 1)
        return levelled(pooled) * self._unsaid

    def _hear_disputes(self) -> tuple[Floats | None, Floats, Floats]:
        """The lattice, what it says of each assertion, and the true and false mass of expired assertions."""
        heard = disputes.without_brigades(self._crowd)
        telling = heard.sum(axis=0) >= _TELLING
        ids = self._evidence.assertion_ids
        memory = Memory("crowds", _VOICES, _CROWDS_REMEMBERED, self._earlier, ids, telling)
        rows = np.empty(np.count_nonzero(telling), _VOICES)
        rows["voices"] = heard.T[telling]
        self.state |= memory.with_rows(rows)
        expired = memory.recalled["voices"].T
        lattice = disputes.learn(np.concatenate([expired, rows["voices"].T], axis=1))
        odds = disputes.judge(lattice, np.concatenate([heard, expired], axis=1))
        return lattice, odds[: len(ids)], np.ones(expired.shape[1]) @ record_of(odds[len(ids) :], np.nan)

    def _consult_panel(self, presence: float, disputed: Floats) -> Floats:
        found = panel.consult(
            self._evidence, self._crowd, disputed, self._start("belief", np.nan), self._settler
        )
        self.state["belief"] = found.belief
        odds = found.numbers + found.sources + found.features
        most = vetting.strongest_odds(self._crowd.witnesses, found)
        scale = presence / np.maximum(np.abs(odds) / most, 1)
        self.values["panel_numbers"] = scale * found.numbers
        self.values["panel_sources"], self.shares["panel_sources"] = scale * found.sources, found.shares
        self.values["panel_features"] = scale * found.features
        self.values["witnesses"] *= 1 - presence
        said: Floats = scale * odds
        return said

    def _check_records(self, mass: Floats, expired: Floats) -> None:
        self._witness_records = np.zeros(len(mass))
        if mass.any() or self._crowd.past.any():
            found = trust(self._crowd, mass, true_share(*mass.sum(axis=0) + expired))
            self._witness_records = found.pooled[WITNESSES]
            for group, name in enumerate(("witness_records", "audience_records", "critic_records")):
                self.values[name] = levelled(found.pooled[group]) * self._unsaid
                self.shares[name] = partial(found.shares, group)

    def _vouched(self) -> Floats:
        """From 0 to 1: how far an assertion's witnesses shield it from disputes by strangers.

        Three regulars with no record either way go halfway, which leaves it unverified.
        """
        regulars = np.clip(self._crowd.regulars[FIRST_HAND].sum(axis=0) - 1, 0, 2)
        vouched: Floats = np.clip(self._witness_records / GOOD_RECORD + regulars / 4, 0, 1)
        return vouched

    def _spread_labels(self, average: float) -> None:
        start = self._start("lanes", 0, LANES).T.astype(np.float64, order="C")
        found = spread(self._evidence, self._crowd, average, start, self._settler)
        self.state["lanes"] = found.lanes.T.astype(np.float32)
        self.values["shared_audience"], self.shares["shared_audience"] = levelled(found.lean), found.shares

    def _start(self, name: str, fresh: float, *lanes: int) -> Floats:
        ids = self.state["ids"] = self._evidence.assertion_ids
        if name not in self._earlier:
            return np.full((*lanes, len(ids)), fresh)
        return carried_over(self._earlier["ids"], self._earlier[name], ids, fresh)
