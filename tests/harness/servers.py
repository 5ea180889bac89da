"""Real servers on free loopback ports, for tests and benchmarks."""

import socket
import subprocess
import time
from contextlib import suppress

import redis

from deploy.kafka import launch
from streamtd.backends.redis.embedded import server_program


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=90, what=None):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, (
            f"gave up waiting for {what() if callable(what) else what or condition}"
        )
        time.sleep(0.1)
    return value


def listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
        return True
    return False


class Server:
    def __init__(self, command, folder, port):
        self.command, self.folder, self.port = command, folder, port
        folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        log = self.folder / "output.log"
        with log.open("a") as output:
            self.process = subprocess.Popen(self.command, stdout=output, stderr=output, cwd=self.folder)
        wait_until(lambda: self.process.poll() is not None or self.answers(), what=log.read_text)
        assert self.process.poll() is None, log.read_text()
        return self

    def answers(self):
        return listening(self.port)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()


class Broker(Server):
    def __init__(self, folder, properties=None, format_flags=(), port=None):
        port = port or free_port()
        self.address = f"127.0.0.1:{port}"
        properties = {"group.min.session.timeout.ms": "1000", **(properties or {})}
        controller = free_port()
        if "listeners" in properties:
            properties["listeners"] += f",CONTROLLER://127.0.0.1:{controller}"
        super().__init__(
            launch.broker_command(folder, port, controller, properties, format_flags), folder, port
        )


class RedisServer(Server):
    def __init__(self, folder, *flags, program=None):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}"
        command = [
            program or server_program(),
            "--bind",
            "127.0.0.1",
            "--port",
            str(port),
            "--save",
            "",
            *flags,
        ]
        super().__init__(command, folder, port)
        self.client = redis.Redis.from_url(self.url)

    def answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()
        return False
