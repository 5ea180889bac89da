"""A scope of format 1 keeps what it had learned.

The sample's sections were written by commit 7607d29 with a retention of two days. Forty labelled stories, in
which the widely shared ones were true, have been forgotten. At hour 200 came a Spanish report, the bridge, and a
remark about a hurricane that six strangers denied. All three have expired.
"""

import gzip
import json
from base64 import b64decode
from pathlib import Path

import pytest

from tests.harness.posts import BRIDGE, post, story
from tests.harness.stream import Stream


@pytest.fixture(params=["as loaded", "once stored again"])
def stream(request):
    sample = json.loads(gzip.decompress(Path(__file__).with_name("format-1-learned.json.gz").read_bytes()))
    stream = Stream(window__retention="2d")
    stream.stored = {
        name: {field: b64decode(value) for field, value in fields.items()} for name, fields in sample.items()
    }
    stream.load()
    return stream if request.param == "as loaded" else stream.restart()


def by_text(stream):
    return {verdict["text"]: verdict for verdict in stream.verdicts()}


def test_forgotten_labels_still_teach_the_weights(stream):
    stream.add(
        [
            *story("wide", "wide", 30, 230, assertion="wide"),
            *story("narrow", "narrow", 2, 230, assertion="narrow"),
        ]
    )
    verdicts = by_text(stream)
    assert verdicts["wide"]["probability"] > 0.7 > 0.3 > verdicts["narrow"]["probability"]


def test_a_rewording_finds_an_assertion_that_was_stored_with_other_stems(stream):
    stream.add([post("again", hours=230, text="Bomberos evacúan edificio cercano al puente")])
    assert stream.placed("again") == stream.placed("puente")


def test_a_statement_still_supports_what_a_question_in_its_words_had_doubted(stream):
    stream.add([post("states", hours=230, text=BRIDGE), post("asks again", hours=230, text=f"{BRIDGE}?")])
    assert stream.placed("states", "asks again") == stream.placed("bridge", "asks")


def test_chatter_that_had_been_called_false_is_taken_back(stream):
    remark = by_text(stream)["I'm scared about this hurricane"]
    assert (remark["verdict"], remark["status"]) == ("unverified", "expired")
    assert remark["claim"] < 0.5
