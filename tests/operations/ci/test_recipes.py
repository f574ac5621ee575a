"""The commands of the recipes in ci.md are run as they are printed. Neither CI service is."""

import re
import shlex
import shutil
from pathlib import Path

from click.testing import CliRunner
from support.projects import edit, with_board

from copperhead.cli import main

PAGE = (Path(__file__).parents[3] / "docs/ci.md").read_text(encoding="utf-8")
GITHUB, GITLAB = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)


def commands_of(recipe):
    return re.findall(r"(?:run:|-) copperhead (.*?)(?: \|\| failed=1)?$", recipe, re.MULTILINE)


def kept_by(recipe):
    return set(re.findall(r"^ +(?:- |junit: )?(\w+/[\w.]*)$", recipe, re.MULTILINE))


def run_commands():
    return [CliRunner().invoke(main, shlex.split(command)).exit_code for command in commands_of(GITHUB)]


def test_both_recipes_run_the_same_commands_and_go_on_after_a_failure():
    assert commands_of(GITHUB) == commands_of(GITLAB)
    for step in GITHUB.partition("copperhead check")[2].split("\n      - ")[1:]:
        assert step.startswith("if: ${{ !cancelled() }}")
    assert GITLAB.count("|| failed=1") == len(commands_of(GITLAB)) == 3
    assert "when: always" in GITLAB


def test_the_recipes_leave_what_they_keep(tmp_path, monkeypatch):
    project = with_board(tmp_path)
    monkeypatch.chdir(project.root)
    assert run_commands() == [0, 0, 0]
    assert kept_by(GITHUB) == {"reports/", "outputs/"}
    assert kept_by(GITLAB) == {"reports/", "outputs/", "reports/check.xml"}
    assert all(Path(path).exists() for path in kept_by(GITHUB) | kept_by(GITLAB))
    assert Path("outputs/gerbers.zip").exists()

    shutil.rmtree("reports")
    edit(project.doc("BOM.md"), "| R1 |", "| R99 |")
    assert run_commands() == [1, 0, 1]
    assert {path.name for path in Path("reports").iterdir()} == {"check.xml", "check.sarif", "review.html"}
    assert not Path("outputs/gerbers.zip").exists()
