"""`streamtd label`."""

import logging
from argparse import Namespace

import numpy as np
from pydantic import ValidationError

from streamtd.backends.files import read_labels
from streamtd.backends.redis.stored_scopes import stored_scopes
from streamtd.backends.scope_names import scopes_with_posts
from streamtd.cli.sending import send
from streamtd.core.errors import UserError, first_problem
from streamtd.events.columns import DEFAULT_SCOPE
from streamtd.events.decoder import Decoder
from streamtd.events.labels import TARGETS, Label
from streamtd.settings import Settings
from streamtd.window.labels import VALUE

log = logging.getLogger(__name__)


def run(arguments: Namespace, settings: Settings) -> None:
    labels = _labels(arguments)
    topic = send(settings, "labels", ((label.encode(), label.key()) for label in labels))
    log.info("sent %d labels to %s", len(labels), topic)
    try:
        warn_of_missing_targets([label for label in labels if label.label is not None], settings)
    except UserError as error:  # Whoever labels need not be able to reach the state.
        log.debug("can't tell whether the labels' targets are known: %s", error)


def warn_of_missing_targets(labels: list[Label], settings: Settings) -> None:
    decoded = Decoder(settings.limits).decode_labels([label.encode() for label in labels])
    with stored_scopes(settings) as stored:
        known = scopes_with_posts(stored)
        for name, events in decoded.scopes.items():
            if name not in known:
                others = ", ".join(known[:10]) or "none"
                log.warning(
                    "scope %s has no posts, so its labels will wait; those that have: %s", name, others
                )
                continue
            lookup, kinds = stored.load(name).window.lookup, events.rows["flags"] & ~np.uint8(VALUE)
            for kind in np.unique(kinds).tolist():
                missing = np.flatnonzero((kinds == kind) & lookup.lacks_targets(kind, events.rows["id"]))
                if len(missing):
                    log.warning(
                        "labels in scope %s will wait, %d in all; for %s, %s",
                        *(name, len(missing), events.ids[missing[0]], lookup.why_waiting(kind)),
                    )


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
