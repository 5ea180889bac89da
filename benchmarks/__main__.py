"""Every speed figure beside its peer, as a Markdown table: python -m benchmarks [--data PATH] [PART...]"""

import argparse
import gc
import os
from importlib import import_module
from pathlib import Path

# Each has `measure(data)`, which leaves out the rows on real data if `data` is None.
PARTS = (
    "throughput",
    "files",
    "clustering_speed",
    "estimator_speed",
    "rounds",
    "panel",
    "followers",
    "latency",
    "memory",
    "idle",
    "commands",
)
NEED_DATA = ("clustering_speed", "estimator_speed", "memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data",
        type=lambda path: Path(path).resolve(),
        help="the folder of public data sets; see docs/performance.md",
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"only some of: {', '.join(PARTS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {unknown.pop()}")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    gc.set_threshold(500_000, 5, 5)  # As streamtd's commands have it, so peers and load generators do too.
    print("| What | streamtd | Beside | Ratio |\n|---|---|---|---|")
    for part in arguments.parts or PARTS:
        if arguments.data or part not in NEED_DATA:
            for row in import_module(f"benchmarks.{part}").measure(arguments.data):
                print(f"| {' | '.join(row)} |", flush=True)


main()
