"""The E and M steps that every EM variant shares. Equations are those of Shao et al. (2021).

A *reporter* is a source or a feature: Eq. 11 treats the two alike. Towards an assertion it does one of two
things or stays silent, and `rates` holds its chance of each, if the assertion is true and if it is false:

                      rows 0 and 1             rows 2 and 3
    with D            a, b: claims unprompted  f, g: claims once exposed
    without D         a, b: claims             denies, or hedges (if the variant has a second kind)

Silence is evidence, but takes no dense matrix. Every assertion starts from the likelihood ratio of everyone
being silent, and each *entry* corrects that for one reporter. An entry is an assertion and a *slot*,
`kind * reporters + reporter`. Where a source was exposed and silent, one entry covers a whole block of
assertions: see `factored`.

Likelihood ratios are multiplied, and moved into a logarithm only when the product nears the range of a
float. That is as exact as summing logarithms, and spares several of them per source and iteration.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.core.compiled import compiled, inner
from streamtd.estimators.factored import FactoredMatrix, Halves
from streamtd.estimators.model import Floats, Options

Indices = NDArray[np.uint32]  # Unsigned, so that compiled code need not check for negative ones.

FIRST, SECOND, EXPOSED = range(3)  # Kinds of entry. EXPOSED is D = 1 with no claim.
LEAST = 1e-6  # No parameter comes closer to 0 or 1.
_HUGE = 1e250
_LONG_ROW = 8  # Shorter rows of D are faster as entries like any other. Longer ones take less memory as rows.


class Constraints(NamedTuple):
    """On each assertion's posterior."""

    boost: Floats  # Log-odds that are added: Eq. 15's penalty.
    lowest: Floats  # Eq. 17's floor, or a label.
    highest: Floats


class _Exposed(NamedTuple):
    """Entries of the kind EXPOSED, source by source, and how blocks are made up."""

    starts: NDArray[np.uint64]
    block: Indices
    halves: Halves


def run(
    slot: Indices,
    assertion: Indices,
    kinds: int,
    exposed: FactoredMatrix | None,
    constraints: Constraints,
    rates: Floats,
    prior: float,
    options: Options,
) -> tuple[Floats, float, int, bool]:
    """Algorithm 1, from `rates`, which it updates in place, and from the `prior` d.

    `slot` and `assertion` are the entries of the kinds FIRST and SECOND. Gives each assertion's P(true), the
    new d, the number of iterations, and whether they converged.
    """
    reporters, assertions = rates.shape[1], len(constraints.boost)
    slots, blocks = [slot], [assertion]
    silent = _Exposed(np.zeros(1, np.uint64), np.zeros(0, np.uint32), np.zeros((0, 2), np.uint32))
    if exposed is not None:
        starts, block = (
            exposed.blocks.indptr,
            exposed.blocks.indices.astype(np.int32, copy=False).view(np.uint32),
        )
        silent = silent._replace(halves=exposed.halves)
        if len(block) >= _LONG_ROW * len(starts):
            silent = silent._replace(starts=starts.astype(np.uint64), block=block)
        else:
            own_slots = np.arange(len(starts) - 1, dtype=np.uint32) + EXPOSED * reporters
            slots, blocks = [slot, np.repeat(own_slots, np.diff(starts))], [assertion, block]
    all_blocks = assertions + len(silent.halves)
    posterior = np.empty(2 * all_blocks)
    prior, iterations, converged = _iterate(
        _interleaved(slots),
        _interleaved(blocks),
        silent,
        *constraints,
        rates,
        prior,
        options.max_iterations,
        options.tolerance,
        posterior,
        np.empty((kinds, 2 * reporters)),
        np.empty((kinds, reporters)),
        np.empty(2 * reporters),
        np.empty((2, all_blocks)),
    )
    return posterior[: 2 * assertions : 2].copy(), prior, iterations, converged


