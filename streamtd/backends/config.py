"""Settings from their sources: defaults, then the YAML file, then variables, then flags."""

import os
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_origin

import yaml
from pydantic import BaseModel, SecretStr, ValidationError

from streamtd.core.errors import UserError, first_problem
from streamtd.settings import Settings

_PREFIX = "STREAMTD_"


def load_settings(path: str | None = None, flags: Mapping[str, Any] | None = None) -> Settings:
    """`flags` has dotted names, such as `state.dir`. One whose value is None was not given."""
    path = path or os.environ.get(_PREFIX + "CONFIG")
    values = _tidy(Settings, _read_yaml(path), "") if path else {}
    for name, value in sorted(os.environ.items()):
        # Kubernetes sets STREAMTD_PORT and the like for a service of that name; ours all have a section.
        if name.startswith(_PREFIX) and "__" in name:
            keys = name.removeprefix(_PREFIX).lower().split("__")
            _overlay(values, _tidy(Settings, _nested(keys, _from_variable(keys, value)), ""))
    for name, value in (flags or {}).items():
        if value is not None:
            _overlay(values, _tidy(Settings, _nested(name.split("."), value), ""))
    try:
        return Settings.model_validate(_without_nulls(values))
    except ValidationError as error:
        raise UserError(f"setting {first_problem(error)}") from None


def read_secret(value: SecretStr | None, file: Path | None) -> str | None:
    if file is None:
        return value.get_secret_value() if value else None
    try:
        return file.read_text().rstrip("\r\n")
    except (OSError, UnicodeError):
        raise UserError(f"{file}: the secret can't be read") from None


class _Loader(yaml.SafeLoader):
    """Refuses a key given twice, where YAML readers let the first one vanish."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _read_yaml(path: str) -> Any:
    try:
        return yaml.load(Path(path).read_bytes(), _Loader)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        # Not the error's own text, which quotes the line, and the line may hold a password.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"{path}, line {line}: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise UserError(f"{path}: not YAML in UTF-8") from None


def _from_variable(keys: list[str], value: str) -> Any:
    """Models convert text to their own types, but client options have no model."""
    if "options" in keys and not any(word in keys[-1] for word in ("password", "username")):
        return _parse(keys[-1], value)
    return value or None


def _parse(name: str, text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        raise UserError(f"setting {name}: not valid YAML or JSON") from None


def _nested(keys: list[str], value: Any) -> Any:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _tidy(model: type[BaseModel], given: Any, prefix: str) -> dict[str, Any]:
    """Check the names, in any letter case, and read a list that was written with commas."""
    if given is None:
        return {}
    if not isinstance(given, dict):
        raise UserError(f"setting {prefix.rstrip('.') or 'file'}: expected lines of `name: value`")
    tidied: dict[str, Any] = {}
    for key, value in given.items():
        name, *deeper = str(key).strip().lower().replace("-", "_").split(".")
        value = _nested(deeper, value)
        if name not in model.model_fields:
            close = get_close_matches(name, model.model_fields, n=1)
            hint = (
                f"did you mean {prefix}{close[0]}?" if close else f"expected {', '.join(model.model_fields)}"
            )
            raise UserError(f"unknown setting {prefix}{name}; {hint}")
        kind = model.model_fields[name].annotation
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            value = _tidy(kind, value, f"{prefix}{name}.")
        elif get_origin(kind) in (tuple, list) and isinstance(value, str):
            items = [item.strip() for item in value.split(",") if item.strip()]
            value = _parse(prefix + name, value) if value.startswith("[") else items
        _overlay(tidied, {name: value})
    return tidied


def _overlay(base: dict[str, Any], top: dict[str, Any]) -> None:
    for name, value in top.items():
        if isinstance(value, dict) and isinstance(base.get(name), dict):
            _overlay(base[name], value)
        else:
            base[name] = value


def _without_nulls(values: dict[str, Any]) -> dict[str, Any]:
    """An empty value means the default."""
    present = {name: value for name, value in values.items() if value is not None}
    return {
        name: _without_nulls(value) if isinstance(value, dict) else value for name, value in present.items()
    }
