import sys

import numpy as np
import pytest

from streamtd.assertions.merging import SemanticMerger
from streamtd.assertions.settings import AssertionSettings
from streamtd.backends.embeddings import load_embedder
from streamtd.core.errors import UserError
from tests.assertions import pairs
from tests.assertions.tools import SETTINGS, reader

REWORDED = [pairs.BRIDGE, "Route 9 overpass crumbles into water", "Overpass crumbling along Route 9"]


class Alike:
    """An embedder to which all texts mean the same, so that only the rules decide."""

    def __init__(self):
        self.calls = []

    def __call__(self, texts):
        self.calls += texts
        return np.full((len(texts), 4), 0.5, np.float32)


def propose(texts, embed=None):
    return SemanticMerger(SETTINGS, reader(), embed or Alike()).propose(list(range(1, len(texts) + 1)), texts)


def test_the_oldest_survives_and_thin_texts_stay_alone():
    assert propose(["wow", *REWORDED, ""]) == [(3, 2, False), (4, 2, False)]


def test_a_denial_merges_as_the_opposite():
    assert propose([pairs.BRIDGE, "Route 9 overpass has not collapsed"]) == [(2, 1, True)]


@pytest.mark.parametrize("pair", [*pairs.DIFFERENT, (pairs.BRIDGE, "Nothing crumbled, all is well")])
def test_the_rules_still_hold(pair):
    assert propose(list(pair)) == []


def test_each_is_embedded_once_within_the_budget_and_a_late_elder_survives():
    embed = Alike()
    merger = SemanticMerger(SETTINGS, reader(), embed)
    assert merger.propose([2, 3], REWORDED[1:], budget=1) == []
    assert merger.propose([1, 2, 3], REWORDED) == [(2, 1, False), (3, 1, False)]
    assert merger.propose([1], REWORDED[:1]) == []
    assert len(embed.calls) == 3


def test_an_assertion_that_is_no_longer_active_absorbs_nothing():
    merger = SemanticMerger(SETTINGS, reader(), Alike())
    merger.propose([1], REWORDED[:1])
    assert merger.propose([2], REWORDED[1:2]) == []


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(UserError, match=r"streamtd\[semantic\]"):
        load_embedder(SETTINGS)


def test_a_folder_without_a_usable_model_is_refused(tmp_path):
    pytest.importorskip("onnxruntime", reason="needs the semantic extra")
    settings = AssertionSettings(semantic_model=str(tmp_path))
    with pytest.raises(UserError, match=r"it has no tokenizer\.json"):
        load_embedder(settings)
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("nonsense")
    with pytest.raises(UserError, match="cannot load"):
        load_embedder(settings)


def test_the_real_model_merges_a_paraphrase_and_nothing_that_it_cannot_read():
    pytest.importorskip("onnxruntime", reason="needs the semantic extra")
    try:
        embed = load_embedder(SETTINGS)
    except UserError as error:
        pytest.skip(str(error))
    texts = [
        "The mayor has resigned over a bribery scandal",
        "Schools stay shut tomorrow because of snow",
        "Mayor leaves office amid bribe allegations",
        "青山水库大坝凌晨垮塌",
        "著名歌手演唱会临时取消",
        "สะพานถล่มเมื่อเช้านี้",
        "ราคาน้ำมันปรับขึ้นพรุ่งนี้",
    ]
    assert propose(texts, embed) == [(3, 1, False)]
