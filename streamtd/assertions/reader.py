"""Reading a batch of posts' texts in one compiled pass, and a second for those that need a library's help."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions import cues
from streamtd.assertions.features import MOST_FEATURES, Features, extract, new_features
from streamtd.assertions.identification import identify
from streamtd.assertions.language import Language
from streamtd.assertions.letters import Alphabet, Points
from streamtd.assertions.lexicon import UNLISTED, Lexicon, build_lexicon, by_code, code_number, look_up
from streamtd.assertions.models import Models, learned_cue, listed_cue, score
from streamtd.assertions.readings import (
    AMBIGUOUS,
    ASIDE,
    ASKED,
    CERTAIN,
    DENIES,
    MAX_TOKENS,
    NO_CUE,
    READING,
    TOKEN,
    Readings,
    Rows,
)
from streamtd.assertions.signatures import sign
from streamtd.assertions.stems import Stems, recall_stems
from streamtd.assertions.words import QUERIED, WORD, mix, split
from streamtd.core.compiled import compiled, inner
from streamtd.core.table import NONE, View, size
from streamtd.events.columns import ORIGINAL, QUOTE, REPLY, REPOST, Events

__all__ = ["READING", "TOKEN", "Reader", "Readings"]

Guess = Callable[[str], str | None]  # A text's language, if that is fairly sure.

_ENGLISH = code_number("en")  # The one language that the models have learned.
_UNREAD_CLAIM = 0.6  # In any other, no text gets a lower `claim` than this,
_QUESTION_CLAIM = 0.2  # but for a bare question, which in no language gets a higher one.
_ROOM_FOR_STEMS = 20_000

# What is to be done with a text.
_DONE, _READ, _GUESS = range(3)
_TASK = np.dtype(
    [("step", "u1"), ("kind", "u1"), ("tag", "<u2"), ("language", "i4"), ("features", "i4"), ("found", "i4")]
)


class _Work(NamedTuple):
    """A batch, and room to read it in."""

    points: Points
    bounds: NDArray[np.int64]
    tasks: Rows
    letters: Points
    words: Rows
    votes: NDArray[np.int64]
    features: Features
    stride: int  # Between one text's features and the next. With 0, each overwrites the last.
    rows: Rows
    tokens: Rows


@inner
def _fingerprint(letters: Points, row: Rows, salt: int) -> None:
    wording = salt
    for letter in letters:
        wording = mix(wording, letter)
    row["wording"], row["wording_check"] = max(wording & 0xFFFFFFFF, 1), wording >> 32


@inner
def _only_asks(signature: Rows) -> bool:
    asked = stated = 0
    for token in signature:
        asked += token["flags"] & ASKED != 0
        stated += not token["flags"] & (ASKED | ASIDE)
    return asked > 0 and stated == 0


@compiled
def _read_pass(work: _Work, lexicon: Lexicon, models: Models, stems: View, most_stems: int, used: int) -> int:
    """Read the texts whose step is _READ, or leave them for another pass. Returns the tokens now in use."""
    points, bounds, tasks, letters, words, votes, features, stride, rows, tokens = work
    for position in range(len(tasks)):
        task, row = tasks[position], rows[position]
        if task["step"] != _READ:
            continue
        text, reaction = points[bounds[position] : bounds[position + 1]], task["kind"] in (QUOTE, REPLY)
        count, found = split(text, reaction, letters, words)
        language, settled = identify(words[:count], letters, lexicon, task["tag"], votes)
        if task["language"] != NONE:
            language = task["language"]
        elif not settled:
            task["step"], task["language"] = _GUESS, language
            continue
        task["language"] = language
        if lexicon.languages[language]["stemmed"]:
            has_room = size(stems) + count <= most_stems
            if not (has_room and recall_stems(words[:count], text, bounds[position], language, stems)):
                continue
        task["step"], spelling = _DONE, letters[: words[count - 1]["end"] if count else 0]

        known = words[: look_up(words[:count], letters, lexicon, language)]
        found = task["found"] = cues.read_cues(known, found)
        english = lexicon.languages[language]["code"] == _ENGLISH
        own = Features(features.columns[position * stride :], features.values[position * stride :])
        task["features"] = extract(known, letters, found, own) if english or not reaction else 0
        row["hedged"] = found & cues.HEDGES != 0
        row["refutes"] = cues.refutation(found)
        if reaction:
            row["cue"] = listed_cue(found)
        # A reaction with no cue may still negate or question the claim in the claim's own words.
        if not reaction or (row["cue"] == NO_CUE and found & (cues.NEGATES | cues.REFUTES | QUERIED)):
            row["start"] = used
            row["count"], wavers = sign(
                known, lexicon.languages[language]["capitalises_nouns"], found, tokens[used:]
            )
            row["comparable"], row["refutes"] = row["count"] > 0, row["refutes"] or wavers * AMBIGUOUS
            used += row["count"]
        if task["kind"] == ORIGINAL and found & (cues.NEGATES | cues.REFUTES):
            row["cue"] = DENIES
        if reaction and english and row["cue"] == NO_CUE:
            row["cue"] = learned_cue(found, models.stance, own, task["features"])
        asks = _only_asks(tokens[used - row["count"] : used])
        row["hedged"] |= asks
        if count and (not reaction or row["cue"] != NO_CUE or row["comparable"]):
            _fingerprint(spelling, row, asks)
        if not reaction and count:
            claim = 1 / (1 + np.exp(-score(models.claim, own, task["features"])))
            claim = claim if english else max(claim, _UNREAD_CLAIM)
            row["claim"] = round(CERTAIN * (min(claim, _QUESTION_CLAIM) if asks else claim))
    return used


class Inspection(NamedTuple):
    """What the models were shown of each text, to train them on."""

    readings: Readings
    languages: list[str]  # Empty for one that has no lists.
    findings: NDArray[np.int32]
    features: Features  # Of all texts, end to end.
    counts: NDArray[np.int32]  # Of each text's features.


class Reader:
    """What it reads in one post never depends on another."""

    def __init__(self, files: Sequence[Language], models: Models, guess: Guess) -> None:
        languages = by_code(files)
        self._models, self._guess = models, guess
        self._codes = [language.code or "" for language in languages]
        self._alphabet = Alphabet({old: new for each in languages for old, new in each.letters.items()})
        self._stems, self._stems_lock = Stems(languages, self._alphabet), Lock()
        self._lexicon = build_lexicon(languages, self._alphabet, self._stems, {"en": models.english.tolist()})

    def read(self, events: Events) -> Readings:
        return self.read_texts(events.texts, events.rows["kind"], events.rows["language"])

    def read_texts(
        self,
        texts: Sequence[str],
        kinds: NDArray[np.uint8] | int = ORIGINAL,
        tags: NDArray[np.bytes_] | bytes = b"",
    ) -> Readings:
        return self._read(texts, kinds, tags, stride=0)[0]

    def inspect(self, texts: Sequence[str], kind: int) -> Inspection:
        readings, work = self._read(texts, kind, b"", stride=MOST_FEATURES)
        counts = work.tasks["features"]
        filled = np.flatnonzero(np.arange(MOST_FEATURES) < counts[:, None])
        languages = [self._codes[max(number, UNLISTED)] for number in work.tasks["language"].tolist()]
        features = Features(work.features.columns[filled], work.features.values[filled])
        return Inspection(readings, languages, work.tasks["found"], features, counts)

    def _read(
        self,
        texts: Sequence[str],
        kinds: NDArray[np.uint8] | int,
        tags: NDArray[np.bytes_] | bytes,
        stride: int,
    ) -> tuple[Readings, _Work]:
        """Each text's language, cue, claim score and signature. Between passes, libraries stem and guess."""
        points, bounds = self._alphabet.encode(texts)
        lengths = np.diff(bounds)
        longest = int(lengths.max(initial=0))
        tasks, rows = np.zeros(len(texts), _TASK), np.zeros(len(texts), READING)
        tasks["kind"], tasks["tag"], tasks["language"] = kinds, np.array(tags, "S2").view("<u2"), NONE
        tasks["step"] = (lengths > 0) & np.isin(tasks["kind"], (ORIGINAL, REPOST, QUOTE, REPLY))
        rows["claim"] = CERTAIN  # What has no words can't be read, and is let through.
        work = _Work(
            points,
            bounds,
            tasks,
            np.empty(longest, np.uint32),
            np.empty(longest, WORD),
            np.empty(len(self._codes), np.int64),
            new_features(MOST_FEATURES + stride * len(texts)),
            stride,
            rows,
            np.empty(np.minimum(lengths, MAX_TOKENS).sum(), TOKEN),
        )
        used = 0
        with self._stems_lock:
            self._stems.forget_if_full()
            while tasks["step"].any():
                used = _read_pass(
                    work, self._lexicon, self._models, *self._stems.memory(_ROOM_FOR_STEMS + longest), used
                )
                self._stems.learn(points)
                self._ask_for_languages(texts, tasks)
        return Readings(rows, work.tokens[:used].view(np.uint8).copy().view(TOKEN)), work

    def _ask_for_languages(self, texts: Sequence[str], tasks: Rows) -> None:
        for position in np.flatnonzero(tasks["step"] == _GUESS).tolist():
            tasks["step"][position] = _READ
            if code := self._guess(texts[position]):
                tasks["language"][position] = self._codes.index(code) if code in self._codes else UNLISTED
