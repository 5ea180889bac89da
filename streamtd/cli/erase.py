"""`streamtd erase`."""

import logging
from argparse import Namespace

from streamtd.backends.redis.stored_scopes import stored_scopes
from streamtd.backends.scope_names import scopes_with_posts
from streamtd.cli.sending import send
from streamtd.core.errors import UserError
from streamtd.core.json import to_json
from streamtd.events.columns import DEFAULT_SCOPE
from streamtd.events.decoder import Decoder
from streamtd.events.lenient import mend
from streamtd.settings import Settings

log = logging.getLogger(__name__)


def run(arguments: Namespace, settings: Settings) -> None:
    scopes = arguments.scope or _every_scope(settings)
    records = [mend({"type": "erase", "author": arguments.author, "scope": scope}) for scope in scopes]
    if rejected := Decoder(settings.limits).decode(records).rejected:
        raise UserError(rejected[0][1])
    topic = send(settings, "input", ((record, None) for record in records))
    log.info("sent the erasure to %s, for the scopes %s", topic, to_json(scopes[:20]).decode())


def _every_scope(settings: Settings) -> list[str]:
    try:
        with stored_scopes(settings) as stored:
            return scopes_with_posts(stored) or [DEFAULT_SCOPE]
    except UserError as error:
        log.warning(
            "can't list the scopes, so only %s is erased; name others with --scope (%s)", DEFAULT_SCOPE, error
        )
        return [DEFAULT_SCOPE]
