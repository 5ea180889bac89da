"""A feed-forward network with ReLU, dropout and a softmax over (false, true), on sparse input."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from streamtd.estimators.model import Floats

WIDTHS = (32, 16, 8, 2)  # Of each layer's output. The paper gives only their number, and that they narrow.
DROPOUT = 0.2
BATCH = 20
LEARNING_RATE = 0.025


class Layer(NamedTuple):
    weights: Floats  # Inputs × outputs.
    bias: Floats


def untrained(inputs: int, rng: np.random.Generator) -> list[Layer]:
    """The first layer starts at zero, so a source counts for nothing until training has met it."""
    first = Layer(np.zeros((inputs, WIDTHS[0])), np.full(WIDTHS[0], 0.1))
    rest = [
        Layer(rng.normal(0, np.sqrt(2 / fan_in), (fan_in, fan_out)), np.full(fan_out, 0.1))
        for fan_in, fan_out in pairwise(WIDTHS)
    ]
    return [first, *rest]


def activations(
    layers: list[Layer], inputs: sparse.csr_array, masks: list[Floats] | None = None
) -> list[Floats]:
    """The input of each layer, then the output. `masks` scale the hidden layers, for dropout."""
    values = [inputs]
    for depth, layer in enumerate(layers[:-1]):
        hidden = np.maximum(values[-1] @ layer.weights + layer.bias, 0)
        values.append(hidden if masks is None else hidden * masks[depth])
    return [*values, softmax(values[-1] @ layers[-1].weights + layers[-1].bias, axis=1)]


def gradients(
    layers: list[Layer], inputs: sparse.csr_array, targets: Floats, masks: list[Floats]
) -> list[Layer]:
    """Of the mean cross-entropy against one-hot `targets`."""
    *values, output = activations(layers, inputs, masks)
    error = (output - targets) / len(targets)
    found = []
    for depth in reversed(range(len(layers))):
        found.append(Layer(values[depth].T @ error, error.sum(axis=0)))
        if depth:
            error = (error @ layers[depth].weights.T) * (values[depth] > 0) * masks[depth - 1]
    return found[::-1]


def train(
    layers: list[Layer], inputs: sparse.csr_array, labels: Floats, epochs: int, rng: np.random.Generator
) -> None:
    """Stochastic gradient descent, in place."""
    targets = np.column_stack([1 - labels, labels])
    for _ in range(epochs):
        order = rng.permutation(len(labels))
        for start in range(0, len(order), BATCH):
            rows = order[start : start + BATCH]
            # A step reads and writes the first layer's weights only for the sources in its batch.
            batch = inputs[rows]
            present, columns = np.unique(batch.indices, return_inverse=True)
            batch = sparse.csr_array((batch.data, columns, batch.indptr), (len(rows), len(present)))
            narrowed = [Layer(layers[0].weights[present], layers[0].bias), *layers[1:]]
            masks = [(rng.random((len(rows), width)) >= DROPOUT) / (1 - DROPOUT) for width in WIDTHS[:-1]]
            for layer, slope in zip(narrowed, gradients(narrowed, batch, targets[rows], masks), strict=True):
                layer.weights[:] -= LEARNING_RATE * slope.weights
                layer.bias[:] -= LEARNING_RATE * slope.bias
            layers[0].weights[present] = narrowed[0].weights
