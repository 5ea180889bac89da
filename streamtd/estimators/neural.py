"""The supervised estimator of Marshall, Argueta and Wang (2017): supporters in, P(true) out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from streamtd.core.errors import UserError
from streamtd.estimators import network
from streamtd.estimators.alignment import NEW, carried_over, positions_in
from streamtd.estimators.model import Evidence, Options, Result
from streamtd.estimators.network import Layer

EPOCHS = 150
# Of every input vector. At unit length, 150 epochs are too few steps to learn a handful of labels.
_LENGTH = 4

State = dict[str, NDArray[Any]]


class NoLabelsError(UserError, ValueError):
    def __init__(self) -> None:
        super().__init__("neural learns from labels: give it at least one labelled assertion")


def fit(evidence: Evidence, options: Options, warm_start: Result | None) -> Result:
    """Train on the labelled assertions. A warm start's network is kept until a label changes."""
    labelled = np.flatnonzero(~np.isnan(evidence.labels))
    earlier = warm_start.state if warm_start is not None and "taught" in warm_start.state else None
    if not evidence.shape[1]:
        return Result(np.empty(0), np.full(evidence.shape[0], 0.5), 0, True, state=earlier or {})
    inputs = _source_vectors(evidence)
    if earlier is not None and _has_learned(earlier, evidence):
        state, epochs = earlier, 0
    else:
        epochs = min(EPOCHS, options.max_iterations)
        state = _trained(evidence, inputs[labelled], labelled, epochs, np.random.default_rng(options.seed))

    layers = [Layer(state[f"weights{depth}"], state[f"bias{depth}"]) for depth in range(len(network.WIDTHS))]
    known = positions_in(evidence.source_ids, state["source_ids"])
    layers[0] = Layer(layers[0].weights[known != NEW], layers[0].bias)
    output = network.activations(layers, inputs[:, known[known != NEW]])[-1]
    probability = evidence.as_labelled(output[:, 1])
    return Result(probability, evidence.reliability(probability), epochs, epochs in (0, EPOCHS), state=state)


def _source_vectors(evidence: Evidence) -> sparse.csr_array:
    """Assertions × sources. Rows are of one length, or one viral assertion would blow the weights up."""
    source, assertion = evidence.claims()
    support = np.bincount(assertion)
    values = _LENGTH / np.sqrt(support[assertion])
    return sparse.csr_array((values, (assertion, source)), evidence.shape[::-1])


def _has_learned(state: State, evidence: Evidence) -> bool:
    taught = carried_over(state["taught_ids"], state["taught"], evidence.assertion_ids, np.nan)
    return np.array_equal(taught, evidence.labels, equal_nan=True)


def _trained(
    evidence: Evidence,
    examples: sparse.csr_array,
    labelled: NDArray[np.intp],
    epochs: int,
    rng: np.random.Generator,
) -> State:
    if not len(labelled):
        raise NoLabelsError
    met = np.unique(examples.indices)
    layers = network.untrained(len(met), rng)
    network.train(layers, examples[:, met], evidence.labels[labelled], epochs, rng)
    state = {
        "source_ids": evidence.source_ids[met],
        "taught_ids": evidence.assertion_ids[labelled],
        "taught": evidence.labels[labelled],
    }
    for depth, layer in enumerate(layers):
        state |= {f"weights{depth}": layer.weights, f"bias{depth}": layer.bias}
    return state
