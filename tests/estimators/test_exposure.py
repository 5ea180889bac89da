"""D's silent part, factored, against the same written out."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamtd import estimate
from streamtd.core.marks import COMMENT, DEPENDENT, SUPPORT
from streamtd.estimators.exposure import Exposure
from streamtd.estimators.fitting import fit
from streamtd.estimators.model import Options
from tests.estimators.synthetic import draw
from tests.estimators.test_fitting import evidence_of


def exposure_of(follows, claims):
    """Every source that makes no claim comments, which must count for nothing."""
    source, assertion = np.indices(claims.shape, np.int32).reshape(2, -1)
    marks = np.where(claims, SUPPORT, COMMENT).astype(np.uint8).ravel()
    return Exposure(tuple(np.array(np.nonzero(follows), np.int32)), source, assertion, marks, claims.shape)


@settings(deadline=None, derandomize=True, max_examples=200)
@given(st.integers(0, 2**32), st.integers(0, 20), st.integers(0, 40))
def test_both_forms_are_what_influencers_claimed_and_the_source_did_not(seed, sources, assertions):
    rng = np.random.default_rng(seed)
    follows = rng.random((sources, sources)) < rng.random(sources) ** 3
    claims = rng.random((sources, assertions)) < rng.random((sources, 1)) ** 2
    chosen = rng.permutation(sources)[: rng.integers(sources + 1)]
    exposure, expected = exposure_of(follows, claims), (follows @ claims & ~claims)[chosen]
    np.testing.assert_array_equal(exposure.matrix(chosen).toarray(), expected)
    factored = exposure.factored(chosen)
    masses, weights = 10 ** rng.uniform(-200, 0, assertions), rng.random(len(chosen))
    np.testing.assert_allclose(factored.sum_by_source(masses), expected @ masses, rtol=1e-12)
    np.testing.assert_allclose(factored.sum_by_assertion(weights), weights @ expected, rtol=1e-12)


@pytest.mark.parametrize("algorithm", ["em-social", "pem-multif", "cem-multif", "calibrated-multif"])
@pytest.mark.parametrize("listeners", [4, 40])  # The kernel lays out short rows and long ones differently.
def test_a_fit_is_the_same_from_either_form(algorithm, listeners):
    drawn, rng = draw(0, 40, 200), np.random.default_rng(0)
    follows, relayed = rng.random((40, 40)) < [0.9, 0.5, *[0.03] * 38], drawn.sc & drawn.d
    follows[listeners:] = False
    evidence = evidence_of(SUPPORT * drawn.sc + DEPENDENT * relayed, drawn.fc)
    factored = exposure_of(follows, drawn.sc).factored(np.arange(40))
    ours = fit(algorithm, replace(evidence, exposed=factored), Options(max_iterations=30))
    explicit = estimate(drawn.sc, drawn.fc, relayed | follows @ drawn.sc & ~drawn.sc, algorithm, None, 30)
    np.testing.assert_allclose(ours.probability, explicit.probability, atol=1e-9)


@pytest.mark.parametrize(("hubs", "own_followees"), [(1, 0), (1, 3), (20, 3)])
def test_its_size_follows_the_events_not_followers_times_stories(hubs, own_followees):
    def size(followers, stories):
        rng, crowd = np.random.default_rng(0), hubs + np.arange(followers)
        followees = np.vstack(
            [rng.integers(hubs, size=(3, followers)), rng.choice(crowd, (own_followees, followers))]
        )
        source = np.append(np.arange(stories) % hubs, np.repeat(crowd, 2))
        assertion = np.append(np.arange(stories), rng.integers(stories, size=2 * followers))
        influence, marks = (np.tile(crowd, len(followees)), followees.ravel()), np.full(len(source), SUPPORT)
        factored = Exposure(influence, source, assertion, marks, (hubs + followers, stories)).factored(crowd)
        return factored.blocks.nnz + len(factored.halves)

    assert size(20_000, 4000) < 20 * size(2000, 400)
