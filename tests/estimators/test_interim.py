"""Updates of a few assertions between full fits."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from streamtd import estimate
from streamtd.core.marks import COMMENT, DENY, DOUBT, HEDGED, SUPPORT
from streamtd.estimators import calibrated
from streamtd.estimators.alignment import NEW, positions_in
from streamtd.estimators.model import Options
from tests.estimators.synthetic import draw
from tests.estimators.test_calibrated import PASTE, RELAYED_DENIAL, REPOST, evidence_of, policed

KINDS = [SUPPORT, SUPPORT | HEDGED, REPOST, REPOST | COMMENT, COMMENT, DENY, DOUBT, RELAYED_DENIAL, PASTE]
CRITICS = [f"critic {number}" for number in range(15)]
QUIET = {SUPPORT: 1, REPOST: 40, COMMENT: 40}


def only(evidence, assertions):
    """The evidence on these assertions, and the positions of its sources in the whole."""
    reports = np.isin(evidence.assertion, assertions)
    sources, source = np.unique(evidence.source[reports], return_inverse=True)
    return sources, replace(
        evidence,
        source=source.astype(np.int32),
        assertion=positions_in(assertions, evidence.assertion[reports].astype(np.int64)).astype(np.int32),
        marks=evidence.marks[reports],
        source_ids=evidence.source_ids[sources],
        assertion_ids=evidence.assertion_ids[assertions],
        features=evidence.features[:, assertions],
        labels=evidence.labels[assertions],
        source_labels=evidence.source_labels[sources],
        history=evidence.history[sources],
        claim=None if evidence.claim is None else evidence.claim[assertions],
        words=None,
    )


def drawn(rng):
    count, accounts = rng.integers(1, 50), rng.integers(3, 60)
    roles = rng.choice([*KINDS, 0], (count, accounts), p=rng.dirichlet([1] * len(KINDS) + [40]))
    stories = [{marks: np.flatnonzero(row == marks).tolist() for marks in KINDS} for row in roles]
    for story in stories:
        story[REPOST] += [object() for _ in range(rng.integers(1, 20))]
        story[DENY] += [object() for _ in range(rng.choice([0, 0, 1, 12]))]
    labels = {column: rng.integers(2) for column in range(int(count * rng.choice([0, 0.1, 0.6])))}
    evidence = evidence_of(stories, labels, {0: 1, 1: 0}, {2: (0, 3), 3: (2, 0)})
    keys = rng.integers([1, 5], [5, 9], (count, 2), np.uint32)
    words = np.repeat(np.arange(count, dtype=np.int32), 2), keys.ravel()
    return replace(evidence, claim=rng.choice([0.1, 0.9], count, p=[0.2, 0.8]), words=words)


@settings(deadline=None, derandomize=True, max_examples=150)
@given(st.integers(0, 2**32))
def test_on_unchanged_evidence_it_gives_the_full_fit(seed):
    rng = np.random.default_rng(seed)
    expired, evidence = drawn(rng), drawn(rng)
    earlier = calibrated.fit(replace(expired, assertion_ids=-1 - expired.assertion_ids), Options())
    full = calibrated.fit(evidence, Options(), earlier if seed % 2 else None)
    assume(full.basis is not None)
    chosen = rng.permutation(evidence.shape[1])[: rng.integers(evidence.shape[1] + 1)]
    sources, few = only(evidence, chosen)
    interim = calibrated.update(few, full, sources, chosen)
    exactly = {"rtol": 0, "atol": 1e-12}
    np.testing.assert_allclose(interim.probability, full.probability[chosen], **exactly)
    np.testing.assert_allclose(interim.record, full.record[chosen], **exactly)
    np.testing.assert_array_equal(interim.thin, full.thin[chosen])
    assert list(interim.parts) == list(full.parts)
    for name, values in interim.parts.items():
        np.testing.assert_allclose(values, full.parts[name][chosen], **exactly)


def interim_and_full(before, after, labels=None, later_labels=None):
    """Both results once the last story is `after`. `before` is what it was, or None if it is new."""
    others = [*policed(60), {SUPPORT: 1, COMMENT: CRITICS}, {SUPPORT: 1, COMMENT: CRITICS}]
    earlier = evidence_of([*others, before] if before else others, labels)
    later = evidence_of([*others, after], (labels or {}) | (later_labels or {}))
    last = calibrated.fit(earlier, Options())
    sources, few = only(later, np.array([len(others)]))
    # Accounts are numbered as they first appear, and `after` only adds to the end of `before`.
    sources = np.where(sources < earlier.shape[0], sources, NEW)
    interim = calibrated.update(few, last, sources, np.array([len(others) if before else NEW]))
    return interim, calibrated.fit(later, Options())


@pytest.mark.parametrize("before", [QUIET, None])
def test_critics_known_from_elsewhere_condemn_a_claim_at_once(before):
    interim, full = interim_and_full(before, QUIET | {DENY: CRITICS})
    assert interim.probability[0] < 0.2
    assert interim.probability[0] == pytest.approx(full.probability[-1], abs=0.02)
    assert interim.record[0, 1] > 0.5


@pytest.mark.parametrize("before", [QUIET, None])
def test_a_brigade_of_new_accounts_only_makes_it_lean(before):
    interim, _ = interim_and_full(before, QUIET | {DENY: 200})
    assert 0.2 < interim.probability[0] < 0.5


@pytest.mark.parametrize("story", [QUIET, QUIET | {DENY: 12}, {SUPPORT: 4, REPOST: 300}])
def test_a_new_assertion_gets_the_weights_that_labels_taught(story):
    interim, full = interim_and_full(None, story, {column: column % 3 > 0 for column in range(40)})
    for name, values in interim.parts.items():
        assert values[0] == pytest.approx(full.parts[name][-1], abs=0.05)


def test_a_label_applies_at_once():
    interim, _ = interim_and_full(QUIET, QUIET, later_labels={62: 0})
    assert interim.probability[0] == pytest.approx(0.01)
    assert interim.record.tolist() == [[0, 1]]


def test_a_verdict_is_withheld_until_enough_accounts_have_spoken():
    few = {SUPPORT: 1, REPOST: 1}
    assert interim_and_full(None, few)[0].thin[0]
    assert not interim_and_full(few, few | {COMMENT: 5})[0].thin[0]


def test_its_memory_does_not_grow_with_the_full_fit():
    peaks = []
    for count in (20, 2000):
        evidence = evidence_of(policed(count))
        last, chosen = calibrated.fit(evidence, Options()), np.arange(3)
        sources, few = only(evidence, chosen)
        calibrated.update(few, last, sources, chosen)
        tracemalloc.start()
        calibrated.update(few, last, sources, chosen)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


@pytest.mark.parametrize("algorithm", ["calibrated-multif", "em-multif"])
def test_a_panel_and_other_estimators_have_no_interim_update(algorithm):
    last = estimate(draw(0, 100, 100).sc, algorithm=algorithm)
    assert last.basis is None
    with pytest.raises(ValueError, match="has a basis"):
        calibrated.update(evidence_of([{SUPPORT: 1}]), last, np.array([NEW]), np.array([NEW]))


def test_positions_must_match_the_evidence():
    evidence = evidence_of([QUIET])
    with pytest.raises(ValueError, match="a position for each"):
        calibrated.update(evidence, calibrated.fit(evidence, Options()), np.array([0]), np.array([0]))
