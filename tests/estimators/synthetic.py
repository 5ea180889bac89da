"""Matrices drawn from the model of Shao et al. (2021), with what they were drawn from."""

from types import SimpleNamespace

import numpy as np


def draw(seed, sources=25, assertions=40):
    rng = np.random.default_rng(seed)
    truth = rng.random(assertions) < 0.6
    a, b, f, g = (
        rng.uniform(*span, (sources, 1)) for span in [(0.2, 0.4), (0.05, 0.2), (0.4, 0.7), (0.2, 0.4)]
    )
    p, q = rng.uniform(0.4, 0.7, (3, 1)), rng.uniform(0.1, 0.3, (3, 1))
    d = rng.random((sources, assertions)) < 0.25
    sc = rng.random(d.shape) < np.where(d, np.where(truth, f, g), np.where(truth, a, b))
    fc = rng.random((3, assertions)) < np.where(truth, p, q)
    denials = ~sc & (rng.random(d.shape) < np.where(truth, 0.03, 0.15))
    hedges = sc & (rng.random(d.shape) < np.where(truth, 0.15, 0.5))
    rates = np.hstack([a, b, f, g]).T
    return SimpleNamespace(
        truth=truth, sc=sc, fc=fc, d=d, denials=denials, hedges=hedges, rates=rates, pq=np.hstack([p, q]).T
    )
