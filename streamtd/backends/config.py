"""Settings from their sources: defaults, then the YAML file, then variables, then flags."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import SecretStr, ValidationError, model_validator
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from streamtd.backends.config_spelling import every_setting, respelled
from streamtd.backends.config_yaml import Bare, parse_yaml
from streamtd.core.errors import UserError, first_problem
from streamtd.settings import Settings

_PREFIX = "STREAMTD_"


def load_settings(path: str | None = None, flags: Mapping[str, Any] | None = None) -> Settings:
    """`flags` has dotted names, such as `state.dir`. One whose value is None was not given."""
    path = path or os.environ.get(_PREFIX + "CONFIG")
    from_file = respelled(_read_yaml(path), path) if path else {}
    from_flags = respelled({name: value for name, value in (flags or {}).items() if value is not None})

    class Layered(Settings, BaseSettings):
        model_config = SettingsConfigDict(env_prefix=_PREFIX)

        @classmethod
        def settings_customise_sources(cls, *_: Any, **__: Any) -> tuple[PydanticBaseSettingsSource, ...]:
            return InitSettingsSource(cls, from_flags), _Variables(cls), InitSettingsSource(cls, from_file)

        @model_validator(mode="before")
        @classmethod
        def _empty_means_default(cls, merged: dict[str, Any]) -> dict[str, Any]:
            return _without_empty(merged)

    try:
        layered = Layered()
        return Settings(**{name: getattr(layered, name) for name in layered.model_fields_set})
    except ValidationError as error:
        raise UserError(f"setting {first_problem(error)}") from None


def read_secret(value: SecretStr | None, file: Path | None) -> str | None:
    if file is None:
        return value.get_secret_value() if value else None
    try:
        return file.read_text("utf-8-sig").rstrip("\r\n")
    except (OSError, UnicodeError):
        raise UserError(f"{file}: the secret can't be read") from None


class _Variables(EnvSettingsSource):
    """The library's own reading would take the password 1e5 for JSON, and pass over a misspelled section."""

    def __call__(self) -> dict[str, Any]:
        prefix = self.env_prefix.lower()
        ours = {
            name.removeprefix(prefix): value
            for name, value in self.env_vars.items()
            if name.startswith(prefix)
        }
        for name, _ in every_setting():
            typo, meant = "_".join(name), "__".join(name)
            # Kubernetes sets STREAMTD_UI_PORT=tcp://... and the like for a service of that name.
            if typo in ours and not str(ours[typo]).startswith("tcp://"):
                raise UserError(
                    f"unknown variable {_PREFIX}{typo.upper()}; did you mean {_PREFIX}{meant.upper()}?"
                )
        dotted = {
            name.replace("__", "."): Bare(value) if value else None
            for name, value in sorted(ours.items())
            if "__" in name
        }
        return respelled(dotted)


def _read_yaml(path: str) -> Any:
    try:
        return parse_yaml(Path(path).expanduser().read_bytes(), path)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None


def _without_empty(values: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _without_empty(value) if isinstance(value, dict) else value
        for name, value in values.items()
        if value is not None
    }
