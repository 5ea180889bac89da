"""`streamtd demo`."""

import os
import signal
import sys
from argparse import Namespace

from streamtd.settings import Settings


def run(arguments: Namespace, settings: Settings) -> None:
    # The compiler can't be interrupted cleanly, and until it is done there is nothing to clear away.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: os._exit(0))
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    print("streamtd demo. The data is simulated: every post and account is invented.")

    from streamtd.cli.demo_run import run_demo  # Only now, as it takes a moment to load.

    run_demo(arguments.seconds, settings)
