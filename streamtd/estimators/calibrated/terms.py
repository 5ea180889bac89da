"""From weighted signals to a probability: the sum, its restraint, and an assertion's own label."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from streamtd.estimators.calibrated.crowd import Crowd, Flags
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.calibrated.signals import Signal
from streamtd.estimators.calibrated.weights import Weights
from streamtd.estimators.model import Evidence, Floats

PARTS = ("prior", "sources", "corroboration", "features", "disputes", "wording")


class Term(NamedTuple):
    """A signal and what it counts for."""

    signal: Signal
    weight: Floats  # For each assertion.
    origin: float = 0

    @property
    def odds(self) -> Floats:
        return self.weight * (self.signal.values - self.origin)


def weighted(signals: Mapping[str, Signal], weights: Weights) -> dict[str, Term]:
    each = weights.for_assertions(np.column_stack([signals[name].values for name in weights.names]))
    return {
        name: Term(signals[name], weight, origin)
        for name, weight, origin in zip(weights.names, each.T, weights.origins, strict=True)
    }


def total(terms: Mapping[str, Term]) -> Floats:
    odds: Floats = np.sum([term.odds for term in terms.values()], axis=0)
    return odds


def by_part(terms: Mapping[str, Term], assertions: int) -> dict[str, Floats]:
    """The same log-odds, by the part of the explanation."""
    parts = {name: np.zeros(assertions) for name in PARTS}
    for signal, weight, origin in terms.values():
        for name, values in signal.parts.items():
            parts[name] += weight * (values - origin)
    return parts


def withheld(evidence: Evidence, crowd: Crowd, parameters: Parameters) -> Flags:
    """The assertions that get no verdict: chatter, and unlabelled ones that too few accounts spoke of."""
    few = crowd.everyone.sum(axis=0) < parameters.fewest_voices
    flags: Flags = (few & np.isnan(evidence.labels)) | evidence.chatter
    return flags


def restraint(odds: Floats, withheld: Flags, parameters: Parameters) -> Floats:
    """The factor that levels `odds` off: at a lean where the verdict is withheld, and else at a label's."""
    size = np.abs(odds) / np.where(withheld, parameters.lean, logit(parameters.labelled))
    return np.divide(np.tanh(size), size, out=np.ones(len(size)), where=size > 0)


def with_labels(
    parts: Mapping[str, Floats], labels: Floats, parameters: Parameters
) -> tuple[Floats, dict[str, Floats]]:
    """Each assertion's probability, and its parts with one more, which holds it at its own label."""
    odds = np.sum(list(parts.values()), axis=0)
    by_label = np.nan_to_num((2 * labels - 1) * logit(parameters.labelled) - odds)
    return expit(odds + by_label), {**parts, "label": by_label}
