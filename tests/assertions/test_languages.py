import numpy as np
import pytest

from streamtd.assertions.clusterer import Clusterer
from streamtd.assertions.readings import DENIES
from streamtd.assertions.settings import AssertionSettings
from streamtd.backends.languages import load_reader
from streamtd.core.errors import UserError
from streamtd.core.marks import DENY, SUPPORT
from streamtd.events.columns import REPLY
from tests.assertions.tools import SETTINGS, assign


def reader_of(folder, content, *shipped):
    path = folder / "own.yaml"
    path.write_text(content, encoding="utf-8")
    return load_reader(AssertionSettings(languages=[*shipped, str(path)]))


def test_a_file_adds_a_language(tmp_path):
    spanish = reader_of(
        tmp_path, "fillers: [el, se, ha]\nnegations: [no]\ndenials: [mentira]\nnumbers: {dos: 2}"
    )
    texts = ["El puente 2 se ha caído", "El puente dos NO se ha caido"]
    assert assign(Clusterer(SETTINGS), texts, using=spanish) == [(1, SUPPORT), (1, DENY)]
    assert spanish.read_texts(["¡Mentira!"], REPLY).rows["cue"][0] == DENIES


def test_a_negation_may_follow_what_it_negates(tmp_path):
    japanese = reader_of(tmp_path, "fillers: [は, が, した]\nrefutations: [していない]")
    texts = ["明石海峡大橋が崩落した", "明石海峡大橋は崩落していない"]
    assert assign(Clusterer(SETTINGS), texts, using=japanese) == [(1, SUPPORT), (1, DENY)]


def test_phrases_without_words_are_harmless(tmp_path):
    sparse = reader_of(
        tmp_path, "fillers: ['', '!']\nsynonyms: [[], ['?', dam]]\nsuffixes: ['']\ncommon: ['']"
    )
    assert assign(Clusterer(SETTINGS), ["dam burst", "Dam burst!"], using=sparse) == [(1, SUPPORT)] * 2


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("negation: [no]", "negation: Extra"),
        ("a: [", "not valid YAML"),
        ("numbers: {dos: x}", "numbers.dos"),
        ("stemmer: klingon", "stemmer: .*choose from"),
        ("", "own.yaml"),
    ],
)
def test_a_bad_file_gets_one_clear_line(tmp_path, content, reason):
    with pytest.raises(UserError, match=reason) as raised:
        reader_of(tmp_path, content)
    assert "\n" not in str(raised.value)


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(UserError, match=r"xx is neither a shipped language \(ar, de, en, .*, zh\)"):
        load_reader(AssertionSettings(languages=["xx"]))


def test_a_file_with_a_code_applies_to_that_language_alone(tmp_path):
    italian = (
        "code: it\nstemmer: italian\nfillers: [il, di, è, la]\nnegations: [non]\ndenials: [bufala, sale]"
    )
    reader = reader_of(tmp_path, italian, "en")
    texts = ["Il ponte di Altavilla è crollato", "Il ponte di Altavilla non crolla"]
    assert assign(Clusterer(SETTINGS), texts, using=reader) == [(1, SUPPORT), (1, DENY)]
    cues = reader.read_texts(["È la solita bufala", "The tickets are on sale from today"], REPLY).rows["cue"]
    assert cues[0] == DENIES != cues[1]


@pytest.mark.parametrize("code", ["", "code: en\n"])
def test_a_file_extends_a_shipped_language(tmp_path, code):
    reader = reader_of(tmp_path, f"{code}denials: [poppycock]", "en", "es")
    assert reader.read_texts(["What poppycock", "This is fake"], REPLY).rows["cue"].tolist() == [DENIES] * 2


def test_more_new_words_than_are_remembered_read_the_same(monkeypatch):
    monkeypatch.setattr("streamtd.assertions.stems._MOST_REMEMBERED", 10)
    monkeypatch.setattr("streamtd.assertions.reader._ROOM_FOR_STEMS", 4)
    letters = np.random.default_rng(0).choice(list("abcdelmnoprsu"), (300, 3, 7))
    texts = [f"el {' de la '.join(map(''.join, words))}" for words in letters]
    reader = load_reader(SETTINGS)
    together = reader.read_texts(texts, tags=b"es")
    for position in (0, 150, 299):
        assert (
            reader.read_texts([texts[position]], tags=b"es").tokens.tobytes()
            == together.signature(position).tobytes()
        )
