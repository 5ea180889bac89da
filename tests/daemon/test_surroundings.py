"""A process with nowhere to write, or whose terminal goes away."""

import os
import pty
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import streamtd
from tests.harness.deployment import STREAMTD, environment, fetch
from tests.harness.servers import free_port, wait_until

ONE_LOOP = """
from streamtd.core.compiled import compiled

@compiled
def double(number):
    return 2 * number

print(double(21), double.stats.cache_path)
"""


@pytest.mark.parametrize("others_may_write", [False, True])
def test_loops_compile_when_neither_the_install_nor_the_home_can_be_written(tmp_path, others_may_write):
    """A file in a folder's place stops root too, as permissions would not."""
    package = tmp_path / "streamtd"
    shutil.copytree(Path(streamtd.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "core" / "one_loop.py").write_text(ONE_LOOP)
    for blocked in (package / "__pycache__", package / "core" / "__pycache__", tmp_path / "home"):
        blocked.touch()
    shared = tmp_path / f"streamtd-cache-{os.getuid()}"
    if others_may_write:
        shared.mkdir()
        shared.chmod(0o777)
    command = [sys.executable, "-c", "import streamtd.core.one_loop"]
    variables = {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path)}
    printed = subprocess.check_output(command, cwd=tmp_path, env=variables, text=True)
    assert printed.startswith("42 None" if others_may_write else f"42 {shared}")


def test_a_terminal_that_hangs_up_gets_a_clean_stop(tmp_path):
    terminal, its_other_end = pty.openpty()
    port, command = free_port(), [*STREAMTD, "run", "--input", "-"]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": its_other_end}
    with subprocess.Popen(command, env=environment({"http.port": port}), cwd=tmp_path, **streams) as daemon:
        wait_until(lambda: fetch(f"http://127.0.0.1:{port}/healthz")[0] == 200)
        os.close(terminal)
        os.close(its_other_end)
        for _ in range(2):
            daemon.send_signal(signal.SIGHUP)
        assert daemon.wait(60) == 0
