"""Logs go to stderr: plain on a terminal, JSON lines otherwise."""

import json
import logging
import sys

from streamtd.core.text import printable
from streamtd.core.times import iso_time


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": iso_time(int(record.created * 1000)),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        if not sys.stderr.isatty():
            return json.dumps(entry)
        line = f"{entry['time'][11:19]} {entry['level']}: {entry['message']}"
        return "\n".join(map(printable, [line, *entry.get("exception", "").splitlines()]))


class _Stderr(logging.Handler):
    """Looks up `sys.stderr` each time, since a live display stands in for it while it is up."""

    def emit(self, record: logging.LogRecord) -> None:
        sys.stderr.write(self.format(record) + "\n")


def set_up_logging(level: str) -> None:
    handler = _Stderr()
    handler.setFormatter(_Formatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("streamtd").setLevel(level.upper())
    if not sys.stderr.isatty():  # Its notice is for someone who is waiting.
        logging.getLogger("streamtd.core.compiled").setLevel(logging.WARNING)
    # kafka-python logs every retry, and at its own debug level every payload. We report what persists.
    logging.getLogger("kafka").setLevel(logging.WARNING if level == "debug" else logging.CRITICAL + 1)
