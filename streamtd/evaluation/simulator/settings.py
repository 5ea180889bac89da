"""What to simulate."""

from datetime import datetime, timedelta
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

START = datetime(2020, 1, 1)  # UTC.
_LONGEST = timedelta(days=5 * 365)  # Keeps every post in the past.


class Simulation(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    events: int = Field(10_000, ge=0, description="Events in the stream. An attack adds its own.")
    seed: int = Field(0, ge=0, description="The same settings and seed give the same stream.")
    accounts: int | None = Field(
        None,
        ge=10,
        le=5_000_000,
        description="Accounts in each scope. By default one per ten events, or 200 in the paper's model.",
    )
    rate: float = Field(200, gt=0, description="Events per second of event time.")
    scopes: int = Field(1, ge=1, le=100_000, description="Independent collections that share the stream.")
    model: Literal["crowd", "paper"] = Field(
        "crowd", description="Follower cascades with replies, or draws from the model that EM-MultiF assumes."
    )
    attack: Literal["dressed", "paste", "pile-on"] | None = Field(
        None,
        description="False stories gain links, images and witnesses; new accounts paste one false story; "
        "or new accounts call one true story fake.",
    )
    attack_share: float = Field(0.1, gt=0, le=1, description="Share of all stories that `dressed` dresses.")
    attackers: int = Field(200, ge=1, le=1_000_000, description="New accounts in `paste` and `pile-on`.")

    @property
    def population(self) -> int:
        """Accounts in each scope."""
        by_size = min(max(self.events // (10 * self.scopes), 50), 1_000_000)
        return self.accounts or (200 if self.model == "paper" else by_size)

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if self.events > self.rate * _LONGEST.total_seconds():
            raise ValueError("the stream would last more than five years: raise the rate")
        if self.population * self.scopes > (100_000 if self.model == "paper" else 50_000_000):
            raise ValueError("too many accounts in all: at most 50,000,000, or 100,000 in the paper's model")
        return self
