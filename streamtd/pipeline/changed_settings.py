"""What a change of settings between two runs does to stored state."""

from collections.abc import Iterator, Mapping
from typing import Any

from streamtd.settings import Settings

Recorded = dict[str, Any]

_REBUILD = "to apply it to everything, rebuild the state as docs/backups.md describes"
_NOT_REACHED = {
    "verdicts": "applies to open assertions, but not to closed ones until a post or a label reopens them",
    "assertions": "applies to new posts, but those already read stay where they were put",
    "window.length": "applies to all that is remembered, but posts that came too late for the old one are gone",
    "window.retention": "applies from now on, but can't bring back what is forgotten",
}


def recorded(settings: Settings) -> Recorded:
    """The settings that verdicts depend on, by dotted name."""
    sections = settings.model_dump(mode="json", include={"window", "assertions", "estimation", "verdicts"})
    values = {
        f"{section}.{name}": value for section, fields in sections.items() for name, value in fields.items()
    }
    spans = {
        f"window.{name}": getattr(settings.window, name).total_seconds() for name in ("length", "retention")
    }
    return {name: value for name, value in values.items() if not name.startswith("window.")} | spans


def out_of_reach(before: Mapping[str, Any], now: Recorded, any_closed: bool) -> Iterator[str]:
    """A line for each changed setting that leaves some of the state as it was."""
    for name, value in now.items():
        if before.get(name, value) == value:
            continue
        section = name.partition(".")[0]
        if section == "window":
            limit = _NOT_REACHED[name] if value > before[name] else None
        elif section == "assertions":
            limit = _NOT_REACHED[section]
        else:
            limit = _NOT_REACHED["verdicts"] if any_closed else None
        if limit:
            yield f"{name} has changed. It {limit}; {_REBUILD}"
