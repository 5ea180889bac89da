"""Which volumes hold a key: a log-structured index that lives in the store, so the process needs no room for it.

Keys are hashes, so their top bits cut them evenly into shards, and the next bits cut a shard's run into pages.
Each addition is a new run, merged with those before it that are not much larger. So a look-up reads one page from
each of about four runs. An entry may be out of date, and goes in the first merge after its volume has.
"""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from streamtd.core.keys import Keys
from streamtd.core.lazy import Fetch, LazyFields
from streamtd.core.table import Changes, Rows

PAGES, RUNS = "cold-keys", "cold-runs"

_ENTRY = np.dtype([("key", "<u8"), ("volume", "<u4")])
_RUN = np.dtype([("shard", "<i8"), ("number", "<i8"), ("entries", "<i8"), ("page_bits", "<i8")])
_SHARD_BITS = 6
_PAGE_ENTRIES = 64  # At most, on average.
_GROWTH = 4
_MOST_REWRITTEN = 16  # Entries, for each that is added. A shard that misses its turn gets the next.

Volumes = NDArray[np.int64]


def _shards(keys: NDArray[np.uint64]) -> NDArray[np.int64]:
    return (keys >> np.uint64(64 - _SHARD_BITS)).astype(np.int64)


def _fields(runs: Rows, keys: NDArray[np.uint64]) -> NDArray[np.int64]:
    """The page of each run on which the key would be."""
    below_shard = ((keys << np.uint64(_SHARD_BITS)) >> np.uint64(32)).astype(np.int64)
    return np.asarray(runs["number"] << 32 | below_shard >> (32 - runs["page_bits"]))


class Directory:
    def __init__(self, fetch: Fetch | None) -> None:
        self._pages = LazyFields(PAGES, fetch)
        self._runs = np.zeros(0, _RUN)  # By shard, oldest first.
        self._changed = False

    @property
    def nbytes(self) -> int:
        return self._pages.nbytes

    def look_up(self, keys: Keys) -> tuple[Keys, Volumes]:
        """Each entry that there is for one of these keys."""
        wanted = np.unique(keys).view(np.uint64)
        first, last = (self._runs["shard"].searchsorted(_shards(wanted), side) for side in ("left", "right"))
        counts = last - first
        runs = np.repeat(last - counts.cumsum(), counts) + np.arange(counts.sum())
        entries = self._read(np.unique(_fields(self._runs[runs], np.repeat(wanted, counts))).tolist())
        found, known = entries["key"].view(np.int64), wanted.view(np.int64)
        hits = np.flatnonzero(known[known.searchsorted(found) % max(len(known), 1)] == found)
        return found[hits], entries["volume"][hits].astype(np.int64)

    def add(self, keys: Keys, volumes: Volumes, exists: Callable[[Volumes], NDArray[np.bool_]]) -> None:
        entries = np.empty(len(keys), _ENTRY)
        entries["key"], entries["volume"] = keys.view(np.uint64), volumes
        entries = _in_order(entries)
        by_shard = np.split(entries, _shards(entries["key"]).searchsorted(np.arange(1, 1 << _SHARD_BITS)))
        runs = [self._runs[self._runs["shard"] == shard] for shard in range(len(by_shard))]
        number, budget = int(self._runs["number"].max(initial=0)), _MOST_REWRITTEN * len(entries)
        for shard in sorted(range(len(runs)), key=lambda shard: -len(runs[shard])):
            kept, size = len(runs[shard]), len(new := by_shard[shard])
            while budget > 0 and kept and runs[shard]["entries"][kept - 1] <= _GROWTH * size:
                kept -= 1
                size += runs[shard]["entries"][kept]
            if kept < len(runs[shard]):
                old = self._take(runs[shard][kept:])
                budget -= len(old)
                new = _in_order(np.concatenate([old[exists(old["volume"].astype(np.int64))], new]))
            if len(new):
                number += 1
                runs[shard] = np.concatenate([runs[shard][:kept], self._write(shard, number, new)])
        self._runs, self._changed = np.concatenate(runs), True

    def changes(self) -> dict[str, Changes]:
        changed, self._changed = self._changed, False
        return {PAGES: self._pages.changes(), RUNS: {"runs": self._runs.tobytes()} if changed else {}}

    def restore(self, runs: Mapping[str, bytes]) -> None:
        self._runs = np.frombuffer(runs.get("runs", b""), _RUN)

    def _read(self, fields: list[int]) -> Rows:
        return np.frombuffer(b"".join(self._pages.get(fields)), _ENTRY)

    def _take(self, runs: Rows) -> Rows:
        pages = zip(runs["number"].tolist(), runs["page_bits"].tolist(), strict=True)
        fields = [number << 32 | page for number, bits in pages for page in range(1 << bits)]
        entries = self._read(fields)
        for field in fields:
            self._pages.put(field, b"")
        return entries

    def _write(self, shard: int, number: int, entries: Rows) -> Rows:
        run = np.array([(shard, number, len(entries), (len(entries) // _PAGE_ENTRIES).bit_length())], _RUN)
        fields, starts = np.unique(_fields(run, entries["key"]), return_index=True)
        content, bounds = entries.tobytes(), (np.append(starts, len(entries)) * _ENTRY.itemsize).tolist()
        for field, start, stop in zip(fields.tolist(), bounds, bounds[1:], strict=False):
            self._pages.put(field, content[start:stop])
        return run


def _in_order(entries: Rows) -> Rows:
    """Without the repeats that then lie together."""
    entries = entries.take(entries["key"].argsort())
    fresh = np.ones(len(entries), np.bool_)
    fresh[1:] = (entries["key"][1:] != entries["key"][:-1]) | (
        entries["volume"][1:] != entries["volume"][:-1]
    )
    return entries.compress(fresh)
