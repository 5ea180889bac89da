"""The estimators to compare, each with its settings."""

from collections.abc import Mapping, Sequence
from itertools import product

from pydantic import ValidationError

from streamtd.core.errors import UserError, first_problem
from streamtd.estimators.catalogue import ALGORITHMS
from streamtd.estimators.options import Options
from streamtd.settings import EstimationSettings

Contenders = dict[str, EstimationSettings]  # By the name shown, such as "pem-multif alpha=0.1".

_SWEEPABLE = (*Options.model_fields, "min_claims")
_SPECIFIC = {option for algorithm in ALGORITHMS.values() for option in algorithm.own_options}


def contenders(
    base: EstimationSettings, algorithms: Sequence[str], sweeps: Mapping[str, Sequence[object]] | None = None
) -> Contenders:
    """Each algorithm at every combination of the swept options that it reads. "none" unsets an option."""
    sweeps = sweeps or {}
    for option in sweeps:
        if option not in _SWEEPABLE:
            raise UserError(f"{option} can't be swept; choose from {', '.join(_SWEEPABLE)}")
    found = {}
    for name in algorithms:
        _settings(base, {"algorithm": name})
        swept = [option for option in sweeps if _reads(name, option)]
        for values in product(*(sweeps[option] for option in swept)):
            chosen = dict(zip(swept, values, strict=True))
            title = " ".join([name, *(f"{option}={value}" for option, value in chosen.items())])
            found[title] = _settings(base, {"algorithm": name, **chosen})
    for option in sweeps:
        if not any(_reads(name, option) for name in algorithms):
            raise UserError(f"none of the chosen estimators reads {option}")
    return found


def _reads(name: str, option: str) -> bool:
    if option == "min_claims":
        return ALGORITHMS[name].drops_rare_sources
    return option not in _SPECIFIC or option in ALGORITHMS[name].own_options


def _settings(base: EstimationSettings, changes: Mapping[str, object]) -> EstimationSettings:
    values = {name: None if value == "none" else value for name, value in changes.items()}
    try:
        return EstimationSettings.model_validate({**dict(base), "compare": (), **values})
    except ValidationError as error:
        raise UserError(first_problem(error)) from None
