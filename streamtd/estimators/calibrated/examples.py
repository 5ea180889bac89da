"""What labels teach: the signal from wording, and the weight of every signal."""

from collections.abc import Mapping

import numpy as np

from streamtd.estimators.calibrated import records, weights
from streamtd.estimators.calibrated.memory import Earlier, Memory, State
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.calibrated.signals import NAMES, Signal
from streamtd.estimators.calibrated.weights import Prior, Weights
from streamtd.estimators.calibrated.wording import Words, by_wording
from streamtd.estimators.model import Evidence, Options


class Examples:
    """The labelled assertions: those in the evidence, and remembered ones with the signals that they last had."""

    def __init__(self, evidence: Evidence, earlier: Earlier, parameters: Parameters) -> None:
        self._evidence, self._parameters = evidence, parameters
        self._labelled = ~np.isnan(evidence.labels)
        signals = [(name, "<f4") for name in NAMES]
        row = np.dtype([("label", "?"), ("words", "<u4", (parameters.kept_words,)), *signals])
        ids, capacity = evidence.assertion_ids, parameters.remembered
        self._memory = Memory("examples", row, capacity, earlier, ids, self._labelled)
        self._old, self._new = self._memory.recalled, np.zeros(np.count_nonzero(self._labelled), row)
        self._new["label"] = evidence.labels[self._labelled]
        self.labels = np.append(self._old["label"], self._new["label"]).astype(np.float64)

    def wording(self) -> Signal:
        evidence, parameters = self._evidence, self._parameters
        lean = np.zeros(len(evidence.labels) + len(self._old))
        if len(self.labels) and evidence.words is not None:
            words = Words(*evidence.words)
            self._new["words"] = words.kept(self._labelled, parameters.kept_words)
            everything = words.followed_by(self._old["words"], len(evidence.labels))
            average = records.bounded_share(
                self.labels.sum(), (1 - self.labels).sum(), parameters.prior_claims, parameters
            )
            lean = by_wording(everything, np.append(evidence.labels, self._old["label"]), average, parameters)
        present, remembered = np.split(records.saturated(lean, parameters), [len(evidence.labels)])
        if evidence.words is not None:
            self._old["wording"] = remembered  # Later labels may be in like words.
        return Signal({"wording": present}, Prior(parameters.unearned, parameters.wide, 0))

    def fit_weights(self, signals: Mapping[str, Signal], options: Options) -> Weights:
        priors, caution = [signal.prior for signal in signals.values()], self._parameters.caution
        defaults = np.array([prior.mean for prior in priors], np.float64)
        if not len(self.labels):
            return Weights(tuple(signals), defaults, np.zeros(len(signals)), None, caution)
        for name, signal in signals.items():
            self._new[name] = signal.values[self._labelled]
        examples = np.column_stack([np.append(self._old[name], self._new[name]) for name in signals]).astype(
            np.float64
        )
        # One with no default is measured from its mean, so that it has no say in the share that is true.
        origins = examples.mean(axis=0) * [prior.mean == 0 and prior.least == -np.inf for prior in priors]
        posterior = weights.learn(priors, examples - origins, self.labels, options)
        return Weights(tuple(signals), defaults, origins, posterior, caution)

    def state(self) -> State:
        return self._memory.with_rows(self._new)
