"""The estimators' parameters. Apart from `model`, so that reading settings does not load scipy."""

from pydantic import BaseModel, ConfigDict, Field


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    max_iterations: int = Field(200, ge=1, description="Iterations a fit may take.")
    tolerance: float = Field(1e-6, ge=0, description="A fit has converged when nothing moves by more.")
    alpha: float = Field(0.01, gt=0, le=1, description="PEM's penalty factor α.")
    lam: float = Field(0.5, gt=0, le=1, description="CEM's chance agreement λ.")
    penalty_limit: int | None = Field(None, ge=0, description="PEM penalties that each source may earn.")
    seed: int = Field(0, ge=0, description="Seed of `random` and `neural`.")
