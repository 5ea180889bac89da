"""Write the references of settings and metrics from the code. Run by `make docs`."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from prometheus_client.metrics import MetricWrapperBase
from pydantic.fields import FieldInfo

from streamtd.backends.config_spelling import every_setting
from streamtd.core.times import milliseconds
from streamtd.daemon.metrics import Metrics
from streamtd.estimators.catalogue import ALGORITHMS

NOTICE = "<!-- Written by docs/generate.py. Change that or the code, then run `make docs`. -->"

SETTINGS = """\
# Settings

Each source overrides those before it:

1. The defaults below.
2. The YAML file named by `--config`, or else by `STREAMTD_CONFIG`. No file is read unless it is named.
   [config.yaml](../config.yaml) is one to start from.
3. Variables, with two underscores between levels: `STREAMTD_KAFKA__TOPICS__INPUT` is `kafka.topics.input`.
4. Flags, such as `--algorithm` and `--state-dir`.

An unknown name, or one given twice in the file, is an error. An empty value means the default.
`streamtd check` tries the settings and the connections, and changes nothing.

| Kind | How to write it |
|---|---|
| Name | Nested, or dotted as in `window.length: 6h`. Letter case is free, and `-` is `_`. |
| Duration | `500ms`, `90s`, `15m`, `24h`, `30d`, `2w` or `1h30m`. A bare number is seconds. |
| List | `[a, b]` or `a,b`, in the file or in a variable. It replaces the earlier list; `[]` empties it. |
| Path | Relative to the working directory, or to `~`. |
| Client option | `kafka.options.linger_ms: 10`, or `STREAMTD_KAFKA__OPTIONS__LINGER_MS=10`. Merged by name. |

## Secrets

Give a password by a variable, or by a file through `kafka.sasl_password_file` or `redis.password_file`.
The file wins, and its last line end is dropped. Logs, errors and `streamtd check` show no secret.

In YAML a password stays as typed, so `0123` keeps its zero. Put it in single quotes if it is `null`, starts
with punctuation, or holds `: ` or ` #`. `${NAME}` is not expanded. Inside `redis.url`, percent-encode it.
"""

METRICS = """\
# Metrics

The daemon serves these at `/metrics` on `http.host` and `http.port`, in Prometheus's text format. No label
names an account, an assertion or a scope. A series with a `partition` label exists only on the worker that
owns that partition. [Deploying](deploying.md#monitoring) has alert rules and a dashboard.
"""

PROCESS = """\
On Linux there are also the usual process metrics, such as `streamtd_process_cpu_seconds_total` and
`streamtd_process_resident_memory_bytes`.
"""

_UNITS = {"d": 86_400_000, "h": 3_600_000, "m": 60_000, "s": 1000, "ms": 1}
_BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}
_MOST_LABELS = 10
_SUFFIXES = {"counter": "_total", "info": "_info"}


def settings_page() -> str:
    parts = [NOTICE + "\n", SETTINGS]
    for section, settings in groupby(every_setting(), lambda setting: setting[0][0]):
        rows = [
            (_code([".".join(name)]), _default(field), _allowed(field), field.description or "")
            for name, field in settings
        ]
        parts += [f"## {section}\n", _table(("Setting", "Default", "Allowed", "Meaning"), rows)]
        if section == "estimation":
            parts.append(f"Estimators: {_code(ALGORITHMS)}.\n")
    return "\n".join(parts)


def metrics_page() -> str:
    rows = []
    for metric in vars(Metrics()).values():
        if isinstance(metric, MetricWrapperBase):
            (family,) = metric.describe()
            name = family.name + _SUFFIXES.get(family.type, "")
            rows.append((_code([name]), family.type, _code(_label_names(metric)), family.documentation))
    return "\n".join([NOTICE + "\n", METRICS, _table(("Metric", "Type", "Labels", "Meaning"), rows), PROCESS])


def _label_names(metric: MetricWrapperBase) -> Iterable[str]:
    """They show only on a series, which a metric makes when it is given the right number of values."""
    for count in range(1, _MOST_LABELS + 1):
        with suppress(ValueError):
            metric.labels(*[""] * count)
            (family,) = metric.collect()
            return [name for name in family.samples[0].labels if name != "le"]
    return ()


def _default(field: FieldInfo) -> str:
    return "unset" if field.default is None else _code([_written(field.default)])


def _allowed(field: FieldInfo) -> str:
    if get_origin(field.annotation) is Literal:
        return _code(get_args(field.annotation))
    limits = (
        (word, getattr(rule, bound, None)) for bound, word in _BOUNDS.items() for rule in field.metadata
    )
    return ", ".join(f"{word} {_written(limit)}" for word, limit in limits if limit is not None)


def _written(value: Any) -> str:
    """As it would stand in the file."""
    if isinstance(value, timedelta):
        amount = milliseconds(value)
        return next(f"{amount // size}{unit}" for unit, size in _UNITS.items() if amount % size == 0)
    if isinstance(value, tuple):
        return f"[{', '.join(value)}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _code(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def _table(heads: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (heads, ("---",) * len(heads), *rows))


PAGES = {"settings.md": settings_page, "metrics.md": metrics_page}

if __name__ == "__main__":
    for page, write in PAGES.items():
        Path(__file__).with_name(page).write_text(write(), "utf-8")
