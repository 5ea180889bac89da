"""The model's steps in order. The equations are numbered as in docs/model.md."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from streamtd.estimators.alignment import carried_over
from streamtd.estimators.calibrated import disputes, panel, records, signals
from streamtd.estimators.calibrated.crowd import Crowd, Flags, gather
from streamtd.estimators.calibrated.lessons import Lessons
from streamtd.estimators.calibrated.memory import Earlier, Memory, State
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.calibrated.signals import Signal, at_face_value
from streamtd.estimators.model import Evidence, Floats, Options

_CROWD = np.dtype([("voices", "<f4", (2,))])


class Term(NamedTuple):
    """A signal and what it counts for."""

    signal: Signal
    weight: Floats  # For each assertion.
    origin: float = 0

    @property
    def odds(self) -> Floats:
        return self.weight * (self.signal.values - self.origin)


class Estimate(NamedTuple):
    crowd: Crowd
    terms: dict[str, Term]  # Their odds add up to each assertion's, before its own label.
    withheld: Flags
    record: Floats
    state: State
    panel: panel.Panel | None


def estimate(
    evidence: Evidence,
    earlier: Earlier,
    options: Options,
    parameters: Parameters,
    without: Collection[str] = (),
) -> Estimate:
    """`without` names signals to leave out, to see what each adds."""
    past, checkable = evidence.past, ~evidence.chatter
    known = past[:, 0] + past[:, 1] > 0
    if evidence.source_labels is not None:
        known |= ~np.isnan(evidence.source_labels)
    crowd, lessons = gather(evidence, known, evidence.chatter), Lessons(evidence, earlier, parameters)

    # Equations 1 to 4: what the crowd says by itself.
    disputed, expired, state = _hear_disputes(evidence, crowd, earlier, parameters)
    found = None if "panel" in without else _consult_panel(evidence, crowd, earlier, options, parameters)
    voting, unpanelled = (found.votes, 1 - found.votes - found.claims) if found else (0, 1)
    disputed *= (1 - voting) * ("disputes" not in without)
    present = {"disputes": at_face_value({"disputes": disputed}, parameters)}
    if found:
        present["panel"] = at_face_value(found.parts, parameters, found.cast)
        state |= {"ids": evidence.assertion_ids, "belief": found.belief}
    by_crowd = np.sum([signal.values for signal in present.values()], axis=0) * checkable

    # Equation 5. Trust is left out of the record that it grows from, or a reputation would feed on itself.
    record = records.settled(by_crowd, evidence.labels)
    settled_by_crowd = expired + records.count_settled(disputed * checkable, parameters)
    cases = expired + records.count_settled(by_crowd, parameters) + len(lessons.labels)
    if record.any() or past.any():
        cast = records.votes(crowd, record, past.take(crowd.positions, axis=0), cases, parameters)
        present |= signals.trust(crowd, cast, cases, settled_by_crowd, unpanelled, parameters)
    if evidence.source_labels is not None:
        values, cast = records.by_source_labels(crowd, evidence.source_labels[crowd.positions], parameters)
        present["source_labels"] = at_face_value({"sources": values}, parameters, cast)
    present |= signals.described(crowd, unpanelled, parameters) | {"wording": lessons.wording()}
    present = {name: signal for name, signal in present.items() if name not in without}

    # Equations 7 and 8: the weights, and a second look at sources once labels have had their say.
    terms = {
        name: Term(signal, np.full(len(checkable), signal.prior.mean)) for name, signal in present.items()
    }
    if len(lessons.labels):
        origins, moves, believed = lessons.teach(present, options)
        for (name, term), origin, move in zip(terms.items(), origins, moves, strict=True):
            terms[name] = Term(term.signal, term.weight + believed * move, origin)
        taught = sum(move for name, move in zip(present, moves, strict=True) if name in signals.TRUST)
        if taught > 0 and "second_look" not in without:
            belief = evidence.as_labelled(expit(_total(terms)))
            mass = np.column_stack([belief, 1 - belief]) * checkable[:, None]
            heard = len(lessons.labels) / (len(lessons.labels) + parameters.half_earned)
            weight = np.full(len(belief), parameters.second_look * min(taught, parameters.strongest) * heard)
            terms["second_look"] = Term(
                signals.second_look(crowd, mass, cases, unpanelled, parameters), weight
            )

    few = crowd.everyone.sum(axis=0) < parameters.fewest_voices
    withheld = (few & np.isnan(evidence.labels)) | evidence.chatter
    scale = _restraint(_total(terms), np.where(withheld, parameters.lean, logit(parameters.labelled)))
    terms = {name: term._replace(weight=term.weight * scale) for name, term in terms.items()}
    return Estimate(crowd, terms, withheld, record, state | lessons.state(), found)


def _total(terms: Mapping[str, Term]) -> Floats:
    odds: Floats = np.sum([term.odds for term in terms.values()], axis=0)
    return odds


def _restraint(odds: Floats, most: Floats) -> Floats:
    """The factor that levels `odds` off at `most`."""
    size = np.abs(odds) / most
    return np.divide(np.tanh(size), size, out=np.ones(len(size)), where=size > 0)


def _hear_disputes(
    evidence: Evidence, crowd: Crowd, earlier: Earlier, parameters: Parameters
) -> tuple[Floats, float, State]:
    """Each assertion's log-odds, how many expired ones the crowd settled, and what to remember."""
    heard, checkable = disputes.voices(crowd.everyone, parameters), ~evidence.chatter
    telling = (heard.sum(axis=0) >= 1) & checkable
    memory = Memory("crowds", _CROWD, parameters.remembered, earlier, evidence.assertion_ids, telling)
    rows, expired = (
        np.empty(np.count_nonzero(telling), _CROWD),
        memory.recalled["voices"].T.astype(np.float64),
    )
    rows["voices"] = heard.T[telling]
    crowds = np.concatenate([expired, rows["voices"].T], axis=1)
    if not crowds[0].any():
        return np.zeros(len(telling)), 0, memory.with_rows(rows)
    habits = disputes.learn(crowds, parameters)
    settled = records.count_settled(disputes.judge(expired, habits, parameters), parameters)
    return disputes.disputed(crowd, checkable, habits, parameters), settled, memory.with_rows(rows)


def _consult_panel(
    evidence: Evidence, crowd: Crowd, earlier: Earlier, options: Options, parameters: Parameters
) -> panel.Panel | None:
    start = np.full(crowd.shape[1], np.nan)
    if "belief" in earlier:
        start = carried_over(earlier["ids"], earlier["belief"], evidence.assertion_ids, np.nan)
    return panel.consult(evidence, crowd, start, options, parameters)
