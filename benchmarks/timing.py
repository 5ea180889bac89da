"""What the speed benchmarks share."""

import os
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

from streamtd.evaluation.simulator import Simulation, simulate
from tests.harness.deployment import STREAMTD, environment

Row = tuple[str, str, str, str]  # What, ours, the peer, and the ratio.


def medians(*jobs: Callable[[], object], runs: int) -> list[float]:
    """Seconds for each job. They take turns, so that they meet the same machine, and several runs follow
    one to warm up.
    """
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(runs + (runs > 1)):
        for job, taken in zip(jobs, times, strict=True):
            started = perf_counter()
            job()
            taken.append(perf_counter() - started)
    return [median(taken[-runs:]) for taken in times]


class Usage(NamedTuple):
    seconds: float
    peak_megabytes: float


def command(*arguments: object, settings: dict[str, object] | None = None) -> Usage:
    """Run streamtd to its end, start-up included."""
    started = perf_counter()
    words, quiet = [*STREAMTD, *map(str, arguments)], {"log.level": "error", "http.port": 0}
    process = subprocess.Popen(words, env=environment(quiet | (settings or {})), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return Usage(perf_counter() - started, usage.ru_maxrss / 1024)


def simulated(**settings: object) -> list[bytes]:
    return [record for block in simulate(Simulation.model_validate(settings)) for record in block.records]


def write(path: Path, records: Iterable[bytes]) -> Path:
    with path.open("wb") as file:
        file.writelines(record + b"\n" for record in records)
    return path
