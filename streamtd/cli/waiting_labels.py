"""`streamtd waiting-labels`."""

import sys
from argparse import Namespace

from streamtd.backends.redis.stored_scopes import stored_scopes
from streamtd.core.json import to_json
from streamtd.settings import Settings


def run(arguments: Namespace, settings: Settings) -> None:
    with stored_scopes(settings) as stored:
        for name in [arguments.scope] if arguments.scope else sorted(stored.names()):
            for label, reason in stored.load(name).window.lookup.waiting_labels():
                sys.stdout.buffer.write(to_json(label | {"scope": name, "reason": reason}) + b"\n")
