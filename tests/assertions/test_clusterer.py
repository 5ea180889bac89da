import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from streamtd.assertions.clusterer import Clusterer
from streamtd.assertions.matching import MOST_WORDINGS
from streamtd.assertions.reader import READING, TOKEN, Readings
from streamtd.core.marks import DENY, SUPPORT
from tests.assertions.pairs import BRIDGE
from tests.assertions.tools import SETTINGS, assign, cluster, reader


def invented_words(rng, count):
    return ["".join(rng.choices("bcfhjklmpqrvwxz", k=7)) for _ in range(count)]


def crowded_texts(seed, count):
    """So few words that the index overflows and many assertions tie."""
    rng = random.Random(seed)
    words = [*invented_words(rng, 25), "not", "2", "5", "in"]
    texts = [" ".join(rng.sample(words, rng.randint(1, 8))) + rng.choice("..?") for _ in range(count)]
    return rng.choices(texts, k=count)


def save(clusterer, store):
    """Returns the number of bytes written."""
    written = 0
    for section, changes in clusterer.changes().items():
        assert section.startswith("text-")
        merged = store.get(section, {}) | changes
        store[section] = {field: value for field, value in merged.items() if value is not None}
        written += sum(len(value or b"") for value in changes.values())
    return written


def stored_bytes(store):
    return b"".join(value for section in store.values() for value in section.values())


@pytest.mark.parametrize("seed", range(3))
def test_batch_sizes_and_restarts_change_nothing(seed):
    texts, rng = crowded_texts(seed, 3000), random.Random(seed)
    steady, restarted, store = Clusterer(SETTINGS), Clusterer(SETTINGS), {}
    for start in range(0, len(texts), 1000):
        expected, found = assign(steady, texts[start : start + 1000], start + 1), []
        while len(found) < 1000:
            first = start + len(found)
            found += assign(
                restarted, texts[first : min(first + rng.randint(1, 90), start + 1000)], first + 1
            )
            save(restarted, store)
            if rng.random() < 0.3:
                restarted = Clusterer(SETTINGS)
                restarted.restore(store)
        assert found == expected
        forgotten = np.array(rng.sample(range(1, len(texts)), 900))
        steady.forget(forgotten)
        restarted.forget(forgotten)


def test_identical_wording_always_lands_in_one_assertion():
    texts = crowded_texts(7, 4000)
    landed = {}
    for text, (key, _) in zip(texts, cluster(texts), strict=True):
        assert landed.setdefault(text.rstrip("."), key) == key


def test_a_look_up_changes_nothing():
    clusterer = Clusterer(SETTINGS)
    assign(clusterer, [BRIDGE])
    save(clusterer, {})
    texts = ["The bridge on Route 9 has not collapsed", "Fire at the mall"]
    assert assign(clusterer, texts, first_key=0) == [(1, DENY), (0, 0)]
    assert save(clusterer, {}) == 0


def test_a_forgotten_assertion_is_founded_anew():
    clusterer = Clusterer(SETTINGS)
    assign(clusterer, [BRIDGE, "Fire at the mall"])
    clusterer.forget(np.array([1, 99]))
    assert assign(clusterer, [BRIDGE, "Fire at the mall"], 10) == [(10, SUPPORT), (2, SUPPORT)]


def test_state_stays_flat_holds_no_text_and_is_written_in_proportion():
    rng, clusterer, store, sizes = random.Random(0), Clusterer(SETTINGS), {}, []
    for first in range(1, 20_000, 2000):
        clusterer.forget(np.arange(first - 4000, first - 2000))
        texts = [" ".join(invented_words(rng, 6)) for _ in range(2000)]
        assign(clusterer, texts, first)
        save(clusterer, store)
        sizes.append(len(stored_bytes(store)))
    assert sizes[-1] < 1.01 * sizes[1]
    assert texts[0][:7].encode() not in stored_bytes(store)
    assign(clusterer, [BRIDGE], 50_000)
    assert save(clusterer, store) < sizes[-1] / 20


def test_endless_rewordings_of_one_assertion_are_bounded():
    rng, clusterer, store = random.Random(0), Clusterer(SETTINGS), {}
    assign(clusterer, [BRIDGE])
    assign(clusterer, [f"{BRIDGE} #{tag}" for tag in invented_words(rng, MOST_WORDINGS)], 2)
    save(clusterer, store)
    assert assign(clusterer, [f"{BRIDGE} #another"], 10**6) == [(1, SUPPORT)]
    assert save(clusterer, store) == 0


def test_an_old_claim_is_found_among_many_that_share_its_words():
    rng, clusterer = random.Random(0), Clusterer(SETTINGS)
    words = invented_words(rng, 300)
    claims = [rng.sample(words, 10) for _ in range(30_000)]
    keys = assign(clusterer, [" ".join(claim) for claim in claims])[:300]
    found = assign(clusterer, [" ".join(claim[:1:-1]) for claim in claims[:300]], first_key=0)
    assert np.mean([a == b for a, b in zip(keys, found, strict=True)]) > 0.95


def test_readings_work_after_a_trip_through_bytes():
    readings = reader().read_texts(["wow", BRIDGE, BRIDGE])
    rows, tokens = (
        np.frombuffer(readings.rows.tobytes(), READING),
        np.frombuffer(readings.tokens.tobytes(), TOKEN),
    )
    keys, _ = Clusterer(SETTINGS).assign(
        Readings(rows, tokens), np.array([2, 1], np.int32), np.array([-5, 6])
    )
    assert keys.tolist() == [-5, -5]


def crowded_outcome():
    return str(cluster(crowded_texts(11, 3000)))


def test_cached_code_in_another_process_gives_the_same_assertions():
    here = crowded_outcome()
    script = "from tests.assertions.test_clusterer import crowded_outcome; print(crowded_outcome())"
    there = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True)
    assert there.strip() == here
