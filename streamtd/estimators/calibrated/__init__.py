"""`calibrated-multif`: MultiF with priors, leave-one-out source trust and crowd doubt.

`crowd` sorts the reports; `disputes`, `panel`, `records`, `spreading` and `wording` each read one kind of
evidence; `weights` says how much each counts; and `memory` carries lessons past the end of the window.
"""

import numpy as np
from scipy.special import expit, logit

from streamtd.estimators.calibrated.combining import combine
from streamtd.estimators.calibrated.crowd import Positions, past_of
from streamtd.estimators.calibrated.reliability import reliabilities, reliability_interval
from streamtd.estimators.calibrated.settling import Settler
from streamtd.estimators.calibrated.weights import FEATURE, SIGNALS
from streamtd.estimators.model import Evidence, Floats, Options, Result

__all__ = ["fit", "labelled_record", "reliability_interval", "source_weights"]

LABELLED = 0.99
FEWEST_VOICES = 3  # Accounts that a verdict needs, not counting those that only paste.


def fit(evidence: Evidence, options: Options, warm_start: Result | None = None) -> Result:
    earlier = warm_start.state if warm_start else {}
    past, settler = past_of(evidence), Settler(options, warm="ids" in earlier)
    combined = combine(evidence, past, earlier, settler)

    parts: dict[str, Floats] = {}
    for signal, odds in zip(SIGNALS.values(), combined.odds, strict=False):
        parts[signal.part] = parts.get(signal.part, 0) + odds
    parts[FEATURE.part] += combined.odds[len(SIGNALS) :].sum(axis=0)
    odds, labelled = combined.odds.sum(axis=0), ~np.isnan(evidence.labels)
    parts["label"] = np.where(labelled, (2 * evidence.labels - 1) * logit(LABELLED) - odds, 0)
    probability = expit(odds + parts["label"])
    return Result(
        probability,
        reliabilities(evidence, past, probability) if evidence.rates_sources else np.zeros(0),
        settler.iterations,
        settler.converged,
        state=combined.state,
        parts=parts,
        thin=(combined.crowd.everyone.sum(axis=0) < FEWEST_VOICES) & ~labelled,
        record=combined.signals.record,
    )


def labelled_record(label: bool) -> tuple[float, float]:
    """What a fact-check adds to the history of each of the assertion's supporters."""
    return (1.0, 0.0) if label else (0.0, 1.0)


def source_weights(evidence: Evidence, result: Result, assertion: int) -> tuple[Positions, Floats]:
    """The sources behind an assertion's `sources` part, heaviest first, and the log-odds that each gave."""
    combined = combine(evidence, past_of(evidence), result.state, Settler(Options(max_iterations=1), True))
    weights = np.zeros(len(combined.crowd.positions))
    for name, odds in zip(SIGNALS, combined.odds[:, assertion], strict=False):
        if name in combined.signals.shares:
            regulars, shares = combined.signals.shares[name](assertion)
            if abs(shares.sum()) > 1e-9:
                weights[regulars] += odds * shares / shares.sum()
    heaviest = np.argsort(-np.abs(weights), kind="stable")[: np.count_nonzero(weights)]
    return combined.crowd.positions[heaviest], weights[heaviest]
