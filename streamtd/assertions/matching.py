"""The clusterer's compiled loop: each post joins the assertion most like it, or founds one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.index import BANDS, MOST_FOUND, Entries, Numbers, hash_bands, insert, search
from streamtd.assertions.readings import MAX_TOKENS, Rows
from streamtd.assertions.rules import UNRELATED, stance_towards, swaps_a_word
from streamtd.assertions.similarity import Shared, overlap
from streamtd.core.compiled import compiled
from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.marks import DOUBT, SUPPORT
from streamtd.core.table import NONE, Slots, View, find, obtain

MOST_WORDINGS = 10_000  # Remembered for one assertion, so that one that never expires stays bounded.
_MOST_COMPARED = 6
_FEWEST_SHARED = 3  # Two words in common are enough only when there is little else.
_NEARLY_ALL = 0.85

NEXT_SERIAL, NEXT_TOKEN = range(2)


class State(NamedTuple):
    claims: View
    wordings: View
    tokens: Rows  # The claims' signatures.
    entries: Entries
    counters: Numbers


class Scratch(NamedTuple):
    minima: NDArray[np.uint32]
    bands: Numbers
    slots: Numbers
    votes: Numbers
    shared: Shared


def new_scratch() -> Scratch:
    numbers = (np.empty(size, np.int64) for size in (BANDS, MOST_FOUND, MOST_FOUND))
    return Scratch(np.empty(32, np.uint32), *numbers, np.empty((2, MAX_TOKENS), np.bool_))


@compiled
def index_claims(claims: Rows, tokens: Rows, slots: Numbers, entries: Entries, scratch: Scratch) -> None:
    for slot in slots:
        start = claims[slot]["start"]
        hash_bands(tokens[start : start + claims[slot]["count"]], scratch.minima, scratch.bands)
        insert(entries, scratch.bands, slot)


@compiled
def assign_posts(
    state: State,
    scratch: Scratch,
    measure: int,
    threshold: float,
    rows: Rows,
    tokens: Rows,
    positions: Slots,
    proposed: Keys,
    keys: Keys,
    stances: NDArray[np.uint8],
) -> None:
    claims, signatures, counters = state.claims.rows, state.tokens, state.counters
    minima, bands, slots, votes, shared = scratch
    for at in range(len(positions)):
        row = rows[positions[at]]
        if not row["comparable"]:
            continue
        post, refutes = tokens[row["start"] : row["start"] + row["count"]], row["refutes"] != 0
        wording = np.int64(row["wording_check"]) << 32 | row["wording"]
        known = find(state.wordings, wording)
        if known == NONE:
            hash_bands(post, minima, bands)
            found = search(state.entries, bands, slots, votes)
        else:
            found, slots[0], votes[0] = 1, state.wordings.rows[known]["claim"], 1

        best, best_score, stance = NONE, threshold - 1e-9, SUPPORT
        for _ in range(min(found, _MOST_COMPARED)):
            likeliest = 0
            for other in range(found):
                if votes[other] > votes[likeliest]:
                    likeliest = other
            votes[likeliest] = 0
            slot = slots[likeliest]
            claim = claims[slot]
            signature = signatures[claim["start"] : claim["start"] + claim["count"]]
            score, common = overlap(signature, post, shared, measure)
            if score <= best_score and known == NONE:
                continue
            relation = stance_towards(signature, claim["refutes"] != 0, post, refutes, shared)
            if known != NONE:
                # Only case and punctuation can differ, and of those only a question mark matters.
                entry = state.wordings.rows[known]
                best, stance = slot, entry["stance"]
                if (relation == DOUBT) != entry["asked"] and relation != UNRELATED:
                    stance = relation
            elif relation != UNRELATED and not swaps_a_word(signature, post, shared):
                if common >= _FEWEST_SHARED or (common > 1 and (score >= _NEARLY_ALL or relation != SUPPORT)):
                    best, best_score, stance = slot, score, relation

        asked = stance == DOUBT
        if proposed[at] != NO_KEY and known == NONE:
            if best == NONE:
                best, new = obtain(state.claims, proposed[at])
                if new:
                    claim, start = claims[best], counters[NEXT_TOKEN]
                    claim["serial"], claim["start"] = counters[NEXT_SERIAL], start
                    claim["count"], claim["refutes"] = len(post), refutes
                    for index in range(len(post)):
                        signatures[start + index] = post[index]
                    counters[NEXT_SERIAL] += 1
                    counters[NEXT_TOKEN] += len(post)
                    insert(state.entries, bands, best)
                overlap(post, post, shared, measure)
                asked = stance_towards(post, refutes, post, refutes, shared) == DOUBT
            if claims[best]["wordings"] < MOST_WORDINGS:
                claims[best]["wordings"] += 1
                entry = state.wordings.rows[obtain(state.wordings, wording)[0]]
                entry["claim"], entry["stance"], entry["asked"] = best, stance, asked
        if best != NONE:
            keys[at], stances[at] = claims[best]["key"], stance
