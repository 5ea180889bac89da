"""The alert rules and the dashboard, against a real Prometheus."""

import json
import re
from urllib.parse import urlencode

import yaml

from tests.deploy.tools import DEPLOY, ROOT, program, run
from tests.harness.deployment import fetch
from tests.harness.posts import BRIDGE, chatter, story
from tests.harness.servers import Server, free_port, wait_until

FOLDER = DEPLOY / "prometheus"
(GROUP,) = yaml.safe_load((FOLDER / "alerts.yaml").read_text())["groups"]
ALERTS = [rule for rule in GROUP["rules"] if "alert" in rule]
DASHBOARD = json.loads((DEPLOY / "grafana" / "dashboard.json").read_text())
PANEL_QUERIES = [
    target["expr"].replace("$job", "streamtd").replace("$__rate_interval", "1m")
    for panel in DASHBOARD["panels"]
    for target in panel["targets"]
]


class Prometheus(Server):
    """With the shipped configuration, but quicker, and scraping these workers."""

    def __init__(self, folder, workers):
        port = free_port()
        command = [program("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        super().__init__([*command, f"--web.listen-address=127.0.0.1:{port}"], folder, port)
        config = yaml.safe_load((FOLDER / "prometheus.yml").read_text())
        config["global"] = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
        config["rule_files"] = [str(FOLDER / name) for name in config["rule_files"]]
        config["scrape_configs"][0]["static_configs"] = [
            {"targets": [f"127.0.0.1:{w.port}" for w in workers]}
        ]
        (folder / "prometheus.yml").write_text(yaml.safe_dump(config))

    def answers(self):
        return fetch(f"http://127.0.0.1:{self.port}/-/ready")[0] == 200

    def query(self, expression):
        status, body = fetch(f"http://127.0.0.1:{self.port}/api/v1/query?{urlencode({'query': expression})}")
        assert status == 200, (expression, body)
        return json.loads(body)["data"]["result"]


def test_promtool_accepts_the_configuration_and_passes_the_rules_tests():
    run("promtool", "check", "config", "prometheus.yml", cwd=FOLDER)
    run("promtool", "test", "rules", "alerts_test.yaml", cwd=FOLDER)


def test_each_alert_is_tested_documented_and_says_what_to_do():
    tests, manual = (FOLDER / "alerts_test.yaml").read_text(), (ROOT / "docs" / "deploying.md").read_text()
    for rule in ALERTS:
        assert f'alertname="{rule["alert"]}"' in tests
        assert f"`{rule['alert']}`" in manual
        assert rule["annotations"].keys() == {"summary", "action"}


def test_every_query_runs_on_the_metrics_of_both_roles(deployment, redis_server, tmp_path):
    program("prometheus")
    redis_server.client.config_set("maxmemory", "1gb")
    workers = [deployment.start("ingest"), deployment.start("score")]
    expressions = [*PANEL_QUERIES, *(rule["expr"] for rule in GROUP["rules"])]
    selectors = {found for text in expressions for found in re.findall(r"\S*streamtd_[\w:]+(?:{.*?})?", text)}
    selectors = {selector.rpartition("(")[2] for selector in selectors}
    with Prometheus(tmp_path / "prometheus", workers) as prometheus:
        deployment.send([*story("a", BRIDGE), *chatter(1), b"not JSON"])
        for worker in workers:
            worker.ready()
        deployment.wait_for_verdict(sources=3)

        def empty():
            return [query for query in (*selectors, *PANEL_QUERIES) if not prometheus.query(query)]

        def alerting():
            return [rule["alert"] for rule in ALERTS if prometheus.query(rule["expr"])]

        wait_until(lambda: not empty(), 30, empty)
        wait_until(lambda: not alerting(), 30, alerting)

        redis_server.kill()
        workers[0].kill()
        wait_until(lambda: {"StreamtdDown", "StreamtdDependencyDown"} <= set(alerting()), 30, alerting)
