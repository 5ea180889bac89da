"""What denials and doubts say, judged against how much this crowd disputes things in general.

Assertions are either challenged or left in peace. Each kind draws disputes at its own rate, give or take
`SPREAD`. The quiet rate, the gap up to the other and the share challenged are unknown, so the answer is
averaged over a grid of such worlds, each weighted by how well it explains the counts seen. There is nothing
to iterate and no local optimum, and where the counts can't tell the worlds apart the answer stays modest.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit, logit

from streamtd.estimators.calibrated.crowd import (
    COMMENTER,
    DENIER,
    DOUBTER,
    HEDGER,
    QUOTER,
    REPOSTER,
    WITNESS,
    Crowd,
)
from streamtd.estimators.model import Floats

SPREAD = 0.8  # In log-odds: dispute rates differ this much for reasons other than truth.
QUIET, GAP = (-3.5, 2.0), (2.0, 1.0)  # Mean and deviation of their priors, in log-odds.
OUTCRY_SHARE, OUTCRY_GAP = 0.005, 3.0  # In any world, a few are disputed far beyond the quiet rate.
FALSE_SHARES = 0.25, 0.5  # Within this range, as many assertions are taken to be false as are challenged.
FIDELITY = 0.9  # How far being challenged then goes with being false.
SLOPE = 0.5  # Log-odds of truth lost for each log-odds of dispute rate, where the two rates are close.
MOST_LESSONS = 400  # No world is exactly right, so no more assertions' worth of certainty than this.
SURPRISE = 4.0  # A crowd may be this many times newer than usual before it is taken for a brigade.

# By role. A bare repost says much less than words of one's own, and an echoed dispute adds nothing.
_AGAINST, _CALM = _VOICES = np.zeros((2, DENIER + 1))
_AGAINST[[DOUBTER, DENIER]] = 0.5, 1
_CALM[[WITNESS, HEDGER, REPOSTER, QUOTER, COMMENTER]] = 0.5, 0.2, 0.05, 1, 1

# Counts lie on a lattice with two steps for each doubling. Larger crowds are scaled down to fit it.
_STEPS = 25
_LARGEST = 2 ** ((_STEPS - 1) / 2) - 1


def voices(counts: Floats) -> Floats:
    """From roles × assertions to 2 × assertions: the weight against, and the weight that raised no doubt."""
    return _VOICES @ counts


def without_brigades(crowd: Crowd) -> Floats:
    """Everyone's voices, less the strangers of a crowd far newer than those that dispute other assertions."""
    strangers, regulars = voices(crowd.strangers), voices(crowd.regulars)
    # Each assertion has at most one vote on what is usual. Until there are some, any crowd is.
    new, old = np.array([strangers[0], regulars[0]]) / (strangers[0] + regulars[0] + 1)
    usual = (new.sum() - new + 1) / (old.sum() - old + 0.01)
    strangers[0] = np.minimum(strangers[0], SURPRISE * usual * (regulars[0] + 1))
    return strangers + regulars


def learn(heard: Floats) -> Floats | None:
    """The log-odds of truth at each point of the lattice, or None if nothing was ever disputed."""
    if not heard[0].any():
        return None
    log_prior, log_likelihood, truth = _worlds()
    against, calm = np.rint(_on_lattice(heard)).astype(np.intp)
    seen = np.bincount(against * _STEPS + calm).astype(np.float32) * min(1, MOST_LESSONS / len(calm))
    points = np.flatnonzero(seen)
    belief = log_prior + seen[points] @ log_likelihood[points]
    belief = np.exp(belief - belief.max())
    likely = np.flatnonzero(belief > 1e-6)
    odds: Floats = logit(belief[likely] @ truth[likely] / belief[likely].sum())
    # Far from both rates the worlds have no opinion, but one more dispute must never help a claim.
    odds = np.minimum.accumulate(odds.reshape(_STEPS, _STEPS), axis=0)
    return np.maximum.accumulate(odds, axis=1)


def judge(lattice: Floats | None, heard: Floats) -> Floats:
    if lattice is None:
        return np.zeros(heard.shape[1])
    points = _on_lattice(heard)
    row, column = corner = np.minimum(points.astype(np.intp), _STEPS - 2)
    down, right = points - corner
    near, far = (lattice[r, column] * (1 - right) + lattice[r, column + 1] * right for r in (row, row + 1))
    odds: Floats = near * (1 - down) + far * down
    return odds


def _on_lattice(heard: Floats) -> Floats:
    points: Floats = 2 * np.log2(1 + heard / np.maximum(heard.max(axis=0) / _LARGEST, 1))
    return points


@cache
def _worlds() -> tuple[Floats, NDArray[np.float32], NDArray[np.float32]]:
    """The log prior of worlds; the log-likelihood of points × worlds; P(true) of worlds × points, from evens."""
    counts = 2 ** (np.arange(_STEPS) / 2) - 1
    against, calm = (axis.reshape(-1, 1) for axis in np.meshgrid(counts, counts, indexing="ij"))
    rates = np.arange(-12, 6, 0.125)
    at_rate = against * log_expit(rates) + calm * log_expit(-rates)
    at_rate = np.exp(at_rate - at_rate.max(axis=1, keepdims=True))

    shares = [0.01, 0.04, 0.1, 0.18, 0.26, 0.34, 0.42, 0.5, 0.65, 0.85]
    grid = np.meshgrid(np.arange(-8, 0, 0.4), np.arange(0.5, 5, 0.6), shares)
    quiet, gap, share = (axis.ravel() for axis in grid)
    densities = (
        np.exp(-0.5 * ((rates[:, None] - quiet) / SPREAD) ** 2) + 1e-6,
        np.exp(-0.5 * ((rates[:, None] - quiet - gap) / SPREAD) ** 2),
        expit(3 * (rates[:, None] - np.maximum(quiet + OUTCRY_GAP, -1))),
    )
    in_peace, challenged, outcry = (
        weight * (at_rate @ (density / density.sum(axis=0)))
        for weight, density in zip((1 - share, share, OUTCRY_SHARE), densities, strict=True)
    )
    # If few assertions are challenged, most false ones pass in peace, and peace says little. Likewise for
    # a challenge, if most assertions meet one. And two rates that are close tell of no two kinds at all.
    false, fidelity = np.clip(share, *FALSE_SHARES), FIDELITY * expit(3 * (gap - 1.5))
    both = fidelity * np.minimum(share, false) + (1 - fidelity) * share * false
    likelihood = in_peace + challenged + outcry
    if_false = challenged * both / share + in_peace * (false - both) / (1 - share) + outcry * FIDELITY
    # Where there are no two kinds, a rate above the usual one still tells a little against an assertion.
    density = (1 - share) * densities[0] + share * densities[1]
    excess = (at_rate * rates) @ density / (at_rate @ density) - rates @ density / density.sum(axis=0)
    slope = SLOPE * (1 - fidelity / FIDELITY)
    truth = expit(logit(false) - logit(if_false / likelihood) - np.tanh(slope * excess))
    log_prior = -0.5 * (((quiet - QUIET[0]) / QUIET[1]) ** 2 + ((gap - GAP[0]) / GAP[1]) ** 2)
    log_prior += np.log(share * (1 - share))
    return log_prior, np.log(likelihood, dtype=np.float32), truth.T.astype(np.float32, order="C")
