"""`streamtd label`."""

import logging
from argparse import Namespace

from pydantic import ValidationError

from streamtd.backends.files import read_labels
from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.sending import Outgoing, send_all
from streamtd.backends.kafka.topics import ensure_topics
from streamtd.core.errors import UserError, first_problem
from streamtd.events.columns import DEFAULT_SCOPE
from streamtd.events.labels import TARGETS, Label
from streamtd.settings import Settings

log = logging.getLogger(__name__)


def run(arguments: Namespace, settings: Settings) -> None:
    labels, clients = _labels(arguments), Clients(settings.kafka)
    with clients.errors_explained():
        topic = ensure_topics(clients, settings, ["labels"])["labels"]
        with clients.producer() as producer:
            send_all(producer, (Outgoing(topic.name, label.encode(), label.key()) for label in labels))
    log.info("sent %d labels to %s", len(labels), topic.name)


def _labels(arguments: Namespace) -> list[Label]:
    target = {name: value for name in TARGETS if (value := getattr(arguments, name)) is not None}
    if target:
        value = None if arguments.value.lower() == "withdraw" else arguments.value
        try:
            return [Label.model_validate(target | {"label": value, "scope": arguments.scope})]
        except ValidationError as error:
            raise UserError(first_problem(error)) from None
    if arguments.value.lower() in ("true", "false", "withdraw"):
        raise UserError("say what to label, with --post, --assertion or --source")
    scope = {"scope": arguments.scope or DEFAULT_SCOPE}
    return [
        label if "scope" in label.model_fields_set else label.model_copy(update=scope)
        for label in read_labels(arguments.value)
    ]
