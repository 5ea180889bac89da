"""Names and values as people write them, brought to the one spelling in which sources can be merged."""

import os
import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from streamtd.backends.config_yaml import parse_yaml, typed
from streamtd.core.errors import UserError
from streamtd.settings import Settings

Name = tuple[str, ...]


def respelled(given: Any, file: str | None = None) -> dict[str, Any]:
    """One source's values, nested as the model is. An unknown name is refused, with a guess at what was meant.

    So is one that a `file` gives twice.
    """
    nested: dict[str, Any] = {}
    for name, value in _entries(Settings, given):
        section = nested
        for part in name[:-1]:
            section = section.setdefault(part, {})
        if file and name[-1] in section:
            raise UserError(f"{file}: {'.'.join(name)} is given twice")
        section[name[-1]] = value
    return nested


def every_setting(model: type[BaseModel] = Settings, at: Name = ()) -> Iterator[tuple[Name, FieldInfo]]:
    for name, field in model.model_fields.items():
        if section := _section(field):
            yield from every_setting(section, (*at, name))
        else:
            yield (*at, name), field


def _entries(model: type[BaseModel], given: Any, at: Name = ()) -> Iterator[tuple[Name, Any]]:
    """Each value under its full name. Names may be nested or dotted, in any letter case."""
    for key, value in _pairs(given, at):
        name, _, deeper = key.partition(".")
        value = {deeper: value} if deeper else value
        field = model.model_fields.get(name)
        if field is None:
            raise _unknown(model, at, name)
        here = (*at, name)
        if section := _section(field):
            yield from _entries(section, value, here)
        elif get_origin(field.annotation) is dict:
            yield from _client_options(value, here)
        else:
            yield here, _value(field, value, here)


def _pairs(given: Any, at: Name) -> Iterator[tuple[str, Any]]:
    if not isinstance(given, dict | None):
        raise UserError(f"setting {'.'.join(at) or 'file'}: expected lines of `name: value`")
    for key, value in (given or {}).items():
        yield str(key).strip().lower().replace("-", "_"), value


def _section(field: FieldInfo) -> type[BaseModel] | None:
    kind = field.annotation
    return kind if isinstance(kind, type) and issubclass(kind, BaseModel) else None


def _unknown(model: type[BaseModel], at: Name, name: str) -> UserError:
    name = re.split(r"\W", name)[0]  # To YAML, `password:secret` without the space is all name.
    close = [(*at, known) for known in get_close_matches(name, model.model_fields, n=1)]
    close += [known for known, _ in every_setting() if known[-1] == name]  # It may be wrongly indented.
    hint = f"did you mean {'.'.join(close[0])}?" if close else f"expected {', '.join(model.model_fields)}"
    return UserError(f"unknown setting {'.'.join((*at, name))}; {hint}")


def _value(field: FieldInfo, value: Any, name: Name) -> Any:
    """Text stays text, for the model to convert, unless it is a list, a keyword or a path."""
    kind = field.annotation
    if not isinstance(value, str):
        return value
    if get_origin(kind) is tuple:
        if value.lstrip().startswith("["):
            return parse_yaml(value, f"setting {'.'.join(name)}")
        return [item.strip() for item in value.split(",") if item.strip()]
    if get_origin(kind) is Literal:
        return {word.lower(): word for word in get_args(kind)}.get(value.lower(), value)
    if Path in (kind, *get_args(kind)):
        # Unlike Path's, this leaves the name of an unknown user as it is.
        return os.path.expanduser(value) or None  # noqa: PTH111
    return str(value)


def _client_options(given: Any, at: Name) -> Iterator[tuple[Name, Any]]:
    """These have no model, so YAML decides their types."""
    if isinstance(given, str):
        given = parse_yaml(given, f"setting {'.'.join(at)}")
    for key, value in _pairs(given, at):
        name = key.replace(".", "_")  # As Kafka's own manual spells them.
        if not name.isidentifier():
            raise UserError(f"setting {'.'.join(at)}: expected lines of `name: value`")
        is_text = isinstance(value, str) and name.endswith(("password", "username", "_id", "_name"))
        yield (*at, name), str(value) if is_text else typed(value)
