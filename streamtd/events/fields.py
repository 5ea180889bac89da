"""Field types that the formats share."""

import math
from typing import Annotated, Any, TypeVar

from pydantic import Field, GetPydanticSchema, WithJsonSchema
from pydantic_core import core_schema as core
from typing_extensions import TypedDict

Item = TypeVar("Item")


def _one_of(message: str, *choices: core.CoreSchema) -> GetPydanticSchema:
    """The first choice that fits, and one plain message if none does."""
    schema = core.union_schema(
        list(choices), mode="left_to_right", custom_error_type="wrong_value", custom_error_message=message
    )
    return GetPydanticSchema(lambda _source, _handler: schema)


def _whole(number: float) -> str:
    """Data frames turn a column of integers with gaps into floats, which is harmless while they are exact."""
    if not number.is_integer() or abs(number) >= 2**53:
        raise ValueError("digits may have been lost")
    return str(int(number))


def _gap(number: float) -> None:
    if not math.isnan(number):
        raise ValueError("not a gap")


_STRING = core.str_schema(strict=True)
_TRIMMED = core.str_schema(strict=True, strip_whitespace=True)
_INTEGER = core.int_schema(strict=True)
_FLOAT = core.float_schema(strict=True)
_NUMERIC_IDS = (
    core.no_info_after_validator_function(str, _INTEGER),
    core.no_info_after_validator_function(_whole, _FLOAT),
)
_GAPS = (core.none_schema(), core.no_info_after_validator_function(_gap, _FLOAT))

Id = Annotated[
    str,
    _one_of(
        "must be a non-empty string or an integer",
        core.str_schema(strict=True, strip_whitespace=True, min_length=1),
        *_NUMERIC_IDS,
    ),
    WithJsonSchema({"type": ["string", "integer"], "minLength": 1}),
]
OptionalId = Annotated[
    str | None,
    _one_of("must be a string or an integer", _TRIMMED, _GAPS[0], *_NUMERIC_IDS, _GAPS[1]),
    WithJsonSchema({"type": ["string", "integer", "null"]}),
]
Text = Annotated[
    str | None, _one_of("must be a string", _STRING, *_GAPS), WithJsonSchema({"type": ["string", "null"]})
]
# A language tag or a link's title is only a hint, so one that is no string is ignored.
Tag = Annotated[
    str | None,
    GetPydanticSchema(
        lambda _source, _handler: core.with_default_schema(_STRING, default=None, on_error="default")
    ),
    WithJsonSchema({"type": ["string", "null"]}),
]
# Read later by `times.milliseconds`, so that a format which doesn't match spends nothing on it.
Time = Annotated[
    str | float,
    _one_of("must be a date and time, or an epoch number", _STRING, _INTEGER, _FLOAT),
    WithJsonSchema({"type": ["string", "number"]}),
]
OptionalTime = Annotated[
    str | float | None,
    _one_of("must be a date and time, or an epoch number", _GAPS[0], _TRIMMED, _INTEGER, _GAPS[1], _FLOAT),
    WithJsonSchema({"type": ["string", "number", "null"]}),
]
Many = Annotated[list[Item], Field(fail_fast=True)]
Some = Annotated[list[Item], Field(fail_fast=True, min_length=1)]


class Unread(TypedDict):
    """An object that matters only by being there."""


class Scoped(TypedDict, total=False):
    scope: Annotated[Any, WithJsonSchema({"type": ["string", "integer", "null"]})]
