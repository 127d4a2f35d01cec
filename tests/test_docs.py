"""The manual's examples run, and its generated page is current."""

import re
import shlex

import pytest

from scripts.settings_page import page
from tests.lakes import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    """The code blocks that ask the demo's lake."""
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    found = (block for path in PAGES for block in pattern.findall(path.read_text()))
    return [block for block in found if "demo/lake" in block]


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.fixture
def demo(sample_lake, tmp_path, monkeypatch):
    (tmp_path / "demo").symlink_to(sample_lake.parent)
    monkeypatch.chdir(tmp_path)


def test_the_commands_answer(demo, dpe):
    lines = (shlex.split(line, comments=True) for b in blocks("sh") for line in b.splitlines())
    commands = [line[1:] for line in lines if line[:1] == ["dpe"] and line[1] != "explore"]
    assert commands
    for command in commands:
        code, _, errors = dpe(*command)
        assert code == 0, (command, errors)


def test_the_programs_run(demo):
    assert blocks("python")
    for program in blocks("python"):
        exec(program, {})


def test_links_lead_somewhere():
    for path in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)]+)", path.read_text()):
            name, _, anchor = target.partition("#")
            linked = path.parent / (name or path.name)
            assert linked.exists(), (path.name, target)
            assert not anchor or anchor in anchors(linked), (path.name, target)


def test_the_settings_page_is_current():
    assert (ROOT / "docs" / "settings.md").read_text() == page()
