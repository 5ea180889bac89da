"""Draws from the model of Shao et al. (2021): claims at rates a, b, f and g, features at rates p and q."""

import numpy as np

from streamtd.evaluation.simulator.episode import FOLLOW, REPOST, STATE, Rows, Stories, acts, joined

_FEATURES = {"url": (0.3, 0.6), "media": (0.2, 0.4)}  # q and p. The third feature follows from the claims.


class PaperModel:
    """The first quarter of the accounts follow nobody. Each of the others follows one of them."""

    def __init__(self, accounts: int, scopes: int, rng: np.random.Generator) -> None:
        self._leaders = accounts // 4
        self._followee = rng.integers(self._leaders, size=accounts - self._leaders)
        self.reliability = rng.uniform(0.35, 0.9, accounts)
        sides = np.array([1 - self.reliability, self.reliability])
        self._unprompted = sides * rng.uniform(0.03, 0.15, accounts)  # b and a.
        self._exposed = sides * rng.uniform(0.4, 0.9, accounts)  # g and f.
        self._announced = np.zeros(scopes, np.bool_)
        self.story_size = float(self._unprompted.sum(axis=1).mean())

    def tell(self, stories: Stories, rng: np.random.Generator) -> Rows:
        side = stories.true.astype(np.intp)
        chance = rng.random((len(side), len(self.reliability)))
        claims = chance < self._unprompted[side]
        exposed = np.zeros_like(claims)
        exposed[:, self._leaders :] = claims[:, self._followee]
        claims = np.where(exposed, chance < self._exposed[side], claims)

        story, author = np.nonzero(claims)
        position = np.arange(len(story))
        # Followers come after every leader, so that D is rebuilt from the stream as it was drawn.
        wait = rng.random(len(story)) + (author >= self._leaders)
        time = rng.random(len(side))[story] + 0.01 * wait
        rows = acts(
            len(story), kind=STATE, story=story, author=author, time=time, id=position, wording=position
        )
        for feature, rates in _FEATURES.items():
            rows[feature] = (rng.random(len(side)) < np.take(rates, side))[story]
        relayed = np.flatnonzero(exposed[story, author])
        cell = story * len(self.reliability) + author
        followee = self._followee[author[relayed] - self._leaders]
        rows["kind"][relayed] = REPOST
        rows["parent"][relayed] = np.searchsorted(cell, cell[relayed] - author[relayed] + followee)
        return joined([rows, self._announce(stories)])

    def _announce(self, stories: Stories) -> Rows:
        """Every follow of a scope comes before its first story."""
        scope, story = np.unique(stories.scope, return_index=True)
        story = story[~self._announced[scope]]
        self._announced[scope] = True
        return acts(
            len(story) * len(self._followee),
            kind=FOLLOW,
            story=np.repeat(story, len(self._followee)),
            author=np.tile(np.arange(self._leaders, len(self.reliability)), len(story)),
            time=-1,
            parent=np.tile(self._followee, len(story)),
        )
