import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.indicator import copperhead, git

from copperhead.gates.stages import STAGES, unmet
from copperhead.operations.firmware_start import start_firmware
from copperhead.pipeline.demo import EXAMPLE
from copperhead.project.project import Project


def created_twice(tmp_path, monkeypatch, name, *options):
    """The second run must change nothing."""
    folder = shutil.copytree(EXAMPLE.with_name(name), tmp_path / name)
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(folder, *words)
    monkeypatch.chdir(folder)
    heads = []
    for _ in range(2):
        done = copperhead(".", "create", "--brief", "brief.md", "--json", *options)
        assert done.exit_code == 0, done.output
        answer = json.loads(done.stdout)
        assert re.search(r"Score composite: [\d.]+ of 100", Path(answer["summary"]).read_text())
        assert git(folder, "status", "--porcelain") == ""
        heads.append(git(folder, "rev-parse", "HEAD"))
    assert heads[0] == heads[1]
    return Project(folder), answer["completed"]


def test_an_example_passes_all_eight_stages_with_no_model(tmp_path, monkeypatch):
    project, completed = created_twice(tmp_path, monkeypatch, "blinker-555")
    assert completed == list(STAGES)
    assert not project.firmware_dir.exists()
    assert "nothing to program" in copperhead(".", "status").stdout


@pytest.mark.parametrize(
    ("name", "mcu"),
    [("macropad", "atmega32u4"), ("mic-preamp", None), ("rp2040-dev", None), ("shift-display", "atmega328p")],
)
def test_an_example_reaches_its_schematic_and_its_avr_program_compiles(tmp_path, monkeypatch, name, mcu):
    project, _ = created_twice(tmp_path, monkeypatch, name, "--until", "schematic")
    start_firmware(project)
    assert unmet(project, "firmware") == []
    if mcu:
        build = re.search(r"avr-gcc .*", (project.firmware_dir / "main.c").read_text())[0].split()
        subprocess.run([*build, "-Wall", "-Wextra", "-Werror"], cwd=project.firmware_dir, check=True)
        assert f"-mmcu={mcu}" in build and (project.firmware_dir / "main.elf").exists()


def test_the_demo_ends_with_a_fab_package_and_touches_nothing_around_it(tmp_path, monkeypatch):
    git(tmp_path, "init")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COPPERHEAD_MODEL", "gpt-never-asked")
    done = copperhead(".", "demo")
    assert done.exit_code == 0, done.output
    to_open = [Path(line.split(": ")[1]) for line in done.stdout.splitlines() if line.startswith("  ")]
    assert all(path.is_file() for path in to_open)
    assert {"board.kicad_pro", "top.png", "gerbers.zip", "ORDERING.md"} < {path.name for path in to_open}
    assert "nothing to program" in done.stderr
    assert git(tmp_path / "copperhead-demo", "status", "--porcelain") == ""
    assert git(tmp_path, "rev-list", "--all") == ""
    assert copperhead(".", "demo", "copperhead-demo").exit_code == 0


def test_the_demo_refuses_a_folder_that_is_in_use(tmp_path):
    (tmp_path / "brief.md").write_text("Mine.")
    done = copperhead(".", "demo", tmp_path)
    assert (done.exit_code, "Name a new or empty folder" in done.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["brief.md"]
