"""Who said what: reports counted by role, and the links that recurring sources make between assertions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streamtd.core import marks
from streamtd.core.compiled import compiled
from streamtd.estimators.model import Evidence, Floats

Positions = NDArray[np.int32]
# For one assertion: regulars, and numbers in proportion to their shares in a signal.
Shares = Callable[[int], tuple[Positions, Floats]]

# A report's role. Those up to QUOTER back the assertion. An ECHOER passes on someone else's dispute.
WITNESS, HEDGER, REPOSTER, QUOTER, COMMENTER, ECHOER, DOUBTER, DENIER, IGNORED = range(9)
FIRST_HAND, SECOND_HAND, DISPUTING = slice(REPOSTER), slice(REPOSTER, COMMENTER), slice(DOUBTER, None)

SOURCE_LABEL_WORTH = 12.0  # A label on a source counts as this many fact-checks of its claims.


def _role(bits: int) -> int:
    # An account that both passed a claim on and disputed it has most often corrected itself.
    if bits & (marks.DENY | marks.DOUBT):
        return ECHOER if bits & marks.RELAYED else DENIER if bits & marks.DENY else DOUBTER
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
    """A regular is a source known from elsewhere: another assertion, a history or a label.

    Most sources are strangers. They can only be counted, so the links leave them out.
    """

    strangers: Floats  # Roles × assertions.
    regulars: Floats
    everyone: Floats
    source: Positions  # The links: an entry per report of a regular, who is numbered among regulars.
    assertion: Positions
    role: NDArray[np.uint8]
    positions: Positions  # Of each regular in the evidence.
    past: Floats  # Regulars × 2: true and false mass from history and source labels.

    @property
    def witnesses(self) -> Floats:
        counts: Floats = self.everyone[WITNESS] + self.everyone[HEDGER]
        return counts


def past_of(evidence: Evidence) -> Floats:
    """Sources × 2: true and false mass from outside the evidence's assertions."""
    # Withdrawals may round a history to just below zero.
    past = np.zeros((evidence.shape[0], 2)) if evidence.history is None else np.maximum(evidence.history, 0.0)
    if evidence.source_labels is not None:
        past += SOURCE_LABEL_WORTH * (evidence.source_labels[:, None] == (1, 0))
    return past


def gather(evidence: Evidence, past: Floats) -> Crowd:
    counts = np.zeros((2, IGNORED, evidence.shape[1]))
    links = np.empty((3, len(evidence.source)), np.int32)
    # Not `take`, which would first widen each mark to eight bytes.
    role = np.frombuffer(bytearray(evidence.marks.tobytes()).translate(_ROLES), np.uint8)
    source, assertion = (
        np.require(side, np.int32, ["C", "W"]) for side in (evidence.source, evidence.assertion)
    )
    seen = (past[:, 0] + past[:, 1] > 0) * np.int32(2)
    linked, regulars = _tally(source, assertion, role, seen, counts, links)
    positions = links[2, :regulars]
    return Crowd(
        counts[0],
        counts[1],
        counts[0] + counts[1],
        links[0, :linked],
        links[1, :linked],
        role[:linked],
        positions,
        past.take(positions, axis=0),
    )


@compiled
def _tally(
    source: Positions,
    assertion: Positions,
    role: NDArray[np.uint8],
    seen: Positions,
    counts: Floats,
    links: Positions,
) -> tuple[int, int]:
    """Fill `counts` and `links`, and move the links' roles to the front of `role`.

    `seen` counts two for a source's past and for each report, and then holds each regular's number, negated.
    """
    for report in range(len(source)):
        # All its disputes together count one, or a brigade would only have to strike twice.
        if role[report] <= COMMENTER:
            seen[source[report]] += 2
        elif role[report] != IGNORED:
            seen[source[report]] |= 1
    linked = regulars = 0
    for report in range(len(source)):
        who, kind = source[report], role[report]
        if kind == IGNORED:
            continue
        if seen[who] > 2:
            links[2, regulars] = who
            regulars += 1
            seen[who] = -regulars
        counts[int(seen[who] < 0), kind, assertion[report]] += 1
        if seen[who] < 0:
            links[0, linked], links[1, linked], role[linked] = -seen[who] - 1, assertion[report], kind
            linked += 1
    return linked, regulars
