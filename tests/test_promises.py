"""The two promises of docs/architecture.md, held against what each release left in tests/released/."""

import json
import shutil
from pathlib import Path

import pytest
from support.projects import run, run_json, snapshot
from support.surface import surface

from copperhead.kicad.pcb.reader import read_board
from copperhead.kicad.schematic.reader import load_sheets
from copperhead.project.project import Project

RELEASES = sorted(path for path in (Path(__file__).parent / "released").iterdir() if path.is_dir())

# A refusal that has become an answer: a draft after `import` now draws into the sheets.
LIFTED = {f"adopted draft schematic: {fact}" for fact in (".error", ".error is text", "exit 1")}
# The list is there but empty: free text, of whose loss `import` warned, now becomes notes.
LIFTED |= {"adopted import: .warnings[]", "adopted import: .warnings[] is text"}

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def opened(release, name, folder):
    return Project(shutil.copytree(release / name, folder / name))


def findings(report, severity):
    gates = (gate for key, gate in report.items() if key not in ("ok", "legibility"))
    return [found for gate in gates for found in gate["findings"] if found["severity"] == severity]


def stored_waivers(project):
    return json.loads((project.state_dir / "waivers.json").read_text())["waivers"]


def test_a_program_written_against_the_release_keeps_working(release, tmp_path):
    now = surface(release, tmp_path)
    for part, facts in json.loads((release / "surface.json").read_text()).items():
        assert sorted(set(facts) - set(now[part]) - LIFTED) == [], part


def test_an_upgrade_alone_leaves_a_finished_project_finished(release, tmp_path):
    project = opened(release, "drafted", tmp_path)
    before = snapshot(project.root)
    status, report = run_json(project, "check")
    assert status == 0
    assert {found["id"] for found in findings(report, "waived")} == stored_waivers(project).keys()
    assert [found["kind"] for found in report["constraints"]["findings"]] == ["met", "met", "unchecked"]
    assert [stage["unmet"] for stage in run_json(project, "status")[1]["stages"]] == [[]] * 8
    assert run(project, "create").exit_code == 0
    assert before.items() <= snapshot(project.root).items()


def test_a_new_draft_keeps_the_link_to_the_board_and_its_layout(release, tmp_path):
    project = opened(release, "drafted", tmp_path)

    def links_and_layout():
        board = read_board(project.board)
        symbols = {part.ref: part.uuid for sheet in load_sheets(project.schematic) for part in sheet.parts}
        return symbols, {(part.ref, part.path, part.pose) for part in board.footprints}, set(board.tracks)

    before = links_and_layout()
    assert [run(project, "draft", what).exit_code for what in ("schematic", "pcb")] == [0, 0]
    assert links_and_layout() == before
    assert run(project, "check").exit_code == 0


def test_the_baseline_and_the_waivers_of_an_adopted_project_still_hold(release, tmp_path):
    project = opened(release, "adopted", tmp_path)
    status, report = run_json(project, "check")
    assert status == 0
    assert {found["id"] for found in findings(report, "waived")} == stored_waivers(project).keys()
    assert sorted(found["kind"] for found in findings(report, "baseline")) == [
        *["power_pin_not_driven"] * 3,
        *["unconnected_items"] * 2,
        "unfed-rail",
    ]
