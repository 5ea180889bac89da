"""`streamtd watch`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import orjson

from streamtd.backends.broker.verdicts import verdict_line
from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.reading import follow
from streamtd.backends.kafka.topics import ensure_topics
from streamtd.cli.signals import stop_requests
from streamtd.settings import Settings


def run(arguments: Namespace, settings: Settings) -> None:
    clients, stop = Clients(settings.kafka), stop_requests()

    def wanted(verdict: dict[str, Any]) -> bool:
        in_scope = not arguments.scope or verdict["scope"] in arguments.scope
        # A tombstone has no verdict, and whoever has the assertion needs to hear of it.
        return in_scope and (not arguments.verdict or verdict.get("verdict") in (None, *arguments.verdict))

    with clients.errors_explained():
        topic = ensure_topics(clients, settings, ["output"])["output"]

        def polls() -> Iterator[list[bytes]]:
            for records in follow(clients, topic, arguments.from_start):
                yield [verdict_line(record) for record in records]
                if stop.is_set():
                    return

        if arguments.json or not sys.stdout.isatty():
            filtered = arguments.scope or arguments.verdict
            for lines in polls():
                chosen = (line for line in lines if not filtered or wanted(orjson.loads(line)))
                sys.stdout.buffer.writelines(line + b"\n" for line in chosen)
                sys.stdout.buffer.flush()
        else:
            from streamtd.cli.board import live_board

            with live_board(topic.name) as board:
                for lines in polls():
                    for verdict in map(orjson.loads, lines):
                        board.update(verdict, wanted(verdict))
