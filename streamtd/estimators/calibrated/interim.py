"""Between full fits: the assertions that changed, judged by what the last full fit learned."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamtd.estimators.alignment import NEW, taken
from streamtd.estimators.calibrated import disputes, records, signals, terms
from streamtd.estimators.calibrated.crowd import Crowd, gather, known_sources
from streamtd.estimators.calibrated.model import Basis
from streamtd.estimators.calibrated.signals import at_face_value
from streamtd.estimators.model import Evidence, Floats, Result

Positions = NDArray[np.signedinteger[Any]]


def update(evidence: Evidence, last: Result, sources: Positions, assertions: Positions) -> Result:
    """Hear the disputes and own labels of a few assertions again, and carry their other terms over.

    `evidence` holds all the reports on those assertions, and the cost is in proportion to it alone. `last` is
    the result of a full fit. `sources` and `assertions` give each one's position in that fit's evidence, or NEW.

    Nothing is learned: the result has the `state` of `last`, no reliabilities and no `basis` of its own.
    """
    basis = last.basis
    if not isinstance(basis, Basis):
        raise ValueError("an interim update needs the result of a full fit that has a basis")
    if (len(sources), len(assertions)) != evidence.shape:
        raise ValueError("an interim update needs a position for each source and each assertion")
    parameters, new = basis.parameters, assertions == NEW

    # The full fit saw the history of its own sources. Here that may take in assertions that it held.
    known = known_sources(evidence, by_history=sources == NEW)
    crowd = gather(evidence, known, taken(basis.sightings, sources, 0))
    disputed = np.zeros(len(assertions))
    if basis.habits is not None:
        usual = taken(basis.usual_strangers.beside_each, assertions, basis.usual_strangers.overall)
        disputed = disputes.disputed(disputes.hear(crowd, parameters), usual, basis.habits, parameters)

    afresh = _terms_of_unknown(crowd, disputed, basis)
    parts, undone = terms.by_part(afresh, len(assertions)), taken(basis.restraint, assertions, 1)
    for name, values in parts.items():
        values[~new] = last.parts[name][assertions[~new]] / undone[~new]
    parts["disputes"] = taken(basis.dispute_weight, assertions, afresh["disputes"].weight) * disputed

    withheld = terms.withheld(evidence, crowd, parameters)
    restraint = terms.restraint(np.sum(list(parts.values()), axis=0), withheld, parameters)
    restrained = {name: restraint * values for name, values in parts.items()}
    probability, parts = terms.with_labels(restrained, evidence.labels, parameters)
    record = records.settled(disputed * ~evidence.chatter, evidence.labels)
    return Result(probability, np.zeros(0), 0, True, last.algorithm, last.state, parts, withheld, record)


def _terms_of_unknown(crowd: Crowd, disputed: Floats, basis: Basis) -> dict[str, terms.Term]:
    """What the full fit would have made of these assertions, with no known source and no like wording."""
    parameters = basis.parameters
    nothing = at_face_value({"sources": np.zeros(len(disputed))}, parameters)
    present = dict.fromkeys(basis.weights.names, nothing) | signals.described(crowd, 1, parameters)
    present["disputes"] = at_face_value({"disputes": disputed}, parameters)
    return terms.weighted(present, basis.weights)
