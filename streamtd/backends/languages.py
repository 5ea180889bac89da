"""Reading language files: the shipped ones by name, a user's by path."""

from importlib.resources import files
from pathlib import Path

import yaml
from pydantic import ValidationError

from streamtd.assertions.language import Language
from streamtd.assertions.settings import AssertionSettings
from streamtd.core.errors import UserError, first_problem

# The base loader reads every value as text, where others would turn the words "no" and "on" into booleans.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def load_languages(settings: AssertionSettings) -> list[Language]:
    return [_load(name) for name in settings.languages]


def _load(name: str) -> Language:
    folder = files("streamtd.assertions") / "languages"
    shipped = {file.name.removesuffix(".yaml"): file for file in folder.iterdir()}
    try:
        content = (shipped.get(name) or Path(name).expanduser()).read_bytes()
        return Language.model_validate(yaml.load(content, _LOADER))
    except OSError as error:
        raise UserError(
            f"assertions.languages: {name} is neither a shipped language ({', '.join(sorted(shipped))}) "
            f"nor a readable file: {error.strerror}"
        ) from error
    except yaml.YAMLError as error:
        raise UserError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from error
    except ValidationError as error:
        raise UserError(f"{name}: {first_problem(error)}") from error
