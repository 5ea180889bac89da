"""From evidence to each signal's log-odds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from streamtd.estimators.calibrated.crowd import Crowd, gather
from streamtd.estimators.calibrated.memory import Memory, State
from streamtd.estimators.calibrated.records import true_share
from streamtd.estimators.calibrated.settling import Settler
from streamtd.estimators.calibrated.signals import Signals, levelled
from streamtd.estimators.calibrated.weights import FEATURE, SIGNALS, fit_weights
from streamtd.estimators.calibrated.wording import KEPT_WORDS, Words, by_wording
from streamtd.estimators.model import Evidence, Floats

# Log-odds beyond the first level off towards the second, so no estimate is as sure as a label.
SURE, SUREST = 3.0, 4.5

_LABELS_REMEMBERED = 512
_WORDING, _SHARED_AUDIENCE, _SECOND_LOOK = map(
    list(SIGNALS).index, ("wording", "shared_audience", "second_look")
)
_HALF_HEARD = 8  # With this many labels, the second look has half its weight.


@dataclass(frozen=True)
class Combined:
    crowd: Crowd
    signals: Signals
    odds: Floats  # `SIGNALS` and then the features × assertions.
    state: State


def combine(
    evidence: Evidence, past: Floats, earlier: Mapping[str, NDArray[Any]], settler: Settler
) -> Combined:
    labels, assertions = evidence.labels, len(evidence.labels)
    labelled = ~np.isnan(labels)
    kinds = [*SIGNALS.values(), *[FEATURE] * len(evidence.features)]
    example = np.dtype([("label", "?"), ("values", "<f4", (len(kinds),)), ("words", "<u4", (KEPT_WORDS,))])
    memory = Memory("examples", example, _LABELS_REMEMBERED, earlier, evidence.assertion_ids, labelled)
    old, new = memory.recalled, np.zeros(np.count_nonzero(labelled), example)
    new["label"] = labels[labelled]
    answers = np.append(old["label"], new["label"]).astype(np.float64)
    average = true_share(answers.sum(), len(answers) - answers.sum())

    crowd = gather(evidence, past)
    signals = Signals(evidence, crowd, earlier, settler, average)
    absent = np.zeros(assertions)
    values = np.array([*(signals.values.get(name, absent) for name in SIGNALS), *evidence.features])
    if len(answers) and evidence.words is not None:
        words = Words(*evidence.words)
        new["words"] = words.kept(labelled)
        lean = by_wording(
            words.followed_by(old["words"], assertions), np.append(labels, old["label"]), average
        )
        values[_WORDING], old["values"][:, _WORDING] = np.split(levelled(lean), [assertions])
    new["values"] = values.T[labelled]

    weights, origins = fit_weights(
        kinds, np.concatenate([old["values"], new["values"]], dtype=float), answers
    )
    odds = (values - origins[:, None]) * weights[:, None]
    if labelled.any() and len(crowd.source):
        belief = evidence.as_labelled(expit(odds.sum(axis=0)))
        earned = min(weights[_SHARED_AUDIENCE], 2)  # As far as labels show that audiences tell.
        heard = len(new) / (len(new) + _HALF_HEARD)
        odds[_SECOND_LOOK] = weights[_SECOND_LOOK] * earned * heard * signals.look_again(belief)
    size = np.maximum(np.abs(odds.sum(axis=0)), SURE)
    odds *= (SURE + (SUREST - SURE) * np.tanh((size - SURE) / (SUREST - SURE))) / size
    return Combined(crowd, signals, odds, signals.state | memory.with_rows(new))
