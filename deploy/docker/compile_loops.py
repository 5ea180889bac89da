"""Fill numba's cache with the loops of the pipeline and of every estimator."""

from streamtd.backends.config import load_settings
from streamtd.backends.toolkit import Toolkit
from streamtd.daemon.warm_up import warm_up
from streamtd.estimators.catalogue import ALGORITHMS
from streamtd.evaluation.simulator import Simulation, simulate
from streamtd.pipeline.intake import single_lane

toolkit = Toolkit(load_settings(flags={"estimation.compare": tuple(ALGORITHMS), "window.length": "5s"}))
warm_up(toolkit, scores=True)

# Some loops run only once assertions have expired, sources have records and fits start warm.
scope = toolkit.new_scope("default")


def score() -> None:
    scope.run_round("replay")


for block in simulate(Simulation(events=4000)):
    for batch in single_lane(toolkit.reader, toolkit.decoder.decode(block.records), 2**62):
        scope.add(batch, score, paced=True)
