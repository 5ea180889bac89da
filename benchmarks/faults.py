"""The long fault run: python -m benchmarks.faults [--kills 50] [--seed 1]"""

import argparse

from benchmarks.services import services
from tests.conftest import QUICK
from tests.harness.faults import Feeder, assert_nothing_lost, kill_at_random, simulated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    records = simulated(4000 * arguments.kills, scopes=8, seed=arguments.seed, rate=0.2)
    with services() as running, running.deployment(**QUICK) as deployment:
        workers = [deployment.start(role) for role in ("ingest", "ingest", "score", "score")]
        feeder = Feeder(deployment, records, shares=arguments.kills + 1)
        kill_at_random(deployment, workers, feeder, arguments.kills, arguments.seed)
        feeder.finish()
        assert_nothing_lost(deployment, records)
        print(
            f"{arguments.kills} kills, {len(records):,} events, {len(deployment.history()):,} verdict records:"
        )
        print(
            "every post counted once, verdicts and matrices equal a clean replay, and no revision repeated."
        )


if __name__ == "__main__":
    main()
