"""Run a single-node Apache Kafka from its Maven Central jars, on loopback. Needs Java 17+ and Maven."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

POM = Path(__file__).with_name("pom.xml")
CACHE = Path(__file__).parents[2] / ".cache"


def missing_programs() -> list[str]:
    return [program for program in ("java", "mvn") if not shutil.which(program)]


def fetch_jars() -> Path:
    jars = CACHE / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:8]}"
    if not jars.exists():
        CACHE.mkdir(exist_ok=True)
        print("Fetching Kafka's jars...", file=sys.stderr)
        unfinished = Path(tempfile.mkdtemp(dir=CACHE))
        goal = ["dependency:copy-dependencies", f"-DoutputDirectory={unfinished}"]
        subprocess.run(["mvn", "-q", "-B", "-f", POM, *goal], check=True, stdout=sys.stderr)
        try:
            unfinished.rename(jars)
        except OSError:  # Another process has fetched them meanwhile.
            shutil.rmtree(unfinished)
    return jars


def broker_command(
    folder: Path,
    port: int,
    controller_port: int,
    properties: Mapping[str, str] | None = None,
    format_flags: Sequence[str] = (),
) -> list[str]:
    """Prepare `folder`, keeping any data in it, and return the command that runs the broker."""
    settings = {
        "process.roles": "broker,controller",
        "node.id": "1",
        "controller.quorum.voters": f"1@127.0.0.1:{controller_port}",
        "controller.listener.names": "CONTROLLER",
        "listeners": f"PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller_port}",
        "log.dirs": str(folder.resolve() / "data"),
        "auto.create.topics.enable": "false",
        "group.initial.rebalance.delay.ms": "0",
        "offsets.topic.replication.factor": "1",
        "offsets.topic.num.partitions": "1",
        "transaction.state.log.replication.factor": "1",
        "transaction.state.log.min.isr": "1",
        "transaction.state.log.num.partitions": "1",
        "log.cleaner.dedupe.buffer.size": str(16 << 20),
        **(properties or {}),
    }
    folder.mkdir(parents=True, exist_ok=True)
    config = folder / "server.properties"
    config.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    java = ["java", "-Xmx1g", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", f"{fetch_jars()}/*"]
    if not (folder / "data" / "meta.properties").exists():
        storage = ["kafka.tools.StorageTool", "format", "-t", "c3RyZWFtdGQtbG9jYWwtMQ", "-c", str(config)]
        subprocess.run([*java, *storage, *format_flags], check=True, stdout=subprocess.DEVNULL)
    return [*java, "kafka.Kafka", str(config)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=9092, help="the controller takes the next one")
    parser.add_argument("--dir", type=Path, default=CACHE / "kafka", help="where the broker keeps its data")
    arguments = parser.parse_args()
    if missing := missing_programs():
        sys.exit(f"Kafka needs Java 17+ and Maven; not on PATH: {', '.join(missing)}")
    command = broker_command(arguments.dir, arguments.port, arguments.port + 1)
    print(f"Kafka on 127.0.0.1:{arguments.port}, data in {arguments.dir}. Ctrl-C stops it.", file=sys.stderr)
    os.execvp(command[0], command)


if __name__ == "__main__":
    main()
