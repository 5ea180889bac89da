"""A copy of what has been published, kept current from Redis by one thread for all browsers."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from streamtd.backends.redis.connection import location
from streamtd.backends.redis.stored_scopes import footprint, stored_scopes
from streamtd.backends.scope_names import with_posts
from streamtd.backends.store import PartitionStore
from streamtd.core.errors import UserError
from streamtd.settings import Settings
from streamtd.verdicts.change_log import changed_since
from streamtd.verdicts.ledger import TRAILS, VERDICTS
from streamtd.web.catalogue import Catalogue, Entries, Entry
from streamtd.window.samples import LISTS

log = logging.getLogger(__name__)

_LEAST_REST = 1.0  # Seconds between reads.
_REST_PER_READ = 3  # A large state is read less often, so that Redis is mostly left to the daemon.
_SLOW = 10  # Seconds after which the page is told that a read is dragging on.
_FIELDS_AT_ONCE = 2000


class _Scope(NamedTuple):
    seen: int  # The last entry of its change log that has been read.
    entries: Entries


class _Partition(NamedTuple):
    version: tuple[object, ...]
    scopes: dict[str, _Scope]


class Mirror:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.catalogue = Catalogue({})
        self._partitions: dict[int, _Partition] = {}
        self._footprint: object = None
        self._problem: str | None = None
        self._reading_since: float | None = None
        self._changed: float | None = None  # When the catalogue was made. None until the first read.
        self._has_moved = False  # Since the first read, so a daemon has been at work.
        self._wanted, self._current, self._stopped = (threading.Event() for _ in range(3))

    def ask(self) -> dict[str, Any]:
        """Have the catalogue brought up to date if that is due, wait a moment for it, and say how it stands."""
        self._wanted.set()
        self._current.wait(0.5)
        now, problem, reading_since = time.monotonic(), self._problem, self._reading_since
        if reading_since and now - reading_since > _SLOW:
            problem = f"{location(self._settings)} is slow to answer"
        quiet = None if self._changed is None else now - self._changed
        return {"problem": problem, "quiet_seconds": quiet, "has_moved": self._has_moved}

    def refresh(self) -> None:
        """After a failure, the last catalogue stays."""
        self._reading_since, problem = time.monotonic(), None
        try:
            self._read()
        except (UserError, OSError) as error:
            problem, self._footprint, self._partitions = str(error), None, {}
        except Exception:
            problem = "the stored state could not be read: see the log of `streamtd ui`"
            if problem != self._problem:
                log.exception("reading the stored state failed")
        if problem != self._problem:
            log.log(
                logging.WARNING if problem else logging.INFO, "%s", problem or "the state can be read again"
            )
        self._problem, self._reading_since = problem, None

    @contextmanager
    def following(self) -> Iterator[None]:
        """Refresh in the background, but only while somebody is asking."""
        self._wanted.set()
        thread = threading.Thread(target=self._follow, name="mirror", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopped.set()
            self._wanted.set()
            thread.join(5)

    def _follow(self) -> None:
        rest = 0.0
        while not self._stopped.wait(rest):
            self._current.clear()
            self._wanted.wait()
            if self._stopped.is_set():
                return
            started = time.monotonic()
            self.refresh()
            self._wanted.clear()
            self._current.set()
            took = 0 if self._problem else time.monotonic() - started
            rest = max(_LEAST_REST, _REST_PER_READ * took)

    def _read(self) -> None:
        # To read a stopped daemon's folder is to start a server on it, which keeps the daemon out meanwhile.
        # So no connection outlasts a read, and a folder that has not been written to is left alone.
        written = footprint(self._settings)
        if written is not None and written == self._footprint:
            return
        partitions = {}
        with stored_scopes(self._settings) as stored:
            for number, partition in enumerate(stored.partitions()):
                version, known = partition.version(), self._partitions.get(number)
                if known is None or known.version != version:
                    # Another owner may have started from an older state, whose log says nothing of ours.
                    earlier = known.scopes if known and known.version[0] == version[0] else {}
                    scopes = {
                        name: _caught_up(partition, name, earlier.get(name)) for name in with_posts(partition)
                    }
                    known = _Partition(version, scopes)
                partitions[number] = known
        self._footprint, self._partitions = written, partitions
        entries = {name: scope.entries for part in partitions.values() for name, scope in part.scopes.items()}
        if entries != self.catalogue.scopes or self._changed is None:
            self._has_moved = self._changed is not None
            self.catalogue, self._changed = Catalogue(entries), time.monotonic()


def _caught_up(partition: PartitionStore, name: str, known: _Scope | None) -> _Scope:
    """Read the verdicts that have changed, or else all. A delete always brings a new revision with it."""
    fetch = partial(partition.fetch, name)
    seen, changed = changed_since(fetch, known.seen if known else None)
    entries = dict(known.entries) if known and changed is not None else {}
    records = partition.scan(name, VERDICTS)
    if changed is not None:
        records = zip(changed, fetch(VERDICTS, list(map(str, changed))), strict=True)
    while some := dict(islice(records, _FIELDS_AT_ONCE)):
        trails, samples = (fetch(section, list(map(str, some))) for section in (TRAILS, LISTS))
        for (key, record), trail, posts in zip(some.items(), trails, samples, strict=True):
            if record:
                entries[key] = Entry.of(record, trail, posts)
            else:
                entries.pop(key, None)
    return _Scope(seen, entries)
