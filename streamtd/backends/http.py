"""A small read-only HTTP server on its own threads."""

import errno
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from streamtd.core.errors import UserError


class PortInUseError(UserError):
    pass


class Request(NamedTuple):
    path: str
    query: dict[str, str]
    host: str


class Response(NamedTuple):
    status: int
    body: bytes
    content_type: str = "text/plain; charset=utf-8"
    headers: Mapping[str, str] = {}


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def page_at(host: str, port: int, path: str) -> bytes:
    """What a server on this machine answers; empty if none does."""
    with suppress(OSError, HTTPException), closing(HTTPConnection(host, port, timeout=2)) as connection:
        connection.request("GET", path)
        return connection.getresponse().read(1 << 20)
    return b""


@contextmanager
def serving(host: str, port: int, respond: Callable[[Request], Response]) -> Iterator[str]:
    """Gives the server's address as a URL."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 30

        def do_GET(self) -> None:
            target = urlsplit(self.path)
            response = respond(
                Request(target.path, dict(parse_qsl(target.query)), self.headers.get("Host", ""))
            )
            self.send_response(response.status)
            self.send_header("Content-Type", response.content_type)
            self.send_header("Content-Length", str(len(response.body)))
            for name, value in response.headers.items():
                self.send_header(name, value)
            with suppress(ConnectionError):
                self.end_headers()
                self.wfile.write(response.body)

        def log_message(self, *_: object, **__: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    try:
        server = Server((host, port), Handler)
    except OSError as error:
        kind = PortInUseError if error.errno == errno.EADDRINUSE else UserError
        raise kind(f"can't listen on {host} port {port}: {error.strerror}") from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), name="http", daemon=True).start()
        try:
            yield f"http://{host_and_port(host, server.server_port)}"
        finally:
            server.shutdown()
