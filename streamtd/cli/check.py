"""`streamtd check`. It changes nothing, and prints no secret."""

from argparse import Namespace
from contextlib import ExitStack

from streamtd.backends.kafka.clients import Clients
from streamtd.backends.languages import load_reader
from streamtd.daemon.preflight import Preflight
from streamtd.settings import Settings


def run(arguments: Namespace, settings: Settings) -> None:
    load_reader(settings.assertions)
    if settings.assertions.similarity == "semantic":
        from streamtd.backends.embeddings import load_embedder

        load_embedder(settings.assertions)
    print(f"settings: ok; estimating with {', '.join(settings.estimation.algorithms)}")
    preflight = Preflight(settings, Clients(settings.kafka), arguments.role, starting=False)
    with ExitStack() as stack:
        preflight.examine(stack)
    for line in [*preflight.facts, *(f"warning: {warning}" for warning in preflight.warnings)]:
        print(line)
    preflight.raise_problems()
