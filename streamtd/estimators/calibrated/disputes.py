"""What denials and doubts say, judged against how much this crowd disputes things in general.

An assertion is either left in peace or challenged, and its critics among its voices are beta-binomial about
the rate of its kind. The two rates and the share challenged are the scope's habits.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, expit, logit, softmax

from streamtd.estimators.calibrated.crowd import DENIER, DOUBTER, ECHOER, REPOSTER, Crowd, Flags
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.model import Floats

# The grid on which the habits' posterior is worked out. Rates are log-odds, and a gap is so many steps up.
_RATES = np.arange(-8, 5, 0.5)
_QUIET, _GAP, _SHARE = (
    axis.ravel() for axis in np.meshgrid(np.arange(16), np.arange(10), [0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7])
)


class Habits(NamedTuple):
    quiet: float  # The log-odds that a voice is a critic's, on an assertion that is left in peace,
    challenged: float  # and on one that is challenged.
    share: float  # Of assertions that are challenged.


def voices(counts: Floats, parameters: Parameters) -> Floats:
    """From roles × assertions to 2 × assertions: the voices against, and those that raised no doubt."""
    against = counts[DENIER] + parameters.doubt * counts[DOUBTER]
    calm = counts[:ECHOER].sum(axis=0) - (1 - parameters.repost) * counts[REPOSTER]
    return np.array([against, calm])


def _log_likelihood(heard: Floats, rates: Floats, parameters: Parameters) -> Floats:
    """Rates × assertions. The beta's log-odds have a deviation of about `spread`, whatever its mean."""
    critics, others = (1 + np.exp([rates, -rates])[:, :, None]) / parameters.spread**2
    found: Floats = betaln(critics + heard[0], others + heard[1]) - betaln(critics, others)
    return found


def learn(heard: Floats, parameters: Parameters) -> Habits:
    """The posterior mean. The prior is flat, but for a half-normal on the gap."""
    # Crowds of about the same size are taken together, at two steps for each doubling.
    steps = np.rint(2 * np.log2(1 + heard))
    kinds, sizes = np.unique(steps[0] + 1j * steps[1], return_counts=True)
    at_rate = _log_likelihood(2 ** (np.array([kinds.real, kinds.imag]) / 2) - 1, _RATES, parameters)
    at_rate = np.exp(at_rate - at_rate.max(axis=0))
    share = _SHARE[:, None]
    mixed = np.log((1 - share) * at_rate[_QUIET] + share * at_rate[_QUIET + _GAP] + np.finfo(float).tiny)
    quiet, challenged = _RATES[_QUIET], _RATES[_QUIET + _GAP]
    posterior = softmax(mixed @ sizes - ((challenged - quiet) / parameters.usual_gap) ** 2 / 2)
    return Habits(posterior @ quiet, posterior @ challenged, posterior @ _SHARE)


def judge(heard: Floats, habits: Habits, parameters: Parameters) -> Floats:
    """Log-odds of truth. As many assertions are taken to be false as are challenged, within bounds.

    If few are challenged, most false ones pass in peace, and peace says little. If most are, so does a challenge.
    """
    in_peace, challenged = _log_likelihood(heard, np.array(habits[:2]), parameters)
    chance = expit(logit(habits.share) + challenged - in_peace)
    false = np.clip(habits.share, parameters.fewest_false, 1 / 2)
    both = parameters.fidelity * min(habits.share, false) + (1 - parameters.fidelity) * habits.share * false
    if_false = chance * both / habits.share + (1 - chance) * (false - both) / (1 - habits.share)
    # However quiet the scope, a critic or two are no outcry. Where outcries are rare, it takes more.
    critics = heard[0] * np.sqrt(habits.share / false if habits.share < false else 1)
    odds: Floats = np.maximum(logit(false) - logit(if_false), -np.log1p(critics))
    return odds


def credence(crowd: Crowd, counted: Flags, parameters: Parameters) -> Floats:
    """From 0 to 1: how far the strangers among each assertion's critics are believed.

    Not at all against several witnesses, and less as they outnumber the regulars by more than critics usually do.
    """
    new, known = (voices(counts, parameters)[0] for counts in (crowd.strangers, crowd.regulars))
    # Each other assertion that is `counted` has at most one vote on what is usual.
    new_share, known_share = np.array([new, known]) * counted / (new + known + 1)
    usual = (new_share.sum() - new_share + 1) / (known_share.sum() - known_share + 1)
    likely = parameters.surprise * np.minimum(usual, parameters.most_strangers) * (known + 1)
    unopposed = np.interp(crowd.witnesses, [1, parameters.enough_witnesses], [1, 0])
    believed: Floats = unopposed * (likely / np.maximum(new, likely)) ** 2
    return believed


def disputed(crowd: Crowd, counted: Flags, habits: Habits, parameters: Parameters) -> Floats:
    """Critics who are not believed make a claim lean false, and no more."""
    everyone = voices(crowd.everyone, parameters)
    by_all = judge(everyone, habits, parameters)
    by_regulars = judge(np.array([voices(crowd.regulars, parameters)[0], everyone[1]]), habits, parameters)
    unbelieved = np.maximum(by_all, np.minimum(by_regulars, -parameters.lean))
    believed = credence(crowd, counted, parameters)
    return believed * by_all + (1 - believed) * unbelieved
