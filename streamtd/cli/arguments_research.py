"""The flags of `simulate` and `evaluate`."""

import os
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from contextlib import suppress


def declare(command: Callable[[str, str], ArgumentParser]) -> None:
    _simulate(command("simulate", "Write a seeded stream of simulated events, with its answers."))
    _evaluate(command("evaluate", "Compare estimators against known answers."))


def _simulate(parser: ArgumentParser) -> None:
    # Values are checked, and defaults filled in, by the `Simulation` field of the same name.
    parser.add_argument("--events", metavar="N", help="how many (default 10000); an attack adds its own")
    parser.add_argument("--seed", metavar="S", help="the same seed gives the same stream (default 0)")
    parser.add_argument("--out", metavar="FILE", default="-", help="write the events here, not to stdout")
    parser.add_argument(
        "--truth", metavar="FILE", default=os.devnull, help="write each story's answer, as CSV"
    )
    parser.add_argument("--accounts", metavar="N", help="in each scope (default: one per ten events)")
    parser.add_argument("--rate", metavar="R", help="events per second of event time (default 200)")
    parser.add_argument("--scopes", metavar="N", help="independent collections (default 1)")
    parser.add_argument(
        "--model", choices=("crowd", "paper"), help="cascades and replies (default), or EM-MultiF's own model"
    )
    parser.add_argument(
        "--attack",
        choices=("dressed", "paste", "pile-on"),
        help="dress false stories with links and images; have new accounts paste a false one; "
        "or have them call a true one fake",
    )
    parser.add_argument("--attack-share", metavar="SHARE", help="of all stories, to dress (default 0.1)")
    parser.add_argument("--attackers", metavar="N", help="new accounts that paste or pile on (default 200)")


def _evaluate(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="events; - is stdin")
    parser.add_argument("--truth", required=True, metavar="FILE", help="the answers, as CSV: post_id,label")
    parser.add_argument(
        "--algorithm",
        "--algorithms",
        dest="algorithms",
        action="extend",
        type=_listed,
        metavar="NAME,...",
        help="the estimators to compare (default: all)",
    )
    parser.add_argument(
        "--label-share", type=_share, default=0.0, metavar="SHARE", help="of the answers, to give as labels"
    )
    parser.add_argument(
        "--draws", type=_at_least(1), default=5, metavar="N", help="of labels, to average (5)"
    )
    parser.add_argument(
        "--seed", type=_at_least(0), default=0, metavar="S", help="of those draws (default 0)"
    )
    parser.add_argument(
        "--time-ordered", action="store_true", help="judge with only earlier posts and labels"
    )
    parser.add_argument("--steps", type=_at_least(1), default=10, metavar="N", help="of --time-ordered (10)")
    parser.add_argument(
        "--sweep",
        action="append",
        type=_sweep,
        default=[],
        metavar="OPTION=A,B,...",
        help="try each value, such as alpha=0.01,0.1 or lam=0.3,0.5; may be repeated",
    )
    parser.add_argument("--plots", metavar="DIR", help="write calibration.png and reactions.png here")
    parser.add_argument("--json", action="store_true", help="print a JSON line per row of the table")


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def _share(text: str) -> float:
    with suppress(ValueError):
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        if 0 <= share <= 1:
            return share
    raise ArgumentTypeError("expected a share from 0 to 1, such as 0.1")


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"expected a whole number from {least}")
        return int(text)

    return whole_number


def _sweep(text: str) -> tuple[str, list[str]]:
    option, _, values = text.partition("=")
    if not values:
        raise ArgumentTypeError("expected an option and its values, such as alpha=0.01,0.1")
    return "lam" if option == "lambda" else option.replace("-", "_"), _listed(values)
