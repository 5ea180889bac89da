"""The clusterer's compiled loop: each post joins the assertion most like it, or founds one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.index import BANDS, MOST_FOUND, Entries, Numbers, hash_bands, insert, search
from streamtd.assertions.readings import Readings, Rows
from streamtd.assertions.rules import UNRELATED, share_only_trimmings, stance_towards, swaps_a_word
from streamtd.assertions.similarity import Shared, needed, new_shared, overlap
from streamtd.core.compiled import compiled, inner
from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.marks import SUPPORT
from streamtd.core.table import NONE, Slots, View, find, obtain

MOST_WORDINGS = 10_000  # Remembered for one assertion, so that one that never expires stays bounded.
_MOST_COMPARED = 6
# A denial or a question is held to the bar of this many shared words: lower than for two, as it may repeat
# only the gist, and higher than for many, as long texts negate things in passing.
_ANSWERING = 4.0

NEXT_SERIAL, NEXT_TOKEN = range(2)


class State(NamedTuple):
    claims: View
    wordings: View
    tokens: Rows  # The claims' signatures.
    entries: Entries
    counters: Numbers


class Scratch(NamedTuple):
    bands: Numbers
    slots: Numbers
    votes: Numbers
    shared: Shared


def _new_scratch() -> Scratch:
    bands, slots, votes = (np.empty(size, np.int64) for size in (BANDS, MOST_FOUND, MOST_FOUND))
    return Scratch(bands, slots, votes, new_shared())


@inner
def _signature(rows: Rows, position: int) -> slice:
    start = np.int64(rows[position]["start"])
    return slice(start, start + rows[position]["count"])


@compiled
def _index_claims(claims: Rows, tokens: Rows, slots: Numbers, entries: Entries, scratch: Scratch) -> None:
    for slot in slots:
        hash_bands(tokens[_signature(claims, slot)], scratch.bands)
        insert(entries, scratch.bands, slot)


@inner
def _best_match(
    state: State, scratch: Scratch, measure: int, threshold: float, post: Rows, refutes: int
) -> tuple[int, int]:
    """The slot of the most similar claim that the rules allow, or NONE, and the stance towards it."""
    claims, (bands, slots, votes, shared) = state.claims.rows, scratch
    hash_bands(post, bands)
    found = search(state.entries, bands, slots, votes)
    best, best_score, best_stance = NONE, 0.0, SUPPORT
    for _ in range(min(found, _MOST_COMPARED)):
        likeliest = 0
        for other in range(found):
            if votes[other] > votes[likeliest]:
                likeliest = other
        slot, votes[likeliest] = slots[likeliest], 0
        claim = state.tokens[_signature(claims, slot)]
        score, words, contained = overlap(claim, post, shared, measure)
        if score <= best_score or score < threshold:
            continue
        stance = stance_towards(claim, claims[slot]["refutes"], post, refutes, shared)
        if stance != SUPPORT:
            words = _ANSWERING if contained else min(words, _ANSWERING)
        if (
            stance != UNRELATED
            and score >= needed(measure, threshold, words)
            and not swaps_a_word(claim, post, shared)
            and not share_only_trimmings(claim, post, shared)
        ):
            best, best_score, best_stance = slot, score, stance
    return best, best_stance


@compiled
def _assign_posts(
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
    claims, wordings, counters = state.claims.rows, state.wordings.rows, state.counters
    for at in range(len(positions)):
        row = rows[positions[at]]
        if not row["comparable"]:
            continue
        post, refutes = tokens[_signature(rows, positions[at])], row["refutes"]
        wording = row["wording_check"] << 32 | row["wording"]
        known = find(state.wordings, wording)
        if known != NONE:
            slot, stance = wordings[known]["claim"], wordings[known]["stance"]
        else:
            slot, stance = _best_match(state, scratch, measure, threshold, post, refutes)

        if known == NONE and proposed[at] != NO_KEY:
            if slot == NONE:
                slot, new = obtain(state.claims, proposed[at])
                if new:
                    claim, start = claims[slot], counters[NEXT_TOKEN]
                    claim["serial"], claim["start"] = counters[NEXT_SERIAL], start
                    claim["count"], claim["refutes"] = len(post), refutes
                    for index in range(len(post)):
                        state.tokens[start + index] = post[index]
                    counters[NEXT_SERIAL] += 1
                    counters[NEXT_TOKEN] += len(post)
                    insert(state.entries, scratch.bands, slot)
            if claims[slot]["wordings"] < MOST_WORDINGS:
                claims[slot]["wordings"] += 1
                entry = wordings[obtain(state.wordings, wording)[0]]
                entry["claim"], entry["stance"] = slot, stance
        if slot != NONE:
            keys[at], stances[at] = claims[slot]["key"], stance


def index_claims(claims: Rows, tokens: Rows, slots: Numbers, entries: Entries) -> None:
    """Enter the signatures of the claims at `slots`, in that order."""
    _index_claims(claims, tokens, slots, entries, _new_scratch())


def assign_posts(
    state: State, measure: int, threshold: float, readings: Readings, positions: Slots, proposed: Keys
) -> tuple[Keys, NDArray[np.uint8]]:
    """The claim that each of these readings joins or founds, and its stance. `state` must have room for all."""
    keys, stances = np.zeros(len(positions), np.int64), np.zeros(len(positions), np.uint8)
    rows, tokens = readings.rows, readings.tokens
    _assign_posts(state, _new_scratch(), measure, threshold, rows, tokens, positions, proposed, keys, stances)
    return keys, stances
