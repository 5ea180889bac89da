"""All the weights, from all the data or from a part of it."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from streamtd.assertions.models import Models, untrained
from streamtd.assertions.settings import AssertionSettings
from streamtd.backends.languages import load_reader
from training import claims, corpora, stances
from training.vocabulary import english_words


class Corpora(NamedTuple):
    tweets: list[dict[str, str]]  # On disasters, each with its `event`.
    replies: list[corpora.Reply]
    rumours: list[str]

    @classmethod
    def read(cls, data: Path) -> Self:
        return cls(
            corpora.read_csv(data / "claims" / "disasters.csv"), corpora.replies(data), corpora.rumours(data)
        )


def train(data: Corpora) -> Models:
    texts = [
        *(tweet["text"] for tweet in data.tweets),
        *(reply.text for reply in data.replies),
        *data.rumours,
    ]
    english = english_words(load_reader(AssertionSettings(), untrained()), texts)
    reader = load_reader(AssertionSettings(), untrained()._replace(english=english))
    comments = [reply.text for reply in data.replies if reply.stance == "comment"]
    claim, stance = (
        claims.train(reader, data.tweets, data.rumours, comments),
        stances.train(reader, data.replies),
    )
    return Models(claim.astype(np.float32), stance.astype(np.float32), english)
