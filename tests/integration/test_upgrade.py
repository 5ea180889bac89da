"""The manual's steps for an upgrade, from each format that has been released."""

from streamtd.backends.broker.records import Outgoing
from streamtd.backends.kafka.sending import send_all
from tests.harness.faults import assert_revisions_only_grow
from tests.harness.posts import BRIDGE
from tests.stored.test_samples import batch  # noqa: F401


def test_an_upgrade_sends_what_was_unsent_and_goes_on(batch, deployment, redis_server):  # noqa: F811
    own_topic = f"{deployment.values['kafka.group_id']}.batches"
    deployment.values |= {"kafka.group_id": "streamtd", "kafka.topics.internal": own_topic}
    deployment.values |= {"kafka.internal_partitions": 1}
    client, internal = redis_server.client, deployment.topics["internal"]
    layout, head = (client.keys(f"*:{name}")[0] for name in ("layout", "head"))
    client.set(layout, client.get(layout).replace(b'"files"', b'"topic %s"' % internal.name.encode()))
    unsent = client.hvals(client.keys("*:verdicts:default")[0])
    client.hset(head, mapping={"position": 0, "log": internal.id, "outbox": b"\n".join([b"[]", *unsent])})
    send_all(deployment.producer, [Outgoing(internal.name, batch, b"default")])

    stored = {key: client.dump(key) for key in client.scan_iter()}
    deployment.run("check")
    assert {key: client.dump(key) for key in client.scan_iter()} == stored
    deployment.start()
    deployment.wait_for_verdict(text=BRIDGE, sources=5)
    assert set(unsent) <= {record.value for record in deployment.records("output")}
    assert_revisions_only_grow(deployment.history())
