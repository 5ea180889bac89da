"""The few post texts that are kept for each assertion. No other text is stored, and none stays in the process.

Most assertions only ever have one. Those are kept in pages by the assertion's slot, at half the cost of a field
each. One that gains a second text, or a verdict, is listed: all its texts are then in a field under its key.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import add
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from streamtd.core.json import to_json
from streamtd.core.lazy import LINES, Fetch, LazyColumn, LazyFields
from streamtd.core.marks import SUPPORT
from streamtd.core.table import Changes, Rows, Table
from streamtd.window.revising import CARRIED, DROPPED, KEPT

LISTS, FIRST_TEXTS = "samples", "first-texts"

Words = Callable[[NDArray[np.int64]], Iterable[tuple[str, str, str]]]  # These events' ids, authors and texts.


class Sample(NamedTuple):
    key: int
    stance: int
    time: int
    id: str
    author: str
    text: str


def read_samples(stored: bytes) -> list[Sample]:
    """A JSON line for each sample, in order of arrival."""
    return [Sample(*orjson.loads(line)) for line in stored.splitlines()]


def claimed_text(stored: bytes) -> str:
    """What an assertion claims, in the words of its first supporter that has not deleted them."""
    for line in stored.split(b"\n"):
        if line and (sample := orjson.loads(line))[1] == SUPPORT:
            return str(sample[-1])
    return ""


def _line(sample: Sequence[Any]) -> bytes:
    return orjson.dumps(sample) + b"\n"


def _with_line(stored: bytes, post: int, line: bytes) -> tuple[bytes, bytes]:
    """With `line` in the place of the post's own, or else at the end; and the line that it replaced."""
    start = (b"\n" + stored).find(b"\n[%d," % post)
    if start < 0:
        return stored + line, b""
    stop = stored.index(b"\n", start) + 1
    return stored[:start] + line + stored[stop:], stored[start:stop]


class Samples:
    def __init__(self, assertions: Table, fetch: Fetch | None) -> None:
        self._assertions = assertions
        self._lists = LazyFields(LISTS, fetch)
        # A listed assertion's entry here is left as it is, until its post is deleted: rewriting a page is dear.
        self.first_texts = LazyColumn(FIRST_TEXTS, fetch, LINES)

    @property
    def nbytes(self) -> int:
        return self._lists.nbytes + self.first_texts.nbytes

    def of(self, assertions: NDArray[np.integer]) -> list[list[Sample]]:
        return list(map(read_samples, self._stored(assertions)))

    def texts(self, assertions: NDArray[np.integer]) -> list[str]:
        return list(map(claimed_text, self._stored(assertions)))

    def make_lists(self, assertions: NDArray[np.integer]) -> None:
        """For those that get a verdict: the page finds their samples by key."""
        rows = self._assertions.rows
        unlisted = assertions[~rows["listed"][assertions]]
        for key, stored in zip(rows["key"][unlisted].tolist(), self._stored(unlisted), strict=True):
            self._lists.put(key, stored)
        rows["listed"][unlisted] = True
        self._assertions.touch(unlisted)

    def apply(self, changes: Rows, words: Words | None = None) -> None:
        """`changes` are the texts of a change set."""
        if not len(changes):
            return
        kept = changes["change"] == KEPT
        facts = zip(*(changes[name][kept].tolist() for name in ("post", "stance", "time")), strict=True)
        new = list(map(add, facts, words(changes["source"][kept]))) if words else []
        # The usual case, a first text and nothing else, takes no reading.
        involved = np.unique(changes["assertion"][~(kept & changes["alone"])])
        further = np.isin(changes["assertion"], involved)
        simple = np.flatnonzero(~further[kept]).tolist()
        self.first_texts.put(changes["assertion"][~further], [to_json(new[at]) for at in simple])
        if len(involved):
            self._apply_in_order(changes[further], [new[at] for at in np.flatnonzero(further[kept]).tolist()])

    def take_lists(self, keys: list[int]) -> list[list[Sample]]:
        """Remove those of assertions that are forgotten."""
        lists = self._lists.get(keys)
        for key in keys:
            self._lists.put(key, b"")
        return list(map(read_samples, lists))

    def changes(self) -> dict[str, Changes]:
        return {LISTS: self._lists.changes(), FIRST_TEXTS: self.first_texts.changes()}

    def _stored(self, assertions: NDArray[np.integer]) -> list[bytes]:
        rows = self._assertions.rows[assertions]
        lists = iter(self._lists.get(rows["key"][rows["listed"]].tolist()))
        firsts = self._firsts(assertions[~rows["listed"]])
        return [next(lists if listed else firsts) for listed in rows["listed"].tolist()]

    def _firsts(self, assertions: NDArray[np.integer]) -> Iterator[bytes]:
        return (line and line + b"\n" for line in self.first_texts.of(assertions))

    def _apply_in_order(self, changes: Rows, new: list[tuple[Any, ...]]) -> None:
        slots, rows = np.unique(changes["assertion"]), self._assertions.rows
        keys, listed = rows["key"][slots].tolist(), rows["listed"][slots].tolist()
        stored = dict(zip(slots.tolist(), self._lists.get(keys), strict=True))
        unlisted = np.array([slot for slot, content in stored.items() if not content], np.int32)
        stored.update(zip(unlisted.tolist(), self._firsts(unlisted), strict=True))

        samples, removed, replaced = iter(new), b"", set()
        fields = (changes[name].tolist() for name in ("assertion", "post", "change", "source", "stance"))
        for slot, post, change, source, stance in zip(*fields, strict=True):
            if change == KEPT:
                line = _line(next(samples))
            elif change == DROPPED:
                line = b""
            elif change == CARRIED:  # Straight after it was dropped from where it was.
                line = removed and _line([post, stance, *orjson.loads(removed)[2:]])
            else:
                old = _with_line(stored[slot], post, b"")[1]
                line = old and _line([source, *orjson.loads(old)[1:]])
            stored[slot], removed = _with_line(stored[slot], post, line)
            if removed:
                replaced.add(slot)

        rewritten = {}
        for (slot, content), key, has_list in zip(stored.items(), keys, listed, strict=True):
            if has_list:
                self._lists.put(key, content)
            if slot in replaced or not has_list:
                rewritten[slot] = b"" if has_list else content.rstrip()
        self.first_texts.put(np.fromiter(rewritten, np.int32), list(rewritten.values()))