def _interleaved(parts: list[Indices]) -> Indices:
    """The parts joined, quarters taking turns: consecutive additions to one slot wait on each other."""
    joined = np.concatenate(parts)
    quarters = joined[: len(joined) // 4 * 4]
    quarters[:] = np.column_stack(np.split(quarters, 4)).ravel()
    return joined


@inner
def _clipped(rate: float) -> float:
    return min(max(rate, LEAST), 1 - LEAST)


@inner
def _weigh(rates: Floats, ratios: Floats, silence: Floats) -> None:
    """Each reporter's likelihood ratio for staying silent, and each slot's relative to that."""
    a, b = rates[0], rates[1]
    f, g = rates[-2], rates[-1]
    first, second, exposed = ratios[FIRST], ratios[min(SECOND, len(ratios) - 1)], ratios[-1]
    if len(ratios) == 2:
        for i in range(len(silence)):
            silence[i] = max(1 - a[i] - f[i], LEAST) / max(1 - b[i] - g[i], LEAST)
    else:
        for i in range(len(silence)):
            silence[i] = (1 - a[i]) / (1 - b[i])
    for i in range(len(silence)):
        first[i] = a[i] / (b[i] * silence[i])
    if len(ratios) > SECOND:
        for i in range(len(silence)):
            second[i] = f[i] / (g[i] * silence[i])
    if len(ratios) > EXPOSED:
        for i in range(len(silence)):
            exposed[i] = (1 - f[i]) / ((1 - g[i]) * silence[i])


@inner
def _multiply(odds: Floats, log_odds: Floats, at: int, ratio: float) -> None:
    product = odds[at] * ratio
    if not 1 / _HUGE < product < _HUGE:
        log_odds[at] += math.log(product)
        product = 1.0
    odds[at] = product


@inner
def _log_odds(
    slot: Indices, assertion: Indices, exposed: _Exposed, ratios: Floats, silence: Floats, work: Floats
) -> None:
    """Add the logarithm of Eq. 6 and 7's likelihood ratio to `work[0]`. `work[1]` is scratch."""
    log_odds, odds = work[0], work[1]
    all_silent, log_all_silent = 1.0, 0.0
    for i in range(len(silence)):
        all_silent *= silence[i]
        if not 1 / _HUGE < all_silent < _HUGE:
            all_silent, log_all_silent = 1.0, log_all_silent + math.log(all_silent)
    log_all_silent += math.log(all_silent)
    for j in range(len(odds)):
        odds[j] = 1.0
    for entry in range(len(slot)):
        _multiply(odds, log_odds, assertion[entry], ratios[slot[entry]])
    starts, block, halves = exposed
    for i in range(len(starts) - 1):
        ratio = ratios[EXPOSED * len(silence) + i]
        for entry in range(starts[i], starts[i + 1]):
            _multiply(odds, log_odds, block[entry], ratio)
    assertions = len(odds) - len(halves)
    for join in range(len(halves) - 1, -1, -1):
        shared = log_odds[assertions + join] + math.log(odds[assertions + join])
        log_odds[halves[join, 0]] += shared
        log_odds[halves[join, 1]] += shared
    for j in range(assertions):
        log_odds[j] += log_all_silent + math.log(odds[j])


@inner
def _update(made: Floats, chances: Floats, if_true: Floats, if_false: Floats, tolerance: float) -> bool:
    """Eq. 11 for one pair of rates, from (true, false) masses side by side. Says whether a rate moved."""
    moved = False
    for i in range(len(if_true)):
        true_chances, false_chances = chances[2 * i], chances[2 * i + 1]
        true_rate, false_rate = made[2 * i] / true_chances, made[2 * i + 1] / false_chances
        # Where a rate is 0/0 the pair is equal, and so carries no evidence.
        false_rate = false_rate if false_chances > 0 else (true_rate if true_chances > 0 else 0.0)
        true_rate = _clipped(true_rate if true_chances > 0 else false_rate)
        false_rate = _clipped(false_rate)
        moved |= (abs(true_rate - if_true[i]) >= tolerance) | (abs(false_rate - if_false[i]) >= tolerance)
        if_true[i], if_false[i] = true_rate, false_rate
    return moved


@inner
def _expect(log_odds: Floats, lowest: Floats, highest: Floats, posterior: Floats) -> tuple[float, float]:
    """Eq. 5, 15 and 18: Z and 1 - Z side by side, each to full precision. Gives the sum of each."""
    true_total = false_total = 0.0
    for j in range(len(lowest)):
        small = math.exp(-abs(log_odds[j]))
        likely, unlikely = 1 / (1 + small), small / (1 + small)
        true, false = (likely, unlikely) if log_odds[j] > 0 else (unlikely, likely)
        posterior[2 * j] = min(max(true, lowest[j]), highest[j])
        posterior[2 * j + 1] = min(max(false, 1 - highest[j]), 1 - lowest[j])
        true_total += posterior[2 * j]
        false_total += posterior[2 * j + 1]
    return true_total, false_total


@inner
def _add_exposed(exposed: _Exposed, posterior: Floats, masses: Floats) -> None:
    """Extend `posterior` to every block, and put the mass of each row of `exposed` into `masses`."""
    starts, block, halves = exposed
    one, two = np.uint64(1), np.uint64(2)
    first = len(posterior) - 2 * len(halves)
    for join in range(len(halves)):
        left, right = two * halves[join, 0], two * halves[join, 1]
        posterior[first + 2 * join] = posterior[left] + posterior[right]
        posterior[first + 2 * join + 1] = posterior[left + one] + posterior[right + one]
    for i in range(len(starts) - 1):
        true = false = 0.0
        for entry in range(starts[i], starts[i + 1]):
            true += posterior[two * block[entry]]
            false += posterior[two * block[entry] + one]
        masses[2 * i], masses[2 * i + 1] = true, false


@inner
def _maximise(
    masses: Floats, true_total: float, false_total: float, rates: Floats, chances: Floats, tolerance: float
) -> bool:
    """Eq. 11a to 11f from the posterior mass of each slot. Says whether a rate moved."""
    first, second, exposed = masses[FIRST], masses[min(SECOND, len(masses) - 1)], masses[-1]
    for i in range(len(chances) // 2):
        chances[2 * i], chances[2 * i + 1] = true_total, false_total
    if len(masses) > EXPOSED:
        for i in range(len(chances)):
            exposed[i] += second[i]
        for i in range(len(chances)):
            chances[i] = max(chances[i] - exposed[i], first[i])  # Rounding must not leave less than that.
    moved = _update(first, chances, rates[0], rates[1], tolerance)
    if len(masses) > SECOND:
        moved |= _update(second, exposed if len(masses) > EXPOSED else chances, rates[2], rates[3], tolerance)
    return moved


@compiled
def _iterate(
    slot: Indices,
    assertion: Indices,
    exposed: _Exposed,
    boost: Floats,
    lowest: Floats,
    highest: Floats,
    rates: Floats,
    prior: float,
    max_iterations: int,
    tolerance: float,
    posterior: Floats,
    masses: Floats,
    ratios: Floats,
    scratch: Floats,
    work: Floats,
) -> tuple[float, int, bool]:
    silence = scratch[: rates.shape[1]]
    flat_masses, flat_ratios = masses.reshape(-1), ratios.reshape(-1)
    for iteration in range(1, max_iterations + 1):
        prior_log_odds = math.log(prior / (1 - prior))
        for j in range(len(boost)):
            work[0, j] = prior_log_odds + boost[j]
        for j in range(len(boost), work.shape[1]):
            work[0, j] = 0.0
        _weigh(rates, ratios, silence)
        _log_odds(slot, assertion, exposed, flat_ratios, silence, work)
        true_total, false_total = _expect(work[0], lowest, highest, posterior)

        for i in range(len(flat_masses)):
            flat_masses[i] = 0.0
        _add_exposed(exposed, posterior, masses[-1])
        one, two = np.uint64(1), np.uint64(2)
        for entry in range(len(slot)):
            into, at = two * slot[entry], two * assertion[entry]
            true, false = posterior[at], posterior[at + one]
            flat_masses[into] += true
            flat_masses[into + one] += false
        moved = _maximise(masses, true_total, false_total, rates, scratch, tolerance)
        before, prior = prior, _clipped(true_total / len(boost))
        if not moved and abs(prior - before) < tolerance:
            return prior, iteration, True
    return prior, max_iterations, False
