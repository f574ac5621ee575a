"""`do`, with a scripted model and the real KiCad."""

import json
import shutil

import pytest
from support.demos import demo
from support.finished import finished_copy
from support.indicator import git
from support.model_server import KEY, serving
from support.projects import R_0603, edit, run_json, snapshot
from support.scripted_model import ScriptedModel, call, write

from copperhead.agent.tools.registry import TOOLS
from copperhead.agent.tools.tool import Toolbox, ToolContext
from copperhead.errors import SetupError
from copperhead.gates.check import check
from copperhead.gates.stages import contracts
from copperhead.kicad.pcb.reader import read_board
from copperhead.kicad.schematic.reader import load_sheets
from copperhead.mcp_server import guidance
from copperhead.pipeline.change import run_change
from copperhead.project.project import Project

PULL_DOWN = call(
    "draft_schematic",
    patch={
        "parts": [{"ref": "R3", "libId": "Device:R", "value": "10k", "footprint": R_0603, "group": "Main"}],
        "nets": [{"name": "SENSE", "pins": ["R3.1", "U1.6"]}, {"name": "GND", "pins": ["R3.2"]}],
    },
)
ITS_ROW = call(
    "edit_file", path="docs/BOM.md", old_string="| R1 |", new_string=f"| R3 | 10k | {R_0603} | | |\n| R1 |"
)
NEW_PLAN = write("docs/DEVPLAN.md", "# Plan\n\n## Bring-up\n\n1. Limit the supply to 20 mA.\n")
FINISH = call("finish", summary="Done as asked.")


@pytest.fixture
def project(tmp_path_factory):
    return finished_copy(tmp_path_factory)


@pytest.fixture
def persons(tmp_path):
    """KiCad's valve amplifier, with no tables and so with errors, and its footprints outside its folder."""
    folder = shutil.copytree(demo("ecc83/ecc83-pp").parent, tmp_path / "valve amp")
    (folder / "footprints.pretty").rename(tmp_path / "shared.pretty")
    edit(folder / "fp-lib-table", "/footprints.pretty", "/../shared.pretty")
    project = Project(folder)
    project.update_config(schematic="ecc83-pp.kicad_sch", board="ecc83-pp.kicad_pcb")
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(folder, *words)
    return project


