"""The schematic stage, end to end: a scripted model, the engine and the real kicad-cli."""

import json

import pytest
from support.indicator import AUTHORED_STAGES, RESISTOR, conditions, copperhead, events, git, intent, start
from support.scripted_model import ScriptedModel, call

from copperhead import run_create
from copperhead.design.intent.schematic_parser import parse_intent
from copperhead.kicad.library.libraries import Libraries
from copperhead.project.loading.circuit import build_intent_circuit
from copperhead.project.project import Project
from copperhead.schematic import engine

# Three parts cannot fill a page, and this project has chosen to treat that as an error.
STRICT = {"severity": {"low-utilization": "error"}, "thresholds": {"utilization": 1}}


def create(folder, *replies):
    model = ScriptedModel(*replies)
    result = run_create(folder, model=model, until="schematic")
    assert not model.unplayed
    return result, model


def engines_sheet(folder):
    saved = parse_intent((folder / "schematic.intent.json").read_text())
    circuit = build_intent_circuit(Project(folder), saved, Libraries(folder))
    return engine.draft(circuit, "board").sheets["board.kicad_sch"]


def stages_worked_on(result):
    return [event["stage"] for event in events(result, "run-end")]


def test_ac_16_19_the_engine_writes_all_geometry(tmp_path):
    checks = [call("run_erc"), call("check_drift"), call("check_legibility")]
    result, _ = create(start(tmp_path), call("draft_schematic", intent=intent()), checks, call("finish"))
    assert (result.ok, result.completed) == (True, [*AUTHORED_STAGES, "schematic"])
    assert (tmp_path / "board.kicad_sch").read_text() == engines_sheet(tmp_path)
    calls = events(result, "tool")
    assert [event["name"] for event in calls if not event["failed"]] == [
        "draft_schematic",
        "run_erc",
        "check_drift",
        "check_legibility",
        "finish",
    ]
    assert "edit_file" not in [event["name"] for event in calls]
    assert {"board.kicad_sch", "schematic.intent.json"} <= set(git(tmp_path, "ls-files").split())


def test_edit_file_on_a_drafted_sheet_is_refused(tmp_path):
    result, model = create(
        start(tmp_path),
        call("draft_schematic", intent=intent()),
        call("edit_file", path="board.kicad_sch", old_string='"1k"', new_string='"2k2"'),
        call("finish"),
    )
    [refusal] = model.answers("edit_file")
    assert refusal.outcome == "failed"
    assert "revise the intent and call draft_schematic" in refusal.content
    assert result.ok
    assert (tmp_path / "board.kicad_sch").read_text() == engines_sheet(tmp_path)


def test_an_erc_defect_is_repaired_through_the_intent(tmp_path):
    # Two outputs on one net. Validation has nothing against that, and ERC does.
    clash = intent()
    clash["symbols"] = [{"name": "SOURCE", "pins": [{"number": n, "type": "output"} for n in "12"]}]
    clash["parts"].append(
        {"ref": "U1", "libId": "SOURCE", "value": "X", "footprint": RESISTOR, "group": "Indicator"}
    )
    clash["nets"][1]["pins"] += ["U1.1", "U1.2"]
    result, model = create(
        start(tmp_path),
        [call("draft_schematic", intent=clash), call("run_erc"), call("finish")],
        call("draft_schematic", patch={"removeParts": ["U1"]}),
        call("finish"),
    )
    assert "by revising the intent and running `draft_schematic` again" in model.prompts[0]
    for answer in (*model.answers("run_erc"), *model.answers("finish")):
        assert all(word in answer.content for word in ("pin_to_pin", "intent", "draft_schematic"))
    assert result.ok
    sheet = (tmp_path / "board.kicad_sch").read_text()
    assert sheet == engines_sheet(tmp_path)
    assert "SOURCE" not in sheet


def test_a_legibility_defect_is_repaired_through_the_intent(tmp_path):
    legibility = {"severity": {"low-utilization": "error"}, "thresholds": {"utilization": 0.01}}
    result, model = create(
        start(tmp_path, legibility=legibility),
        [call("draft_schematic", intent=intent(paper="A0")), call("check_legibility")],
        call("draft_schematic", patch={"hints": {"paper": None}}),
        call("finish"),
    )
    for answer in (model.answers("draft_schematic")[0], *model.answers("check_legibility")):
        assert "error low-utilization" in answer.content
        assert "revising the intent and calling draft_schematic again" in answer.content
    assert result.ok
    assert (tmp_path / "board.kicad_sch").read_text() == engines_sheet(tmp_path)


