"""Clustering against public labels: python -m benchmarks.assertions_quality --data PATH

PATH holds `pheme/` and `paraphrases/`. Needs the `semantic` extra. The tables are Markdown.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterable
from pathlib import Path

import numpy as np

from benchmarks.tables import print_header, print_row
from streamtd.assertions.merging import pair_score, plain
from streamtd.assertions.settings import AssertionSettings
from streamtd.backends.embeddings import load_embedder
from streamtd.backends.languages import load_reader
from training.corpora import read_csv

TUNED_ON = ("ferguson", "germanwings-crash")
HELD_OUT = "ottawashooting"

Posts = dict[str, dict[str, str]]  # Rows of `score --posts` by post id, each with its `event`.


def scored_posts(data: Path, similarity: str) -> Posts:
    """Each event's whole stream goes through the command, as a user would run it."""
    posts = {}
    environment = {**os.environ, "STREAMTD_ASSERTIONS__SIMILARITY": similarity}
    command = [sys.executable, "-m", "streamtd", "score"]
    with tempfile.TemporaryDirectory() as folder:
        for event in (*TUNED_ON, HELD_OUT):
            stream, output = data / "pheme" / f"{event}.jsonl.xz", Path(folder, "posts.csv")
            arguments = [*command, stream, "--posts", output]
            subprocess.run(arguments, env=environment, stdout=subprocess.DEVNULL, check=True)
            posts |= {row["post_id"]: {**row, "event": event} for row in read_csv(output)}
    return posts


def b_cubed(items: list[tuple[Hashable, str]]) -> tuple[float, float, float]:
    """Precision, recall and F1 of items given as (cluster, story)."""
    clusters, stories = (Counter(column) for column in zip(*items, strict=True))
    both = Counter(items)
    precision = float(np.mean([both[item] / clusters[item[0]] for item in items]))
    recall = float(np.mean([both[item] / stories[item[1]] for item in items]))
    return precision, recall, 2 * precision * recall / (precision + recall)


def detection(pairs: Iterable[tuple[bool, bool]]) -> tuple[float, float, float]:
    """Precision, recall and F1 of items given as (predicted, actual)."""
    predicted, actual = np.array(list(pairs)).T
    hits = (predicted & actual).sum()
    return hits / predicted.sum(), hits / actual.sum(), 2 * hits / (predicted.sum() + actual.sum())


def print_stories(data: Path, runs: dict[str, Posts]) -> None:
    stories = {row["post_id"]: row["story"] for row in read_csv(data / "pheme" / "stories.csv")}
    print_header("similarity", "events", "tweets", "precision", "recall", "F1", "gain over each alone")
    for similarity, posts in runs.items():
        for name, events in (("all three", (*TUNED_ON, HELD_OUT)), ("held out", (HELD_OUT,))):
            ids = [post for post in stories if posts[post]["event"] in events]
            clusters = [(posts[post]["event"], posts[post]["assertion_id"] or post) for post in ids]
            ours = b_cubed([(cluster, stories[post]) for cluster, post in zip(clusters, ids, strict=True)])
            alone = b_cubed([(post, stories[post]) for post in ids])
            print_row(similarity, name, len(ids), *ours, f"{ours[2] - alone[2]:+.3f}")


def print_paraphrases(data: Path) -> None:
    pairs = read_csv(data / "paraphrases" / "pairs.csv")
    settings = AssertionSettings()
    texts = sorted({pair[side] for pair in pairs for side in ("text_a", "text_b")})
    vectors = load_embedder(settings)([plain(text) for text in texts])
    readings = load_reader(settings).read_texts(texts)
    at = {text: position for position, text in enumerate(texts)}
    sides = [(at[pair["text_a"]], at[pair["text_b"]]) for pair in pairs]
    scores = np.array(
        [pair_score(vectors[a] @ vectors[b], readings.signature(a), readings.signature(b)) for a, b in sides]
    )
    same = np.array([pair["same"] == "true" for pair in pairs])
    topics = np.unique([pair["topic"] for pair in pairs], return_inverse=True)[1]

    predicted = np.zeros(len(pairs), bool)
    for topic in range(topics.max() + 1):
        others = np.flatnonzero(topics != topic)
        ranked = others[np.argsort(-scores[others])]
        f1 = same[ranked].cumsum() / (np.arange(1, len(ranked) + 1) + same[others].sum())
        predicted[topics == topic] = scores[topics == topic] >= scores[ranked[f1.argmax()]]
    print_header("topics", "pairs", "precision", "recall", "F1")
    # The form of the score was chosen on the even topics, in alphabetical order.
    for name, chosen in (("all", topics >= 0), ("held out", topics % 2 == 1)):
        print_row(name, chosen.sum(), *detection(zip(predicted[chosen], same[chosen], strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    runs = {similarity: scored_posts(data, similarity) for similarity in ("cosine", "jaccard", "semantic")}
    print_stories(data, runs)
    print_paraphrases(data)


if __name__ == "__main__":
    main()