def everything(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


def design(project):
    passing = (project.runs_dir, project.state_dir / "local")
    return {
        path: it for path, it in everything(project).items() if not any(map(path.is_relative_to, passing))
    }


def test_a_resistor_is_added_everywhere_in_one_commit_and_no_other_part_moves(project):
    git(project.root, "rm", "outputs/top.png")  # a package that is stale already is exported again too
    git(project.root, "commit", "-m", "Lose a file")
    (project.root / "staged.txt").write_text("mine")
    git(project.root, "add", "staged.txt")
    edit(project.doc("SPEC.md"), "5 V", "5.0 V")
    status, start, before = (
        git(project.root, "status", "--short"),
        git(project.root, "rev-parse", "HEAD"),
        read_board(project.board),
    )
    model = ScriptedModel(PULL_DOWN, FINISH, ITS_ROW, FINISH)

    result = run_change(project, "Pull PB1 down", model=model)

    assert result.ok, result.as_text()
    assert "BOM.md has no row for R3" in model.answers("finish")[0].content
    assert git(project.root, "rev-parse", "HEAD^") == start
    assert git(project.root, "status", "--short") == status
    assert git(project.root, "log", "-1", "--format=%s") == "Pull PB1 down\n"
    assert set(git(project.root, "show", "--name-only", "--format=").split()) == set(result.files)
    assert {"schematic.intent.json", "board.kicad_sch", "board.kicad_pcb"} <= set(result.files)
    after = read_board(project.board)
    poses = {placed.ref: placed.pose for placed in after.footprints}
    assert poses.pop("R3") and poses == {placed.ref: placed.pose for placed in before.footprints}
    assert result.changes[-1].startswith("Board: R3 placed; no part moved; ")
    assert "Requested: Pull PB1 down\n\n- R3 added: 10k" in project.read_doc("DECISIONS.md")
    assert "PIN_SENSE" in (project.firmware_dir / "pins.h").read_text()
    assert check(project).ok
    assert not [unmet for stage in contracts.STAGES for unmet in contracts.find_unmet(project, stage)]


def test_on_a_persons_sheet_only_the_value_changes_and_old_errors_do_not_stand_in_the_way(persons):
    sheet, board = persons.schematic.read_bytes(), read_board(persons.board)
    model = ScriptedModel(
        [
            call("draft_schematic", intent={"version": 1, "parts": [], "nets": []}),
            write("ecc83-pp.kicad_sch", "()"),
            call("set_fields", refs=["R3"], fields={"Value": "220K"}),
        ],
        FINISH,
    )

    result = run_change(persons, "Make R3 220K", model=model)

    assert result.ok and result.commit, result.as_text()
    assert "Give a `patch`" in model.answers("draft_schematic")[0].content
    assert "BOM.md is missing" in model.prompts[0]
    assert persons.schematic.read_bytes() == sheet.replace(b'"Value" "100K"', b'"Value" "220K"') != sheet
    after = read_board(persons.board)
    assert [placed.value for placed in after.footprints if placed.ref == "R3"] == ["220K"]
    assert (after.tracks, after.zones) == (board.tracks, board.zones)
    assert [placed.pose for placed in after.footprints] == [placed.pose for placed in board.footprints]
    assert "still fails" in result.as_text()
    assert "New in" not in result.as_text()


def test_a_patch_is_drawn_into_a_persons_sheet_and_set_fields_keeps_its_intent_in_step(persons):
    for board in persons.root.glob("*.kicad_pcb"):
        board.unlink()
    drawn = {part.ref: part.at for part in load_sheets(persons.schematic)[0].parts}
    added = {"ref": "R5", "libId": "Device:R", "value": "1M", "footprint": R_0603}
    patch = {"parts": [added], "nets": [{"pins": ["P2.1", "R5.1"]}, {"name": "GND", "pins": ["R5.2"]}]}
    model = ScriptedModel(
        call("draft_schematic", patch=patch),
        call("sync_docs"),
        call("set_fields", refs=["R3"], fields={"Value": "220K"}),
        FINISH,
    )

    result = run_change(persons, "Load the output", model=model)

    assert result.ok, result.as_text()
    assert "Repair each error" not in model.answers("draft_schematic")[0].content
    now = {part.ref: part.at for part in load_sheets(persons.schematic)[0].parts}
    assert now.pop("R5") and now == drawn
    assert '"220K"' in persons.intent.read_text()


def test_a_client_of_the_server_ends_a_change_by_the_same_test(persons):
    toolbox = Toolbox(ToolContext(persons, ""), (*guidance.TOOLS, *TOOLS))
    assert "`set_fields`" in toolbox.call("instruction", {"stage": "change"}).text
    toolbox.call("write_file", {"path": "schematic.intent.json", "content": "{}"})
    toolbox.call("instruction", {"stage": "change"})
    assert "not complete" in toolbox.call("finish", {}).text
    persons.intent.unlink()
    toolbox.call("set_fields", {"refs": ["R3"], "fields": {"Value": "220K"}})
    assert 'value changed from "100K" to "220K"' in toolbox.call("finish", {"summary": "Raise R3"}).text
    assert git(persons.root, "show", "--name-only", "--format=%s").split("\n\n") == [
        "Raise R3",
        "ecc83-pp.kicad_pcb\necc83-pp.kicad_sch\n",
    ]


def test_the_copy_finds_a_library_that_lies_outside_the_project(persons):
    wider = "Footprints:C_Axial_L12.0mm_D6.5mm_P20.00mm_Horizontal"
    persons.update_config(board="none.kicad_pcb")
    model = ScriptedModel(call("set_fields", refs=["R3"], fields={"Footprint": wider}), FINISH)
    result = run_change(persons, "Give R3 more room", model=model, dry_run=True)
    assert f'+\t\t(property "Footprint" "{wider}"' in result.diff
    shutil.rmtree(result.summary.parent)


def test_a_dry_run_shows_the_change_and_writes_nothing(project):
    shutil.rmtree(project.outputs_dir)
    project.board.unlink()
    before = everything(project)
    model = ScriptedModel([PULL_DOWN, ITS_ROW], FINISH)

    result = run_change(project, "Pull PB1 down", model=model, dry_run=True)

    assert everything(project) == before
    assert (result.ok, result.applied, result.commit) == (True, False, None)
    assert f"+| R3 | 10k | {R_0603} | | |" in result.as_text() and "R3 added: 10k" in result.as_text()
    assert "kicad_sch" not in result.diff
    assert '"R3"' in (result.attempt / "board.kicad_sch").read_text()
    shutil.rmtree(result.summary.parent)


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("I give up.", "BOM.md line 6 gives R1 the value"),
        (call("list_symbols"), "limit of 2 turns"),
    ],
)
def test_a_run_that_fails_halfway_leaves_the_project_as_it_was_and_keeps_the_attempt(project, ending, cause):
    project.update_config(maxTurns=2, maxStageRetries=0)
    before = design(project)
    half = call("edit_file", path="docs/BOM.md", old_string="| R1 | 4k7", new_string="| R1 | 1k")

    result = run_change(project, "Make R1 1k", model=ScriptedModel(half, ending))

    assert not result.ok and design(project) == before
    assert cause in result.as_text() and cause in result.summary.read_text()
    assert str(result.attempt) in result.as_text()
    assert "| R1 | 1k" in (result.attempt / "docs/BOM.md").read_text()
    assert "edit_file" in result.summary.with_name("transcript.jsonl").read_text()


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), SetupError("The key was refused.")])
def test_an_interrupted_run_keeps_its_attempt_too(project, fault):
    before = design(project)

    def interrupt(line):
        if "list_nets" in line:
            raise fault

    with pytest.raises(type(fault)):
        run_change(project, "Plan", model=ScriptedModel(NEW_PLAN, call("list_nets")), progress=interrupt)
    assert design(project) == before
    assert "20 mA" in next(project.runs_dir.glob("*/attempt/docs/DEVPLAN.md")).read_text()


