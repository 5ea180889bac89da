"""The published assertions at one moment: ranked, searched and paged."""

from collections import Counter
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import orjson

from streamtd.events.ids import parse_assertion_id
from streamtd.pipeline.explanation import PART_MEANINGS, sample_posts
from streamtd.verdicts import trail
from streamtd.web.spread import gain
from streamtd.window.samples import read_samples

PAGE_SIZE = 25
_MOST_SPREADING = 5
_MOST_WORDS = 12
_RECENT_SHARE = 12  # "Lately" is the last twelfth of the window: two hours of a day.


class Entry(NamedTuple):
    """An assertion as it is stored, and the little that ranking and searching need of it."""

    record: bytes
    trail: bytes
    samples: bytes
    id: str
    scope: str
    status: str
    # A merged or deleted assertion is in no list, and goes without the rest.
    verdict: str = ""
    words: str = ""
    reach: int = 0
    start: int = 0  # With `end`: the window of its last update.
    end: int = 0

    @classmethod
    def of(cls, record: bytes, points: bytes, samples: bytes) -> "Entry":
        fields = orjson.loads(record)
        stored = (record, points, samples, fields["assertion_id"], fields["scope"], fields["status"])
        if fields["status"] not in ("active", "expired"):
            return cls(*stored)
        words = f"{fields['text']} {fields['assertion_id']}".casefold()
        start, end = (_time(fields["window"][side]) for side in ("start", "end"))
        return cls(*stored, fields["verdict"], words, fields["sources"], start, end)


Entries = Mapping[int, Entry]  # One scope's, by key.


class Growth(NamedTuple):
    gain: int  # Supporters.
    span: int  # Milliseconds of event time.


class Search(NamedTuple):
    """An empty field matches everything."""

    text: str = ""
    scope: str = ""
    status: str = ""
    verdict: str = ""

    def sift(self, entries: list[Entry]) -> list[Entry]:
        """By everything but the verdict."""
        if self.scope:
            entries = [entry for entry in entries if entry.scope == self.scope]
        if self.status:
            entries = [entry for entry in entries if entry.status == self.status]
        for word in self.text.casefold().split()[:_MOST_WORDS]:
            entries = [entry for entry in entries if word in entry.words]
        return entries


class Catalogue:
    """Never changed once it is made, so any number of requests can read it."""

    def __init__(self, scopes: Mapping[str, Entries]) -> None:
        self.scopes = scopes
        listed = (entry for entries in scopes.values() for entry in entries.values() if entry.verdict)
        self._ranked = sorted(listed, key=lambda entry: (-entry.reach, entry.id))
        self._growth: dict[str, Growth] = {}
        for entries in scopes.values():
            self._growth |= _growth(entries.values())
        pace = {name: gained / span for name, (gained, span) in self._growth.items()}
        growing = (entry for entry in self._ranked if entry.id in pace)
        self._spreading = sorted(growing, key=lambda entry: -pace[entry.id])

    def overview(self, search: Search, page: int) -> dict[str, Any]:
        found = search.sift(self._ranked)
        counts = Counter([entry.verdict for entry in found])
        if search.verdict:
            found = [entry for entry in found if entry.verdict == search.verdict]
        pages = max(1, -(-len(found) // PAGE_SIZE))
        page = min(max(page, 1), pages)
        shown, spreading = found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE], search.sift(self._spreading)
        return {
            "scopes": sorted(self.scopes),
            "total": len(self._ranked),
            "counts": counts,
            "found": len(found),
            "page": page,
            "pages": pages,
            "assertions": [orjson.loads(entry.record) for entry in shown],
            "spreading": [
                orjson.loads(entry.record) | self._growth[entry.id]._asdict()
                for entry in spreading[:_MOST_SPREADING]
            ],
        }

    def detail(self, identifier: str) -> dict[str, Any] | None:
        try:
            scope, key = parse_assertion_id(identifier)
            entry = self.scopes[scope][key]
        except (ValueError, KeyError):
            return None
        return {
            **orjson.loads(entry.record),
            **sample_posts(read_samples(entry.samples)),
            "trail": [point._asdict() for point in trail.points(entry.trail)],
            "meanings": PART_MEANINGS,
        }


def _time(iso: str) -> int:
    return round(datetime.fromisoformat(iso).timestamp() * 1000)


def _growth(scope: Collection[Entry]) -> dict[str, Growth]:
    """By id, the unverified that gained supporters lately or, in a lull, anywhere in the window."""
    now, start = max(((entry.end, entry.start) for entry in scope), default=(0, 0))
    unverified = [entry for entry in scope if entry.status == "active" and entry.verdict == "unverified"]
    for span in (max(1, (now - start) // _RECENT_SHARE), max(1, now - start)):
        since = now - span
        gains = {
            entry.id: gain(trail.points(entry.trail), since) for entry in unverified if entry.end > since
        }
        if growth := {name: Growth(gained, span) for name, gained in gains.items() if gained > 0}:
            return growth
    return {}
