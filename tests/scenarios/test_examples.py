import json
import re
import shutil
from pathlib import Path

import pytest
from support.indicator import copperhead, git

from copperhead.pipeline.demo import EXAMPLE


@pytest.mark.parametrize(
    "name", ["blinker-555", "buck-5v", "macropad", "mic-preamp", "rp2040-dev", "shift-display"]
)
def test_an_example_reaches_its_schematic_and_a_second_run_changes_nothing(tmp_path, monkeypatch, name):
    folder = shutil.copytree(EXAMPLE.with_name(name), tmp_path / name)
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(folder, *words)
    monkeypatch.chdir(folder)
    heads = []
    for _ in range(2):
        done = copperhead(".", "create", "--brief", "brief.md", "--until", "schematic", "--json")
        assert done.exit_code == 0, done.output
        assert re.search(
            r"Score composite: [\d.]+ of 100", Path(json.loads(done.stdout)["summary"]).read_text()
        )
        assert git(folder, "status", "--porcelain") == ""
        heads.append(git(folder, "rev-parse", "HEAD"))
    assert heads[0] == heads[1]


def test_the_demo_says_what_to_open_and_touches_nothing_around_it(tmp_path, monkeypatch):
    git(tmp_path, "init")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COPPERHEAD_MODEL", "gpt-never-asked")
    done = copperhead(".", "demo")
    assert done.exit_code == 0, done.output
    to_open = [Path(line.split(": ")[1]) for line in done.stdout.splitlines() if line.startswith("  ")]
    assert [path.suffix for path in to_open if path.is_file()] == [".kicad_pro", ".png", ".json", ".md"]
    assert git(tmp_path / "copperhead-demo", "status", "--porcelain") == ""
    assert git(tmp_path, "rev-list", "--all") == ""
    assert copperhead(".", "demo", "copperhead-demo").exit_code == 0


def test_the_demo_refuses_a_folder_that_is_in_use(tmp_path):
    (tmp_path / "brief.md").write_text("Mine.")
    done = copperhead(".", "demo", tmp_path)
    assert (done.exit_code, "Name a new or empty folder" in done.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["brief.md"]
