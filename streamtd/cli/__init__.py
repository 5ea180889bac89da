"""The commands. Each is a module with a `run`, imported only when it is the one asked for."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from streamtd.cli.arguments import build_parser


def run_and_exit() -> NoReturn:
    """Everything is closed by now. Python's own exit would wait for fits whose results nobody will read."""
    status = main()
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    # The products here are too small to share out, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A batch is tens of thousands of short-lived objects with no cycles, which the collector need not walk.
    gc.set_threshold(500_000, 5, 5)

    from streamtd.backends.config import load_settings
    from streamtd.cli.logs import set_up_logging
    from streamtd.core.errors import UserError
    from streamtd.core.text import printable

    try:
        # A flag whose destination has a dot in it is that setting.
        flags = {name: value for name, value in vars(arguments).items() if "." in name}
        settings = load_settings(arguments.config, flags)
        set_up_logging(settings.log.level)
        import_module(f"streamtd.cli.{arguments.command.replace('-', '_')}").run(arguments, settings)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader has seen enough, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (UserError, OSError) as error:
        about_a_file = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}"
        print(f"streamtd: {printable(about_a_file or str(error))}", file=sys.stderr)
        return 1
    return 0
