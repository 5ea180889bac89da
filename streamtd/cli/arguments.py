"""Every command's flags. Imports nothing heavy, so `--help` answers at once."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import NoReturn

from streamtd import __version__
from streamtd.cli import arguments_research

_ROLES = ("all", "ingest", "score")
_VERDICTS = ("likely_true", "likely_false", "unverified")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def _positive(text: str) -> float:
    try:
        if 0 < float(text) < float("inf"):
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError("expected a number above 0")


def build_parser() -> ArgumentParser:
    parser = _Parser(prog="streamtd", description="Estimates which claims in a stream of posts are true.")
    parser.add_argument("--version", action="version", version=f"streamtd {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.add_argument("--config", metavar="FILE", help="settings, as YAML")
        return subparser

    _scoring(command)
    _topics(command)
    _stored_state(command)
    arguments_research.declare(command)
    check = command("check", "Check that `run` would work: settings, Kafka, Redis, the port and the folder.")
    check.add_argument("--role", choices=_ROLES, default="all", help="the half to check for")
    _state_dir(check)
    command("schema", "Print the JSON Schema of events, labels and verdicts.").add_argument(
        "name", nargs="?", choices=("event", "label", "verdict"), help="only this one"
    )
    return parser


def _algorithm(parser: ArgumentParser) -> None:
    parser.add_argument("--algorithm", dest="estimation.algorithm", metavar="NAME", help="the estimator")


def _state_dir(parser: ArgumentParser, explanation: str = "the folder of the embedded Redis") -> None:
    parser.add_argument("--state-dir", dest="state.dir", metavar="DIR", help=explanation)


def _scoring(command: Callable[[str, str], ArgumentParser]) -> None:
    run = command("run", "Run the daemon: Kafka in, Kafka out; or a file in, stdout out.")
    source = run.add_mutually_exclusive_group()
    source.add_argument("--role", choices=_ROLES, default="all", help="the half to run")
    source.add_argument("--input", metavar="FILE", help="read this file, or - for stdin, instead of Kafka")
    run.add_argument("--labels", metavar="FILE", help="with --input: fact-checks, as CSV")
    _state_dir(run, "the folder of the embedded Redis; with --input, nothing is kept without it")
    _algorithm(run)

    score = command("score", "Score files as one window, and print each assertion's verdict.")
    score.add_argument("files", nargs="+", metavar="FILE", help="events; - is stdin")
    _algorithm(score)
    score.add_argument("--labels", metavar="FILE", help="fact-checks, as CSV")
    score.add_argument("--posts", metavar="OUT", help="write each post's assertion, stance and claim, as CSV")
    score.add_argument("--sources", metavar="OUT", help="write each source's reliability, as CSV")

    demo = command("demo", "Run the daemon and the page on a simulated stream.")
    demo.add_argument("--seconds", type=_positive, default=90, help="how long the stream lasts (default 90)")


def _topics(command: Callable[[str, str], ArgumentParser]) -> None:
    feed = command("feed", "Send files of events to the input topic.")
    feed.add_argument("files", nargs="+", metavar="FILE", help="events; - is stdin")
    feed.add_argument("--speed", type=_positive, metavar="X", help="at X times their own pace, not flat out")
    feed.add_argument("--scope", help="put every event in this scope")

    watch = command("watch", "Follow the verdicts: a live table on a terminal, JSON lines otherwise.")
    watch.add_argument("--json", action="store_true", help="JSON lines, even on a terminal")
    watch.add_argument("--from-start", action="store_true", help="begin with all that the topic holds")
    watch.add_argument("--scope", action="append", help="only this scope; may be repeated")
    watch.add_argument(
        "--verdict", action="append", choices=_VERDICTS, help="only this verdict; may be repeated"
    )

    label = command("label", "Send a fact-check, or a file of them, to the labels topic.")
    target = label.add_mutually_exclusive_group()
    target.add_argument("--post", "--post-id", dest="post_id", metavar="ID", help="label this post")
    target.add_argument(
        "--assertion", "--assertion-id", dest="assertion_id", metavar="ID", help="or assertion"
    )
    target.add_argument("--source", metavar="ID", help="or source")
    label.add_argument(
        "value", metavar="true|false|withdraw|FILE", help="the label; with no target, a CSV file"
    )
    label.add_argument("--scope", help="the scope of labels that name none")

    erase = command("erase", "Have an account's posts stop counting, and its texts and its record removed.")
    erase.add_argument("author", metavar="AUTHOR", help="the account's id, as in its posts")
    erase.add_argument("--scope", action="append", help="only in this scope, not in all; may be repeated")

    dead = command("dead-letters", "List the records that were refused, or send them in again.")
    dead.add_argument("action", nargs="?", choices=("list", "replay"), default="list")
    dead.add_argument("--reason", metavar="TEXT", help="only those whose reason contains this")


def _stored_state(command: Callable[[str, str], ArgumentParser]) -> None:
    export = command("export", "Write a scope's matrices as scipy .npz files, with their ids.")
    export.add_argument("folder", nargs="?", help="where to write them (default: export)")
    export.add_argument("--out", metavar="FOLDER", help="the same")
    explain = command("explain", "Show why an assertion has its verdict, or how reliable a source is.")
    explain.add_argument("id", metavar="ID", help="an assertion, a post or a source")
    explain.add_argument("--json", action="store_true", help="print JSON")
    for parser in (export, explain):
        parser.add_argument("--scope", help="needed if there are several")
    waiting = command("waiting-labels", "List the labels whose target or scope is missing, as JSON lines.")
    waiting.add_argument("--scope", help="only this scope")
    ui = command("ui", "Serve a read-only live page of the assertions.")
    ui.add_argument("--host", dest="ui.host", metavar="HOST", help="where to listen (default 127.0.0.1)")
    ui.add_argument("--port", dest="ui.port", metavar="PORT", help="the port (default 9465)")
    for parser in (export, explain, waiting, ui):
        _state_dir(parser)
