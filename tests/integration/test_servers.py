"""Redis Cluster, and Valkey."""

import pytest
from redis.crc import key_slot

from streamtd.backends.redis.embedded import bundled_server
from tests.conftest import QUICK
from tests.harness.deployment import Deployment
from tests.harness.faults import assert_nothing_lost, simulated
from tests.harness.servers import RedisServer, redis_cluster, wait_until


def survives_a_kill(broker, url, folder):
    records = simulated(2000, scopes=8)
    with Deployment(broker.address, url, folder, **QUICK) as deployment:
        worker = deployment.start().ready()
        deployment.send(records[:1000])
        wait_until(lambda: worker.metric("verdicts_published_total"), what=worker.log)
        worker.kill()
        deployment.start()
        deployment.send(records[1000:])
        assert_nothing_lost(deployment, records)


def test_a_cluster_of_three_nodes(broker, tmp_path):
    with redis_cluster(tmp_path) as nodes:
        survives_a_kill(broker, nodes[0].url, tmp_path)
        assert sum(node.client.dbsize() for node in nodes) > 50


@pytest.mark.parametrize("holds_our_keys", [False, True])
def test_a_clusters_failover_of_the_node_in_the_url(broker, tmp_path, holds_our_keys):
    records = simulated(1000, scopes=1)
    settings = QUICK | {"kafka.internal_partitions": 1}
    with (
        redis_cluster(tmp_path) as nodes,
        Deployment(broker.address, None, tmp_path, **settings) as deployment,
    ):
        *primaries, spare = nodes
        group = deployment.values["kafka.group_id"]
        ours = [key_slot(key.encode()) * 3 // 16384 for key in (f"{group}/0", f"streamtd:{group}:layout")]
        lost = primaries[ours[0] if holds_our_keys else min({0, 1, 2} - set(ours))]
        identity = lost.client.execute_command("CLUSTER", "MYID")
        wait_until(lambda: identity in spare.client.execute_command("CLUSTER", "NODES"))
        spare.client.execute_command("CLUSTER", "REPLICATE", identity)
        wait_until(lambda: spare.client.info()["master_link_status"] == "up")
        wait_until(lambda: all(b"slave" in node.client.execute_command("CLUSTER", "NODES") for node in nodes))

        worker = deployment.start(**{"redis.url": lost.url}).ready()
        deployment.send(records[:500])
        wait_until(lambda: worker.metric("verdicts_published_total"), what=worker.log)
        assert bool(lost.client.dbsize()) == holds_our_keys
        lost.kill()
        wait_until(lambda: spare.is_primary)
        deployment.send(records[500:])
        worker.ready()
        deployment.values["redis.url"] = spare.url
        del deployment.settings
        assert_nothing_lost(deployment, records)


def test_valkey(broker, tmp_path):
    with RedisServer(tmp_path / "valkey", program=bundled_server()) as server:
        assert "valkey_version" in server.client.info("server")
        survives_a_kill(broker, server.url, tmp_path)
