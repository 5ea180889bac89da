"""`calibrated-multif`: MultiF with priors, leave-one-out source trust and crowd doubt."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, betaln, expit, logit

from streamtd.core.marks import DENY, DEPENDENT, DOUBT, PASTED, STANCES, SUPPORT
from streamtd.estimators.model import Evidence, Floats, Options, Result


def labelled_record(label: bool) -> tuple[float, float]:
    """What a fact-check adds to the history of each of the assertion's supporters."""
    return (1.0, 0.0) if label else (0.0, 1.0)


def fit(evidence: Evidence, options: Options, warm_start: Result | None = None) -> Result:
    sources, assertions = evidence.shape
    marks = evidence.marks
    backs = (marks & (SUPPORT | DENY | DOUBT | PASTED)) == SUPPORT
    heard = np.bincount(evidence.assertion, marks & STANCES > 0, assertions)
    against = np.bincount(evidence.assertion, marks & (DENY | DOUBT) > 0, assertions)
    witnesses = np.bincount(evidence.assertion, backs & (marks & DEPENDENT == 0), assertions)
    rest = heard - against
    disputes = betaln(against + 1, rest + 30) - betaln(1, 30) - betaln(against + 2, rest + 10) + betaln(2, 10)
    disputes = 3 * np.tanh(disputes / 3) * (against.sum() > 0)
    labelled = ~np.isnan(evidence.labels)
    lean = np.where(labelled, 2 * evidence.labels - 1, np.tanh(disputes / 2))
    source, assertion = evidence.source[backs], evidence.assertion[backs]
    total, claims = np.bincount(source, lean[assertion], sources), np.bincount(source, minlength=sources)
    trust = np.bincount(assertion, (total[source] - lean[assertion]) / (claims[source] + 1), assertions)
    parts = {
        "sources": trust / np.sqrt(1 + heard),
        "corroboration": 0.3 * (1 - 1 / np.maximum(witnesses, 1)),
        "disputes": disputes,
    }
    odds = sum(parts.values(), np.zeros(assertions))
    parts["label"] = np.where(labelled, lean * logit(0.99) - odds, 0)
    record = np.column_stack([np.maximum(lean, 0), np.maximum(-lean, 0)])
    reliability = 0.5 + 0.5 * total / (claims + 2)
    thin = (heard < 3) & ~labelled
    return Result(
        expit(odds + parts["label"]), reliability, 1, True, "calibrated-multif", {}, parts, thin, record
    )


def source_weights(evidence: Evidence, result: Result, assertion: int) -> tuple[NDArray[np.int32], Floats]:
    """The sources behind an assertion's `sources` part, and the log-odds that each gave."""
    sources = evidence.source[(evidence.assertion == assertion) & (evidence.marks & SUPPORT > 0)]
    return sources, logit(result.reliability[sources]) / np.sqrt(1 + len(sources))


def reliability_interval(evidence: Evidence, result: Result, source: int) -> tuple[float, float]:
    """A 90% interval for P(true | this source claims it)."""
    strength = 2 + np.count_nonzero(evidence.source == source)
    mean = result.reliability[source]
    low, high = betaincinv(strength * mean, strength * (1 - mean), np.array([0.05, 0.95]))
    return float(low), float(high)
