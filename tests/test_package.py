"""What the wheel holds. deploy/check_package.sh installs it and runs it."""

import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from streamtd import __version__

ROOT = Path(__file__).parents[1]
METADATA = f"streamtd-{__version__}.dist-info/"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    with ZipFile(folder / f"streamtd-{__version__}-py3-none-any.whl") as archive:
        yield archive


def test_it_holds_the_whole_package_and_nothing_else(wheel):
    files = (path for path in (ROOT / "streamtd").rglob("*") if path.is_file())
    sources = {path.relative_to(ROOT).as_posix() for path in files if "__pycache__" not in path.parts}
    assert {name for name in wheel.namelist() if not name.startswith(METADATA)} == sources


def test_it_holds_the_data_files_and_no_compiled_code(wheel):
    names = wheel.namelist()
    assert "streamtd/py.typed" in names
    assert {f"streamtd/assertions/languages/{language}.yaml" for language in ("en", "zh")} <= set(names)
    assert {".html", ".css", ".js"} <= {Path(name).suffix for name in names if "/web/" in name}
    assert not [name for name in names if name.endswith((".pyc", ".nbi", ".nbc"))]


def test_it_installs_the_command(wheel):
    assert b"streamtd = streamtd.cli:run_and_exit" in wheel.read(METADATA + "entry_points.txt")
