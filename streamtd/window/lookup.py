"""Questions about a window's posts, assertions and accounts. Whatever they name is fetched if it is cold."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.marks import COMMENT, SUPPORT
from streamtd.core.table import NONE, Slots
from streamtd.events.columns import ON_POST, ON_SOURCE
from streamtd.window.contents import Contents
from streamtd.window.erasure import posts_by
from streamtd.window.labels import Refusal, why_waiting
from streamtd.window.layout import COUNTS
from streamtd.window.samples import Sample

Flags = NDArray[np.bool_]


class Placements(NamedTuple):
    live: Flags  # The post is known, and neither deleted nor a further id of another.
    assertions: Keys  # NO_KEY for a post that states nothing.
    stances: NDArray[np.uint8]


class Lookup:
    def __init__(self, contents: Contents) -> None:
        self._tables, self._names, self._samples = contents.tables, contents.names, contents.samples
        self._labels, self._recall, self._archive = contents.labels, contents.recall, contents.archive

    @property
    def has_posts(self) -> bool:
        return len(self._tables.posts) + self._archive.posts > 0

    def placements(self, posts: Keys) -> Placements:
        """Where these posts stand now."""
        slots = self._post_slots(posts)
        placements, assertions = self._tables.posts.annex[slots], self._tables.assertions.view.rows
        live = (slots != NONE) & (self._tables.posts.view.rows["flags"][slots] & COUNTS != 0)
        placed = (slots != NONE) & (placements["assertion"] != NONE)
        owners = np.where(placed, placements["assertion"], 0)
        placed &= ~assertions["thin"][owners] | assertions["established"][owners]
        stances = np.where(placed, placements["stance"], COMMENT).astype(np.uint8)
        return Placements(live, np.where(placed, assertions["key"][owners], NO_KEY), stances)

    def knows_posts(self, posts: Keys) -> Flags:
        return np.asarray(self._post_slots(posts) != NONE)

    def knows_assertions(self, assertions: Keys) -> Flags:
        return np.asarray(self._assertion_slots(assertions) != NONE)

    def knows_accounts(self, accounts: Keys) -> Flags:
        return ~self.lacks_targets(ON_SOURCE, accounts)

    def names(self, accounts: Slots) -> list[str]:
        """Empty for one that is erased."""
        return list(self._names.of(accounts))

    def texts(self, assertions: Slots) -> list[str]:
        return self._samples.texts(assertions)

    def samples(self, assertion: int) -> list[Sample]:
        slots = self._assertion_slots(np.array([assertion]))
        return self._samples.of(slots)[0] if slots[0] != NONE else []

    def founded_by_text(self, assertions: Slots) -> tuple[list[int], list[str]]:
        """The keys and texts of those that the clusterer made, oldest first. Each has its founder's key."""
        keys = self._tables.assertions.rows["key"][assertions]
        founders = self._tables.posts.find(keys)
        known = np.flatnonzero(founders != NONE)
        known = known[np.lexsort((keys[known], self._tables.posts.rows["time"][founders[known]]))]
        return keys[known].tolist(), self.texts(assertions[known])

    def claims_by(self, account: int) -> Keys:
        """The assertions that an account supports."""
        self._recall.named(authors=np.array([account]))
        tables, slots = self._tables, self._tables.accounts.find(np.array([account]))
        posts = posts_by(tables, slots[slots != NONE])
        placements = tables.placements[posts[tables.posts.rows["flags"][posts] & COUNTS != 0]]
        claimed = placements["assertion"][
            (placements["stance"] == SUPPORT) & (placements["assertion"] != NONE)
        ]
        rows = tables.assertions.rows[np.unique(claimed)]
        return np.compress(~rows["thin"] | rows["established"], rows["key"])

    def lacks_targets(self, kind: int, keys: Keys) -> Flags:
        """Whether a label of this kind on each of these would have to wait."""
        if kind == ON_SOURCE:
            return self._labels.lacks(kind, keys) & ~self._archive.has_posts_by(keys)
        if kind == ON_POST:
            self._recall.named(posts=keys)
        else:
            self._recall.named(assertions=keys)
        return self._labels.lacks(kind, keys)

    def why_waiting(self, kind: int) -> str:
        return why_waiting(kind, self.has_posts)

    def waiting_labels(self) -> Iterator[Refusal]:
        return self._labels.waiting(self.has_posts)

    def _post_slots(self, posts: Keys) -> Slots:
        self._recall.named(posts=posts)
        return self._tables.posts.find(posts)

    def _assertion_slots(self, assertions: Keys) -> Slots:
        self._recall.named(assertions=assertions)
        return self._tables.assertions.find(assertions)
