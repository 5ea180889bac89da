"""Fact-checks: a label on a post, an assertion or a source."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from streamtd.core.errors import first_problem
from streamtd.core.json import to_json
from streamtd.events.columns import (
    DEFAULT_SCOPE,
    LABEL,
    LABEL_FALSE,
    LABEL_TRUE,
    NO_TIME,
    ON_ASSERTION,
    ON_POST,
    ON_SOURCE,
)
from streamtd.events.event import Event
from streamtd.events.fields import Id
from streamtd.events.ids import parse_assertion_id
from streamtd.events.lenient import check_ids, mend

TARGETS = {"post_id": ON_POST, "assertion_id": ON_ASSERTION, "source": ON_SOURCE}
_VALUES = {True: LABEL_TRUE, False: LABEL_FALSE, None: 0}


class Label(BaseModel):
    model_config = ConfigDict(frozen=True)

    post_id: Id | None = None
    assertion_id: Id | None = None
    source: Id | None = None
    label: bool | None = Field(description="For a source, whether it is reliable. Null withdraws a label.")
    scope: Id = DEFAULT_SCOPE

    @model_validator(mode="before")
    @classmethod
    def _fill_scope(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        trimmed = {name: value.strip() if isinstance(value, str) else value for name, value in given.items()}
        fields = {
            name: value for name, value in trimmed.items() if name == "label" or value not in ("", None)
        }
        if "assertion_id" in fields:
            scope, _ = parse_assertion_id(str(fields["assertion_id"]))
            if str(fields.get("scope", scope)) != scope:
                raise ValueError("scope differs from the scope in assertion_id")
            fields["scope"] = scope
        return fields

    @field_validator("label", mode="wrap")
    @classmethod
    def _read_value(cls, value: Any, as_boolean: Any) -> Any:
        if isinstance(value, str):
            value = value.strip().lower().removesuffix(".0")
        try:
            return None if value in ("", "null") else as_boolean(value)
        except ValueError:
            raise ValueError("must be true or false, or null to withdraw a label") from None

    @model_validator(mode="after")
    def _check_target(self) -> Self:
        if sum(getattr(self, name) is not None for name in TARGETS) != 1:
            raise ValueError("a label needs exactly one of post_id, assertion_id and source")
        return self

    @property
    def target(self) -> tuple[str, str]:
        """The field that names what is labelled, and its value."""
        return next((name, value) for name in TARGETS if (value := getattr(self, name)) is not None)

    def encode(self) -> bytes:
        name, value = self.target
        return to_json({name: value, "label": self.label, "scope": self.scope})

    def key(self) -> bytes:
        """The key on the labels topic, so that compaction keeps the last word on each target."""
        name, value = self.target
        return to_json([self.scope, name, parse_assertion_id(value)[1] if self.assertion_id else value])

    def event(self) -> Event:
        name, value = self.target
        return LABEL, TARGETS[name] | _VALUES[self.label], value, "", "", "", NO_TIME, "", None


def read_label(record: bytes, fields: dict[str, Any]) -> Label:
    """The slow, forgiving way, from the record's parsed `fields`. Raises ValueError with the reason."""
    try:
        label = Label.model_validate_json(mend(fields))
    except ValidationError as error:
        raise ValueError(first_problem(error)) from None
    check_ids(record, label.scope, label.target[1])
    return label
