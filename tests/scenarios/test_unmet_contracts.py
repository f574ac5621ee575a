"""A run's word never completes a stage."""

import shutil

import pytest
from support.indicator import AUTHORED_STAGES, conditions, events, git, start
from support.scripted_model import ScriptedModel, write

from copperhead import run_create

THROUGH_SCHEMATIC = [*AUTHORED_STAGES, "schematic"]
QUALITY = "# Layout\n\n## Draft quality\n\nR1 is placed. Nothing is routed, so a person has to do that.\n"
EMPTY_BOARD = (
    '(kicad_pcb (version 20240108) (generator "pcbnew") (layers (0 "F.Cu" signal) (31 "B.Cu" signal)))'
)
BOARD = EMPTY_BOARD[:-1] + '(footprint "R" (layer "F.Cu") (at 10 10) (property "Reference" "R1")))'


@pytest.fixture(scope="module")
def drafted_once(tmp_path_factory):
    folder = start(tmp_path_factory.mktemp("drafted"), with_intent=True)
    assert run_create(folder, until="schematic").ok
    return folder


@pytest.fixture
def drafted(drafted_once, tmp_path):
    return shutil.copytree(drafted_once, tmp_path / "project")


def assert_halted_with_its_work_kept(folder, stage, completed, path):
    model = ScriptedModel(write(path, "# To do\n"), "The stage is complete.")
    result = run_create(folder, model=model)
    assert (result.ok, result.completed, result.halted.stage) == (False, completed, stage)
    assert result.halted.unmet
    assert f"copperhead create --repo {folder}" in result.halted.hint
    assert [event["stage"] for event in events(result, "stage")] == [*completed, stage]
    assert len(model.requests) == 2, "an unmet contract after a success is not retried"
    assert git(folder, "show", f"HEAD:{path}") == "# To do\n"


@pytest.mark.parametrize(
    ("stage", "document"),
    list(zip(THROUGH_SCHEMATIC, ("SPEC.md", "SUBSYSTEMS.md", "BOM.md", "PINOUT.md"), strict=True)),
)
def test_ac_15_24_success_with_an_unmet_contract_halts_the_pipeline(tmp_path, stage, document):
    before = THROUGH_SCHEMATIC.index(stage)
    start(tmp_path, docs=before)
    assert_halted_with_its_work_kept(tmp_path, stage, THROUGH_SCHEMATIC[:before], f"docs/{document}")


def test_ac_15_24_layout_md_without_the_marker_halts_the_pipeline(drafted):
    (drafted / "board.kicad_pcb").write_text(BOARD)
    assert_halted_with_its_work_kept(drafted, "layout-draft", THROUGH_SCHEMATIC, "docs/LAYOUT.md")


def test_a_board_with_no_footprint_does_not_complete_layout_draft(drafted):
    (drafted / "board.kicad_pcb").write_text(EMPTY_BOARD)
    (drafted / "docs/LAYOUT.md").write_text(QUALITY)
    result = run_create(drafted, model=ScriptedModel())
    assert (result.halted.stage, conditions(result)) == ("layout-draft", ["board"])


@pytest.mark.parametrize("model", [None, ScriptedModel()], ids=["no model", "a model is not asked"])
def test_with_no_board_engine_create_halts_at_layout_draft_and_says_why(drafted, model):
    result = run_create(drafted, model=model)
    assert (result.completed, result.halted.stage) == (THROUGH_SCHEMATIC, "layout-draft")
    assert "has no board engine" in result.halted.hint


def test_a_persons_board_with_the_marker_completes_layout_draft(drafted):
    (drafted / "board.kicad_pcb").write_text(BOARD)
    result = run_create(
        drafted, model=ScriptedModel(write("docs/LAYOUT.md", QUALITY), "Done."), until="layout-draft"
    )
    assert (result.ok, result.completed[-1]) == (True, "layout-draft")
