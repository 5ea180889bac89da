"""Labels spread between assertions that share an audience, and on to the assertions near those.

The spreading is linear, so it has one solution wherever it starts. The labels travel in separate lanes,
which lets a labelled assertion be scored without its own label coming back to it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from streamtd.estimators.calibrated.crowd import COMMENTER, Crowd, Positions, Shares
from streamtd.estimators.calibrated.settling import Settler
from streamtd.estimators.model import Evidence, Floats

LANES = 8
CARRY = 0.7  # The share that each further step passes on.
LITTLE_OVERLAP = 4.0  # So many shared accounts are needed to pass on half as much as a whole audience does.
ACTIVITY_DISCOUNT = 0.25  # An account links each pair of its n assertions by 1 / n to this power.
GAIN = 3.0  # Brings what arrives to about the scale of log-odds.
WARM_STEP = 0.001
FEW_LABELS = 0.03  # Below this share of labelled assertions, what they spread fades out.


@dataclass(frozen=True)
class Spread:
    lanes: Floats  # Assertions × lanes: what has arrived, and where the next fit starts.
    lean: Floats
    shares: Shares


def spread(evidence: Evidence, crowd: Crowd, average: float, earlier: Floats, settler: Settler) -> Spread:
    labelled = np.flatnonzero(~np.isnan(evidence.labels))
    ids, assertions = evidence.assertion_ids, len(evidence.labels)
    lane = (ids[labelled] if ids.dtype.kind == "i" else labelled) % LANES  # Any lasting split will do.
    seeds = np.zeros((assertions, LANES))
    seeds[labelled, lane] = 2 * (evidence.labels[labelled] - average)

    present = crowd.role <= COMMENTER
    source, assertion = crowd.source[present], crowd.assertion[present]
    others = np.bincount(source, minlength=len(crowd.positions)) - 1.0
    strength = (np.maximum(others, 1) ** -ACTIVITY_DISCOUNT).take(source)
    overlap = np.bincount(assertion, strength * others.take(source), assertions) + LITTLE_OVERLAP
    entries = np.sqrt(strength / overlap.take(assertion))
    audience = sparse.coo_array((entries, (source, assertion)), (len(others), assertions))
    back, itself = audience.T, (np.bincount(assertion, strength, assertions) / overlap)[:, None]

    def step(arrived: Floats) -> Floats:
        sent = seeds + CARRY * arrived
        following: Floats = back @ (audience @ sent) - itself * sent
        return following

    lanes = settler.settle(step, earlier, WARM_STEP)
    heard = np.ones((assertions, LANES))
    heard[labelled] = LANES / (LANES - 1)
    heard[labelled, lane] = 0

    def shares(chosen: int) -> tuple[Positions, Floats]:
        sent, links = (seeds + CARRY * lanes) @ heard[chosen], assertion == chosen
        gathered = np.atleast_1d(audience @ sent)[source[links]]
        return source[links], entries[links] * (gathered - entries[links] * sent[chosen])

    lean = np.einsum("ij,ij->i", lanes, heard) * GAIN / np.sqrt(len(labelled) / assertions + FEW_LABELS)
    return Spread(lanes, lean, shares)
