"""The stance model: a reply's attitude to the post that it answers."""

from collections.abc import Sequence

import numpy as np

from streamtd.assertions.models import LEARNED_STANCES
from streamtd.assertions.reader import Reader
from streamtd.estimators.model import Floats
from streamtd.events.columns import REPLY
from training.corpora import Reply
from training.regression import fit, matrix_of

PENALTY = 10.0
WEIGHTS = {"rumoureval": 4.0, "covid": 1.0}  # The two sets then count about the same.
NESTED_WEIGHT = 0.1  # Labels are towards the first post, which a nested reply often ignores.
# Three in four replies are comments, so the likeliest stance is nearly always that. These log-odds are added
# to the other three, for the best macro-F1.
HEAD_STARTS = (1.4, 0.9, 1.7)


def train(reader: Reader, replies: Sequence[Reply]) -> Floats:
    matrix = matrix_of(reader.inspect([reply.text for reply in replies], REPLY))
    classes = np.array([("comment", *LEARNED_STANCES).index(reply.stance) for reply in replies])
    weights = np.array([WEIGHTS[reply.corpus] * (1 if reply.direct else NESTED_WEIGHT) for reply in replies])
    rows = fit(matrix, classes, weights, PENALTY)
    rows[:, -1] += HEAD_STARTS
    return rows
