"""`streamtd dead-letters`."""

import json
import logging
from argparse import Namespace

from streamtd.backends.broker.letters import DEAD_LETTER_HEADERS
from streamtd.backends.broker.records import Record, header
from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.replaying import SENT, DeadLetters
from streamtd.settings import Settings

log = logging.getLogger(__name__)


def run(arguments: Namespace, settings: Settings) -> None:
    clients, reason = Clients(settings.kafka), arguments.reason or ""
    group = f"{settings.kafka.group_id}.dead-letters"
    with clients.errors_explained(), clients.consumer(group_id=group) as marks:
        letters = DeadLetters(clients, settings, marks)
        if arguments.action == "list":
            for letter in letters.waiting(reason):
                print(json.dumps(_listing(letter)))
        else:
            for fate, count in letters.replay(reason).items():
                log.log(logging.INFO if fate == SENT else logging.WARNING, "%d dead letters %s", count, fate)


def _listing(letter: Record) -> dict[str, object]:
    facts = {name: header(letter, name) for name in (*DEAD_LETTER_HEADERS, "scope")}
    value = (letter.value or b"").decode(errors="backslashreplace")
    return {"offset": letter.offset, **{name: fact for name, fact in facts.items() if fact}, "value": value}
