"""streamtd as its users run it: real processes, driven through their commands and topics."""

import json
import os
import secrets
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, build_opener

import psutil
from kafka.admin import ConfigResource
from prometheus_client.parser import text_string_to_metric_families

from streamtd.backends.broker.records import Outgoing
from streamtd.backends.broker.verdicts import verdict_line
from streamtd.backends.config import load_settings
from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.reading import read_to_end
from streamtd.backends.kafka.sending import send_all
from streamtd.backends.kafka.topics import ensure_topics, look_up, roles_in_use, topic_name
from tests.harness.servers import free_port, wait_until

STREAMTD = [sys.executable, "-m", "streamtd"]


def environment(settings):
    """Settings by dotted name, as variables, in place of any that are set here."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("STREAMTD_")}
    return inherited | {
        "STREAMTD_" + name.upper().replace(".", "__"): str(value) for name, value in settings.items()
    }


def streamtd(*arguments, settings=None, status=0, **options):
    """Run a command to its end."""
    command = [*STREAMTD, *map(str, arguments)]
    done = subprocess.run(command, env=environment(settings or {}), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    return done


def fetch(url):
    """Status and body; status 0 if nothing is listening."""
    try:
        with build_opener(ProxyHandler({})).open(url, timeout=10) as response:
            return response.status, response.read().decode()
    except HTTPError as error:
        return error.code, error.read().decode()
    except (URLError, OSError):
        return 0, ""


class Worker:
    def __init__(self, role, settings, folder, command=STREAMTD):
        self.role, self.port = role, free_port()
        self._log = folder / f"{role}-{self.port}.log"
        env = environment(settings | {"http.port": self.port})
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, "run", "--role", role], env=env, stderr=log, cwd=folder
            )

    def log(self):
        return self._log.read_text()

    def status(self, path):
        return fetch(f"http://127.0.0.1:{self.port}{path}")[0]

    def ready(self):
        wait_until(lambda: self.process.poll() is not None or self.status("/readyz") == 200, 200, self.log)
        assert self.process.poll() is None, self.log()
        return self

    def samples(self, name, **labels):
        families = text_string_to_metric_families(fetch(f"http://127.0.0.1:{self.port}/metrics")[1])
        samples = (sample for family in families for sample in family.samples)
        return [s for s in samples if s.name == f"streamtd_{name}" and labels.items() <= s.labels.items()]

    def metric(self, name, **labels):
        return sum(sample.value for sample in self.samples(name, **labels))

    def open_files(self):
        return len(list(Path(f"/proc/{self.process.pid}/fd").iterdir()))

    def cpu_seconds(self):
        return sum(psutil.Process(self.process.pid).cpu_times()[:2])

    def peak_megabytes(self):
        return int(Path(f"/proc/{self.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024

    def stop(self):
        self.process.terminate()
        assert self.process.wait(40) == 0, self.log()

    def kill(self):
        with suppress(ProcessLookupError):
            self.process.send_signal(signal.SIGKILL)
        self.process.wait()


def _dotted(configs):
    return {name.replace("_", "."): str(value) for name, value in configs.items()}


class Deployment:
    """Topics and a group of its own, on servers that may be shared."""

    def __init__(self, broker_address, redis_url, folder, **settings):
        name = f"test-{secrets.token_hex(4)}"
        self.folder, self.workers = folder, []
        self.values = {
            "kafka.bootstrap_servers": broker_address,
            "kafka.group_id": name,
            **{
                f"kafka.topics.{role}": f"{name}.{role}"
                for role in ("input", "output", "labels", "dead_letter")
            },
            "state.dir": folder / "state",
            "http.port": 0,
            **({"redis.url": redis_url} if redis_url else {}),
            **settings,
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self.workers:
            worker.kill()
        if "producer" in vars(self):
            self.producer.close()

    @cached_property
    def settings(self):
        return load_settings(flags=self.values)

    @cached_property
    def clients(self):
        return Clients(self.settings.kafka)

    @cached_property
    def topics(self):
        return ensure_topics(self.clients, self.settings, roles_in_use(self.settings))

    @cached_property
    def producer(self):
        return self.clients.producer()

    def create_topic(self, role, partitions=1, **configs):
        """By hand, with the broker's defaults. An underscore in a setting's name stands for a dot."""
        spec = {"num_partitions": partitions, "configs": _dotted(configs)}
        with self.clients.admin() as admin:
            admin.create_topics({topic_name(self.settings, role): spec}, wait_for_metadata=True)

    def alter_topic(self, role, **configs):
        with self.clients.admin() as admin:
            admin.alter_configs([ConfigResource("TOPIC", self.topics[role].name, _dotted(configs))])

    def delete_topic(self, role):
        with self.clients.admin() as admin:
            admin.delete_topics([topic_name(self.settings, role)])
            wait_until(lambda: not look_up(admin, self.settings, [role])[role].topic)
        vars(self).pop("topics", None)
        if producer := vars(self).pop("producer", None):
            producer.close()

    def start(self, role="all", command=STREAMTD, **settings):
        self.workers.append(Worker(role, self.values | settings, self.folder, command))
        return self.workers[-1]

    def run(self, *arguments, **options):
        return streamtd(*arguments, settings=self.values, cwd=self.folder, **options)

    def send(self, events, partition=0, headers=None):
        """`partition` may be a function of the event's position."""
        topic = self.topics["input"].name
        values = (json.dumps(event).encode() if isinstance(event, dict) else event for event in events)
        place = partition if callable(partition) else lambda _: partition
        send_all(
            self.producer,
            (Outgoing(topic, value, b"", headers, place(at)) for at, value in enumerate(values)),
        )

    def records(self, role):
        return list(read_to_end(self.clients, self.topics[role]))

    def history(self):
        """Every verdict and tombstone published, in order for each assertion."""
        return [json.loads(verdict_line(record)) for record in self.records("output")]

    def verdicts(self):
        return {verdict["assertion_id"]: verdict for verdict in self.history()}

    def wait_for_verdict(self, **expected):
        """The first assertion whose latest verdict has these values."""

        def matching():
            return next((v for v in self.verdicts().values() if expected.items() <= v.items()), None)

        return wait_until(matching, what=lambda: f"{expected} in {self.verdicts()}\n{self.logs()}")

    def logs(self):
        return "\n".join(worker.log() for worker in self.workers[-4:])
