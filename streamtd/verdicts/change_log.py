"""Which stored verdicts each of the last commits changed, so that a reader need not read them all again."""

from collections.abc import Collection, Mapping

from streamtd.core.lazy import Fetch
from streamtd.core.table import Changes

SECTION = "verdict-changes"
_KEPT = 120  # Entries. A reader that falls further behind starts afresh.
_MOST_KEYS = 20_000  # In one entry. For more, starting afresh costs about the same.
_LAST = "last"


class ChangeLog:
    def __init__(self) -> None:
        self._last = 0

    def entry_for(self, keys: Collection[str]) -> Changes:
        if not keys:
            return {}
        self._last += 1
        entry = " ".join(keys).encode() if len(keys) <= _MOST_KEYS else None
        return {_LAST: b"%d" % self._last, str(self._last): entry, str(self._last - _KEPT): None}

    def restore(self, fields: Mapping[str, bytes]) -> None:
        self._last = int(fields.get(_LAST, 0))


def changed_since(fetch: Fetch, seen: int | None) -> tuple[int, set[int] | None]:
    """The number of the last entry, and the keys in those after `seen`. None if the log does not reach back."""
    last = int(fetch(SECTION, [_LAST])[0] or 0)
    if seen is None or not seen <= last <= seen + _KEPT:
        return last, None
    entries = fetch(SECTION, [str(number) for number in range(seen + 1, last + 1)])
    return last, {int(key) for entry in entries for key in entry.split()} if all(entries) else None
