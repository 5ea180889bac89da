"""Real servers on free loopback ports, for tests and benchmarks."""

import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import redis

from deploy.kafka import launch
from streamtd.backends.redis.embedded import server_program

_reservations = []


def free_port():
    """A port that the system gives to nobody else while this process lives, even between a server's restarts.

    It stays bound here without listening. A server that sets SO_REUSEADDR, as all of ours do, can still take it.
    """
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("", 0))
    _reservations.append(reservation)
    return reservation.getsockname()[1]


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
    def __init__(self, folder, properties=None, format_flags=(), port=None, controller=None):
        port, controller = port or free_port(), controller or free_port()
        self.address = f"127.0.0.1:{port}"
        properties = {
            "group.min.session.timeout.ms": "1000",
            "log.cleaner.backoff.ms": "500",
            **(properties or {}),
        }
        if "listeners" in properties:
            properties["listeners"] += f",CONTROLLER://127.0.0.1:{controller}"
        super().__init__(
            launch.broker_command(folder, port, controller, properties, format_flags), folder, port
        )


@contextmanager
def three_brokers(folder):
    """By node id. Every topic has three replicas, and needs two."""
    controllers = {node: free_port() for node in (1, 2, 3)}
    shared = {
        "controller.quorum.voters": ",".join(f"{n}@127.0.0.1:{port}" for n, port in controllers.items()),
        "default.replication.factor": "3",
        "min.insync.replicas": "2",
        "offsets.topic.replication.factor": "3",
        "transaction.state.log.replication.factor": "3",
        "transaction.state.log.min.isr": "2",
    }
    brokers = {
        node: Broker(folder / str(node), shared | {"node.id": node}, controller=port)
        for node, port in controllers.items()
    }
    with ExitStack() as stack, ThreadPoolExecutor() as pool:  # None listens until two have started.
        list(pool.map(stack.enter_context, brokers.values()))
        yield brokers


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
            "--repl-diskless-sync-delay",
            "0",
            *flags,
        ]
        super().__init__(command, folder, port)
        self.client = redis.Redis.from_url(self.url)

    def answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()
        return False

    def replicate(self, primary):
        self.client.replicaof("127.0.0.1", primary.port)
        wait_until(lambda: self.client.info("replication")["master_link_status"] == "up")

    @property
    def is_primary(self):
        return self.client.info("replication")["role"] == "master"


@contextmanager
def redis_cluster(folder):
    """Three primaries, and then a spare node that can become a replica."""
    with ExitStack() as stack:
        nodes = []
        for number in range(4):
            bus = free_port()
            flags = f"--cluster-enabled yes --cluster-port {bus} --cluster-node-timeout 2000".split()
            nodes.append(stack.enter_context(RedisServer(folder / f"node-{number}", *flags)))
            nodes[0].client.execute_command("CLUSTER", "MEET", "127.0.0.1", nodes[-1].port, bus)
        for node, slots in zip(nodes, [(0, 5460), (5461, 10922), (10923, 16383)], strict=False):
            node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", *slots)
        wait_until(lambda: all(node.client.cluster("info")["cluster_state"] == "ok" for node in nodes))
        yield nodes
