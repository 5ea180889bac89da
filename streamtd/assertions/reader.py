"""Reading a batch of posts' texts in one compiled pass."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.cues import read_cues
from streamtd.assertions.language import Language
from streamtd.assertions.letters import Alphabet, Points
from streamtd.assertions.lexicon import Lexicon, build_lexicon, look_up
from streamtd.assertions.readings import ASKED, MAX_TOKENS, READING, TOKEN, Readings, Rows
from streamtd.assertions.signatures import sign
from streamtd.assertions.words import WORD, mix, split
from streamtd.core.compiled import compiled
from streamtd.events.columns import ORIGINAL, QUOTE, REPLY, REPOST, Events

__all__ = ["READING", "TOKEN", "Reader", "Readings"]


@compiled
def _read(
    points: Points,
    bounds: NDArray[np.int64],
    kinds: NDArray[np.uint8],
    lexicon: Lexicon,
    letters: Points,
    words: Rows,
    rows: Rows,
    tokens: Rows,
) -> int:
    """Fill `rows` and `tokens`, with `letters` and `words` as scratch. Returns the number of tokens."""
    used = 0
    for position in range(len(rows)):
        kind, row = kinds[position], rows[position]
        reaction = kind in (QUOTE, REPLY)
        if bounds[position] == bounds[position + 1] or not (reaction or kind in (ORIGINAL, REPOST)):
            continue
        count, queried = split(points[bounds[position] : bounds[position + 1]], reaction, letters, words)
        if count:
            wording = 0
            for index in range(words[count - 1]["end"]):
                wording = mix(wording, letters[index])
            row["wording"], row["wording_check"] = max(wording & 0xFFFFFFFF, 1), wording >> 32
        known = words[: look_up(words[:count], letters, lexicon.phrases)]
        cue, row["hedged"], row["refutes"], negative = read_cues(known, queried)
        if reaction:
            row["cue"] = cue
            if cue or not negative:
                continue
        count = sign(known, letters, lexicon, tokens[used:])
        row["start"], row["count"], row["comparable"] = used, count, count > 0
        if count and tokens[used]["flags"] & tokens[used + count - 1]["flags"] & ASKED:
            row["hedged"] = True
        used += count
    return used


class Reader:
    """What it reads in one post never depends on another."""

    def __init__(self, languages: Sequence[Language]) -> None:
        self._alphabet = Alphabet({old: new for each in languages for old, new in each.letters.items()})
        self._lexicon = build_lexicon(languages, self._alphabet)

    def read(self, events: Events) -> Readings:
        return self.read_texts(events.texts, events.rows["kind"])

    def read_texts(self, texts: Sequence[str], kinds: NDArray[np.uint8] | int = ORIGINAL) -> Readings:
        points, bounds = self._alphabet.encode(texts)
        lengths = np.diff(bounds)
        longest = lengths.max(initial=0)
        letters, words = np.empty(longest, np.uint32), np.empty(longest, WORD)
        rows, tokens = np.zeros(len(texts), READING), np.empty(np.minimum(lengths, MAX_TOKENS).sum(), TOKEN)
        kinds = np.full(len(texts), kinds, np.uint8)
        used = _read(points, bounds, kinds, self._lexicon, letters, words, rows, tokens)
        return Readings(rows, tokens[:used].copy())
