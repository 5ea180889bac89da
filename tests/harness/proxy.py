"""A TCP proxy in front of a test's own Redis, which can lose a reply or follow a failover."""

import socket
import socketserver
import threading
from contextlib import suppress


class Proxy(socketserver.ThreadingTCPServer):
    """Drops the connection in place of the reply to the next `losses` requests that contain `marker`.

    A new `target` holds for new connections only, as with a DNS name or a Kubernetes service.
    """

    daemon_threads = True

    def __init__(self, port, marker=b""):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target, self.marker, self.losses = port, marker, 0
        self.url = f"redis://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Relay(socketserver.BaseRequestHandler):
    doomed = False

    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.target)) as upstream:
            threading.Thread(target=self.relay_replies, args=(upstream,), daemon=True).start()
            while data := self.request.recv(1 << 16):
                self.doomed |= self.server.losses > 0 and self.server.marker in data
                upstream.sendall(data)

    def relay_replies(self, upstream):
        with suppress(OSError):
            while (data := upstream.recv(1 << 16)) and not self.doomed:
                self.request.sendall(data)
            self.server.losses -= self.doomed
            self.request.shutdown(socket.SHUT_RDWR)
