"""The programs that check the deployment files."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH; .ci/run installs it")


def run(name, *arguments, succeeds=True, **options):
    done = subprocess.run([program(name), *arguments], capture_output=True, text=True, **options)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done
