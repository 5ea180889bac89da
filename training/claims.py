"""The claim model: informative disaster tweets and known rumours, against sympathy, chatter and opinion."""

import re
from collections.abc import Sequence

import numpy as np

from streamtd.assertions.cues import OPINES
from streamtd.assertions.reader import Reader
from streamtd.estimators.model import Floats
from streamtd.events.columns import ORIGINAL
from training.regression import fit, matrix_of

PENALTY = 10.0
OPINION_WEIGHT = 0.04  # A reply with an opinion in it is often, not always, no claim.

_LINKS_AND_ADDRESSEES = re.compile(r"https?://\S+|^(?:\.?@\w+\s*)+")


def _bare(texts: Sequence[str]) -> list[str]:
    return [_LINKS_AND_ADDRESSEES.sub("", text) for text in texts]


def train(
    reader: Reader, tweets: Sequence[dict[str, str]], rumours: Sequence[str], comments: Sequence[str]
) -> Floats:
    """Each tweet counts half as it is and half without its links, or the model would want a link of every claim."""
    texts, informative = (
        [tweet["text"] for tweet in tweets],
        [tweet["informative"] == "true" for tweet in tweets],
    )
    remarks = _bare(comments)
    opinions = [remarks[at] for at in np.flatnonzero(reader.inspect(remarks, ORIGINAL).findings & OPINES)]
    matrix = matrix_of(reader.inspect([*texts, *_bare(texts), *_bare(rumours), *opinions], ORIGINAL))
    classes = np.array([*informative, *informative, *[1] * len(rumours), *[0] * len(opinions)], np.intp)
    weights = np.repeat([0.5, 1, OPINION_WEIGHT], [2 * len(texts), len(rumours), len(opinions)])
    row: Floats = fit(matrix, classes, weights, PENALTY)[0]
    return row
