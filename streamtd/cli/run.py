"""`streamtd run`."""

from argparse import Namespace

from streamtd.cli.signals import stop_requests
from streamtd.core.errors import UserError
from streamtd.settings import Settings


def run(arguments: Namespace, settings: Settings) -> None:
    stop = stop_requests()
    if arguments.input is not None:
        from streamtd.cli.run_input import run_input

        run_input(arguments, settings, stop)
    elif arguments.labels:
        raise UserError("--labels goes with --input; on Kafka, send them with `streamtd label`")
    else:
        from streamtd.daemon.service import serve

        serve(settings, arguments.role, stop)
