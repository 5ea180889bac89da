"""Who said what: reports counted by role, and the links that recurring sources make between assertions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streamtd.core import marks
from streamtd.core.compiled import compiled
from streamtd.estimators.model import Evidence, Floats

Positions = NDArray[np.int32]
Flags = NDArray[np.bool_]

# A report's role. Those up to QUOTER back the assertion. An ECHOER passes on or pastes someone else's dispute.
WITNESS, HEDGER, REPOSTER, QUOTER, COMMENTER, ECHOER, DOUBTER, DENIER, IGNORED = range(9)
FIRST_HAND = slice(REPOSTER)


def _role(bits: int) -> int:
    # An account that both passed a claim on and disputed it has most often corrected itself.
    if bits & (marks.DENY | marks.DOUBT):
        return ECHOER if bits & (marks.RELAYED | marks.PASTED) else DENIER if bits & marks.DENY else DOUBTER
    if not bits & marks.SUPPORT:
        return COMMENTER if bits & marks.COMMENT else IGNORED
    if bits & marks.PASTED:
        return IGNORED
    if bits & marks.DEPENDENT:
        return QUOTER if bits & marks.COMMENT else REPOSTER
    return HEDGER if bits & marks.HEDGED else WITNESS


_ROLES = bytes(map(_role, range(256)))


@dataclass(frozen=True)
class Crowd:
    """A regular is a source known from elsewhere: another assertion, a record or a label.

    Most sources are strangers. They can only be counted, so the links leave them out.
    """

    strangers: Floats  # Roles × assertions.
    regulars: Floats
    everyone: Floats
    source: Positions  # The links: an entry per report of a regular, who is numbered among regulars.
    assertion: Positions
    role: NDArray[np.uint8]
    positions: Positions  # Of each regular in the evidence.
    sightings: NDArray[np.uint8]  # Of each source in the evidence: see `gather`.

    @property
    def shape(self) -> tuple[int, int]:
        """Regulars × assertions."""
        return len(self.positions), self.everyone.shape[1]

    @property
    def witnesses(self) -> Floats:
        counts: Floats = self.everyone[WITNESS] + self.everyone[HEDGER]
        return counts


def known_sources(evidence: Evidence, by_history: Flags | bool = True) -> Flags:
    """Those that have a label, and those among `by_history` that have a record."""
    known: Flags = (evidence.past[:, 0] + evidence.past[:, 1] > 0) & by_history
    if evidence.source_labels is not None:
        known |= ~np.isnan(evidence.source_labels)
    return known


def gather(evidence: Evidence, known: Flags, earlier_sightings: NDArray[np.uint8] | None = None) -> Crowd:
    """Count each assertion's reports by role, and list those of regulars.

    A source is a regular from three sightings. Being `known` counts two, and so does a report, unless it is
    on chatter. All its disputes together count one, or a brigade would only have to strike twice.
    `earlier_sightings` were counted on more evidence than this, and no source gets fewer.
    """
    # Not `take`, which would first widen each mark to eight bytes.
    role = np.frombuffer(bytearray(evidence.marks.tobytes()).translate(_ROLES), np.uint8)
    source, assertion = (
        np.require(side, np.int32, ["C", "W"]) for side in (evidence.source, evidence.assertion)
    )
    counts, links = np.zeros((2, IGNORED, evidence.shape[1])), np.empty((3, len(source)), np.int32)
    sightings, numbers = known * np.uint8(2), np.full(len(known), -1, np.int32)
    _count_sightings(source, assertion, role, evidence.chatter, sightings)
    if earlier_sightings is not None:
        sightings = np.maximum(sightings, earlier_sightings).astype(np.uint8)
    linked, regulars = _tally(source, assertion, role, evidence.chatter, sightings, numbers, counts, links)
    return Crowd(
        counts[0],
        counts[1],
        counts[0] + counts[1],
        links[0, :linked],
        links[1, :linked],
        role[:linked],
        links[2, :regulars],
        sightings,
    )


@compiled
def _count_sightings(
    source: Positions,
    assertion: Positions,
    role: NDArray[np.uint8],
    chatter: Flags,
    sightings: NDArray[np.uint8],
) -> None:
    for report in range(len(source)):
        if chatter[assertion[report]]:
            continue
        if role[report] <= COMMENTER:
            sightings[source[report]] = min(sightings[source[report]] + 2, 4)
        elif role[report] != IGNORED:
            sightings[source[report]] |= 1


@compiled
def _tally(
    source: Positions,
    assertion: Positions,
    role: NDArray[np.uint8],
    chatter: Flags,
    sightings: NDArray[np.uint8],
    numbers: Positions,
    counts: Floats,
    links: Positions,
) -> tuple[int, int]:
    """Fill `counts`, `links` and the regulars' `numbers`, and move the links' roles to the front of `role`."""
    linked = regulars = 0
    for report in range(len(source)):
        who, kind = source[report], role[report]
        if kind == IGNORED:
            continue
        regular = sightings[who] > (1 if chatter[assertion[report]] else 2)
        counts[int(regular), kind, assertion[report]] += 1
        if regular:
            if numbers[who] < 0:
                numbers[who], links[2, regulars] = regulars, who
                regulars += 1
            links[0, linked], links[1, linked], role[linked] = numbers[who], assertion[report], kind
            linked += 1
    return linked, regulars
