"""Keeping a scorer within `state.memory`, over all its scopes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from streamtd.backends import machine
from streamtd.backends.store import MemoryUse, Store, StoreError
from streamtd.core.errors import UserError
from streamtd.daemon.metrics import Metrics
from streamtd.daemon.owned_scopes import OwnedScopes
from streamtd.pipeline.scope import Scope, Shortage
from streamtd.settings import Settings

DEFAULT_SHARE = 0.75  # Of the container's or the machine's memory.
_PEAK = 2.3  # A sweep or a fit takes the process to this many times what its scopes hold.
# Catching up, verdicts on their way out take this many times as much again, up to a most.
_IN_FLIGHT, _MOST_IN_FLIGHT = 5, 450 << 20
_PROGRAM = 220 << 20  # With its loops loaded.
_BUFFERS = 96 << 20  # For records on their way in and out.
_STORE_PEAK = 1.25  # The embedded server, while it rewrites its file.
_STORE_SHARE = 0.85  # Of its maxmemory. A full Redis would take no commit, not even one that frees room.
_SETTING = "state.memory"
_LEAST_ROOM = 16 << 20
_COLD_POST_BYTES = 100
_CHURN = 4 << 20  # Once the scopes have grown or shrunk by this much, free memory is given back.
_FEWEST_ROWS = 1000  # A window is not cut below this.


class Owner(NamedTuple):
    scopes: OwnedScopes
    score: Callable[[str], None]  # Runs one whole round of the scope with that name.

    def shed(self, name: str, shortage: Shortage) -> None:
        self.scopes.modify(name).shed(partial(self.score, name), shortage)


class _Held(NamedTuple):
    owner: Owner
    scope: Scope


def guard_for(settings: Settings, store: Store | None, metrics: Metrics) -> "MemoryGuard":
    """The program itself comes off `state.memory` first, so call this once it is loaded."""
    bound = settings.state.memory or int(machine.memory_limit() * DEFAULT_SHARE)
    needed = max(machine.resident_bytes(), _PROGRAM) + _BUFFERS
    if bound < needed + _LEAST_ROOM:
        least = (needed + _LEAST_ROOM) // 1_000_000 + 1
        raise UserError(
            f"state.memory allows {bound // 1_000_000} MB, and streamtd needs {least} MB to start"
        )
    return MemoryGuard(
        bound - needed, metrics, store, shares_room=store is None or settings.redis.url is None
    )


class MemoryGuard:
    """Counts what the scopes hold rather than what the process has taken, which an allocator may not give back."""

    def __init__(self, room: int, metrics: Metrics, store: Store | None, shares_room: bool) -> None:
        """If cold posts are in this process or in its embedded server, the store `shares_room` with it."""
        self._room, self._metrics, self._store, self._shares_room = room, metrics, store, shares_room
        self._rows_when_cooled: dict[str, int] = {}
        self._last_held = self._churn = 0
        metrics.memory_room.set(room)

    def relieve(self, owners: Sequence[Owner]) -> bool:
        """Take the mildest step that there is, if one is needed. If so, commit before calling again."""
        used, limit = self._store_memory()
        held = sum(sum(owner.scopes.bytes_by_scope.values()) for owner in owners)
        needed = (
            _PEAK * held + min(_IN_FLIGHT * held, _MOST_IN_FLIGHT) + _STORE_PEAK * used * self._shares_room
        )
        self._metrics.memory_needed.set(needed)
        self._churn, self._last_held = self._churn + abs(held - self._last_held), held
        if self._churn > _CHURN:
            self._churn = 0
            machine.return_free_memory()
        store_is_full = used > _STORE_SHARE * limit > 0
        if needed <= self._room and not store_is_full:
            return False
        scopes = [
            _Held(owner, owner.scopes[name]) for owner in owners for name in owner.scopes.bytes_by_scope
        ]
        scopes.sort(key=lambda each: -each.owner.scopes.bytes_by_scope[each.scope.name])
        if needed <= self._room:
            return self._forget_cold(scopes, limit, "Redis's maxmemory")
        # Until a tenth is free, so that the next step is not due at once.
        excess = held * (1 - 0.9 * self._room / needed)
        return (
            self._cool(scopes)
            or (self._shares_room and self._forget_cold(scopes, self._room, _SETTING))
            or self._cut_windows(scopes, excess)
        )

    def _store_memory(self) -> MemoryUse:
        with suppress(StoreError):  # The next commit finds that out too, and waits.
            if self._store:
                return self._store.memory()
        return MemoryUse(0, 0)

    def _cool(self, scopes: list[_Held]) -> bool:
        """What has expired leaves the process without waiting for its sweep. Nothing is lost."""
        worthwhile = [
            (owner, scope)
            for owner, scope in scopes
            if scope.window.more_to_cool
            or scope.window.held_rows
            > 1.1 * max(scope.window.sizes[0], self._rows_when_cooled.get(scope.name, 0))
        ]
        for owner, scope in worthwhile:
            owner.shed(scope.name, Shortage(_SETTING))
            self._rows_when_cooled[scope.name] = scope.window.held_rows
        return bool(worthwhile)

    def _forget_cold(self, scopes: list[_Held], room: int, limit: str) -> bool:
        """The oldest quarter, unless cold posts are too few to be what fills the `room`."""
        cold = sum(scope.window.cold_posts for _, scope in scopes)
        if cold * _COLD_POST_BYTES < room / 20:
            return False
        for owner, scope in scopes:
            if scope.window.cold_posts * len(scopes) * 2 >= cold:
                owner.shed(scope.name, Shortage(limit, cold_posts=scope.window.cold_posts * 3 // 4))
        return True

    def _cut_windows(self, scopes: list[_Held], excess: float) -> bool:
        """The largest first, by a quarter each."""
        cut = False
        for owner, scope in scopes:
            if excess > 0 and scope.window.held_rows > _FEWEST_ROWS:
                before, cut = scope.nbytes, True
                owner.shed(scope.name, Shortage(_SETTING, rows=scope.window.held_rows * 3 // 4))
                self._rows_when_cooled[scope.name] = scope.window.held_rows
                excess -= before / 4
        return cut
