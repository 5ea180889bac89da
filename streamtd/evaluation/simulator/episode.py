"""A stream is made one episode at a time, so memory stays bounded. No story outlasts its episode."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

Rows = NDArray[Any]
Floats = NDArray[np.float64]

# What an account does.
STATE, HEDGE, REPOST, QUOTE, AFFIRM, DENY, DOUBT, COMMENT, CRY_FAKE, FOLLOW = range(10)

ACT = np.dtype(
    [
        ("kind", "i1"),
        ("story", "i8"),  # Position among the episode's stories.
        ("author", "i8"),
        ("time", "f8"),  # Orders the acts. Stories begin between 0 and 1.
        ("id", "i8"),  # Position among the episode's acts, until the stream numbers them.
        ("parent", "i8"),  # The id reacted to, or the account followed.
        ("wording", "i8"),
        ("url", "?"),
        ("media", "?"),
    ]
)


@dataclass(frozen=True)
class Stories:
    true: NDArray[np.bool_]
    scope: NDArray[np.int64]
    subject: NDArray[np.int64]  # Stories × the choices that `wording.subjects` draws.


class World(Protocol):
    reliability: Floats  # Per account. Every scope has its own copy of the same accounts.
    story_size: float  # Roughly how many acts a story brings.

    def tell(self, stories: Stories, rng: np.random.Generator) -> Rows:
        """The acts around these stories, in any order."""


def acts(count: int, **columns: ArrayLike) -> Rows:
    rows = np.zeros(count, ACT)
    for name, values in columns.items():
        rows[name] = values
    return rows


def joined(parts: list[Rows]) -> Rows:
    return np.concatenate(parts, dtype=ACT)


def is_statement(rows: Rows) -> NDArray[np.bool_]:
    return np.isin(rows["kind"], (STATE, HEDGE))


def first_statements(rows: Rows) -> Rows:
    """The post that broke each story, from acts in time order."""
    statements = rows[is_statement(rows)]
    return statements[np.sort(np.unique(statements["story"], return_index=True)[1])]
