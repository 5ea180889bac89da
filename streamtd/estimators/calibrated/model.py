"""The model's steps in order. The equations are numbered as in docs/model.md."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from streamtd.estimators.calibrated import disputes, panel, records, signals
from streamtd.estimators.calibrated.crowd import Crowd, Flags, gather, known_sources
from streamtd.estimators.calibrated.examples import Examples
from streamtd.estimators.calibrated.memory import Earlier, Memory, State
from streamtd.estimators.calibrated.parameters import Parameters
from streamtd.estimators.calibrated.signals import at_face_value
from streamtd.estimators.calibrated.terms import Term, restraint, total, weighted, withheld
from streamtd.estimators.calibrated.weights import Weights
from streamtd.estimators.model import Evidence, Floats, Options

_CROWD = np.dtype([("voices", "<f4", (2,))])


class Basis(NamedTuple):
    """What an interim update needs of a full fit: a byte for each source, and three figures for each assertion."""

    parameters: Parameters
    habits: disputes.Habits | None  # None if nobody has disputed anything.
    weights: Weights
    sightings: NDArray[np.uint8]  # Of each source, which tell the regulars.
    usual_strangers: disputes.UsualStrangers
    dispute_weight: Floats  # Before the restraint.
    restraint: Floats


class Estimate(NamedTuple):
    crowd: Crowd
    terms: dict[str, Term]  # Their odds add up to each assertion's, before its own label.
    withheld: Flags
    record: Floats
    state: State
    panel: panel.Panel | None
    basis: Basis | None


def estimate(
    evidence: Evidence,
    earlier: Earlier,
    options: Options,
    parameters: Parameters,
    without: Collection[str] = (),
) -> Estimate:
    """`without` names signals to leave out, to see what each adds."""
    past, checkable = evidence.past, ~evidence.chatter
    crowd, examples = gather(evidence, known_sources(evidence)), Examples(evidence, earlier, parameters)

    # Equations 1 to 4: what the crowd says by itself.
    hearing = disputes.hear(crowd, parameters)
    habits, expired, state = _learn_habits(evidence, hearing.voices, earlier, parameters)
    usual, disputed = disputes.usual_strangers(hearing, checkable), np.zeros(len(checkable))
    if habits is not None:
        disputed = disputes.disputed(hearing, usual.beside_each, habits, parameters)
    found = None if "panel" in without else panel.consult(evidence, crowd, options, parameters)
    voting, outside_panel = (found.votes, 1 - found.votes - found.claims) if found else (0, 1)
    disputed *= (1 - voting) * ("disputes" not in without)
    present = {"disputes": at_face_value({"disputes": disputed}, parameters)}
    if found:
        present["panel"] = signals.of_panel(found, parameters)
    by_crowd = np.sum([signal.values for signal in present.values()], axis=0) * checkable

    # Equation 5. Trust is left out of the record that it grows from, or a reputation would feed on itself.
    record = records.settled(by_crowd, evidence.labels)
    settled_by_crowd = expired + records.count_settled(disputed * checkable, parameters)
    cases = expired + records.count_settled(by_crowd, parameters) + len(examples.labels)
    if record.any() or past.any():
        by_link = records.votes(crowd, record, past.take(crowd.positions, axis=0), cases, parameters)
        present |= signals.trust(crowd, by_link, cases, settled_by_crowd, outside_panel, parameters)
    if evidence.source_labels is not None:
        values, by_link = records.by_source_labels(crowd, evidence.source_labels[crowd.positions], parameters)
        present["source_labels"] = at_face_value({"sources": values}, parameters, by_link)
    present |= signals.described(crowd, outside_panel, parameters) | {"wording": examples.wording()}
    present = {name: signal for name, signal in present.items() if name not in without}

    # Equations 7 and 8: the weights, and a second look at sources once labels have had their say.
    weights = examples.fit_weights(present, options)
    terms = weighted(present, weights)
    taught = sum(move for name, move in zip(present, weights.moves, strict=True) if name in signals.TRUST)
    if taught > 0 and "second_look" not in without:
        belief = evidence.as_labelled(expit(total(terms)))
        mass = np.column_stack([belief, 1 - belief]) * checkable[:, None]
        heard = len(examples.labels) / (len(examples.labels) + parameters.half_earned)
        weight = np.full(len(belief), parameters.second_look * min(taught, parameters.strongest) * heard)
        terms["second_look"] = Term(
            signals.second_look(crowd, mass, cases, outside_panel, parameters), weight
        )

    no_verdict = withheld(evidence, crowd, parameters)
    scale, basis = restraint(total(terms), no_verdict, parameters), None
    if not found and not without:  # In a panel, every report bears on every assertion.
        dispute_weight = terms["disputes"].weight.copy()  # A view would keep every signal's weights.
        basis = Basis(parameters, habits, weights, crowd.sightings, usual, dispute_weight, scale)
    terms = {name: term._replace(weight=term.weight * scale) for name, term in terms.items()}
    return Estimate(crowd, terms, no_verdict, record, state | examples.state(), found, basis)


def _learn_habits(
    evidence: Evidence, heard: Floats, earlier: Earlier, parameters: Parameters
) -> tuple[disputes.Habits | None, float, State]:
    """The scope's habits, how many expired assertions the crowd settled, and what to remember."""
    telling = (heard.sum(axis=0) >= 1) & ~evidence.chatter
    memory = Memory("crowds", _CROWD, parameters.remembered, earlier, evidence.assertion_ids, telling)
    rows, expired = (
        np.empty(np.count_nonzero(telling), _CROWD),
        memory.recalled["voices"].T.astype(np.float64),
    )
    rows["voices"] = heard.T[telling]
    crowds = np.concatenate([expired, rows["voices"].T], axis=1)
    if not crowds[0].any():
        return None, 0, memory.with_rows(rows)
    habits = disputes.learn(crowds, parameters)
    settled = records.count_settled(disputes.judge(expired, habits, parameters), parameters)
    return habits, settled, memory.with_rows(rows)
