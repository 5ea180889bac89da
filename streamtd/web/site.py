"""The page's server: its files, and the one address that they ask for data."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from ipaddress import ip_address
from pathlib import PurePath
from urllib.parse import urlsplit

import orjson

from streamtd.backends.http import Request, Response, serving
from streamtd.settings import Settings
from streamtd.web.catalogue import Search
from streamtd.web.mirror import Mirror

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    # Trusted Types with no policy: the browser itself refuses to turn any string into markup.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Site:
    def __init__(self, mirror: Mirror, host: str, simulated: bool) -> None:
        self._mirror, self._host, self._simulated = mirror, host.lower(), simulated
        self._local_only = is_loopback(host)
        self._files = {
            f"/{file.name}": Response(200, file.read_bytes(), f"{kind}; charset=utf-8")
            for file in (files("streamtd.web") / "static").iterdir()
            if (kind := _TYPES.get(PurePath(file.name).suffix))
        }
        self._files["/"] = self._files["/index.html"]

    def respond(self, request: Request) -> Response:
        if not self._names_this_machine(request.host):
            response = Response(403, b"This page answers only to localhost and its own address.\n")
        elif request.path == "/api/view":
            response = self._view(request.query)
        else:
            response = self._files.get(request.path, Response(404, b"Not found.\n"))
        return response._replace(headers=_HEADERS)

    def _view(self, query: dict[str, str]) -> Response:
        try:
            page = int(query.get("page", 1))
        except ValueError:
            page = 1
        state, catalogue = self._mirror.ask(), self._mirror.catalogue
        search = Search(*(query.get(name, "") for name in ("q", "scope", "status", "verdict")))
        view = catalogue.overview(search, page) | {"detail": catalogue.detail(query.get("id", ""))}
        return Response(200, orjson.dumps(view | state | {"simulated": self._simulated}), "application/json")

    def _names_this_machine(self, header: str) -> bool:
        """Any site can point a name of its own at 127.0.0.1, so the name is never looked up."""
        with suppress(ValueError):
            name = urlsplit(f"//{header}").hostname or ""
            return name in ("localhost", self._host) or ip_address(name).is_loopback or not self._local_only
        return False


def is_loopback(host: str) -> bool:
    with suppress(OSError, UnicodeError):
        return all(ip_address(found[4][0]).is_loopback for found in socket.getaddrinfo(host, 0))
    return False


@contextmanager
def serving_page(settings: Settings, simulated: bool = False) -> Iterator[str]:
    """Gives the page's address."""
    mirror = Mirror(settings)
    site = Site(mirror, settings.ui.host, simulated)
    with serving(settings.ui.host, settings.ui.port, site.respond) as address, mirror.following():
        yield f"{address}/"
