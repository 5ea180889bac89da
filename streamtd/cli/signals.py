"""Stopping on request."""

import signal
import threading


def stop_requests() -> threading.Event:
    """An event that SIGTERM or Ctrl-C sets. A second signal ends the process at once."""
    stop = threading.Event()

    def request(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        # Not from the handler itself, which may have interrupted code that holds the event's lock.
        threading.Thread(target=stop.set).start()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, request)
    return stop
