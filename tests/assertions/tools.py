from functools import cache

import numpy as np

from streamtd.assertions.clusterer import Clusterer
from streamtd.assertions.settings import AssertionSettings
from streamtd.backends.languages import load_reader

SETTINGS = AssertionSettings()


@cache
def reader():
    return load_reader(SETTINGS)


def assign(clusterer, texts, first_key=1, using=None):
    """(key, stance) of each text. Keys are proposed in order; from 0, the texts are only looked up."""
    positions = np.arange(len(texts), dtype=np.int32)
    proposed = (positions.astype(np.int64) + first_key) * bool(first_key)
    keys, stances = clusterer.assign((using or reader()).read_texts(texts), positions, proposed)
    return list(zip(keys.tolist(), stances.tolist(), strict=True))


def cluster(texts, **settings):
    return assign(Clusterer(AssertionSettings(**settings)), texts)
