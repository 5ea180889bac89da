"""What every estimator takes and returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field
from scipy import sparse

Floats = NDArray[np.float64]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    max_iterations: int = Field(200, ge=1, description="Iterations a fit may take.")
    tolerance: float = Field(1e-6, ge=0, description="A fit has converged when nothing moves by more.")
    alpha: float = Field(0.01, gt=0, le=1, description="PEM's penalty factor α.")
    lam: float = Field(0.5, gt=0, le=1, description="CEM's chance agreement λ.")
    penalty_limit: int | None = Field(None, ge=0, description="PEM penalties that each source may earn.")
    seed: int = Field(0, ge=0, description="Seed of `random` and `neural`.")


@dataclass(frozen=True)
class Evidence:
    """SC, D and the reactions as one list of reports: an entry per (source, assertion) pair, unordered."""

    source: NDArray[np.int32]
    assertion: NDArray[np.int32]
    marks: NDArray[np.uint8]  # Bits of `streamtd.core.marks`.
    source_ids: NDArray[Any]  # Unique and unordered. They line up a warm start, and are never evidence.
    assertion_ids: NDArray[Any]
    features: NDArray[np.bool_]  # FC: features × assertions.
    labels: Floats  # Per assertion: 1, 0 or NaN.
    source_labels: Floats | None = None  # Per source: 1, 0 or NaN.
    exposed: sparse.csr_array | None = None  # The entries of D at which the source made no claim.
    # Per source, the decayed sum of `Result.record` over assertions that it supported and that have expired.
    history: Floats | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.source_ids), len(self.assertion_ids)


@dataclass(frozen=True)
class Result:
    probability: Floats  # Per assertion: P(true).
    reliability: Floats  # Per source: P(true | this source claims it).
    iterations: int
    converged: bool
    algorithm: str = ""
    state: dict[str, NDArray[Any]] = field(default_factory=dict)  # All that a warm start needs.
    parts: dict[str, Floats] = field(default_factory=dict)  # Log-odds that add up to `probability`.
    thin: NDArray[np.bool_] | None = None  # Per assertion: too little evidence for a verdict either way.
    record: Floats | None = None  # Assertions × 2: the true and false mass a supporter's history gains.
