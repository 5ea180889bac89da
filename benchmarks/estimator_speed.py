"""The EM kernel beside its floor and beside Crowd-Kit, on twitter15 as one window."""

import warnings
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.timing import Row, medians
from streamtd import estimate
from streamtd.backends.files.input import FileInput
from streamtd.backends.toolkit import Toolkit
from streamtd.estimators.fitting import fit
from streamtd.estimators.model import Evidence
from streamtd.estimators.options import Options
from streamtd.pipeline.round import exposure_in
from streamtd.pipeline.whole import WholeInput
from streamtd.settings import EstimationSettings, Settings

_STEPS = 20


def measure(data: Path) -> list[Row]:
    toolkit = Toolkit(Settings(estimation=EstimationSettings(algorithm="pem-multif")))
    whole = WholeInput(toolkit.new_scope, 1)
    for batch in FileInput(toolkit).batches([str(data / "twitter15" / "events.jsonl.gz")]):
        whole.add(batch)
    [round_] = whole.score().values()
    (plain, _), (social, sources) = map(round_.evidence, ("em-regular", "pem-multif"))
    return [
        _iteration("em-regular", plain),
        _iteration("pem-multif", social, exposure_in(round_.snapshot).matrix(sources)),
        _whole_fit(plain),
    ]


def _claims(evidence: Evidence) -> sparse.csr_array:
    source, assertion = evidence.claims()
    return sparse.csr_array((np.ones(len(source)), (source, assertion)), evidence.shape)


def _iteration(name: str, evidence: Evidence, exposed: sparse.csr_array | None = None) -> Row:
    """The difference between a long fit and a short one leaves out what both spend on setting up."""
    matrix = _claims(evidence) if exposed is None else _claims(evidence) + exposed
    transposed, of_sources, of_assertions = matrix.T, *map(np.ones, matrix.shape)

    def products() -> None:
        for _ in range(_STEPS):
            matrix @ of_assertions
            transposed @ of_sources

    short, long, floor = medians(
        lambda: fit(name, evidence, Options(max_iterations=1, tolerance=0)),
        lambda: fit(name, evidence, Options(max_iterations=1 + _STEPS, tolerance=0)),
        products,
        runs=15,
    )
    ours, floor = (long - short) / _STEPS, floor / _STEPS
    return (
        f"One {name} iteration, {matrix.nnz:,} non-zeros",
        f"{ours * 1000:.2f} ms",
        f"a sparse product each way: {floor * 1000:.2f} ms",
        f"{ours / floor:.2f}× its time",
    )


def _whole_fit(evidence: Evidence) -> Row:
    import pandas as pd
    from crowdkit.aggregation import DawidSkene

    sc = _claims(evidence)
    source, assertion = evidence.claims()
    # Dawid-Skene has no notion of silence, so it gets one label per claim, of either class.
    labels = np.random.default_rng(0).integers(2, size=len(source))
    frame = pd.DataFrame({"task": assertion, "worker": source, "label": labels})
    with warnings.catch_warnings(action="ignore"):
        ours, peer = medians(
            lambda: estimate(sc, algorithm="em-regular", max_iterations=10, tolerance=0),
            lambda: DawidSkene(n_iter=10, tol=-np.inf).fit(frame),
            runs=7,
        )
    return (
        f"A whole 10-iteration em-regular fit, {sc.nnz:,} claims",
        f"{ours * 1000:.1f} ms",
        f"Crowd-Kit's Dawid-Skene: {peer * 1000:.0f} ms",
        f"{peer / ours:.1f}× as fast",
    )
