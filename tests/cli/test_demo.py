import json
import re
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

from streamtd.cli.demo_run import _serve_page
from streamtd.settings import Settings, StateSettings, UiSettings
from tests.harness.deployment import STREAMTD, environment, fetch, streamtd
from tests.harness.servers import wait_until

FREE_PORTS = {"http.port": 0, "ui.port": 0}


@contextmanager
def demo(seconds, settings=FREE_PORTS):
    """It has to exit with 0, say nothing on stderr, and leave no file behind."""
    with TemporaryDirectory() as folder:  # Short enough to hold a socket.
        process = subprocess.Popen(
            [*STREAMTD, "demo", "--seconds", str(seconds)],
            env=environment(settings) | {"TMPDIR": folder},
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        try:
            assert "The data is simulated" in process.stdout.readline()
            yield process
            assert (process.communicate()[1], process.returncode) == ("", 0)
        finally:
            process.kill()
        assert not list(Path(folder).iterdir())


def test_ends_with_a_comparison_and_touches_no_state_of_the_users(redis_server, tmp_path):
    with demo(2, FREE_PORTS | {"redis.url": redis_server.url, "state.dir": tmp_path / "mine"}) as process:
        shown = process.stdout.read()
    assert re.search(r"^unverified +P\(true\) 0\.\d\d", shown, re.MULTILINE)
    stories, *parts = map(
        int,
        re.search(
            r"(\d+) stories with no fact-check:\n(\d+) verdicts right, (\d+) wrong, (\d+) left", shown
        ).groups(),
    )
    assert stories == sum(parts) > 0
    assert re.search(r"pem-multif +\d+%", shown)
    assert redis_server.client.dbsize() == 0
    assert not (tmp_path / "mine").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_is_live_and_stops_on_request(number):
    with demo(600) as process:
        addresses = next((line for line in process.stdout if "Page:" in line), None)
        assert addresses, process.stderr.read()
        page, metrics = re.findall(r"http://\S+", addresses)
        assert any("P(true)" in line for line in process.stdout)
        assert "streamtd_" in fetch(metrics)[1]

        def shows_verdicts():
            view = json.loads(fetch(f"{page}api/view")[1])
            return view["simulated"] and view["assertions"]

        assert wait_until(shows_verdicts)[0]["scores"].keys() >= {"em-multif", "pem-multif", "cem-multif"}
        servers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
    assert servers
    wait_until(lambda: not any(s.is_running() and s.status() != psutil.STATUS_ZOMBIE for s in servers))


def test_stops_on_request_while_it_starts():
    with demo(600) as process:
        process.send_signal(signal.SIGINT)


def test_the_page_moves_if_its_usual_port_is_taken(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, ExitStack() as stack:
        usual = UiSettings.model_construct(set(), port=taken.getsockname()[1])
        address = _serve_page(stack, Settings(ui=usual, state=StateSettings(dir=tmp_path)))
        assert f":{usual.port}/" not in address
        assert fetch(address)[0] == 200


def test_refuses_an_endless_stream():
    assert "--seconds" in streamtd("demo", "--seconds", "1e308", settings=FREE_PORTS, status=1).stderr
