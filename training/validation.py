"""How the models do on threads and events that they were not trained on: python -m training.validation --data PATH

Each is scored by models trained on the other four fifths. Settings were chosen on the development part, so the
held-out part is the figure to quote. PATH holds what `training` needs, and `claims/posts.csv`.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

import numpy as np

from benchmarks.tables import print_header, print_row
from streamtd.assertions.models import Models, untrained
from streamtd.assertions.readings import CERTAIN
from streamtd.assertions.settings import AssertionSettings
from streamtd.backends.files.input import FileInput
from streamtd.backends.languages import load_reader
from streamtd.core.keys import keys_of
from streamtd.core.marks import STANCE_NAMES
from streamtd.evaluation.metrics import Outcomes, measure
from streamtd.evaluation.trial import Trial
from streamtd.settings import Settings
from training.corpora import THREAD_SETS, Reply, read_csv
from training.models import Corpora, train

FOLDS = 5
STANCES = list(STANCE_NAMES.values())


def fold_of(thread: str) -> int:
    return crc32(thread.encode()) // FOLDS % FOLDS


def is_held_out(thread: str) -> bool:
    return crc32(thread.encode()) % FOLDS >= 3


def stances_through_the_pipeline(data: Path, models: Models, replies: list[Reply]) -> dict[str, str]:
    """As `score --posts` gives them."""
    found = {}
    for corpus in THREAD_SETS:
        trial, ids = Trial(Settings()), [reply.id for reply in replies if reply.corpus == corpus]
        trial.toolkit.reader = load_reader(AssertionSettings(), models)
        trial.add(FileInput(trial.toolkit).batches([str(data / corpus / "events.jsonl.gz")]))
        stances = trial.scopes["default"].window.lookup.placements(keys_of(ids)).stances
        found |= dict(zip(ids, map(STANCE_NAMES.__getitem__, stances.tolist()), strict=True))
    return found


def f1_scores(found: dict[str, str], replies: list[Reply]) -> Iterator[float]:
    predicted, actual = np.array([(found[reply.id], reply.stance) for reply in replies]).T
    for stance in STANCES:
        hits = np.sum((predicted == stance) & (actual == stance))
        yield 2 * hits / (np.sum(predicted == stance) + np.sum(actual == stance))


def claims_of(models: Models | None, rows: list[dict[str, str]]) -> np.ndarray:
    reader = load_reader(AssertionSettings(), models)
    return reader.read_texts([row["text"] for row in rows]).rows["claim"] / CERTAIN


def auc(claims: np.ndarray, rows: list[dict[str, str]], column: str) -> float:
    truth = np.array([row[column] == "true" for row in rows])
    return measure(Outcomes(truth, claims, np.ones_like(truth))).auc


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    everything = Corpora.read(data)
    events = sorted({tweet["event"] for tweet in everything.tweets})
    event_numbers = np.array([events.index(tweet["event"]) for tweet in everything.tweets])
    learned, claims = {}, np.zeros(len(event_numbers))
    for fold in range(FOLDS):
        unseen = event_numbers % FOLDS == fold
        tweets = np.array(everything.tweets)
        replies = [reply for reply in everything.replies if fold_of(reply.thread) != fold]
        models = train(everything._replace(tweets=list(tweets[~unseen]), replies=replies))
        claims[unseen] = claims_of(models, list(tweets[unseen]))
        learned |= stances_through_the_pipeline(
            data, models, [reply for reply in everything.replies if fold_of(reply.thread) == fold]
        )

    listed = stances_through_the_pipeline(data, untrained(), everything.replies)
    print_header("set", "threads", "replies", "macro-F1", *STANCES, "macro-F1 by the lists alone")
    for corpus in THREAD_SETS:
        for part, wanted in (("held out", (True,)), ("all", (True, False))):
            own = [
                reply
                for reply in everything.replies
                if reply.corpus == corpus and is_held_out(reply.thread) in wanted
            ]
            scores = list(f1_scores(learned, own))
            print_row(corpus, part, len(own), np.mean(scores), *scores, np.mean(list(f1_scores(listed, own))))

    print_header("set", "part", "texts", "AUC")
    for part, chosen in (("held-out events", event_numbers % 2 == 1), ("all events", event_numbers >= 0)):
        print_row("disasters", part, chosen.sum(), auc(claims[chosen], list(tweets[chosen]), "informative"))
    posts = read_csv(data / "claims" / "posts.csv")
    for language in dict.fromkeys(post["language"] for post in posts):
        own = [post for post in posts if post["language"] == language][1::2]
        print_row("posts", f"{language}, held-out half", len(own), auc(claims_of(None, own), own, "is_claim"))


if __name__ == "__main__":
    main()
