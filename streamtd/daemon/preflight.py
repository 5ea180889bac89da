"""The one set of checks behind `check` and the start of `run`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from streamtd.backends.broker.groups import ingest_group, score_group
from streamtd.backends.broker.topics import Role, TopicStatus
from streamtd.backends.clock import wall_clock
from streamtd.backends.http import PortInUseError, Response, page_at, serving
from streamtd.backends.kafka import checks
from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.deadlines import Client
from streamtd.backends.kafka.reading import KafkaOffsets
from streamtd.backends.kafka.sending import transactional_id
from streamtd.backends.kafka.topics import create, look_up, roles_in_use, topic_configs, wanted_topic
from streamtd.backends.redis.connection import connect, errors_explained, location
from streamtd.backends.redis.embedded import require_writable, server_program
from streamtd.backends.redis.store import RedisStore
from streamtd.backends.store import Store, layout_for
from streamtd.core.errors import UserError
from streamtd.daemon.resuming import replaced, resume_point
from streamtd.settings import Settings


class Preflight:
    def __init__(self, settings: Settings, clients: Clients, role: str, starting: bool) -> None:
        """Unless `starting`, it starts no writer, and allows for a daemon that is already running."""
        if role == "score" and settings.redis.url is None:
            raise UserError("--role score needs redis.url, since scorers hand their state to each other")
        self._settings, self._clients, self._starting = settings, clients, starting
        self._works = ["ingest", "score"] if role == "all" else [role]
        self._statuses: dict[Role, TopicStatus] = {}
        self.facts: list[str] = []
        self.warnings: list[str] = []
        self._problems: list[str] = []

    def examine(self, stack: ExitStack) -> Store | None:
        """Returns the store, if the role has one. It stays open for as long as the stack."""
        store = None
        with self._noting_problems():
            self._check_port()
        with self._noting_problems(), self._clients.admin() as admin:
            self._check_topics(admin)
            self._check_groups(admin)
        if "score" in self._works:
            with self._noting_problems():
                store = self._open_store(stack)
                if store and self._statuses:
                    self._check_state(store)
        return store

    def raise_problems(self) -> None:
        if self._problems:
            raise UserError("; ".join(self._problems))

    @contextmanager
    def _noting_problems(self) -> Iterator[None]:
        try:
            with self._clients.errors_explained(), errors_explained(self._settings):
                yield
        except UserError as error:
            self._problems.append(str(error))

    @property
    def _internal_partitions(self) -> int:
        topic = self._statuses["internal"].topic
        return topic.partitions if topic else self._settings.kafka.internal_partitions

    def _check_port(self) -> None:
        host, port = self._settings.http.host, self._settings.http.port
        try:
            with serving(host, port, lambda _: Response(503, b"starting\n")):
                pass
        except PortInUseError:
            if self._starting or b"streamtd_build_info" not in page_at(host, port, "/metrics"):
                raise
            self.warnings.append(
                f"a running streamtd has port {port}, so a second one needs another http.port"
            )

    def _check_topics(self, admin: Client) -> None:
        settings = self._settings
        self._statuses = statuses = look_up(admin, settings, roles_in_use(settings))
        self.facts.append(f"Kafka at {', '.join(settings.kafka.bootstrap_servers)}: connected")
        for role, seen in statuses.items():
            wanted = wanted_topic(settings, role)
            absent = "hidden from this user" if seen.hidden else "missing, and to be created"
            state = f"{seen.topic.partitions} partitions" if seen.topic else absent
            self.facts.append(f"  {role} topic {wanted.name}: {state}")
            if seen.topic and (configs := topic_configs(admin, wanted.name)):
                self._problems += checks.unworkable_settings(settings, role, configs)
                self.warnings += checks.risky_settings(settings, role, configs)
            elif seen.topic:
                self.facts.append("    its settings were not checked, which needs DescribeConfigs")
        with self._noting_problems():
            create(admin, settings, [role for role, seen in statuses.items() if not seen.topic], pretend=True)
        for work in self._works:
            self._problems += checks.missing_rights(statuses, work, settings)

    def _check_groups(self, admin: Client) -> None:
        kafka = self._settings.kafka
        groups = {"ingest": ingest_group(kafka), "score": score_group(kafka)}
        with self._noting_problems():
            for work in self._works:
                checks.require_group(self._clients, admin, groups[work])
        if "score" in self._works:
            numbers = range(self._internal_partitions)
            identifiers = [transactional_id(groups["score"].name, number) for number in numbers]
            checks.require_transactions(self._clients, admin, identifiers)
            self.warnings += checks.rights_for_a_rebuild(self._statuses, self._settings)

    def _open_store(self, stack: ExitStack) -> Store | None:
        settings = self._settings
        if settings.redis.url is None:
            require_writable(settings.state.dir)
            if self._starting and self._problems:
                return None  # Not worth loading, or leaving a folder behind.
            if not self._starting and not (settings.state.dir / "lock").exists():
                self.facts.append(
                    f"{location(settings)}: no state yet; the daemon will start {server_program()}"
                )
                return None
        store = RedisStore(
            stack.enter_context(connect(settings, writing=self._starting)), settings.kafka.group_id
        )
        used, _ = store.require_usable()
        state = "with" if store.layout() else "no"
        self.facts.append(f"{location(settings)}: ok; {used / 1e6:.0f} MB in use, {state} stored state")
        return store

    def _check_state(self, store: Store) -> None:
        settings = self._settings
        if self._statuses["internal"].hidden:
            return
        layout_for(settings, self._internal_partitions).verify(store.layout())
        stored = [store.partition(number).peek() for number in range(self._internal_partitions)]
        # Again, as another worker may have made it and stored state since.
        with self._clients.admin() as admin:
            topic = look_up(admin, settings, ["internal"])["internal"].topic
        if topic:
            with self._clients.consumer() as consumer:
                for number, checkpoint in enumerate(stored[: topic.partitions]):
                    resume_point(settings, KafkaOffsets(consumer), topic, number, checkpoint, wall_clock())
        elif any(checkpoint.sequence for checkpoint in stored) and not settings.state.accept_gap:
            raise replaced(settings.kafka.internal_topic)
