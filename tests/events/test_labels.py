import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamtd.core.keys import key_of
from streamtd.events.columns import LABEL, LABEL_FALSE, LABEL_TRUE, ON_ASSERTION, ON_POST, ON_SOURCE
from streamtd.events.decoder import Decoder
from streamtd.events.ids import assertion_id, parse_assertion_id
from streamtd.events.labels import Label
from tests.events.samples import encode, own, reason


def decode(*payloads, scopes=None):
    return Decoder().decode_labels(list(map(encode, payloads)), scopes)


@given(st.sampled_from(["default", "a:b", "台风"]), st.integers(-(2**63), 2**63 - 1))
def test_assertion_id_round_trip(scope, key):
    assert parse_assertion_id(assertion_id(scope, key)) == (scope, key)


def test_labels_become_rows():
    labels = [Label(post_id=5, label=True), Label(source="u7", label=None)]
    labels.append(Label(assertion_id="storm:fffffffffffffffe", label=False))
    decoded = decode(*(label.encode() for label in labels), None, scopes=["quake", None, "quake", None])
    found = {
        scope: (events.ids, events.rows[["id", "kind", "flags"]].tolist())
        for scope, events in decoded.scopes.items()
    }
    assert found == {
        "quake": (["5"], [(key_of("5"), LABEL, ON_POST | LABEL_TRUE)]),
        "default": (["u7"], [(key_of("u7"), LABEL, ON_SOURCE)]),
        "storm": (["storm:fffffffffffffffe"], [(-2, LABEL, ON_ASSERTION | LABEL_FALSE)]),
    }
    assert (decoded.skipped, labels[2].scope) == (1, "storm")


def test_key_is_unique_per_scope_and_target():
    targets = [{"post_id": "1"}, {"source": "1"}, {"post_id": "1", "scope": "a"}, {"post_id": "2"}]
    assert len({Label(**target, label=label).key() for target in targets for label in (True, None)}) == 4


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        ({"post_id": "1"}, "label: Field required"),
        ({"post_id": "1", "label": "maybe"}, "must be true or false"),
        ({"label": True}, "exactly one"),
        ({"post_id": "1", "source": "u7", "label": True}, "exactly one"),
        ({"assertion_id": "12", "label": True}, "16 hex digits"),
        ({"assertion_id": assertion_id("a", 1), "scope": "b", "label": True}, "scope differs"),
        ({"post_id": "1", "scope": "a\nb", "label": True}, "control"),
        (own(), "label: Field required"),
        (b"{", "not JSON"),
    ],
)
def test_bad_labels_are_rejected(payload, expected):
    ((_, why),) = decode(payload).rejected
    assert expected in why


def test_input_topic_refuses_labels():
    assert "labels topic" in reason({"post_id": "1", "label": True})
