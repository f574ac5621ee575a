"""The tools as a front end calls them: by name, with JSON arguments."""

import json

import jsonschema
import pytest
from support.indicator import intent, start

from copperhead.agent.tools.registry import TOOLS
from copperhead.agent.tools.tool import Toolbox, ToolContext
from copperhead.project.project import Project
from copperhead.project.state.budgets import read_budgets


def tools_in(folder, stage="schematic"):
    toolbox = Toolbox(ToolContext(Project(folder), stage), TOOLS)
    return lambda tool, **arguments: toolbox.call(tool, arguments)


@pytest.fixture
def use(tmp_path):
    return tools_in(start(tmp_path))


def test_the_tools_have_their_released_names_and_valid_schemas():
    assert {tool.name for tool in TOOLS} == {
        *("read_file", "write_file", "edit_file", "search", "record_constraint", "record_decision"),
        *(
            "search_blocks",
            "show_block",
            "search_symbols",
            "symbol_pins",
            "search_footprints",
            "list_symbols",
            "list_nets",
        ),
        *(
            "draft_schematic",
            "check_legibility",
            "score_schematic",
            "run_erc",
            "check_drift",
            "run_drc",
            "check_physics",
        ),
        "check_design",
        *("search_parts", "pick_parts", "price_parts"),
        "power",
        *("sync_docs", "update_intent", "save_block"),
        "simulate",
        *("draft_pcb", "export_outputs", "set_fields", "render", "finish"),
    }
    for tool in TOOLS:
        assert tool.description
        jsonschema.Draft202012Validator.check_schema(tool.schema)


def test_a_drafted_sheet_can_be_listed_scored_and_seen(use):
    assert not use("draft_schematic", intent=json.dumps(intent())).failed
    assert "R1 | 1k | Device:R | Resistor_SMD:R_0603_1608Metric" in use("list_symbols").text
    assert use("list_nets", ref="D1").text.count("\n") == 1
    assert "LAMP: D1.2 (A), R1.2" in use("list_nets").text
    assert 0 < json.loads(use("score_schematic").text)["composite"] <= 100
    assert use("render").picture.startswith(b"\x89PNG")
    assert "There is no page 2" in use("render", page=2).text
    assert "has not been drafted" in use("run_drc").text


@pytest.mark.parametrize(
    "tool", ["list_symbols", "list_nets", "render", "run_erc", "check_drift", "check_legibility"]
)
def test_with_no_schematic_a_tool_says_to_draft_one(use, tool):
    answer = use(tool)
    assert (answer.failed, "Draw it with draft_schematic" in answer.text) == (True, True)


def test_with_no_intent_a_patch_or_nothing_asks_for_one(use):
    for answer in (use("draft_schematic"), use("draft_schematic", intent={}, patch={"noConnect": ["R1.1"]})):
        assert "Give the whole circuit as `intent`" in answer.text


def test_a_refused_intent_is_repaired_in_patches_and_a_refused_patch_is_dropped(use, tmp_path):
    saved = tmp_path / "schematic.intent.json"
    whole = intent()
    assert use("draft_schematic", intent=whole | {"nets": []}).failed
    assert use("draft_schematic", patch={"nets": whole["nets"][:1]}).failed
    assert not saved.exists()
    assert not use("draft_schematic", patch={"nets": whole["nets"][1:]}).failed
    assert json.loads(saved.read_text()) == whole

    assert "this patch is dropped" in use("draft_schematic", patch={"noConnect": ["D1.3"]}).text
    assert not use("draft_schematic", patch={"parts": [{"ref": "R1", "value": "2k2"}]}).failed
    whole["parts"][1]["value"] = "2k2"
    assert json.loads(saved.read_text()) == whole
    assert 'the schematic has "2k2"' in use("check_drift").text


def test_a_wrong_library_is_answered_with_the_right_one(use):
    answer = use("symbol_pins", lib_id="Timers:NE555P")
    assert (answer.failed, "The nearest are Timer:NE555P" in answer.text) == (True, True)
    assert "8 VCC power_in" in use("symbol_pins", lib_id="Timer:NE555P").text


def test_a_limit_can_be_corrected_early_but_not_loosened_once_it_is_measured(tmp_path):
    early, late = tools_in(tmp_path, "spec-seed"), tools_in(tmp_path, "schematic")
    assert early("record_constraint", name="parts.count", source="the brief").failed
    for most in (3, 4):
        assert not early("record_constraint", name="parts.count", max=most, source="the brief").failed
    assert late("record_constraint", name="parts.count", max=99, source="me").failed
    assert [constraint.max for constraint in read_budgets(Project(tmp_path))] == [4]


def test_decisions_are_added_once_after_a_persons_own(use, tmp_path):
    log = tmp_path / "docs/DECISIONS.md"
    log.write_text("My own notes.\n")
    for _ in range(2):
        use("record_decision", decision="No\nregulator", rationale="5 V is enough.")
    assert log.read_text().startswith("My own notes.\n\n## No regulator\n\n5 V is enough.\n")
    assert log.read_text().count("##") == 1
