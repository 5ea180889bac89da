"""Small cases whose answers are obvious."""

from dataclasses import fields, replace

import numpy as np
import pytest
from scipy.special import logit

from streamtd.core.marks import COMMENT, DENY, DEPENDENT, DETAIL_WORD, PASTED, RELAYED, SUPPORT
from streamtd.estimators import calibrated
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.calibrated.wording import Words, by_wording
from streamtd.estimators.model import Evidence, Options

REPOST, PASTE, RELAYED_DENIAL = SUPPORT | DEPENDENT, SUPPORT | DEPENDENT | PASTED, DENY | RELAYED


def evidence_of(stories, labels=None, source_labels=None, history=None, ids=None):
    """Each story maps marks to a list of account names, or to a number of accounts seen nowhere else."""
    names, reports = {}, []
    for column, story in enumerate(stories):
        for marks, accounts in story.items():
            for name in (
                [(column, marks, n) for n in range(accounts)] if isinstance(accounts, int) else accounts
            ):
                reports.append((names.setdefault(name, len(names)), column, marks))
    source, assertion, marks = np.array(reports, np.int32).T.copy()
    return Evidence(
        source,
        assertion,
        marks.astype(np.uint8),
        np.arange(len(names)),
        np.arange(len(stories)) if ids is None else np.array(ids),
        np.zeros((3, len(stories)), np.bool_),
        np.array([(labels or {}).get(column, np.nan) for column in range(len(stories))], float),
        np.array([(source_labels or {}).get(name, np.nan) for name in names], float),
        history=np.array([(history or {}).get(name, (0, 0)) for name in names], float),
    )


def fit(stories, warm_start=None, **given):
    return calibrated.fit(evidence_of(stories, **given), Options(), warm_start)


def chance(*stories, **given):
    """Of the first story."""
    return fit(stories, **given).probability[0]


def policed(count):
    """Stories by strangers. Two in five draw many denials, and the rest hardly any."""
    return [{SUPPORT: 1, REPOST: 40, COMMENT: 40, DENY: 12 if n % 5 < 2 else n % 2} for n in range(count)]


@pytest.mark.parametrize("second", [SUPPORT, REPOST, DENY, COMMENT])
def test_two_accounts_are_too_few(second):
    result = fit([{SUPPORT: ["a"]} | {second: ["a", "b"] if second == SUPPORT else ["b"]}])
    assert result.thin[0]
    assert 0.2 < result.probability[0] < 0.8


def test_more_witnesses_never_lower_the_odds_nor_decide_alone():
    for others in ([], policed(30)):
        chances = [chance({SUPPORT: count}, *others) for count in (1, 2, 3, 10, 200)]
        assert chances == sorted(chances)
    assert 0.5 < chance({SUPPORT: 200}) < 0.6


def known_critics(count):
    """Their names, and a record for each that says only that the account has been seen before."""
    names = [f"critic{n}" for n in range(count)]
    return names, dict.fromkeys(names, (0.01, 0.01))


@pytest.mark.parametrize("others", [[], [{SUPPORT: 1, REPOST: 50}] * 100, policed(50)])
def test_a_crowd_of_known_critics_means_false(others):
    chances = []
    for count in (0, 2, 30, 1000):
        critics, history = known_critics(count)
        chances.append(chance({SUPPORT: 1, REPOST: 10, DENY: critics}, *others, history=history))
    assert chances[0] >= 0.5 > chances[1] > 0.2 > max(chances[2:])


@pytest.mark.parametrize("others", [[], [{SUPPORT: 1, REPOST: 50}] * 100, policed(50)])
@pytest.mark.parametrize(
    ("witnesses", "strangers"), [(1, 2), (1, 40), (1, 200), (1, 20_000), (2, 200), (3, 2), (3, 12), (3, 200)]
)
def test_new_accounts_alone_leave_a_claim_unverified(others, witnesses, strangers):
    assert 0.2 < chance({SUPPORT: witnesses, REPOST: 10, DENY: strangers}, *others) < 0.5


def test_as_many_strangers_as_usually_dispute_a_false_claim_do_condemn_one():
    assert chance(*policed(50)) < 0.2


