"""A dictionary that is stored field by field."""

from collections.abc import Iterator, Mapping, MutableMapping

from streamtd.core.table import Changes


class StoredFields(MutableMapping[int, bytes]):
    """Bytes by key, remembering which keys changed."""

    def __init__(self) -> None:
        self._values: dict[int, bytes] = {}
        self._changed: set[int] = set()

    def __getitem__(self, key: int) -> bytes:
        return self._values[key]

    def __setitem__(self, key: int, value: bytes) -> None:
        self._values[key] = value
        self._changed.add(key)

    def __delitem__(self, key: int) -> None:
        del self._values[key]
        self._changed.add(key)

    def __iter__(self) -> Iterator[int]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def changes(self) -> Changes:
        changed, self._changed = self._changed, set()
        return {str(key): self._values.get(key) for key in changed}

    def restore(self, fields: Mapping[str, bytes]) -> None:
        self._values = {int(key): value for key, value in fields.items()}
