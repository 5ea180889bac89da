"""Linters, and agreement with the product. No container is run."""

import os
import re
import shlex
import sys
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from streamtd.backends.config import load_settings
from streamtd.cli.arguments import build_parser
from streamtd.daemon.service import _DRAIN_SECONDS
from tests.deploy.tools import DEPLOY, ROOT, run

KUBERNETES = DEPLOY / "kubernetes"
COMPOSE = ("docker-compose", "-f", DEPLOY / "compose.yaml", "config")
PASSWORDS = {"REDIS_PASSWORD": "for-redis", "GRAFANA_PASSWORD": "for-grafana"}


def read(path):
    return yaml.safe_load(path.read_text())


def test_compose_accepts_the_file_only_with_both_passwords():
    path = {"PATH": os.environ["PATH"]}
    assert "for-grafana" in run(*COMPOSE, env=path | PASSWORDS).stdout
    for name in PASSWORDS:
        assert name in run(*COMPOSE, env=path | PASSWORDS | {name: ""}, succeeds=False).stderr


def test_compose_publishes_on_loopback_and_mounts_files_that_exist():
    for service in read(DEPLOY / "compose.yaml")["services"].values():
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
        sources = [volume.split(":")[0] for volume in service.get("volumes", []) if volume.startswith(".")]
        assert all((DEPLOY / source).exists() for source in sources)


@pytest.mark.parametrize("name", ["streamtd", "ui"])
def test_streamtd_understands_what_compose_gives_it(name, monkeypatch):
    service = read(DEPLOY / "compose.yaml")["services"][name]
    build_parser().parse_args(service["command"])
    for variable, value in service["environment"].items():
        monkeypatch.setenv(variable, value)
    settings = load_settings(str(ROOT / "config.yaml"))
    assert settings.kafka.bootstrap_servers == ("kafka:19092",)
    port = settings.ui.port if name == "ui" else settings.http.port
    assert service["ports"] == [f"127.0.0.1:{port}:{port}"]


@pytest.mark.parametrize("name", read(KUBERNETES / "kustomization.yaml")["resources"])
def test_a_kubernetes_manifest_fits_the_schema_and_the_settings(name):
    manifest, settings = read(KUBERNETES / name), load_settings(str(KUBERNETES / "config.yaml"))
    kubernetes_validate.validate(manifest, "1.30", strict=True)
    pod = manifest["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    arguments = build_parser().parse_args(container["args"])
    if arguments.command == "run":
        assert pod["terminationGracePeriodSeconds"] > _DRAIN_SECONDS
        assert container["ports"][0]["containerPort"] == settings.http.port

    (mount,) = (mount for mount in container["volumeMounts"] if mount["name"] == "secrets")
    (volume,) = (volume for volume in pod["volumes"] if volume["name"] == "secrets")
    kafka, redis = settings.kafka.sasl_password_file, settings.redis.password_file
    needed = {"ingest.yaml": {kafka}, "score.yaml": {kafka, redis}, "ui.yaml": {redis}}[name]
    assert {Path(mount["mountPath"], item["path"]) for item in volume["secret"]["items"]} == needed


def test_systemd_accepts_the_unit(tmp_path):
    unit = (DEPLOY / "systemd" / "streamtd.service").read_text()
    program, *arguments = shlex.split(re.search("^ExecStart=(.*)", unit, re.M)[1])
    build_parser().parse_args(arguments)
    assert int(re.search("^TimeoutStopSec=(.*)", unit, re.M)[1]) > _DRAIN_SECONDS
    # It checks that the program exists, and only warns of a line that it does not understand.
    (tmp_path / "streamtd.service").write_text(unit.replace(program, sys.executable))
    assert "streamtd.service" not in run("systemd-analyze", "verify", tmp_path / "streamtd.service").stderr


def test_the_image_is_built_from_files_that_its_context_holds_and_is_not_root():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    context = re.findall("^!(.*)", (ROOT / ".dockerignore").read_text(), re.M)
    copies = re.findall(r"^COPY (?!--from)(.*) \S+$", dockerfile, re.M)
    assert {source.rstrip("/") for line in copies for source in line.split()} == set(context)
    assert re.findall("^USER (.*)", dockerfile, re.M) == ["10001:10001"]


def test_shell_scripts():
    run("shellcheck", ROOT / ".ci" / "run", *DEPLOY.rglob("*.sh"))
