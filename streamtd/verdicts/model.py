"""What is published."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from streamtd.core.json import to_json

SCHEMA_VERSION: Literal[1] = 1

Status = Literal["active", "expired", "merged"]
Judgement = Literal["unverified", "likely_true", "likely_false"]


class Features(TypedDict):
    url: Annotated[bool, Field(description="More than half of the supporters gave a link.")]
    image: Annotated[bool, Field(description="More than half of the supporters gave an image or video.")]
    multi_source: Annotated[bool, Field(description="At least two supporters are independent.")]


class Span(TypedDict):
    start: Annotated[str, Field(json_schema_extra={"format": "date-time"})]
    end: Annotated[str, Field(json_schema_extra={"format": "date-time"})]


class Verdict(TypedDict):
    """How likely an assertion is to be true. Counts cover the window; once expired, all that is remembered."""

    schema_version: Literal[1]
    scope: str
    assertion_id: Annotated[str, Field(description="Unique across scopes. The record's key.")]
    revision: Annotated[int, Field(ge=1, description="Only grows, so a repeat can be dropped.")]
    status: Status
    text: Annotated[str, Field(description="A supporter's words. Empty if none is left.")]
    claim: NotRequired[
        Annotated[
            float,
            Field(
                ge=0,
                le=1,
                description="P(the text states something that could be checked). Below 0.5 it is chatter. "
                "Absent only from verdicts that an older release published.",
            ),
        ]
    ]
    probability: Annotated[float, Field(ge=0, le=1, description="P(true).")]
    verdict: Judgement
    algorithm: str
    scores: Annotated[dict[str, float], Field(description="P(true) by every estimator that ran.")]
    evidence: Annotated[
        dict[str, float], Field(description="Log-odds that add up to those of `probability`.")
    ]
    labelled: Annotated[bool, Field(description="The verdict rests on a label.")]
    sources: Annotated[int, Field(description="Distinct supporters.")]
    independent_sources: Annotated[int, Field(description="Supporters that neither relayed nor pasted it.")]
    disputing_sources: Annotated[int, Field(description="Accounts that denied or doubted it.")]
    hedging_sources: Annotated[int, Field(description='Supporters that hedged: "reportedly".')]
    features: Features
    window: Span
    merged_into: NotRequired[str]


class Tombstone(TypedDict):
    """No post of the assertion is left. On the output topic this is a null value; on stdout, this line."""

    schema_version: Literal[1]
    scope: str
    assertion_id: str
    revision: int
    status: Literal["deleted"]


def tombstone(scope: str, assertion_id: str, revision: int) -> Tombstone:
    return Tombstone(
        schema_version=SCHEMA_VERSION,
        scope=scope,
        assertion_id=assertion_id,
        revision=revision,
        status="deleted",
    )


class Update(NamedTuple):
    assertion_id: str
    revision: int
    status: str
    line: bytes  # The Verdict or the Tombstone, as JSON.

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> "Update":
        return cls(record["assertion_id"], record["revision"], record["status"], to_json(record))
