"""All input as one window, scored once at the end."""

from collections.abc import Callable

from streamtd.core.errors import UserError
from streamtd.pipeline.round import Round
from streamtd.pipeline.scope import Scope
from streamtd.window.batch import Batch


class WholeInput:
    def __init__(self, new_scope: Callable[[str, bool], Scope], most_scopes: int) -> None:
        self._new_scope, self._most_scopes = new_scope, most_scopes
        self.scopes: dict[str, Scope] = {}

    def add(self, batch: Batch) -> None:
        if batch.scope not in self.scopes:
            if len(self.scopes) >= self._most_scopes:
                raise UserError(f"the input has more than {self._most_scopes} scopes (limits.scopes)")
            self.scopes[batch.scope] = self._new_scope(batch.scope, False)
        self.scopes[batch.scope].add(batch, lambda: None)

    def score(self) -> dict[str, Round]:
        """Each scope's last round. More input may follow, and then another call."""
        return {name: _until_settled(scope) for name, scope in self.scopes.items()}


def _until_settled(scope: Scope) -> Round:
    round_ = scope.run_round("final")
    while scope.changed:
        round_ = scope.run_round("final")
    return round_
