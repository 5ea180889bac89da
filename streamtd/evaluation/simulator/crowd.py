"""A crowd on a social network. No estimator assumes this model, and every signal in it is noisy.

Pairs of numbers are (if the story is false, if it is true). They are assumptions, not measurements.
"""

import numpy as np
from numpy.typing import NDArray

from streamtd.evaluation.simulator.episode import (
    AFFIRM,
    COMMENT,
    DENY,
    DOUBT,
    FOLLOW,
    HEDGE,
    QUOTE,
    REPOST,
    STATE,
    Floats,
    Rows,
    Stories,
    acts,
    joined,
)

_FURTHER_WITNESSES = np.array([0.8, 1.3])  # Mean.
_HEDGED = np.array([0.2, 0.1])
_URL = np.array([0.4, 0.55])
_IMAGE = np.array([0.35, 0.3])
_DISPUTED = np.array([0.35, 0.12])  # Mean share of replies. Stories vary widely around it.
_REPLYING = 0.15  # Of those who see a post.
_GENERATIONS = 3
_DELAY = 0.01  # Mean wait for a reaction, as a share of the episode.


def _draw(weights_so_far: Floats, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    points: Floats = rng.random(count) * weights_so_far[-1]
    return np.searchsorted(weights_so_far, points)


class Crowd:
    story_size = 55.0

    def __init__(self, accounts: int, scopes: int, rng: np.random.Generator) -> None:
        careful = rng.random(accounts) < 0.7
        self.reliability = np.where(careful, rng.beta(8, 2, accounts), rng.beta(2, 4, accounts))
        activity = (rng.permutation(accounts) + 5.0) ** -0.7
        fame = (rng.permutation(accounts) + 5.0) ** -1.0
        self._active = np.cumsum(activity)
        self._witnessing = [np.cumsum(fame * taste) for taste in (1 - self.reliability, self.reliability)]

        follower, followee = (_draw(np.cumsum(weights), 2 * accounts, rng) for weights in (activity, fame))
        # Accounts lean towards their own kind.
        kept = (follower != followee) & (
            (careful[follower] == careful[followee]) | (rng.random(len(follower)) < 0.5)
        )
        followee, self._follower = np.divmod(np.unique((followee * accounts + follower)[kept]), accounts)
        self._first_follow = np.searchsorted(followee, np.arange(accounts + 1))
        self._announced = np.zeros((scopes, len(followee)), np.bool_)

    def tell(self, stories: Stories, rng: np.random.Generator) -> Rows:
        side = stories.true.astype(np.intp)
        appeal = np.minimum(rng.lognormal(2.7, 1.1, len(side)), 2000)
        disputed = rng.beta(5 * _DISPUTED[side], 5 * (1 - _DISPUTED[side]))
        spreading = self._statements(side, rng)
        posts, follows = [spreading], []
        for generation in range(_GENERATIONS):
            audience = rng.poisson(0.5 if generation else appeal[spreading["story"]], len(spreading))
            seen = np.repeat(spreading, audience)
            viewer, follow = self._viewers(seen["author"], rng)
            kind = self._responses(viewer, stories.true[seen["story"]], disputed[seen["story"]], rng)
            acting = np.flatnonzero((kind >= 0) & (viewer != seen["author"]))
            # Nobody reacts to one post twice.
            acting = acting[
                np.unique((seen["id"] * len(self._active) + viewer)[acting], return_index=True)[1]
            ]
            seen = seen[acting]
            reactions = acts(
                len(seen),
                kind=kind[acting],
                story=seen["story"],
                author=viewer[acting],
                time=seen["time"] + _DELAY * rng.lognormal(-0.5, 1, len(seen)),
                id=sum(map(len, posts)) + np.arange(len(seen)),
                parent=seen["id"],
                wording=rng.integers(2**31, size=len(seen)),
            )
            posts.append(reactions)
            follows.append((follow[acting], seen))
            spreading = reactions[np.isin(reactions["kind"], (REPOST, QUOTE))]
        used, through = zip(*follows, strict=True)
        return joined([*posts, self._announce(np.concatenate(used), joined(list(through)), stories)])

    def _statements(self, side: NDArray[np.intp], rng: np.random.Generator) -> Rows:
        story = np.repeat(np.arange(len(side)), rng.geometric(1 / (1 + _FURTHER_WITNESSES[side])))
        count, true = len(story), side[story]
        rows = acts(
            count,
            kind=np.where(rng.random(count) < _HEDGED[true], HEDGE, STATE),
            story=story,
            author=np.choose(true, [_draw(weights, count, rng) for weights in self._witnessing]),
            time=rng.random(len(side))[story] + rng.exponential(2 * _DELAY, count),
            id=np.arange(count),
            wording=np.arange(count),
        )
        for feature, chance in [("url", _URL), ("media", _IMAGE)]:
            rows[feature] = (rng.random(len(side)) < chance[side])[story] & (rng.random(count) < 0.85)
        return rows

    def _viewers(
        self, poster: NDArray[np.int64], rng: np.random.Generator
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Someone who sees each post, and the follow that showed it to them (-1 for a passer-by)."""
        first = self._first_follow[poster]
        followers = self._first_follow[poster + 1] - first
        follows = rng.random(len(poster)) < followers / (followers + 20)
        follow = np.where(follows, first + rng.integers(np.maximum(followers, 1)), -1)
        viewer = _draw(self._active, len(poster), rng)
        viewer[follows] = self._follower[follow[follows]]
        return viewer, follow

    def _responses(
        self, viewer: NDArray[np.intp], true: NDArray[np.bool_], disputed: Floats, rng: np.random.Generator
    ) -> NDArray[np.int64]:
        """The kind of each viewer's act, or -1. Reliable accounts favour true stories."""
        replying, sharing, disputing = rng.random((3, len(viewer)))
        taste = np.where(true, self.reliability[viewer], 1 - self.reliability[viewer])
        share = rng.choice([REPOST, QUOTE], len(viewer), p=[0.92, 0.08])
        dispute = rng.choice([DENY, DOUBT], len(viewer))
        remark = rng.choice([AFFIRM, COMMENT], len(viewer), p=[0.2, 0.8])
        reply = np.where(disputing < disputed, dispute, remark)
        return np.where(replying < _REPLYING, reply, np.where(sharing < 0.35 + 0.6 * taste, share, -1))

    def _announce(self, follow: NDArray[np.intp], seen: Rows, stories: Stories) -> Rows:
        """An event for each follow that is used for the first time, ahead of the post that it showed."""
        order = np.argsort(seen["time"])
        order = order[follow[order] >= 0]
        cell = stories.scope[seen["story"][order]] * len(self._follower) + follow[order]
        cell, first = np.unique(cell, return_index=True)
        new = order[first[~self._announced.flat[cell]]]
        self._announced.flat[cell] = True
        return acts(
            len(new),
            kind=FOLLOW,
            story=seen["story"][new],
            author=self._follower[follow[new]],
            time=seen["time"][new] - 1e-9,
            parent=seen["author"][new],
        )
