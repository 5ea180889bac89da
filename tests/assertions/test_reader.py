import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamtd.assertions.readings import AGREES, DENIES, DOUBTS, MAX_TOKENS, NO_CUE, OBJECTS, VOUCHES
from streamtd.events.columns import EVENT, LABEL, ORIGINAL, QUOTE, REPLY, REPOST, Events
from tests.assertions.tools import reader

CUES = {
    DENIES: [
        "Not true, I just drove over it",
        "FAKE",
        "this isn't real... it's a hoax",
        "No.",
        "no they did not",
        "There is no evidence for this",
        "假的",
        "这是謠言，已经辟谣了",
        "这不是真的",
        "消息不属实",
        "扯淡，根本没这回事",
    ],
    DOUBTS: [
        "Source?",
        "is this true",
        "Fake?",
        "I doubt it",
        "not confirmed yet",
        "是真的吗",
        "求证！",
        "假的吧",
        "真的假的",
    ],
    OBJECTS: ["You are wrong", "get your facts straight"],
    VOUCHES: ["Confirmed, I saw it", "This is not fake", "不是谣言"],
    AGREES: ["So true", "是真的"],
    NO_CUE: [
        "Oh no",
        "Stay safe everyone",
        "No doubt they will rebuild",
        "what an idiot",
        "https://example.org/fake?hoax @false",
        "转发微博",
        "放假的时候去看看",
        "太气人了！还有没有王法？",
        "可怕//@某人:假的",
    ],
}


def read(text, kind=ORIGINAL):
    return reader().read_texts([text], kind).rows[0]


@pytest.mark.parametrize(("text", "cue"), [(text, cue) for cue, texts in CUES.items() for text in texts])
def test_a_reactions_cue(text, cue):
    assert read(text, REPLY)["cue"] == read(text, QUOTE)["cue"] == cue


@pytest.mark.parametrize(
    "text", ["“@desk: the bridge story is fake” interesting", "Look RT @desk: is it a hoax?"]
)
def test_a_dispute_that_is_only_quoted_is_not_the_writers(text):
    assert read(text, REPLY)["cue"] in (NO_CUE, AGREES)


@pytest.mark.parametrize("text", ["Reportedly a fire", "UNCONFIRMED: fire", "据说着火了", "Mall on fire?"])
def test_hedges_are_marked(text):
    assert read(text)["hedged"]
    assert not read("Fire at the mall")["hedged"]


def test_pasted_copies_share_a_wording():
    copies = [
        "Café fire on Route 9",
        "RT @a_b: CAFE FIRE on #Route9!!! 🔥 https://example.org/x",
        "@bob.example.social ｃａｆé fire, on route 9 &amp; pic.twitter.com/abc",
        "cafe\N{COMBINING ACUTE ACCENT} fi\N{ZERO WIDTH SPACE}re on route 9 www.example.org via @desk",
    ]
    others = [
        "Café fire on Route 8",
        "No café fire on Route 9",
        "Café fire on Route 9.1",
        "Café fire on Route 91",
    ]
    assert len({read(text)["wording"] for text in copies}) == 1
    assert len({read(text)["wording"] for text in copies + others}) == 1 + len(others)
    assert read("")["wording"] == read("🔥 https://example.org")["wording"] == 0


def test_only_statements_and_negating_reactions_get_a_signature():
    plain, negative = "the bridge has collapsed", "the bridge has not collapsed"
    cases = [(ORIGINAL, plain), (REPOST, plain), (QUOTE, negative), (QUOTE, plain), (LABEL, plain)]
    rows = np.zeros(len(cases), EVENT)
    rows["kind"] = [kind for kind, _ in cases]
    events = Events(rows, [""] * len(cases), [""] * len(cases), [text for _, text in cases])
    assert reader().read(events).rows["comparable"].tolist() == [1, 1, 1, 0, 0]


def test_a_long_text_is_compared_by_its_opening():
    assert read(" ".join(f"item {number}" for number in range(2000)))["count"] == MAX_TOKENS


PIECES = [
    *"@#/:.,&;[]?“\"'-\0 \n9a桥不一万ก้ﷺ\ud83d",
    "RT ",
    "http://",
    "not ",
    "in ",
    "million ",
    "www.",
    "9" * 30,
]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.text() | st.lists(st.sampled_from(PIECES)).map("".join), max_size=6),
    st.sampled_from([ORIGINAL, REPLY]),
)
def test_a_text_reads_the_same_whatever_its_neighbours(texts, kind):
    together = reader().read_texts(texts, kind)
    fields = [name for name in together.rows.dtype.names if name != "start"]
    for position, text in enumerate(texts):
        alone = reader().read_texts([text], kind)
        assert together.rows[position][fields] == alone.rows[0][fields]
        assert together.signature(position).tobytes() == alone.tokens.tobytes()
