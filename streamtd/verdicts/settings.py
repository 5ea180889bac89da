"""The `verdicts` section of the settings."""

from pydantic import BaseModel, ConfigDict, Field


class VerdictSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    min_accounts: int = Field(
        2, ge=1, description="Distinct accounts that must state an assertion or react to it before a verdict."
    )
    confidence: float = Field(
        0.8,
        gt=0.5,
        le=1,
        description="`likely_true` from this probability, `likely_false` from one minus it.",
    )
    hysteresis: float = Field(
        0.1, ge=0, lt=0.5, description="How far the probability must fall back before a verdict is withdrawn."
    )
    min_change: float = Field(
        0.01, ge=0, le=1, description="The smallest move in probability worth publishing."
    )