def test_chatter_gets_no_verdict_and_teaches_nothing_until_it_is_labelled():
    stories = [{SUPPORT: ["a"], REPOST: 40, COMMENT: 40, DENY: 12}, {SUPPORT: ["a"], REPOST: 3}, *policed(50)]
    noise = [{SUPPORT: ["a"], DENY: 9}] * 60
    alone = fit(stories)
    claim = np.repeat([1, 0.1], [len(stories), len(noise)])
    beside = calibrated.fit(replace(evidence_of(stories + noise), claim=claim), Options())
    np.testing.assert_allclose(beside.probability[: len(stories)], alone.probability)
    assert beside.reliability[0] == pytest.approx(alone.reliability[0])
    assert beside.thin[len(stories) :].all()
    assert not beside.record[len(stories) :].any()
    assert np.abs(beside.probability[len(stories) :] - 0.5).max() < 0.2
    checked = calibrated.fit(replace(evidence_of(stories + noise, {len(stories): 0}), claim=claim), Options())
    assert (checked.thin[len(stories)], checked.probability[len(stories)]) == (False, pytest.approx(0.01))


def test_silence_counts_only_where_the_crowd_speaks_up():
    quiet = {SUPPORT: 1, REPOST: 40, COMMENT: 40}
    assert chance(quiet, *policed(100)) > 0.8
    assert chance(quiet, *[quiet] * 99, quiet | {DENY: 30}) < 0.6


def test_a_crowd_that_disputes_everything_decides_nothing():
    rng = np.random.default_rng(0)
    stories = [{SUPPORT: 1, COMMENT: 15, DENY: int(count)} for count in rng.poisson(4, 300)]
    assert np.abs(fit(stories).probability - 0.5).max() < 0.3


def test_pasted_copies_add_nothing():
    story = {SUPPORT: 1, DENY: 6}
    assert chance(story | {PASTE: 200}, *policed(30)) == chance(story, *policed(30))
    assert fit([{SUPPORT: 1, PASTE: 200}]).thin[0]


def test_one_denial_passed_on_is_still_one_denial():
    story = {SUPPORT: 1, COMMENT: 30, DENY: 1}
    assert chance(story | {RELAYED_DENIAL: 200}, *policed(30)) == chance(story, *policed(30))


