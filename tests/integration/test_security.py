"""TLS, SCRAM, passwords, and a broker with ACLs."""

import shutil
import subprocess
from pathlib import Path

import pytest
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType

from streamtd.backends.redis.connection import connect
from tests.conftest import QUICK
from tests.harness.deployment import Deployment, streamtd
from tests.harness.posts import BRIDGE, post, story
from tests.harness.servers import Broker, RedisServer, free_port, wait_until

DOCS = Path(__file__).parents[2] / "docs"
SECRET = "hush-hush-7f3a"
SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule required;"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("making a test certificate needs openssl")
    folder = tmp_path_factory.mktemp("keys")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -days 2 -subj /CN=localhost"
    names = ["-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"]
    subprocess.run(["openssl", *request.split(), *names], cwd=folder, check=True, capture_output=True)
    (folder / "both.pem").write_text((folder / "key.pem").read_text() + (folder / "cert.pem").read_text())
    (folder / "password").write_text(SECRET + "\n")
    return folder


@pytest.fixture(scope="module")
def secured(java, keys):
    """Settings for a broker and a Redis that both want TLS and a password."""
    if not shutil.which("redis-server"):
        pytest.skip("the embedded server is built without TLS; this needs redis-server")
    plain, kafka_port, redis_port = free_port(), free_port(), free_port()
    properties = {
        "listeners": f"PLAINTEXT://127.0.0.1:{plain},SASL_SSL://127.0.0.1:{kafka_port}",
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
        "sasl.enabled.mechanisms": "SCRAM-SHA-512",
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": SCRAM,
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": keys / "both.pem",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:daemon",
    }
    users = [f"--add-scram=SCRAM-SHA-512=[name={name},password={SECRET}]" for name in ("daemon", "guest")]
    tls = f"--tls-port {redis_port} --tls-cert-file {keys}/cert.pem --tls-key-file {keys}/key.pem --tls-auth-clients no"
    with Broker(keys / "kafka", properties, users, plain), RedisServer(keys / "redis", *tls.split()) as redis:
        redis.client.config_set("requirepass", SECRET)
        yield QUICK | {
            "kafka.bootstrap_servers": f"127.0.0.1:{kafka_port}",
            "kafka.security_protocol": "SASL_SSL",
            "kafka.sasl_mechanism": "SCRAM-SHA-512",
            "kafka.sasl_username": "daemon",
            "kafka.sasl_password_file": keys / "password",
            "kafka.ssl_cafile": keys / "cert.pem",
            "redis.url": f"rediss://:{SECRET}@127.0.0.1:{redis_port}",
            "redis.options.ssl_ca_certs": str(keys / "cert.pem"),
            "log.level": "debug",
        }


def test_the_daemon_works_over_tls_with_passwords_and_never_shows_them(secured, tmp_path):
    with Deployment(None, None, tmp_path, **secured) as deployment:
        worker = deployment.start().ready()
        deployment.send(story("a", BRIDGE))
        deployment.wait_for_verdict(sources=3)
        checked = deployment.run("check")
        worker.stop()
        assert SECRET not in worker.log() + checked.stdout + checked.stderr


def test_wrong_passwords_give_one_line_without_them(secured, tmp_path):
    (tmp_path / "wrong").write_text(f"not-{SECRET}")
    wrong = {
        "kafka.sasl_password_file": tmp_path / "wrong",
        "redis.url": secured["redis.url"].replace("//:", "//:not-"),
    }
    with Deployment(None, None, tmp_path, **secured | wrong | {"log.level": "info"}) as deployment:
        (line,) = deployment.run("check", status=1).stderr.splitlines()
    assert ("Kafka at" in line, "Redis at" in line, SECRET in line) == (True, True, False)


def test_a_user_who_may_not_create_topics_is_told_what_to_create(secured, tmp_path):
    with Deployment(
        None, None, tmp_path, **secured | {"kafka.sasl_username": "guest", "log.level": "info"}
    ) as deployment:
        (line,) = deployment.run("run", status=1).stderr.splitlines()
        assert f"--topic {deployment.settings.kafka.topics.output} --partitions 6" in line
        assert "cleanup.policy=compact,delete" in line


def documented_acls(heading):
    """Operation, kind of resource and name, for each row of that column in the manual's table."""
    rows = [
        [cell.strip(" `") for cell in line.strip("|").split("|")]
        for line in (DOCS / "access.md").read_text().splitlines()
        if line.startswith(("| Resource", "| Topic", "| Group", "| TransactionalId"))
    ]
    column = rows[0].index(heading)
    return [(right, row[0], row[1]) for row in rows[1:] for right in row[column].split(", ") if right]


def grant(owner, rights):
    group, acls = owner.settings.kafka.group_id, []
    for right, kind, name in rights:
        if kind == "Topic":
            names = [owner.topics[name].name] if name in owner.topics else []
        else:
            names = {name.replace("GROUP", group).replace(".N", f".{number}") for number in range(4)}
        kind = ResourceType[kind.upper().replace("ALID", "AL_ID")]
        acls += [
            ACL(
                "User:guest",
                "*",
                ACLOperation[right.upper()],
                ACLPermissionType.ALLOW,
                ResourcePattern(kind, name),
            )
            for name in names
        ]
    with owner.clients.admin() as admin:
        assert not admin.create_acls(acls)["failed"]


def test_missing_acls_are_named_and_those_in_the_manual_suffice(secured, tmp_path):
    with Deployment(None, None, tmp_path, **secured | {"log.level": "info"}) as owner:
        topics, group = owner.topics, owner.settings.kafka.group_id
        as_guest = {"kafka.sasl_username": "guest"}

        def guest(*arguments, status=0):
            return streamtd(*arguments, settings=owner.values | as_guest, cwd=tmp_path, status=status)

        assert "missing" not in guest("check", status=1).stdout
        grant(owner, [("Describe", "Topic", role) for role in topics] + [("Describe", "Group", "GROUP")])
        grant(owner, [("Read", "Group", "GROUP.score"), ("Describe", "TransactionalId", "GROUP.score.N")])
        refusal = guest("check", status=1).stderr
        assert refusal == guest("run", status=1).stderr
        for problem in (
            f"may not read the topic {topics['input'].name}",
            f"may not write the topic {topics['output'].name}",
            f"may not read as the group {group}",
            f"may not write under the transactional id {group}.score.0",
        ):
            assert problem in refusal

        grant(owner, documented_acls("Ingest") + documented_acls("Score"))
        assert "which a rebuild would need" in guest("check").stdout
        worker = owner.start(**as_guest).ready()
        owner.send([b"junk", *story("a", BRIDGE)])
        owner.wait_for_verdict(sources=3)

        grant(owner, documented_acls("Rebuild") + documented_acls("dead-letters"))
        with connect(owner.settings, writing=False) as redis:
            redis.flushall()
        wait_until(lambda: "rebuilding" in worker.log(), what=worker.log)
        owner.send([post("a-9", repost_of="a")])
        owner.wait_for_verdict(sources=4)
        assert "1 dead letters were sent" in guest("dead-letters", "replay").stderr
