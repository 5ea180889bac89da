import pytest

from streamtd.core.marks import DENY, DOUBT, SUPPORT
from tests.assertions import pairs
from tests.assertions.tools import cluster

CASES = [
    *((*pair, (1, SUPPORT)) for pair in pairs.SAME),
    *((*pair, (1, DENY)) for pair in pairs.OPPOSITE),
    *((*pair, (1, DOUBT)) for pair in pairs.ASKING),
    *((*pair, (2, SUPPORT)) for pair in pairs.DIFFERENT + pairs.DISSIMILAR),
    *((*pair[::-1], (2, SUPPORT)) for pair in pairs.DIFFERENT + pairs.DISSIMILAR),
]


@pytest.mark.parametrize(("claim", "post", "expected"), CASES)
def test_a_post_beside_a_claim_in_any_case_and_by_either_measure(claim, post, expected):
    for similarity in ("cosine", "jaccard"):
        for case in (str, str.lower, str.upper):
            assert cluster([case(claim), case(post)], similarity=similarity) == [(1, SUPPORT), expected]


def test_thin_texts_neither_join_nor_found():
    assert cluster([pairs.BRIDGE, *pairs.THIN * 2])[1:] == [(0, 0)] * len(pairs.THIN) * 2


def test_a_higher_threshold_keeps_a_loose_rewording_apart():
    texts = ["Mayor Lopez resigns over bribery scandal", "Bribery scandal forces Mayor Lopez to resign"]
    assert [key for key, _ in cluster(texts, threshold=0.99)] == [1, 2]


def test_a_statement_is_no_support_for_a_question_in_the_same_words():
    question = f"{pairs.BRIDGE}?"
    assert cluster([question, question, pairs.BRIDGE]) == [(1, SUPPORT), (1, SUPPORT), (3, SUPPORT)]