def test_a_run_that_changes_nothing_commits_nothing_and_passes_on_the_answer(project):
    before = design(project)
    result = run_change(project, "What is R2 for?", model=ScriptedModel(call("list_nets"), "It holds reset."))
    assert design(project) == before
    assert result.as_text().startswith("It holds reset.\n\nNothing was changed.")
    assert json.loads(json.dumps(result.as_json())).items() >= {("ok", True), ("commit", None)}


@pytest.mark.parametrize(
    ("saved", "ok"), [("docs/DEVPLAN.md", False), ("board.kicad_pcb", False), ("brief.md", True)]
)
def test_a_file_that_is_saved_meanwhile_is_never_overwritten(project, saved, ok):
    path = project.root / saved
    theirs = path.read_text() + "\n"
    model = ScriptedModel(NEW_PLAN, FINISH)
    result = run_change(
        project,
        "Plan",
        model=model,
        progress=lambda line: path.write_text(theirs) if "finish" in line else None,
    )
    assert path.read_text() == theirs
    assert result.ok == ("20 mA" in project.read_doc("DEVPLAN.md")) == ok
    assert ok or f"{saved} was saved" in result.error


def test_an_uncommitted_file_from_windows_keeps_its_form_and_a_copy(project):
    theirs = b"\xef\xbb\xbf# Plan\r\n\r\n## Bring-up\r\n\r\n1. Apply 5 V.\r\n"
    project.doc("DEVPLAN.md").write_bytes(theirs)
    slower = call("edit_file", path="docs/DEVPLAN.md", old_string="5 V", new_string="3 V")
    result = run_change(project, "Start lower", model=ScriptedModel(slower, FINISH))
    assert project.doc("DEVPLAN.md").read_bytes() == theirs.replace(b"5 V", b"3 V")
    assert [path.read_bytes() for path in project.state_dir.glob("backups/*/docs/DEVPLAN.md")] == [theirs]
    assert "Git did not have docs/DEVPLAN.md" in result.as_text()


def test_a_commit_that_a_hook_refuses_leaves_the_change_and_says_so(project):
    hook = project.root / ".git/hooks/pre-commit"
    hook.write_text("#!/bin/sh\necho not today; exit 1\n")
    hook.chmod(0o755)
    result = run_change(project, "Plan", model=ScriptedModel(NEW_PLAN, FINISH))
    assert (result.ok, result.applied) == (False, True)
    assert "not today\nThe change is in the project." in result.as_text()
    assert "as it was" not in result.as_text()


def test_the_command_reports_in_json_by_its_status_and_with_no_key(project, monkeypatch):
    broken = write("docs/PINOUT.md", "No table.")
    with serving([broken], "Done.", [NEW_PLAN], f"Done, with {KEY}.") as server:
        words = ("do", f"Plan {KEY}", "--model", server.select("compat", monkeypatch))
        status, answer = run_json(project.root, *words)
        assert (status, answer["applied"], answer["unmet"][0]["condition"]) == (1, False, "drift")
        status, answer = run_json(project.root, *words)
    assert (status, answer["files"]) == (0, ["docs/DECISIONS.md", "docs/DEVPLAN.md"])
    assert answer["commit"] == git(project.root, "rev-parse", "HEAD").strip()
    assert KEY not in json.dumps(answer) + git(project.root, "show")


def test_what_is_lacking_is_named_before_any_work(project, tmp_path):
    before = snapshot(project.root)
    for where, words, message in [
        (project, ["Make R1 1k"], "needs a model"),
        (project, [" "], "Say what to change"),
        (project, ["Make R1 1k", "--model", "anthropic:any"], "ANTHROPIC_API_KEY"),
        (Project(tmp_path), ["Make R1 1k"], "copperhead init"),
    ]:
        status, answer = run_json(where.root, "do", *words)
        assert status == 2 and message in answer["error"]
    assert snapshot(project.root) == before and not list(tmp_path.iterdir())


def test_a_folder_that_git_refuses_is_told_before_a_model_is_asked(project, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    model = ScriptedModel(NEW_PLAN, FINISH)
    with pytest.raises(SetupError, match="dubious ownership"):
        run_change(project, "Write a new plan", model=model)
    assert not model.prompts
