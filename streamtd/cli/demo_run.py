"""The demo itself: the real daemon and the page, on a simulated stream in real time."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import partial
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import orjson
from pydantic import ValidationError

from streamtd.backends.files import Chunk
from streamtd.backends.redis.stored_scopes import stored_scopes
from streamtd.backends.toolkit import Toolkit
from streamtd.cli.board import live_board
from streamtd.cli.signals import stop_requests
from streamtd.core.errors import UserError
from streamtd.core.keys import keys_of
from streamtd.core.text import printable
from streamtd.daemon.standalone import standalone
from streamtd.daemon.warm_up import warm_up
from streamtd.evaluation.metrics import Outcomes, always_true, measure
from streamtd.evaluation.simulator import Simulation, simulate
from streamtd.events.labels import Label
from streamtd.pipeline.scope import Scope
from streamtd.settings import EstimationSettings, Settings, StateSettings
from streamtd.verdicts.model import Update
from streamtd.web.site import serving_page
from streamtd.window.settings import WindowSettings

_RATE = 200  # Events a second.
_EVENTS_AT_ONCE = 40
_STORIES_PER_FACT_CHECK = 10
_PAPER_ESTIMATORS = ("em-multif", "pem-multif", "cem-multif")
_WINDOW = timedelta(minutes=2)  # A simulated story is over within seconds.

Show = Callable[[dict[str, Any]], None]


def run_demo(seconds: float, user: Settings) -> None:
    try:
        simulation = Simulation(events=max(1, round(seconds * _RATE)), rate=_RATE)
    except (ValidationError, OverflowError):
        raise UserError("--seconds is more than the simulator can fill") from None
    # Of the user's settings only the addresses are taken, so no state of theirs can be touched.
    settings = Settings(
        window=WindowSettings(length=_WINDOW),
        estimation=EstimationSettings(compare=_PAPER_ESTIMATORS),
        http=user.http,
        ui=user.ui,
    )
    logging.getLogger("streamtd.core.compiled").setLevel(logging.INFO)
    logging.getLogger("streamtd.daemon.waiting_labels").setLevel(logging.ERROR)  # Here they all come early.
    warm_up(Toolkit(settings), scores=True)

    checked = next(simulate(simulation)).answers[::_STORIES_PER_FACT_CHECK]
    labels = [Label(post_id=post, label=true) for post, true in checked]
    print(f"Stories that come with a simulated fact-check, to learn from: {len(labels)}.")

    stop = stop_requests()
    answers: dict[str, bool] = {}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="streamtd-demo-")))
        settings = settings.model_copy(update={"state": StateSettings(dir=folder)})

        def emit(updates: list[Update]) -> None:
            for update in updates:
                show(orjson.loads(update.line))

        replay, metrics = stack.enter_context(standalone(settings, True, emit))
        addresses = f"Page: {_serve_page(stack, settings)}   Metrics: {metrics}"
        with _display(f"{seconds:g} seconds of simulated data. Ctrl-C stops it.\n{addresses}") as show:
            replay.run("simulation", partial(_paced, simulation, answers, stop), True, labels, stop)
        if not stop.is_set():
            with stored_scopes(settings) as stored:
                print(*_comparison(stored.load(None), answers), sep="\n")


def _serve_page(stack: ExitStack, settings: Settings) -> str:
    try:
        return stack.enter_context(serving_page(settings, simulated=True))
    except UserError:
        if "port" in settings.ui.model_fields_set:
            raise
        anywhere = settings.model_copy(update={"ui": settings.ui.model_copy(update={"port": 0})})
        return stack.enter_context(serving_page(anywhere, simulated=True))


def _paced(simulation: Simulation, answers: dict[str, bool], stop: threading.Event) -> Iterator[Chunk]:
    """Each event no sooner than it happens. Fills in `answers` on the way."""
    started, sent = time.monotonic(), 0
    for block in simulate(simulation):
        answers.update(block.answers)
        for first in range(0, len(block.records), _EVENTS_AT_ONCE):
            records = block.records[first : first + _EVENTS_AT_ONCE]
            lines = range(sent + 1, sent + 1 + len(records))
            sent += len(records)
            if stop.wait(started + sent / simulation.rate - time.monotonic()):
                return
            yield Chunk(records, lines, None)


@contextmanager
def _display(heading: str) -> Iterator[Show]:
    """A live table on a terminal. Otherwise a line for each new assertion and each change of verdict."""
    if sys.stdout.isatty():
        with live_board(heading) as board:
            yield board.update
        return
    print(heading, end="\n\n")
    last: dict[str, str] = {}

    def show(verdict: dict[str, Any]) -> None:
        if verdict["status"] == "active" and last.get(verdict["assertion_id"]) != verdict["verdict"]:
            last[verdict["assertion_id"]] = verdict["verdict"]
            counts = f"{verdict['sources']:>4} for {verdict['disputing_sources']:>3} against"
            text = printable(verdict["text"])
            print(f"{verdict['verdict']:<12}  P(true) {verdict['probability']:.2f}  {counts}  {text}")

    yield show


def _comparison(scope: Scope, answers: dict[str, bool]) -> Iterator[str]:
    keys = scope.window.lookup.placements(keys_of(list(answers))).assertions.tolist()
    verdicts = [verdict or {} for verdict in scope.ledger.last_published(keys)]
    unchecked = [not verdict.get("labelled") for verdict in verdicts]
    verdicts = list(compress(verdicts, unchecked))
    if not verdicts:
        yield "\nThe stream was too short to hold a story to compare with its answer."
        return
    truth = np.array(list(compress(answers.values(), unchecked)), np.bool_)
    decided = np.array(
        [verdict.get("verdict", "unverified") != "unverified" for verdict in verdicts], np.bool_
    )
    outcomes = {
        name: Outcomes(truth, np.array([v.get("scores", {}).get(name, 0.5) for v in verdicts]), decided)
        for name in scope.settings.estimation.algorithms
    }
    headline = outcomes[scope.settings.estimation.algorithm]
    right, wrong = (int((decided & side).sum()) for side in (headline.right, ~headline.right))
    yield f"\nAgainst the simulation's answers, for the {len(truth)} stories with no fact-check:"
    yield f"{right} verdicts right, {wrong} wrong, {len(truth) - right - wrong} left unverified."
    yield f"\n  {'cut at P = 0.5':<18} accuracy  Brier (lower is better)"
    for name, outcome in (outcomes | {"always true": always_true(headline)}).items():
        metrics = measure(outcome)
        yield f"  {name:<18} {metrics.accuracy:>8.0%}  {metrics.brier:.3f}"
    yield "\nThese figures are for simulated data, and say little about real posts."
