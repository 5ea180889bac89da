"""Every estimator by name. Cheap to import: an estimator's code is loaded when it is first used."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from streamtd.estimators.model import Evidence, Options, Result

Fit = Callable[["Evidence", "Options", "Result | None"], "Result"]


@dataclass(frozen=True)
class Algorithm:
    location: str  # Of its fit function, within this package.
    summary: str
    remembers: bool = False  # Is given all remembered reports and `history`, not just the window's reports.
    needs_exposure: bool = False  # Reads `Evidence.exposed`.
    drops_rare_sources: bool = False  # Is given only the sources with enough claims.
    needs_labels: bool = False
    own_options: tuple[str, ...] = ()  # Options that most estimators ignore, and this one reads.

    def load(self) -> Fit:
        return cast(Fit, resolve_name(f"{__package__}.{self.location}"))


def _social(variant: str, summary: str, *options: str) -> Algorithm:
    return Algorithm(
        f"em:{variant}.fit", summary, needs_exposure=True, drops_rare_sources=True, own_options=options
    )


ALGORITHMS: dict[str, Algorithm] = {
    "calibrated-multif": Algorithm(
        "calibrated:fit", "MultiF with priors, source records and crowd doubt", remembers=True
    ),
    "em-multif": _social("EM_MULTIF", "EM over claims, who influenced whom, and content features"),
    "pem-multif": _social(
        "PEM_MULTIF", "em-multif, with each feature counting against falsehood", "alpha", "penalty_limit"
    ),
    "cem-multif": _social(
        "CEM_MULTIF", "em-multif, with a floor under assertions with several features", "lam"
    ),
    "cem": _social("CEM", "em-social, with a floor under assertions with several independent sources", "lam"),
    "em-social": _social("EM_SOCIAL", "EM over claims and who influenced whom"),
    "em-regular": Algorithm("em:EM_REGULAR.fit", "EM over claims alone", drops_rare_sources=True),
    "conflict-em": Algorithm("em:CONFLICT_EM.fit", "EM in which a source asserts, denies or stays silent"),
    "confidence-em": Algorithm("em:CONFIDENCE_EM.fit", "EM that tells sure claims from hedged ones"),
    "truthfinder": Algorithm("baselines:truthfinder", "The chance that not all supporters are wrong, damped"),
    "sums": Algorithm("baselines:sums", "Hubs and authorities over sources and assertions"),
    "average-log": Algorithm("baselines:average_log", "sums, with less reward for merely claiming a lot"),
    "voting": Algorithm("baselines:voting", "Supporters, relative to the most supported assertion"),
    "dispute-share": Algorithm(
        "baselines:dispute_share", "False if more of its reactions dispute it than is usual", remembers=True
    ),
    "random": Algorithm("baselines:random", "A seeded guess", own_options=("seed",)),
    "neural": Algorithm(
        "neural:fit", "A network trained on who supports what", needs_labels=True, own_options=("seed",)
    ),
}


def algorithm_named(name: str) -> Algorithm:
    if name not in ALGORITHMS:
        raise ValueError(f"unknown algorithm {name!r}; choose from {', '.join(ALGORITHMS)}")
    return ALGORITHMS[name]
