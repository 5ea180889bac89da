"""Stopping on request."""

import os
import signal
import threading

_STDERR = 2


def stop_requests() -> threading.Event:
    """An event that SIGTERM, Ctrl-C or a hangup sets. A second SIGTERM or Ctrl-C ends the process at once."""
    stop, on_terminal = threading.Event(), os.isatty(_STDERR)

    def request(number: int, _: object) -> None:
        if number != signal.SIGHUP:  # A closing terminal and its shell each send one.
            signal.signal(number, signal.SIG_DFL)
        if on_terminal and not os.isatty(_STDERR):  # It has gone, and writing to it would end the drain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), _STDERR)
        # Not from the handler itself, which may have interrupted code that holds the event's lock.
        threading.Thread(target=stop.set).start()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, request)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
        signal.signal(signal.SIGHUP, request)
    return stop
