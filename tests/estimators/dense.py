"""The equations of Shao et al. (2021), cell by cell: slow, dense, and sharing no code with the product."""

import math

import numpy as np

SOCIAL = ("em-multif", "pem-multif", "cem-multif", "cem", "em-social")
EM_FAMILY = (*SOCIAL, "em-regular", "conflict-em", "confidence-em")


def clip(rate):
    return min(max(rate, 1e-6), 1 - 1e-6)


def pair(made, chances, z, not_z):
    """Eq. 11: a rate if true and a rate if false, equal where either is 0/0."""
    true, false = (
        mass[made].sum() / mass[chances].sum() if mass[chances].any() else None for mass in (z, not_z)
    )
    true, false = (false if true is None else true), (true if false is None else false)
    return clip(true or 0), clip(false or 0)


def start(row):
    return clip(row.mean()), clip(row.mean() / 2)


def posterior(log_true, log_false):
    total = np.logaddexp(log_true, log_false)
    return math.exp(log_true - total), math.exp(log_false - total)


def limited_penalties(sc, fc, d, limit):
    n, budget = fc.sum(axis=0), [limit] * len(sc)
    for j in sorted(np.flatnonzero(n), key=lambda j: -sc[:, j].sum()):
        payers = [i for i in range(len(sc)) if sc[i, j] and not d[i, j] and budget[i] > 0]
        for i in payers:
            budget[i] -= 1
        n[j] *= bool(payers)
    return n


def multif_steps(algorithm, sc, fc, d, alpha=0.01, lam=0.5, penalty_limit=None, labels=None):
    """Yields Z after each E-step."""
    if algorithm == "em-regular":
        d = np.zeros_like(d)
    if "multif" not in algorithm:
        fc = fc[:0]
    n = (sc & ~d).sum(axis=0) if algorithm == "cem" else fc.sum(axis=0)
    if penalty_limit is not None:
        n = limited_penalties(sc, fc, d, penalty_limit)
    ab, fg, pq, prior = (
        [start(row) for row in sc],
        [start(row) for row in sc],
        [start(row) for row in fc],
        0.5,
    )
    while True:
        z, not_z = np.zeros((2, sc.shape[1]))
        for j in range(sc.shape[1]):
            logs = [math.log(prior), math.log(1 - prior)]
            for side in (0, 1):
                for i in range(len(sc)):
                    rate = (fg if d[i, j] else ab)[i][side]
                    logs[side] += math.log(rate if sc[i, j] else 1 - rate)  # Eq. 6
                for k in range(len(fc)):
                    logs[side] += math.log(pq[k][side] if fc[k, j] else 1 - pq[k][side])  # Eq. 7
            if algorithm == "pem-multif":
                logs[1] += n[j] * math.log(alpha)  # Eq. 15
            z[j], not_z[j] = posterior(*logs)
            if algorithm.startswith("cem") and n[j] >= 2 and z[j] < 1 - lam ** (n[j] - 1):  # Eq. 17
                z[j], not_z[j] = 1 - lam ** (n[j] - 1), lam ** (n[j] - 1)
            if labels is not None and not math.isnan(labels[j]):
                z[j], not_z[j] = labels[j], 1 - labels[j]
        yield z
        ab = [pair(sc[i] & ~d[i], ~d[i], z, not_z) for i in range(len(sc))]
        fg = [pair(sc[i] & d[i], d[i], z, not_z) for i in range(len(sc))]
        pq = [pair(row, np.ones_like(row), z, not_z) for row in fc]
        prior = clip(z.mean())


def two_kind_steps(first, second, second_opposes):
    """Each source makes a report of the first kind, or of the second, or none."""
    rates = [
        (start(one), start(other)[:: -1 if second_opposes else 1])
        for one, other in zip(first, second, strict=True)
    ]
    prior, everywhere = 0.5, np.ones(first.shape[1], bool)
    while True:
        z, not_z = np.zeros((2, first.shape[1]))
        for j in range(first.shape[1]):
            logs = [math.log(prior), math.log(1 - prior)]
            for side in (0, 1):
                for i, (one, other) in enumerate(rates):
                    silent = max(1 - one[side] - other[side], 1e-6)
                    logs[side] += math.log(
                        one[side] if first[i, j] else other[side] if second[i, j] else silent
                    )
            z[j], not_z[j] = posterior(*logs)
        yield z
        rates = [[pair(kind[i], everywhere, z, not_z) for kind in (first, second)] for i in range(len(first))]
        prior = clip(z.mean())
