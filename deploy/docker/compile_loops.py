"""Fill numba's cache with the loops of the pipeline and of every estimator."""

from streamtd.backends.config import load_settings
from streamtd.backends.toolkit import Toolkit
from streamtd.daemon.warm_up import warm_up
from streamtd.estimators.catalogue import ALGORITHMS

warm_up(Toolkit(load_settings(flags={"estimation.compare": tuple(ALGORITHMS)})), scores=True)
