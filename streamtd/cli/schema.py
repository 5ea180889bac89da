"""`streamtd schema`."""

import json
from argparse import Namespace

from pydantic import TypeAdapter

from streamtd.events.labels import Label
from streamtd.events.own import event_schema
from streamtd.settings import Settings
from streamtd.verdicts.model import Verdict


def run(arguments: Namespace, settings: Settings) -> None:
    schemas = {
        "event": event_schema(),
        "label": Label.model_json_schema(),
        "verdict": TypeAdapter(Verdict).json_schema(),
    }
    print(json.dumps(schemas[arguments.name] if arguments.name else schemas, indent=2, ensure_ascii=False))
