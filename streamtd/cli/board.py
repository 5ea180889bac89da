"""A live table of the widest-reaching assertions."""

from collections.abc import Iterator
from contextlib import contextmanager
from heapq import nlargest
from typing import Any

from rich import box
from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from streamtd.core.text import printable

_STYLES = {"likely_true": "green", "likely_false": "red", "unverified": "yellow"}
_MOST_KEPT = 5000


class Board:
    def __init__(self, title: str, console: Console) -> None:
        self._title, self._console = title, console
        self._verdicts: dict[str, dict[str, Any]] = {}

    def update(self, verdict: dict[str, Any], wanted: bool = True) -> None:
        self._verdicts.pop(verdict["assertion_id"], None)
        if wanted and verdict["status"] in ("active", "expired"):
            self._verdicts[verdict["assertion_id"]] = verdict
        if len(self._verdicts) > 2 * _MOST_KEPT:
            self._verdicts = {verdict["assertion_id"]: verdict for verdict in self._top(_MOST_KEPT)}

    def __rich__(self) -> Table:
        table = Table(title=Text(self._title), box=box.SIMPLE_HEAD, expand=True, pad_edge=False)
        table.add_column("verdict", no_wrap=True)
        for name in ("P(true)", "sources", "indep.", "disputes"):
            table.add_column(name, justify="right", no_wrap=True)
        table.add_column("assertion", ratio=1, no_wrap=True, overflow="ellipsis")
        for verdict in self._top(max(1, self._console.height - 8)):
            counts = (verdict[name] for name in ("sources", "independent_sources", "disputing_sources"))
            table.add_row(
                Text(printable(verdict["verdict"]), _STYLES.get(verdict["verdict"], "")),
                f"{verdict['probability']:.2f}",
                *(f"{count:,}" for count in counts),
                Text(printable(verdict["text"] or verdict["assertion_id"])),
                style="dim" if verdict["status"] == "expired" else None,
            )
        if not self._verdicts:
            table.caption = "waiting for verdicts"
        return table

    def _top(self, count: int) -> list[dict[str, Any]]:
        return nlargest(count, list(self._verdicts.values()), key=_rank)


def _rank(verdict: dict[str, Any]) -> tuple[bool, int]:
    """What is spreading now comes first, but not a story that only a last stray reply keeps active."""
    return verdict["status"] == "active" and verdict["sources"] > 1, verdict["sources"]


@contextmanager
def live_board(title: str) -> Iterator[Board]:
    console = Console()
    with Live(board := Board(title, console), console=console, refresh_per_second=2):
        yield board
