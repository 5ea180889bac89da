"""`streamtd ui`."""

import logging
from argparse import Namespace

from streamtd.cli.signals import stop_requests
from streamtd.settings import Settings
from streamtd.web.site import is_loopback, serving_page

log = logging.getLogger(__name__)


def run(_: Namespace, settings: Settings) -> None:
    stop = stop_requests()
    with serving_page(settings) as address:
        log.info("the page is at %s", address)
        if not is_loopback(settings.ui.host):
            log.warning("the page has no login: anyone who can reach this address can read the posts")
        stop.wait()