@pytest.mark.parametrize("marks", [SUPPORT, REPOST])
@pytest.mark.parametrize("label", [0, 1])
def test_one_label_moves_assertions_with_shared_sources(marks, label):
    stories = [{marks: ["shared"], COMMENT: 3}, {marks: ["shared"], COMMENT: 3}, {marks: 1, COMMENT: 3}]
    before, after = fit(stories), fit(stories, labels={0: label})
    moved = (after.probability - before.probability) * (2 * label - 1)
    assert after.probability[0] == pytest.approx(0.99 if label else 0.01)
    assert moved[1] > moved[2] + 0.01
    assert abs(moved[2]) < 0.02
    assert (after.reliability[0] - before.reliability[0]) * (2 * label - 1) > 0.1


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("label", [0, 1])
def test_a_label_or_two_decide_nothing_else_that_the_same_newsrooms_reported(label, count):
    newsrooms, readers = list("abcdefghij"), [f"reader{n}" for n in range(200)]
    stories = [{SUPPORT: newsrooms[: 10 - n % 9], REPOST: readers[: 200 // (1 + n)]} for n in range(12)]
    result = fit(stories, labels=dict.fromkeys(range(count), label))
    assert np.abs(result.probability[count:] - 0.5).max() < 0.3


def camps(count, mixed=False):
    """Two camps of accounts take turns to post. The answers follow the camps, or if `mixed` they don't."""
    stories = [
        {SUPPORT: [(n % 2, n // 2 % 3)], REPOST: [(n % 2, -k) for k in range(1, 9)]} for n in range(count)
    ]
    return stories, {n: (n // 2 if mixed else n) % 2 for n in range(2, count)}


def test_trust_spreads_only_as_far_as_labels_show_that_it_predicts():
    stories, labels = camps(42)
    assert fit(stories, labels=labels).probability[:2].round(1).tolist() == [0, 1]
    stories, labels = camps(42, mixed=True)
    assert np.abs(fit(stories, labels=labels).probability[:2] - 0.5).max() < 0.1


@pytest.mark.parametrize("label", [0, 1])
def test_a_label_on_a_source_decides_and_one_late_fact_check_only_leans(label):
    story, sign = {SUPPORT: ["known"], REPOST: 5}, 2 * label - 1
    checked_once = chance(story, history={"known": (label, 1 - label)})
    assert 0 < sign * (checked_once - 0.5) < 0.1
    assert sign * (chance(story, source_labels={"known": label}) - 0.5) > 0.3


def test_only_a_reliable_sources_denial_counts_extra():
    story = {SUPPORT: 1, REPOST: 5, DENY: ["critic"]}
    assert chance(story, source_labels={"critic": 1}) < chance(story) - 0.15
    assert chance(story, source_labels={"critic": 0}) == pytest.approx(chance(story))


def test_labels_that_all_agree_decide_no_stranger():
    stories = [{SUPPORT: 1, REPOST: 5}] * 200
    assert 0.25 < chance(*stories, labels=dict.fromkeys(range(1, 200), 0)) < 0.5


def test_new_accounts_cannot_outvote_a_record_that_has_proved_itself():
    stories, labels = camps(42)
    story = stories[1] | {SUPPORT: [(1, n) for n in range(3)]}
    assert chance(story | {DENY: 200}, *stories[1:], labels=labels) > 0.8


def test_a_brigade_counts_for_little_where_critics_are_usually_known():
    regulars = [f"regular{n}" for n in range(60)]
    others = [{SUPPORT: 1, COMMENT: regulars[12:], DENY: regulars[: 12 * (n % 2)]} for n in range(40)]
    others.append({SUPPORT: 1, COMMENT: regulars})
    story = {SUPPORT: 1, COMMENT: regulars[12:]}
    assert chance(story | {DENY: regulars[:12]}, *others) < 0.2
    assert chance(story | {DENY: 12}, *others) > 0.2
    assert chance(story | {DENY: 200}, *others) > 0.2


def test_labels_reach_like_words_but_never_their_own_assertion():
    texts = [[1, 2, 3, 9], [1, 2, 3, 4, 9], [5, 6, 7, 9], [10, 11, 9], [5, 6, 8, 9], [12, 13, 9]]
    assertion = np.repeat(np.arange(len(texts), dtype=np.int32), list(map(len, texts)))
    words = Words(assertion, np.concatenate(texts).astype(np.uint32))
    lean = by_wording(words, np.array([0, np.nan, 1, np.nan, np.nan, np.nan]), 0.5, Parameters())
    assert lean[1] < -1 < 0.5 < lean[4]
    np.testing.assert_allclose(lean[[0, 2, 3, 5]], 0, atol=0.01)
    kept = words.kept(np.array([0, 1, 0, 1, 0, 0], bool), 8)
    assert [row[row > 0].tolist() for row in kept] == [[1, 2, 3, 4, 9], [9, 10, 11]]


def test_a_label_hardly_crosses_a_detail_in_the_direction_that_it_says_nothing_of():
    texts = [[1, 2, 3], [1, 2, 3, 62 | DETAIL_WORD, 63 | DETAIL_WORD], [7, 8], [9, 10]]
    assertion = np.repeat(np.arange(len(texts), dtype=np.int32), list(map(len, texts)))
    words = Words(assertion, np.concatenate(texts).astype(np.uint32))

    def lean(labelled, label):
        labels = np.where(np.arange(4) == labelled, label, np.nan)
        return abs(by_wording(words, labels, 0.5, Parameters())[1 - labelled])

    event, detailed = 0, 1
    assert lean(detailed, 0) * 2 < lean(event, 0)
    assert lean(event, 1) * 2 < lean(detailed, 1)


def test_the_model_has_at_most_forty_parameters():
    assert len(fields(Parameters)) <= 40


def test_the_interval_narrows_only_with_settled_claims():
    stories = [{SUPPORT: ["a"], REPOST: 3}] * 12
    widths = []
    for labels in ({}, dict.fromkeys(range(12), 1)):
        evidence = evidence_of(stories, labels)
        result = calibrated.fit(evidence, Options())
        low, high = calibrated.reliability_interval(evidence, result, 0)
        assert 0 <= low <= result.reliability[0] <= high <= 1
        widths.append(high - low)
    assert widths[0] > 0.6 > 0.3 > widths[1]


@pytest.mark.parametrize("seed", range(12))
def test_parts_and_source_weights_add_up(seed):
    rng = np.random.default_rng(seed)
    accounts, kinds = rng.integers(4, 40), [SUPPORT, REPOST, REPOST | COMMENT, COMMENT, DENY, PASTE, 0]
    drawn = rng.choice(kinds, (rng.integers(2, 60), accounts), p=rng.dirichlet([3, 1, 1, 1, 1, 1, 6]))
    stories = [{marks: np.flatnonzero(row == marks).tolist() for marks in kinds[:-1]} for row in drawn]
    labels = {column: rng.integers(2) for column in range(seed % 4 * 2)}
    evidence = evidence_of(stories, labels, {0: 1}, {1: (0, 3)})
    result = calibrated.fit(evidence, Options())
    np.testing.assert_allclose(sum(result.parts.values()), logit(result.probability), atol=1e-9)
    assert np.abs(result.probability - 0.5).max() <= 0.49 + 1e-12
    for column in (0, len(stories) - 1):
        sources, weights = calibrated.source_weights(evidence, result, column)
        assert weights.sum() == pytest.approx(result.parts["sources"][column], abs=1e-4)
        assert np.isin(sources, evidence.source[evidence.assertion == column]).all()
