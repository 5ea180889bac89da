"""How large input may be. Past a limit, a record is refused with the reason."""

from pydantic import BaseModel, ConfigDict, Field

PARSER_NESTING = 200  # What the JSON parser enforces by itself, at no cost.


class Limits(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    record_bytes: int = Field(
        default=1_000_000, ge=1, description="Largest record, in bytes. The default fits Kafka's own default."
    )
    nesting: int = Field(
        default=PARSER_NESTING,
        ge=1,
        le=PARSER_NESTING,
        description="Deepest nesting of JSON in a record. A lower value costs a second parse of big records.",
    )
    text_length: int = Field(default=32_000, ge=1, description="Longest text of a post, in characters.")
    id_length: int = Field(default=512, ge=1, description="Longest id of a post or account, in characters.")
    scope_length: int = Field(default=128, ge=7, description="Longest name of a scope, in characters.")
    scopes: int = Field(default=10_000, ge=1, description="Most scopes that one scorer holds.")
