"""A copy of what has been published, kept current from Redis by one thread for all browsers."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from streamtd.backends.redis.connection import location
from streamtd.backends.redis.stored_scopes import footprint, stored_scopes
from streamtd.backends.scope_names import with_posts
from streamtd.backends.store import PartitionStore
from streamtd.core.errors import UserError
from streamtd.settings import Settings
from streamtd.web.catalogue import Catalogue, Entries, Entry

log = logging.getLogger(__name__)

_LEAST_REST = 1.0  # Seconds between reads.
_REST_PER_READ = 3  # A large state is read less often, so that Redis is mostly left to the daemon.
_SLOW = 10  # Seconds after which the page is told that a read is dragging on.
_FIELDS_AT_ONCE = 2000


class Mirror:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.catalogue = Catalogue({})
        self._partitions: dict[int, tuple[object, dict[str, Entries]]] = {}  # Version, and scopes.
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
                if known is None or known[0] != version:
                    known = (
                        version,
                        {scope: self._entries(partition, scope) for scope in with_posts(partition)},
                    )
                partitions[number] = known
        self._footprint, self._partitions = written, partitions
        scopes = {name: entries for _, part in partitions.values() for name, entries in part.items()}
        if scopes != self.catalogue.scopes or self._changed is None:
            self._has_moved = self._changed is not None
            self.catalogue, self._changed = Catalogue(scopes), time.monotonic()

    def _entries(self, partition: PartitionStore, scope: str) -> Entries:
        """A trail and samples are fetched only with a new revision, which a delete always brings."""
        known = self.catalogue.scopes.get(scope, {})
        entries: dict[int, Entry] = {}
        records = partition.scan(scope, "verdicts")
        while some := dict(islice(records, _FIELDS_AT_ONCE)):
            entries |= {key: known[key] for key in some if key in known}
            keys = [key for key, record in some.items() if key not in known or known[key].record != record]
            fields = list(map(str, keys))
            trails, samples = (partition.fetch(scope, section, fields) for section in ("trails", "samples"))
            for key, trail, posts in zip(keys, trails, samples, strict=True):
                entries[key] = Entry.of(some[key], trail, posts)
        return entries
