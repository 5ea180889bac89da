"""`streamtd check`. It changes nothing, and prints no secret."""

from argparse import Namespace

from streamtd.backends.kafka.clients import Clients
from streamtd.backends.kafka.topics import find_topic, roles_in_use, topic_name
from streamtd.backends.languages import load_reader
from streamtd.backends.redis.connection import connect, location, memory
from streamtd.backends.redis.embedded import server_program
from streamtd.backends.redis.store import Store, layout_for
from streamtd.core.errors import UserError
from streamtd.settings import Settings


def run(arguments: Namespace, settings: Settings) -> None:
    load_reader(settings.assertions)
    if settings.assertions.similarity == "semantic":
        from streamtd.backends.embeddings import load_embedder

        load_embedder(settings.assertions)
    print(f"settings: ok; estimating with {', '.join(settings.estimation.algorithms)}")
    problems, partitions = [], None
    try:
        partitions = _check_kafka(settings)
    except UserError as error:
        problems.append(str(error))
    try:
        _check_redis(settings, partitions)
    except UserError as error:
        problems.append(str(error))
    if problems:
        raise UserError("; ".join(problems))


def _check_kafka(settings: Settings) -> int | None:
    """Returns the internal topic's partitions, if it exists."""
    clients = Clients(settings.kafka)
    with clients.errors_explained(), clients.admin() as admin:
        topics = {role: find_topic(admin, topic_name(settings, role)) for role in roles_in_use(settings)}
    print(f"Kafka at {', '.join(settings.kafka.bootstrap_servers)}: ok")
    for role, topic in topics.items():
        state = f"{topic.partitions} partitions" if topic else "missing; the daemon will create it"
        print(f"  {role} topic {topic_name(settings, role)}: {state}")
    return topics["internal"].partitions if topics["internal"] else None


def _check_redis(settings: Settings, partitions: int | None) -> None:
    if settings.redis.url is None and not (settings.state.dir / "lock").exists():
        print(f"{location(settings)}: no state yet; the daemon will start {server_program()}")
        return
    with connect(settings, writing=False) as client:
        used, _ = memory(client)
        store = Store(client, settings.kafka.group_id)
        if (stored := store.layout()) and partitions:
            store.require(layout_for(settings, partitions))
    print(f"{location(settings)}: ok; {used / 1e6:.0f} MB in use, {'with' if stored else 'no'} stored state")
