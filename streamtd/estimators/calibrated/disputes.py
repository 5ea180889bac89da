"""What denials and doubts say, judged against how much this crowd disputes things in general.

An assertion is either left in peace or challenged, and its critics among its voices are binomial, at about
the rate of its kind. The two rates and the share challenged are the scope's habits.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_expit, logit, softmax

from streamtd.estimators.calibrated.crowd import DENIER, DOUBTER, ECHOER, REPOSTER, Crowd, Flags
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.calibrated.vetting import passes
from streamtd.estimators.model import Floats

# Log-odds of dispute are integrated over this grid. The habits' posterior is worked out on every other point.
_RATES = np.arange(-12, 8, 0.25)
_QUIET, _GAP, _SHARE = (
    axis.ravel()
    for axis in np.meshgrid(
        np.arange(16, 48, 2), np.arange(2, 20, 2), [0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8]
    )
)


class Habits(NamedTuple):
    quiet: float  # The log-odds that a voice is a critic's, on an assertion that is left in peace,
    challenged: float  # and on one that is challenged.
    share: float  # Of assertions that are challenged.


class Hearing(NamedTuple):
    """For each assertion, what its disputes are judged on."""

    voices: Floats  # 2 × assertions: the voices against, and those that raised no doubt.
    new_critics: Floats  # Of the voices against: those of strangers,
    known_critics: Floats  # and those of regulars.
    witnesses: Floats


class UsualStrangers(NamedTuple):
    """How many strangers there usually are to a regular among critics."""

    overall: float
    beside_each: Floats  # For each assertion, with its own critics left out.


def hear(crowd: Crowd, parameters: Parameters) -> Hearing:
    counts = crowd.everyone
    calm = counts[:ECHOER].sum(axis=0) - (1 - parameters.repost) * counts[REPOSTER]
    everyone, new, known = (
        group[DENIER] + parameters.doubt * group[DOUBTER]
        for group in (counts, crowd.strangers, crowd.regulars)
    )
    return Hearing(np.array([everyone, calm]), new, known, crowd.witnesses)


def _likelihood(heard: Floats, means: Floats, parameters: Parameters) -> Floats:
    """Means × assertions, each column up to a factor: binomial voices, at log-odds that are normal about the mean."""
    at_rate = np.column_stack([log_expit(_RATES), log_expit(-_RATES)]) @ heard
    density = np.exp(-(((_RATES - means[:, None]) / parameters.spread) ** 2) / 2)
    found: Floats = density @ np.exp(at_rate - at_rate.max(axis=0)) + np.finfo(float).tiny
    return found


def _distinct(heard: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """The columns that differ, and which of them each one is. Most assertions have the same few voices."""
    pairs, which = np.unique(heard[0] + 1j * heard[1], return_inverse=True)
    return np.array([pairs.real, pairs.imag]), which


def learn(heard: Floats, parameters: Parameters) -> Habits:
    """The posterior mean. The prior is flat, but for a half-normal on the gap."""
    # Crowds of about the same size are taken together, at two steps for each doubling.
    crowds, which = _distinct(2 ** (np.rint(2 * np.log2(1 + heard)) / 2) - 1)
    about, share = _likelihood(crowds, _RATES, parameters), _SHARE[:, None]
    mixed = np.log((1 - share) * about[_QUIET] + share * about[_QUIET + _GAP])
    quiet, challenged = _RATES[_QUIET], _RATES[_QUIET + _GAP]
    weights = np.bincount(which) * min(1, parameters.effective_sample / len(which))
    posterior = softmax(mixed @ weights - ((challenged - quiet) / parameters.telling_gap) ** 2 / 2)
    return Habits(posterior @ quiet, posterior @ challenged, posterior @ _SHARE)


def judge(heard: Floats, habits: Habits, parameters: Parameters) -> Floats:
    """Log-odds of truth. As many assertions are taken to be false as are challenged, within bounds.

    If few are challenged, most false ones pass in peace, and peace says little. If most are, so does a challenge.
    """
    (heard, which), share = _distinct(heard), habits.share
    in_peace, challenged = _likelihood(heard, np.array(habits[:2]), parameters)
    chance = share * challenged / (share * challenged + (1 - share) * in_peace)
    false = np.clip(share, parameters.fewest_false, 1 / 2)
    # Some topics are simply more quarrelsome than others. Only a wide gap tells of debunking.
    gap = habits.challenged - habits.quiet
    fidelity = parameters.fidelity * min(gap / parameters.telling_gap, 1)
    both = fidelity * min(share, false) + (1 - fidelity) * share * false
    odds = logit(false) - logit(chance * both / share + (1 - chance) * (false - both) / (1 - share))
    # However quiet the scope, a critic or two are no outcry. Where outcries are rare, it takes more.
    odds = np.maximum(odds, -np.log1p(heard[0] * np.sqrt(min(share / false, 1))))
    most = np.interp(
        passes(gap, parameters.telling_gap) ** 2, [0, 1], [parameters.lean, logit(parameters.labelled)]
    )
    bounded: Floats = np.clip(odds, -most, most).take(which)
    return bounded


def usual_strangers(hearing: Hearing, counted: Flags) -> UsualStrangers:
    """Each assertion that is `counted` has at most one vote on what is usual."""
    new, known = hearing.new_critics, hearing.known_critics
    new_share, known_share = np.array([new, known]) * counted / (new + known + 1)
    all_new, all_known = new_share.sum(), known_share.sum()
    return UsualStrangers(
        (all_new + 1) / (all_known + 1), (all_new - new_share + 1) / (all_known - known_share + 1)
    )


def credence(hearing: Hearing, usual: Floats, parameters: Parameters) -> Floats:
    """From 0 to 1: how far the strangers among each assertion's critics are believed.

    Not at all against several witnesses, and less as they outnumber the regulars by more than is `usual`.
    """
    new, known = hearing.new_critics, hearing.known_critics
    likely = parameters.surprise * np.minimum(usual, parameters.most_strangers) * (known + 1)
    unopposed = np.interp(hearing.witnesses, [1, parameters.enough_witnesses], [1, 0])
    believed: Floats = unopposed * (likely / np.maximum(new, likely)) ** 2
    return believed


def disputed(hearing: Hearing, usual: Floats, habits: Habits, parameters: Parameters) -> Floats:
    """Critics who are not believed make a claim lean false, and no more."""
    by_all = judge(hearing.voices, habits, parameters)
    by_regulars = judge(np.array([hearing.known_critics, hearing.voices[1]]), habits, parameters)
    unbelieved = np.maximum(by_all, np.minimum(by_regulars, -parameters.lean))
    believed = credence(hearing, usual, parameters)
    return believed * by_all + (1 - believed) * unbelieved