def test_the_prompt_states_the_drafting_standard_and_the_real_pins(tmp_path):
    _, model = create(start(tmp_path), "I will not.")
    prompt = " ".join(model.prompts[0].split())
    for rule in (
        "as an intent, never as coordinates",
        "One drawn, captioned group box for each subsystem of `SUBSYSTEMS.md`, tiled without overlap",
        "from left to right, with power rails toward the top and grounds toward the bottom",
        "a small part belongs in the group of the pin that it serves",
        "Net labels, not long wires",
        "A paper size that the groups fill, and a filled-in title block",
        "The engine enforces this geometrically. Your levers are the groups and the hints.",
        "Reconcile every error-severity finding of `check_legibility` through the intent before finishing",
        *("`groupOrder`", "`paper`", "`title`", "`serves`", "`sides`"),
        "The groups are: Input, Indicator.",
        "D1: Device:LED 1 K passive; 2 A passive",
        "A green light that shows",
    ):
        assert rule in prompt


@pytest.mark.parametrize("sheet", [None, "(kicad_sch (version 20231120))"], ids=["missing", "blank"])
def test_ac_15_23_success_with_no_symbols_does_not_advance_and_resumes_at_schematic(tmp_path, sheet):
    start(tmp_path, with_intent=True)
    if sheet:
        (tmp_path / "board.kicad_sch").write_text(sheet)
    result = run_create(tmp_path, model=ScriptedModel("The schematic is done."))
    assert (result.ok, result.completed) == (False, AUTHORED_STAGES)
    assert (result.halted.stage, conditions(result)) == ("schematic", ["symbols"])
    assert "copperhead create" in result.halted.hint

    again, _ = create(tmp_path, call("draft_schematic"), call("finish"))
    assert again.ok
    assert stages_worked_on(again) == ["schematic"]


def test_ac_16_22_error_findings_halt_with_their_counts_by_kind(tmp_path):
    start(tmp_path, legibility=STRICT)
    result = run_create(
        tmp_path, model=ScriptedModel(call("draft_schematic", intent=intent(paper="A3")), "Done.")
    )
    assert (result.completed, result.halted.stage) == (AUTHORED_STAGES, "schematic")
    assert conditions(result) == ["legibility"]
    assert "1 low-utilization" in result.halted.unmet[0].detail

    again, model = create(tmp_path, "Still done.")
    assert (again.ok, stages_worked_on(again)) == (False, ["schematic"])
    assert "1 low-utilization" in model.prompts[0]


def test_advisories_alone_complete_the_stage_and_are_in_the_summary(tmp_path):
    result, _ = create(start(tmp_path), call("draft_schematic", intent=intent(paper="A3")), call("finish"))
    assert result.ok
    summary = result.summary.read_text()
    assert "Errors: none." in summary
    assert "- advisory low-utilization at" in summary


def test_ac_16_20_an_intent_changed_after_the_draft_asks_for_a_redraft(tmp_path):
    rename = call("edit_file", path="schematic.intent.json", old_string='"LAMP"', new_string='"GLOW"')
    model = ScriptedModel(call("draft_schematic", intent=intent()), rename, "Done.")
    result = run_create(start(tmp_path), model=model)
    assert (result.completed, result.halted.stage) == (AUTHORED_STAGES, "schematic")
    assert conditions(result) == ["freshness"]
    assert "Re-draft" in result.halted.hint

    # With no model either, the stale draft is not replaced behind its author's back.
    assert conditions(run_create(tmp_path)) == ["freshness"]
    assert "GLOW" not in (tmp_path / "board.kicad_sch").read_text()


def test_ac_16_21_the_summary_has_the_composite_and_each_metric(tmp_path):
    result, _ = create(start(tmp_path), call("draft_schematic", intent=intent()), call("finish"))
    score = json.loads(copperhead(tmp_path, "score", "schematic").stdout)
    idle, _ = create(tmp_path)
    assert idle.summary != result.summary
    assert score["metrics"]
    for summary in (result.summary.read_text(), idle.summary.read_text()):
        assert f"Score composite: {score['composite']:g} of 100" in summary
        for metric in score["metrics"]:
            figures = " | ".join(f"{metric[key]:g}" for key in ("raw", "score", "weight", "contribution"))
            assert f"| {metric['name']} | {figures} |" in summary


def test_a_model_cannot_draw_over_a_hand_edit(tmp_path):
    assert run_create(start(tmp_path, with_intent=True), until="schematic").ok
    sheet = tmp_path / "board.kicad_sch"
    edited = sheet.read_text().replace('"Green"', '"Blue"')
    sheet.write_text(edited)
    result, model = create(tmp_path, call("draft_schematic"), "A person has to decide.")
    assert "These changes on the sheets stay" in model.answers()[0].content
    assert "import --update" in result.halted.hint and "--keep" in result.halted.hint
    assert sheet.read_text() == edited


def test_work_that_undoes_an_earlier_stage_is_not_accepted(tmp_path):
    spoil = call("write_file", path="docs/SPEC.md", content="# Nothing\n")
    model = ScriptedModel([call("draft_schematic", intent=intent()), spoil, call("finish")], "Done.")
    result = run_create(start(tmp_path), model=model, until="schematic")
    assert "The stage spec-seed is not complete" in model.answers("finish")[0].content
    assert (result.completed, result.halted.stage) == ([], "spec-seed")
