"""Which stored scopes there are. One that only a label has named, perhaps by a typo, is not among them."""

from streamtd.backends.redis.stored_scopes import StoredScopes
from streamtd.backends.store import PartitionStore


def with_posts(partition: PartitionStore) -> list[str]:
    return [name for name, sections in partition.scopes().items() if "posts" in sections]


def scopes_with_posts(stored: StoredScopes) -> list[str]:
    return sorted(name for partition in stored.partitions() for name in with_posts(partition))


def sole_scope(stored: StoredScopes) -> str | None:
    names = scopes_with_posts(stored)
    return names[0] if len(names) == 1 else None
