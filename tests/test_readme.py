"""The README's commands and code, run as they are written."""

import re
import shlex
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

from tests.conftest import QUICK
from tests.harness.deployment import STREAMTD, Deployment, environment, fetch, streamtd
from tests.harness.servers import free_port, wait_until

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL)


def test_the_commands_work(broker, tmp_path):
    shutil.copy(ROOT / "config.yaml", tmp_path)
    ports = {"http.port": free_port(), "ui.port": free_port()}
    with Deployment(broker.address, None, tmp_path, **QUICK, **ports) as deployment, ExitStack() as running:
        for line in "".join(blocks("sh")).splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if (
                program == "make"
            ):  # These would run the demo, which has its own test, this suite and a second broker.
                subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True, capture_output=True)
            elif "keeps running" in line:
                output = running.enter_context((tmp_path / arguments[0]).open("w"))
                env = environment(deployment.values)
                process = subprocess.Popen([*STREAMTD, *arguments], env=env, cwd=tmp_path, stdout=output)
                running.callback(process.wait)
                running.callback(process.kill)
            else:
                printed = streamtd(
                    *arguments, settings=deployment.values | {"http.port": 0}, cwd=tmp_path
                ).stdout
                assert printed or arguments[0] in ("simulate", "feed")
        wait_until(lambda: '"pem-multif"' in (tmp_path / "watch").read_text())
        wait_until(lambda: '"assertion_id"' in fetch(f"http://127.0.0.1:{ports['ui.port']}/api/view")[1])


def test_the_python_works(capsys):
    exec(*blocks("python"))
    assert len(capsys.readouterr().out.strip("[]\n").split()) == 3


def test_every_link_in_the_manual_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings
                ]
