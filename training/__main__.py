"""Rebuild streamtd/assertions/weights.npz: python -m training --data PATH

PATH holds `claims/disasters.csv`, `rumoureval/`, `covid/` and `pheme/`. Run it again after a change to the
English lists or to the features. `python -m training.validation` measures what it gives.
"""

import argparse
from pathlib import Path

import numpy as np

from streamtd.backends.languages import WEIGHTS
from training.models import Corpora, train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    models = train(Corpora.read(parser.parse_args().data))
    claim, stance = (weights.astype(np.float16) for weights in (models.claim, models.stance))
    np.savez_compressed(str(WEIGHTS), claim=claim, stance=stance, english=models.english)


if __name__ == "__main__":
    main()
