"""Endless streams in the words of real posts, for figures that hang on the size and the variety of texts.

No public set has millions of distinct texts. These are as long as a crisis tweet each, and draw their words at
the rates that those tweets have them, so they are as large as real ones and compress a little worse.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson
from xopen import xopen

START = 1_577_836_800_000
REMARKS = (
    "Is this true? Source?",
    "This is fake",
    "so sad, thinking of everyone there",
    "stay safe",
    "oh no",
)
_BLOCK = 20_000
_FIRST_ID = 10**18  # Ids as long as X's.
_ACCOUNTS = 50_000_000


class Stream:
    def __init__(self, data: Path, rate: float, stated: float, seed: int = 7) -> None:
        """`rate` is in events a second of event time. The share `stated` are new texts, and the rest react."""
        with xopen(data / "crisis" / "events.jsonl.gz", "rb") as lines:
            texts = [orjson.loads(line)["text"].split() for line in lines]
        own = [words for words in texts if words and words[0] != "RT"]
        self._words = np.array([word for words in own for word in words], object)
        self._lengths = np.array(list(map(len, own)))
        self._rate, self._stated, self._chance = rate, stated, np.random.default_rng(seed)
        self.sent = 0

    def take(self, events: int) -> Iterator[list[bytes]]:
        for start in range(0, events, _BLOCK):
            yield self._block(min(_BLOCK, events - start))

    def _block(self, size: int) -> list[bytes]:
        chance, numbers = self._chance, self.sent + np.arange(size)
        self.sent += size
        authors = _FIRST_ID + (_ACCOUNTS * chance.random(size) ** 3).astype(np.int64) * 7919
        # Most reactions come within minutes or hours, and one in a hundred up to a month later.
        delays = np.where(
            chance.random(size) < 0.01, chance.uniform(0, 30 * 86400, size), chance.lognormal(6, 1.5, size)
        )
        parents = np.maximum(numbers - 1 - (delays * self._rate).astype(np.int64), 0)
        parents -= parents % 8 ** chance.integers(0, 4, size)  # Some posts draw far more than others.
        kinds, lengths = chance.random(size), chance.choice(self._lengths, size)
        words, ends = chance.choice(self._words, int(lengths.sum())).tolist(), lengths.cumsum()
        records, columns = [], (numbers, authors, parents, kinds, lengths, ends)
        for number, author, parent, kind, length, end in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            event = {
                "id": str(_id(number)),
                "author": str(author),
                "created_at": START + int(number * 1000 / self._rate),
            }
            if kind < self._stated or number % 8 == 0:
                event |= {"text": " ".join(words[end - length : end]), "lang": "en"}
            elif kind < 0.9:
                event["repost_of"] = str(_id(parent))
            else:
                event |= {"reply_to": str(_id(parent)), "text": REMARKS[number % len(REMARKS)], "lang": "en"}
            records.append(orjson.dumps(event))
        return records


def _id(number: int) -> int:
    return _FIRST_ID + number * 4_194_304 + number * 2_654_435_761 % 4_194_304
