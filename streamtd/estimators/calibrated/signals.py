"""Every kind of evidence about each assertion, on about the scale of log-odds and without its own label."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from streamtd.estimators.calibrated import records
from streamtd.estimators.calibrated.crowd import HEDGER, QUOTER, Crowd
from streamtd.estimators.calibrated.panel import Panel
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.calibrated.weights import Prior
from streamtd.estimators.model import Floats

TRUST = ("witness_trust", "audience_trust")
NAMES = (
    "prior",
    "disputes",
    "panel",
    *TRUST,
    "source_labels",
    "wording",
    "witnesses",
    "reach",
)


class Signal(NamedTuple):
    parts: Mapping[str, Floats]  # What it comes to, by the part of the explanation.
    prior: Prior  # On its weight.
    by_link: Floats | None = None  # For each of the crowd's links: its share in the part `sources`.

    @property
    def values(self) -> Floats:
        total: Floats = np.sum(list(self.parts.values()), axis=0)
        return total


def at_face_value(
    parts: Mapping[str, Floats], parameters: Parameters, by_link: Floats | None = None
) -> Signal:
    """For evidence that is log-odds already."""
    return Signal(parts, Prior(1, parameters.narrow, 0), by_link)


def of_panel(panel: Panel, parameters: Parameters) -> Signal:
    """A fit to noise seems to predict the labels that it was given, so they may not make more of its lean."""
    most = 1 / (1 - panel.shown) if panel.shown < 1 else np.inf
    return Signal(panel.parts, Prior(1, parameters.narrow, 0, most), panel.by_link)


def described(crowd: Crowd, outside_panel: float, parameters: Parameters) -> dict[str, Signal]:
    """Anyone can buy a crowd, so its size counts only as far as labels show."""
    unknown, lean = Prior(0, parameters.narrow), parameters.lean
    witnessed = (1 - 1 / np.maximum(crowd.witnesses, 1)) * outside_panel
    return {
        "prior": Signal({"prior": np.ones(len(witnessed))}, Prior(0, parameters.narrow, -lean, lean)),
        "witnesses": Signal({"corroboration": witnessed}, Prior(parameters.witnesses, parameters.witnesses)),
        "reach": Signal({"corroboration": np.log1p(crowd.everyone.sum(axis=0))}, unknown),
    }


def trust(
    crowd: Crowd,
    by_link: Floats,
    cases: float,
    settled_by_crowd: float,
    outside_panel: float,
    parameters: Parameters,
) -> dict[str, Signal]:
    """The records of witnesses, and of those who pass a claim on. A panel has rated its members already."""
    earned = settled_by_crowd / (settled_by_crowd + parameters.half_earned)
    prior = Prior(
        np.interp(earned, [0, 1], [parameters.unearned, parameters.crowd_trust]), parameters.wide, 0
    )
    groups = crowd.role <= HEDGER, (crowd.role > HEDGER) & (crowd.role <= QUOTER)
    pooled = (records.pool(crowd, by_link, voting, cases, parameters) for voting in groups)
    return {
        name: Signal({"sources": votes.values * outside_panel}, prior, votes.by_link)
        for name, votes in zip(TRUST, pooled, strict=True)
    }


def second_look(
    crowd: Crowd, mass: Floats, cases: float, outside_panel: float, parameters: Parameters
) -> Signal:
    """Trust again, from the `mass` of all that is now believed, which carries labels one step further."""
    by_link = records.votes(crowd, mass, np.zeros((crowd.shape[0], 2)), cases, parameters)
    votes = records.pool(crowd, by_link, crowd.role <= QUOTER, cases, parameters)
    return Signal({"sources": votes.values * outside_panel}, Prior(0, 0), votes.by_link)
