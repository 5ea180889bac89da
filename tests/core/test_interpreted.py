"""Kernels give the same answers as Python, where an index out of bounds is an error, as they do compiled."""

import json
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest

from streamtd.core import interpreted
from tests.harness.deployment import streamtd
from tests.harness.posts import BRIDGE, FIRE, chatter, delete, erase, follow, post, story

ROW = np.dtype([("key", "i8"), ("flags", "u1"), ("count", "i2"), ("pair", "u2", 2)])
CASES = Path(__file__).parents[1] / "cases" / "verdicts"
FERRY = "The morning ferry to Kelmouth was cancelled because of the storm"
SETTINGS = {
    "http.port": 0,
    "window.length": "10h",
    "window.retention": "10h",
    "estimation.min_claims": 1,
    "estimation.max_iterations": 10,
    "estimation.compare": "em-multif,pem-multif,cem-multif",
}


class Held(NamedTuple):
    rows: np.ndarray
    ratios: np.ndarray


def arithmetic(held, factor):
    first, second = held.rows[0], held.rows[1]
    first.flags &= ~2
    first.count = first.flags * first.flags
    first.pair[1] -= 1
    first["key"] = (first.key ^ first.key >> 32) * factor
    held.rows[2] = first
    for row in held.rows[1:]:
        row.flags += (row.key != 0) + (row.count != 0)
    held.ratios[0] = held.ratios[1] / held.ratios[0]
    return second.flags - 1, first.key * factor


def test_integers_widen_and_wrap_as_they_do_compiled():
    def outcome(function):
        held = Held(np.zeros(3, ROW), np.array([0, 1], np.float32))
        held.rows[0] = 2**62 + 12345, 255, 0, (0, 0)
        return function(held, -7046029254386353131), held.rows.tobytes(), held.ratios.tolist()

    assert outcome(interpreted.kernel(arithmetic)) == outcome(numba.njit(error_model="numpy")(arithmetic))


@pytest.mark.parametrize("dtype", [ROW, np.int32, np.float32])
def test_an_index_out_of_bounds_is_an_error(dtype):
    with pytest.raises(IndexError):
        interpreted.kernel(lambda items: items[:2][2])(np.zeros(3, dtype))


def stream():
    written = (CASES / name for name in ("debunks-en.jsonl", "denials-de.jsonl", "defending.jsonl"))
    texts = [text for path in written for line in path.open("rb") if (text := json.loads(line).get("text"))]
    return [
        follow("bo", "ann"),
        *story("forgotten", FERRY),
        *chatter(9),
        *story("expired", FIRE, hours=9),
        *chatter(18),
        post("early", "cy", 18, "That is fake", reply_to="bridge"),
        *story("bridge", BRIDGE, 4, hours=18, urls=["https://a.example"]),
        *(post(f"{name}-{n}", name, 18, text) for n, text in enumerate(texts) for name in ("ann", "bo")),
        post("edited", "di", 18, BRIDGE),
        post(
            "edited",
            "di",
            18,
            f"Correction: it is false that {BRIDGE}",
            edited_at=post(0, hours=19)["created_at"],
        ),
        delete("bridge-0"),
        erase("by-bridge-1"),
        *chatter(23),
        post("revival", "bo", 23, repost_of="expired"),
    ]


def last_verdicts(printed):
    """Without what depends on when the rounds happened to run."""
    verdicts = {verdict["assertion_id"]: verdict for verdict in map(json.loads, printed.splitlines())}
    return {key: verdict | {"revision": None} for key, verdict in verdicts.items()}


@pytest.mark.parametrize("command", [["score"], ["run", "--input"]], ids=" ".join)
def test_the_verdicts_are_those_of_compiled_code(command, tmp_path, monkeypatch):
    (tmp_path / "events").write_text("\n".join(map(json.dumps, stream())))
    verdicts = []
    for disabled in "01":
        monkeypatch.setenv("NUMBA_DISABLE_JIT", disabled)
        verdicts.append(last_verdicts(streamtd(*command, "events", settings=SETTINGS, cwd=tmp_path).stdout))
    assert len(verdicts[0]) >= 3
    assert verdicts[1] == verdicts[0]
