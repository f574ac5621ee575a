"""The four stages after the schematic, on a small design with a microcontroller."""

import re

import pytest
from support.bare_boards import rows
from support.finished import DOCUMENTS, finished_copy, rip_up
from support.gerbers import centres, holes_off_pads, pours, read_package
from support.indicator import conditions, events, git
from support.projects import edit, run, run_json, snapshot
from support.scripted_model import ScriptedModel, call, write

from copperhead import run_create
from copperhead.firmware.header import header_text
from copperhead.gates import readings
from copperhead.gates.stages import STAGES, unmet
from copperhead.kicad.board_reading import read_board
from copperhead.operations.draft_schematic import draft_schematic


@pytest.fixture
def project(tmp_path_factory):
    return finished_copy(tmp_path_factory)


def test_each_stage_commits_what_it_wrote_and_a_second_run_changes_nothing(project):
    log = git(project.root, "log", "--format=>%s", "--name-only")
    commits = {entry.partition("\n")[0]: entry.split("\n")[1:] for entry in log.split(">")}
    assert {"board.kicad_pcb", "docs/LAYOUT.md"} < set(commits["Complete the layout-draft stage"])
    assert {*filter(None, commits["Complete the outputs stage"])} == {
        f"outputs/{name}" for name in snapshot(project.outputs_dir)
    }
    assert [*filter(None, commits["Complete the firmware stage"])] == ["firmware/main.c", "firmware/pins.h"]
    result = run_create(project.root, model=ScriptedModel())
    assert (result.completed, git(project.root, "status", "--porcelain")) == (list(STAGES), "")
    assert git(project.root, "log", "--format=>%s", "--name-only") == log
    unverified = result.summary.read_text().partition("## Assumed or unverified")[2]
    for words in ("LTST-C190KRKT is UNVERIFIED", "unchecked for D1, J1, U1", "No fab has seen", "compiled"):
        assert words in unverified


def test_the_gerbers_have_the_holes_on_their_pads_and_the_pours(project):
    package, board = read_package(project.outputs_dir / "gerbers.zip"), read_board(project.board)
    assert len(centres(package["PTH"]).geoms) == 8 + 2 + len(board.vias)
    for layer in ("gtl", "gbl"):
        assert holes_off_pads(package, layer) == []
        assert sum(pour.area for pour in pours(package[layer])) > board.extent.width * board.extent.height / 4
    assert (project.outputs_dir / "schematic.pdf").read_bytes().startswith(b"%PDF")


def test_a_new_part_number_makes_the_package_stale_and_no_model_is_asked_to_export(project):
    before, bom = snapshot(project.outputs_dir), project.doc("BOM.md")
    bom.write_text(bom.read_text().replace("Rationale", "LCSC Part #") + "\nAll are in stock.\n")
    assert unmet(project, "outputs") == []
    bom.write_text(re.sub(r"(R\d .*)UNVERIFIED \|", r"\1RC0603FR-074K7L | `C23162`", bom.read_text()))
    assert "a part number in BOM.md" in unmet(project, "outputs")[0].detail
    assert run_create(project.root, model=ScriptedModel()).ok
    after = snapshot(project.outputs_dir)
    assert b'4k7,"R1,R2",R_0603_1608Metric,C23162' in after["jlcpcb-bom.csv"]
    numbers = [row["Manufacturer Part Number"] for row in rows(after["digikey-bom.csv"].decode())]
    assert numbers == ["", "", "", "RC0603FR-074K7L", ""]
    for name in ("gerbers.zip", "schematic.pdf", "board.step", "top.png", "jlcpcb-placement.csv"):
        assert after[name] == before[name], name


def test_a_bom_row_for_an_earlier_value_orders_nothing_and_a_list_needs_no_board(project):
    project.board.unlink()
    bom = project.doc("BOM.md")
    bom.write_text(re.sub(r"R1 \| 4k7(.*)UNVERIFIED", r"R1 | 1k\1RC0603FR-071KL", bom.read_text()))
    status, report = run_json(project, "export", "bom", "--supplier", "digikey")
    assert (status, report["parts"]) == (0, 6)
    assert "is not used for R1, which is now 4k7" in report["warnings"][0]
    assert "RC0603FR-071KL" not in (project.root / report["file"]).read_text()


def test_a_board_that_lags_its_schematic_is_left_as_it_is_and_loses_its_package(project):
    board = project.board.read_bytes()
    for path in (project.intent, project.doc("BOM.md")):
        edit(path, "100n", "220n")
    draft_schematic(project)
    result = run_create(project.root)
    assert (result.halted.stage, conditions(result)) == ("outputs", ["drc", "package"])
    assert "copperhead draft pcb" in result.halted.hint
    assert (project.board.read_bytes(), snapshot(project.outputs_dir)) == (board, {})


def test_a_model_mends_a_refused_board_and_writes_the_firmware_and_the_plan(project):
    rip_up(project)
    for path in (*project.firmware_dir.iterdir(), project.doc("DEVPLAN.md")):
        path.unlink()
    header = header_text(readings.netlist(project.schematic))
    model = ScriptedModel(
        call("export_outputs"),
        [call("draft_pcb"), call("export_outputs"), call("finish")],
        [write("firmware/pins.h", header), write("firmware/blink.ino", "void loop() {}\n"), call("finish")],
        [write("docs/DEVPLAN.md", DOCUMENTS["docs/DEVPLAN.md"]), call("finish")],
    )
    result = run_create(project.root, model=model)
    assert (result.ok, model.unplayed) == (True, [])
    assert [event["stage"] for event in events(result, "run-end")] == ["outputs", "firmware", "devplan"]
    refusal = model.answers("export_outputs")[0]
    assert (refusal.outcome, "unconnected_items" in refusal.content) == ("failed", True)
    assert header in model.prompts[1]
    assert ["export_outputs" in tools for tools in model.offered] == [True, True, False, False]


def test_with_no_model_the_plan_is_left_to_an_author(project):
    project.doc("DEVPLAN.md").unlink()
    done = run(project, "create")
    assert (done.exit_code, "# Stage 8 of 8" in done.stdout) == (1, True)
    assert not project.doc("DEVPLAN.md").exists()
