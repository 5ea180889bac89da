"""Clustering beside its peers. Ours is timed from raw text to assertion keys."""

import gzip
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import orjson
from river import cluster, feature_extraction
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from benchmarks.timing import Row
from streamtd.assertions.clusterer import Clusterer
from streamtd.assertions.reader import Reader
from streamtd.assertions.settings import AssertionSettings
from streamtd.backends.languages import load_reader

RUNS = 3
BATCH = 2000
RIVER_TEXTS = 10_000  # It takes most of a minute over them all.
PEER_THRESHOLD = 0.6

Job = tuple[Callable[[list[str]], None], list[str]]


def ours(reader: Reader, texts: list[str]) -> None:
    clusterer = Clusterer(AssertionSettings())
    for start in range(0, len(texts), BATCH):
        readings = reader.read_texts(texts[start : start + BATCH])
        positions = np.arange(len(readings.rows), dtype=np.int32)
        clusterer.assign(readings, positions, positions.astype(np.int64) + start + 1)


def scikit_learn(texts: list[str]) -> None:
    """Each batch against the founders so far, in one product. It is spared matching within a batch."""
    vectorizer = HashingVectorizer(stop_words="english", alternate_sign=False, binary=True, dtype=np.float32)
    founders = sparse.csr_matrix((0, vectorizer.n_features), dtype=np.float32)
    for start in range(0, len(texts), BATCH):
        batch = vectorizer.transform(texts[start : start + BATCH])
        cosines = founders @ batch.T
        joins = np.zeros(batch.shape[0], bool)
        joins[cosines.indices[cosines.data >= PEER_THRESHOLD]] = True
        founders = sparse.vstack([founders, batch[~joins]], format="csr")


def river(texts: list[str]) -> None:
    words, model = feature_extraction.BagOfWords(), cluster.TextClust(real_time_fading=False)
    for text in texts:
        model.learn_one(words.transform_one(text))


def invented_texts(count: int, vocabulary: int, skew: float) -> list[str]:
    """Ten words each, drawn with a chance that falls with rank to the power of `skew`."""
    rng = np.random.default_rng(0)
    letters = rng.choice(list("bcfhjklmpqrvwxz"), (vocabulary, 6))
    words = np.array(list(map("".join, letters.tolist())), object)
    chances = np.arange(1, vocabulary + 1) ** -skew
    return list(map(" ".join, rng.choice(words, (count, 10), p=chances / chances.sum()).tolist()))


def rates(*jobs: Job) -> list[float]:
    """Each job's median texts a CPU-second. They take turns, so a busy spell slows them alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(RUNS):
        for (function, texts), taken in zip(jobs, times, strict=True):
            started = time.process_time()
            function(texts)
            taken.append(time.process_time() - started)
    return [len(texts) / statistics.median(taken) for (_, texts), taken in zip(jobs, times, strict=True)]


def measure(data: Path) -> list[Row]:
    """Rows of what, ours, peer and ratio."""
    with gzip.open(data / "crisis" / "events.jsonl.gz") as lines:
        crisis = [orjson.loads(line)["text"] for line in lines]
    run = partial(ours, load_reader(AssertionSettings()))
    run(crisis[:BATCH])  # Compiles.

    rows = []
    for name, peer, texts in (
        ("scikit-learn hashing and sparse cosine", scikit_learn, crisis),
        ("River's TextClust", river, crisis[:RIVER_TEXTS]),
    ):
        own, other = rates((run, texts), (peer, texts))
        what = f"Clustering {len(texts):,} crisis texts, beside {name}"
        rows.append((what, f"{own:,.0f} texts/s", f"{other:,.0f} texts/s", f"{own / other:.1f}× as fast"))
    for name, count, vocabulary, skew in (
        ("distinct texts", 600_000, 200_000, 1.0),
        ("texts that share 300 words", 1_000_000, 300, 0.5),
    ):
        texts = invented_texts(count, vocabulary, skew)
        large, small = (1e6 / rate for rate in rates((run, texts), (run, texts[: count // 10])))
        what = f"Clustering {count:,} {name}, beside a tenth of them"
        rows.append(
            (what, f"{large:.1f} µs a text", f"{small:.1f} µs a text", f"{large / small:.2f}× the cost")
        )
    return rows
