"""The cold groups of one scope, in volumes of about one age. The process holds a row for each volume, and no more."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.lazy import Fetch, LazyFields
from streamtd.core.table import NONE, Changes, Sections, Table
from streamtd.events.columns import NO_TIME
from streamtd.window.cold.bundle import Bundle, joined
from streamtd.window.cold.directory import RUNS, Directory, Volumes

VOLUMES, _CATALOGUE, _COUNTER = "cold-volumes", "cold-catalogue", "cold-counter"

VOLUME_POSTS = 256  # More compress better, and make a recall dearer.
_VOLUMES_AT_ONCE = 256
_AUTHOR = 0x2545F4914F6CDD1D  # Keeps account 101 apart from post 101.


class Archive:
    def __init__(self, fetch: Fetch | None) -> None:
        self._volumes, self._directory = LazyFields(VOLUMES, fetch), Directory(fetch)
        # By volume. A group's time is that of its latest post.
        self._catalogue = Table([("oldest", "<i8"), ("newest", "<i8"), ("posts", "<i4")])
        self._last_volume = self.posts = 0
        self.newest = NO_TIME  # No cold post is later.

    @property
    def nbytes(self) -> int:
        return self._catalogue.nbytes + self._volumes.nbytes + self._directory.nbytes

    def add(self, bundles: Iterable[Bundle]) -> None:
        """Each has whole groups, oldest first, with its assertions in the same order as its posts."""
        if entries := [entry for bundle in bundles for entry in self._shelve(bundle)]:
            keys, volumes = (np.concatenate(side) for side in zip(*entries, strict=True))
            self._directory.add(keys, volumes, lambda volumes: self._catalogue.find(volumes) != NONE)

    def take_named(self, keys: Keys, authors: Keys) -> Iterator[Bundle]:
        """Remove the groups that have a post or an assertion with one of `keys`, or a post by one of `authors`."""

        def named(bundle: Bundle) -> Keys:
            posts, assertions = bundle.posts, bundle.assertions
            wanted = np.isin(posts["key"], found) | np.isin(posts["author"], authors)
            return np.append(posts["group"][wanted], assertions["group"][np.isin(assertions["key"], found)])

        found, volumes = self._directory.look_up(np.append(keys, authors ^ _AUTHOR))
        return self._take(np.unique(volumes), named)

    def take_between(self, first: int, last: int) -> Iterator[Bundle]:
        """Remove the groups from time `first` up to, but without, `last`."""
        rows = self._catalogue.rows
        volumes = rows["key"][(rows["posts"] > 0) & (rows["oldest"] < last) & (rows["newest"] >= first)]

        def between(bundle: Bundle) -> Keys:
            times = bundle.posts["latest"]
            return np.compress((first <= times) & (times < last), bundle.posts["group"])

        yield from self._take(volumes, between)
        rows = self._catalogue.rows
        self._catalogue.drop(np.flatnonzero((rows["key"] != NO_KEY) & (rows["posts"] == 0)))

    def may_hold(self, keys: Keys) -> NDArray[np.bool_]:
        """Never wrongly false. It stays true for what was taken from a volume, for as long as that lasts."""
        found, volumes = self._directory.look_up(keys)
        return np.isin(keys, found[self._catalogue.find(volumes) != NONE])

    def has_posts_by(self, authors: Keys) -> NDArray[np.bool_]:
        return self.may_hold(authors ^ _AUTHOR)

    def horizon_for(self, posts: int) -> int:
        """The time before which groups would have to go, to leave at most so many posts."""
        if self.posts <= posts:
            return NO_TIME
        rows = self._catalogue.rows[self._catalogue.rows["newest"].argsort()]
        return int(rows["newest"][rows["posts"].cumsum().searchsorted(self.posts - posts)]) + 1

    def changes(self) -> dict[str, Changes]:
        catalogue = self._catalogue.changes()
        return {
            VOLUMES: self._volumes.changes(),
            _CATALOGUE: catalogue,
            _COUNTER: {"volumes": b"%d" % self._last_volume} if catalogue else {},
            **self._directory.changes(),
        }

    def restore(self, sections: Sections) -> None:
        self._catalogue.restore(sections.pop(_CATALOGUE, {}))
        self._directory.restore(sections.pop(RUNS, {}))
        self._last_volume = int(sections.pop(_COUNTER, {}).get("volumes", 0))
        self.posts = int(self._catalogue.rows["posts"].sum())
        self.newest = int(self._catalogue.rows["newest"][self._catalogue.used()].max(initial=NO_TIME))

    def _shelve(self, bundle: Bundle) -> Iterator[tuple[Keys, Volumes]]:
        """Cut it into volumes, and give its entries for the directory."""
        posts, assertions = bundle.posts, bundle.assertions
        starts = np.flatnonzero(np.append(True, posts["group"][1:] != posts["group"][:-1]))
        cuts = starts[np.unique(starts // VOLUME_POSTS, return_index=True)[1]]
        numbers = self._last_volume + 1 + np.arange(len(cuts))
        self._last_volume += len(cuts)
        post_volumes = np.repeat(numbers, np.diff(cuts, append=len(posts)))
        starts = starts[posts["assertion"][starts] != NO_KEY]
        new_group = np.diff(assertions["group"], prepend=NO_KEY) != 0
        assertion_volumes = post_volumes[starts][new_group.cumsum() - 1]

        self._catalogue.obtain(numbers)
        bounds = [
            side.searchsorted([*numbers, numbers[-1] + 1]) for side in (post_volumes, assertion_volumes)
        ]
        for at, slot in enumerate(self._catalogue.find(numbers).tolist()):
            self._put(slot, bundle.part(*(slice(side[at], side[at + 1]) for side in bounds)))
        yield posts["key"], post_volumes
        # Most have the key of the post that founded them, which is in the same volume.
        order = posts["key"].argsort()
        founders = order[posts["key"].searchsorted(assertions["key"], sorter=order) % len(order)]
        apart = (posts["key"][founders] != assertions["key"]) | (post_volumes[founders] != assertion_volumes)
        yield assertions["key"][apart], assertion_volumes[apart]
        yield posts["author"][posts["author"] != NO_KEY] ^ _AUTHOR, post_volumes[posts["author"] != NO_KEY]

    def _put(self, slot: int, volume: Bundle) -> None:
        row, times = self._catalogue.rows[slot], volume.posts["latest"]
        self.posts += len(times) - int(row["posts"])
        row["posts"] = len(times)
        if len(times):
            row["oldest"], row["newest"] = times[0], times[-1]
            self.newest = max(self.newest, int(times[-1]))
        self._catalogue.touch(slot)
        self._volumes.put(int(row["key"]), volume.pack() if len(times) else b"")

    def _take(self, volumes: Volumes, choose: Callable[[Bundle], Keys]) -> Iterator[Bundle]:
        volumes = volumes[self._catalogue.find(volumes) != NONE]
        for start in range(0, len(volumes), _VOLUMES_AT_ONCE):
            lot = volumes[start : start + _VOLUMES_AT_ONCE]
            stored = zip(self._catalogue.find(lot).tolist(), self._volumes.get(lot.tolist()), strict=True)
            if not (opened := {slot: Bundle.unpack(packed) for slot, packed in stored if packed}):
                continue
            whole = joined(list(opened.values()))
            groups = choose(whole)
            posts, assertions = (
                np.isin(whole.posts["group"], groups),
                np.isin(whole.assertions["group"], groups),
            )
            post = assertion = 0
            for slot, volume in opened.items():
                leaving = posts[post : (post := post + len(volume.posts))]
                others = ~assertions[assertion : (assertion := assertion + len(volume.assertions))]
                if leaving.any():
                    self._put(slot, volume.part(~leaving, others))
            if posts.any():
                yield whole.part(posts, assertions)
