"""Moving one assertion's posts into another."""

import numpy as np

from streamtd.core.keys import NO_KEY
from streamtd.core.marks import DENY, SUPPORT
from streamtd.core.table import NONE
from streamtd.window.layout import STIRRED, Tables
from streamtd.window.rebuilding import rebuild
from streamtd.window.samples import Samples, encode

Merge = tuple[int, int, bool]  # Keys of the absorbed and the surviving assertion; whether they are opposites.


def _turned(stance: int, flipped: bool) -> int:
    return stance ^ (SUPPORT | DENY) if flipped and stance & (SUPPORT | DENY) else stance


def merge(tables: Tables, samples: Samples, merges: list[Merge]) -> list[Merge]:
    """Carry out those merges whose two assertions still stand, and return them."""
    posts, assertions = tables.posts.rows, tables.assertions.rows
    target = np.arange(len(assertions) + 1, dtype=np.int32)
    turned = np.zeros(len(target), np.bool_)
    done = []
    for absorbed_key, survivor_key, flipped in merges:
        absorbed, survivor = slots = tables.assertions.find(np.array([absorbed_key, survivor_key]))
        if NONE in slots or absorbed == survivor or (assertions["merged_into"][slots] != NONE).any():
            continue
        assertions["merged_into"][absorbed], assertions["flipped"][absorbed] = survivor, flipped
        assertions["stirred"][survivor] = STIRRED
        tables.assertions.touch(slots)
        moving = target == absorbed
        target[moving] = survivor
        turned[moving] ^= flipped
        for sample in samples.of(absorbed_key):
            samples.append(survivor_key, encode((sample.key, _turned(sample.stance, flipped), *sample[2:])))
        samples.pop(absorbed_key, None)
        done.append((absorbed_key, survivor_key, flipped))
    if done:
        owners = posts["assertion"]
        moved = np.flatnonzero((posts["key"] != NO_KEY) & (owners != NONE) & (target[owners] != owners))
        opposed = moved[turned[owners[moved]] & ((posts["stance"][moved] & (SUPPORT | DENY)) != 0)]
        posts["stance"][opposed] ^= SUPPORT | DENY
        owners[moved] = target[owners[moved]]
        tables.posts.touch(moved)
        rebuild(tables)
    return done
