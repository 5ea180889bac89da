"""The `window` section of the settings."""

from datetime import timedelta

from pydantic import BaseModel, ConfigDict, Field

from streamtd.core.times import Duration


class WindowSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    length: Duration = Field(
        timedelta(hours=24), ge=timedelta(milliseconds=1), description="Event time that the window spans."
    )
    retention: Duration = Field(
        timedelta(days=30),
        description="Event time for which an expired assertion is remembered, at least. "
        "Also the half-life of a source's record.",
    )
    step: Duration = Field(
        timedelta(seconds=1), ge=timedelta(milliseconds=1), description="Wall-clock time between live rounds."
    )
    max_events: int = Field(
        12_000_000,
        ge=100,
        le=1_000_000_000,
        description="Posts and follows that one scope holds in the process: the window, and the expired posts of "
        "assertions that are still active. At the cap the oldest quarter leaves.",
    )
    max_remembered: int = Field(
        300_000_000,
        ge=0,
        description="Posts of expired assertions that one scope keeps in Redis. Past it the oldest are forgotten.",
    )
    partition_skew: Duration = Field(
        timedelta(seconds=2),
        description="Wall-clock time by which producers may deliver to one input partition later than to "
        "another. A drained partition stops holding the watermark back after this long.",
    )
    clock_skew: Duration = Field(
        timedelta(hours=1), description="A post dated further ahead of the wall clock counts as posted now."
    )
