"""The manual's examples run, its links lead somewhere, and its lists are whole."""

import re
import shlex

import pytest
import typer

from dpe_spark.cli.app import app
from dpe_spark.settings.choices import read_choices, settings_from
from scripts.settings_page import page
from tests.lakes import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(path.read_text("utf-8") for path in PAGES)
FILES = dict(re.findall(r"`(\w+\.\w+)`:\n\n```\w+\n(.*?)```", MANUAL, re.DOTALL))


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def commands():
    lines = (line.strip() for block in blocks("sh") for line in block.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("dpe ")]


def can_run(command):
    """The others need Spark, a network, or someone to stop them."""
    return command[0] != "explore" and ("demo/lake" in command or "labelled.jsonl" in command)


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.fixture
def demo(sample_lake, tmp_path, monkeypatch):
    (tmp_path / "demo").symlink_to(sample_lake.parent)
    for name, contents in FILES.items():
        (tmp_path / name).write_text(contents, "utf-8")
    monkeypatch.chdir(tmp_path)


def test_the_commands_answer(demo, dpe):
    runnable = list(filter(can_run, commands()))
    assert all(any(name in " ".join(command) for command in runnable) for name in FILES)
    for command in runnable:
        code, output, errors = dpe(*command)
        assert code == 0 and output, (command, errors)


def test_every_command_has_valid_options_and_settings():
    for arguments in commands():
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        options = command.make_context("dpe", arguments).params
        is_shipped = str(options.get("config")).startswith("conf/")
        config = ROOT / options["config"] if is_shipped else None
        settings_from(read_choices(config, options.get("assignments") or []))


def test_the_programs_run(demo):
    assert blocks("python")
    for program in blocks("python"):
        exec(program, {})


def test_links_lead_somewhere():
    for path in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)]+)", path.read_text("utf-8")):
            name, _, anchor = target.partition("#")
            linked = path.parent / (name or path.name)
            assert linked.exists(), (path.name, target)
            assert not anchor or anchor in anchors(linked), (path.name, target)


def test_every_table_is_described(sample_lake):
    described = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/tables.md").read_text("utf-8"), re.M)
    assert {log.parent.name for log in sample_lake.glob("*/_delta_log")} <= set(described)


def test_the_settings_page_is_current():
    assert (ROOT / "docs" / "settings.md").read_text("utf-8") == page()
