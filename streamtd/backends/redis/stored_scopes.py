"""Read-only access to stored scopes, for commands that run beside the daemon."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from streamtd.backends.redis.connection import connect, location
from streamtd.backends.redis.store import RedisStore
from streamtd.backends.store import PartitionStore, Store
from streamtd.backends.toolkit import Toolkit
from streamtd.core.errors import UserError
from streamtd.events.columns import DEFAULT_SCOPE
from streamtd.pipeline.scope import LAZY_SECTIONS, Scope
from streamtd.settings import Settings
from streamtd.window.contents import NAMES


class StoredScopes:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings

    def partitions(self) -> list[PartitionStore]:
        layout = self._store.layout()
        return [self._store.partition(number) for number in range(layout.partitions if layout else 0)]

    def names(self) -> set[str]:
        return {scope for partition in self.partitions() for scope in partition.scopes()}

    def load(self, name: str | None) -> Scope:
        """Without a name: the only scope, or else the default one. It reads on for as long as it is used."""
        homes = {
            scope: (part, sections) for part in self.partitions() for scope, sections in part.scopes().items()
        }
        if not homes:
            raise UserError(
                f"{location(self._settings)} holds nothing for group {self._settings.kafka.group_id}"
            )
        name = name or (next(iter(homes)) if len(homes) == 1 else DEFAULT_SCOPE)
        if name not in homes:
            raise UserError(f"there is no scope {name}; --scope can be {', '.join(sorted(homes)[:10])}")
        partition, sections = homes[name]
        # Names go by slot, which the daemon may meanwhile give to another account. So they are read with the rest.
        loaded = partition.load(name, set(sections) - (LAZY_SECTIONS - {NAMES}))
        names = loaded.pop(NAMES, {})

        def fetch(section: str, fields: Sequence[str]) -> list[bytes]:
            if section == NAMES:
                return [names.get(field, b"") for field in fields]
            return partition.fetch(name, section, fields)

        scope = Toolkit(self._settings, scores=False).new_scope(name, fetch=fetch)
        scope.restore(loaded)
        return scope


@contextmanager
def stored_scopes(settings: Settings) -> Iterator[StoredScopes]:
    with connect(settings, writing=False) as client:
        yield StoredScopes(RedisStore(client, settings.kafka.group_id), settings)


def footprint(settings: Settings) -> set[tuple[int, int]] | None:
    """Differs after every write to the embedded server, and needs no server to tell. None if unknown."""
    if settings.redis.url is None:
        with suppress(FileNotFoundError):  # The server is replacing its log.
            logs = [path.stat() for path in settings.state.dir.glob("**/appendonly.aof*")]
            return {(log.st_mtime_ns, log.st_size) for log in logs} or None
    return None
