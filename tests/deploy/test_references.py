import pytest

from docs.generate import PAGES
from streamtd.backends.config_spelling import every_setting
from streamtd.verdicts.model import Verdict
from tests.deploy.tools import ROOT


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_current(name):
    assert (ROOT / "docs" / name).read_text("utf-8") == PAGES[name](), "run `make docs`"


def test_every_setting_is_described():
    assert [name for name, field in every_setting() if not field.description] == []


def test_every_field_of_a_verdict_is_documented():
    page = (ROOT / "docs" / "subscribing.md").read_text("utf-8")
    assert [field for field in Verdict.__annotations__ if f"`{field}`" not in page] == []
