"""Changes flow both ways between an intent and sheets that a person has worked on."""

import json
import re
import shutil

import pytest
from support.projects import R_0603, blinker, drafted, edit, part, run, run_json, snapshot, write_project

from copperhead.agent.tools import importing
from copperhead.agent.tools.tool import Arguments, ToolContext
from copperhead.gates.schematic.freshness import judge_freshness
from copperhead.operations.schematic.draft import draft_schematic
from copperhead.project.loading import kicad_cache
from copperhead.project.project import Project
from copperhead.project.state.agreement import locate_agreement
from copperhead.project.storage import git

DRAFT, UPDATE = ("draft", "schematic"), ("import", "--update")
DOODLE = "(polyline (pts (xy 20 20) (xy 30 20)))"


def stated():
    intent = blinker()
    intent["nets"][0]["pins"][1] = "U1.VCC"
    intent["parts"][5]["note"] = "status"
    intent["hints"] |= {"serves": {"C1": "U1"}}
    intent["conditions"] = {"sources": [{"pin": "J1.1", "volts": 5}]}
    intent["expect"] = [{"name": "LED current", "part": "D1", "amps": [0, 0.02]}]
    intent["variants"] = {"dark": {"dnp": ["D1", "C1"]}}
    return intent


@pytest.fixture(scope="module")
def annotated(tmp_path_factory):
    project = drafted(tmp_path_factory.mktemp("annotated"), stated())
    project.intent.write_text(json.dumps(stated(), indent="\t"))
    edit(project.schematic, "(sheet_instances", f"{DOODLE} (sheet_instances")
    return project


@pytest.fixture
def project(annotated, tmp_path):
    return Project(shutil.copytree(annotated.root, tmp_path / "project"))


@pytest.fixture
def imported(project):
    shutil.rmtree(project.state_dir)
    project.intent.unlink()
    edit(project.schematic, '(generator "copperhead")', '(generator "eeschema")')
    assert run(project, "import").exit_code == 0
    return project


def faults(project):
    result = judge_freshness(project)
    assert not result.failure
    return {finding.kind: finding.detail for finding in result.errors}


def values(project):
    return {ref: each.value for ref, each in kicad_cache.get_netlist(project.schematic).parts.items()}


def draw_by_hand(project, intent, folder):
    """Stands in for a session in KiCad, which leaves the sheet with this circuit."""
    other = write_project(folder / "other", intent)
    draft_schematic(other)
    shutil.copy(other.schematic, project.schematic)


def test_a_sheet_that_was_only_annotated_is_fresh_and_a_draft_leaves_it_alone(project):
    before = snapshot(project.root)
    assert faults(project) == {}
    status, report = run_json(project, *DRAFT)
    assert (status, report["revised"], report["kept"], report["changes"]) == (0, True, False, [])
    assert project.schematic.read_bytes() == before["board.kicad_sch"]


def test_each_side_gets_the_others_change_and_keeps_its_own(project):
    edit(project.schematic, '"Red"', '"Green"')
    edit(project.intent, '"100n"', '"220n"')
    found = faults(project)
    assert '"Green"' in found["hand-edited"] and "import --update" in found["hand-edited"]
    assert '"220n"' in found["stale"] and '"Green"' not in found["stale"]

    _, report = run_json(project, *DRAFT)
    assert [[change["refs"] for change in report[key]] for key in ("changes", "awaitingImport")] == [
        [["C1"]],
        [["D1"]],
    ]
    assert values(project).items() >= {("D1", "Green"), ("C1", "220n")}
    assert DOODLE in project.schematic.read_text()
    assert faults(project).keys() == {"hand-edited"}

    text = project.intent.read_text()
    assert run(project, *UPDATE).exit_code == 0
    assert project.intent.read_text() == text.replace('"Red"', '"Green"')
    assert faults(project) == {}


def test_taking_in_keeps_the_intents_own_change_for_the_next_draft(project):
    edit(project.schematic, '"Red"', '"Green"')
    edit(project.intent, '"100n"', '"220n"')
    _, report = run_json(project, *UPDATE)
    assert [change["refs"] for change in report["awaitingDraft"]] == [["C1"]]
    assert '"220n"' in project.intent.read_text() and faults(project).keys() == {"stale"}


def test_where_both_changed_one_thing_it_is_named_and_nothing_is_written(project):
    edit(project.schematic, '"Red"', '"Green"')
    edit(project.intent, '"Red"', '"Blue"')
    before = snapshot(project.root)
    for command in (DRAFT, UPDATE):
        refused = run(project, *command)
        assert refused.exit_code == 1
        assert """D1's value is "Blue" in the intent and "Green" on the sheets""" in refused.stderr
    assert snapshot(project.root) == before
    (copy,) = run_json(project, *UPDATE, "--force")[1]["backups"]
    assert '"Blue"' in (project.root / copy).read_text() and faults(project) == {}


def test_parts_and_wiring_are_taken_in_and_all_else_of_the_intent_stays(project, tmp_path):
    drawn = blinker()
    drawn["parts"][5] = part("R3", "Device:R", "10k", R_0603)
    drawn["nets"][1]["pins"][3] = "R3.1"
    drawn["nets"][2] = {"name": "STATUS", "pins": ["U1.5", "R1.1", "U1.6"]}
    drawn["nets"][4]["pins"] = ["R1.2", "R3.2"]
    draw_by_hand(project, drawn, tmp_path)
    _, report = run_json(project, *UPDATE)

    wanted = stated()
    wanted["parts"][5] = drawn["parts"][5]
    for index in (1, 2, 4):
        wanted["nets"][index] = drawn["nets"][index]
    wanted["variants"]["dark"]["dnp"] = ["C1"]
    assert json.loads(project.intent.read_text()) == wanted
    assert '\n\t\t\t"ref": "R3",\n' in project.intent.read_text()
    assert any(warning.startswith("expect[0] names D1, which is gone") for warning in report["warnings"])
    assert faults(project) == {}


def test_a_part_that_was_renumbered_keeps_what_the_intent_says_of_it(project):
    edit(project.schematic, '"D1"', '"D7"')
    text = project.intent.read_text()
    layout = '{"edges": {"D1": "top"}, "near": [{"part": "C1", "pin": "D1.K"}], "nets": {"D1": {"width": 1}}}'
    project.layout_intent.write_text(layout)
    bom = "| Refdes | Value | Footprint | MPN | Rationale |\n|-|-|-|-|-|\n| D1 | Red | | X1 | Bright |\n"
    project.write(project.doc("BOM.md"), bom)
    assert "D1 renumbered D7" in run(project, *UPDATE).stdout
    assert project.read_doc("BOM.md") == bom.replace("D1", "D7")
    assert json.loads(project.layout_intent.read_text()) == json.loads(layout.replace("D1", "D7", 2))
    assert project.intent.read_text() == re.sub(r"\bD1\b", "D7", text)


def test_an_imported_project_is_stale_once_its_intent_changes_and_the_change_is_drawn_in(imported):
    assert faults(imported) == {}
    edit(imported.intent, '"100n"', '"220n"')
    assert faults(imported).keys() == {"stale"}
    text = imported.schematic.read_text()
    assert "Drew 1 change" in run(imported, *DRAFT).stdout
    assert imported.schematic.read_text() == text.replace('"100n"', '"220n"')
    assert faults(imported) == {}


def test_an_earlier_releases_import_fails_nothing_and_needs_git_to_tell_who_changed(imported):
    locate_agreement(imported).unlink()
    git.init(imported.root)
    git.commit(imported.root, ["board.kicad_sch", "board.kicad_pro", "schematic.intent.json"], "Import")
    edit(imported.schematic, '"Red"', '"Green"')
    edit(imported.intent, '"100n"', '"220n"')
    assert judge_freshness(imported).skipped
    (imported.root / ".git").rename(imported.root / "git")
    assert "not known to follow this intent" in run(imported, *DRAFT).stderr
    (imported.root / "git").rename(imported.root / ".git")
    assert run(imported, *DRAFT).exit_code == 0
    assert values(imported).items() >= {("D1", "Green"), ("C1", "220n")}


def test_an_earlier_releases_draft_knows_the_sheets_changes_by_the_intents_hash(project):
    locate_agreement(project).unlink()
    assert faults(project) == {}
    edit(project.schematic, '"Red"', '"Green"')
    assert run(project, *UPDATE).exit_code == 0
    assert '"Green"' in project.intent.read_text()


def test_a_kept_sheet_follows_the_intent_again_after_an_update(project):
    edit(project.schematic, '"Red"', '"Green"')
    assert run(project, *DRAFT, "--keep").exit_code == 0
    assert run(project, *UPDATE).exit_code == 0
    assert judge_freshness(project).ok and not judge_freshness(project).skipped
    assert '"Green"' in project.intent.read_text()


def test_what_was_said_of_a_removed_part_does_not_pass_to_the_one_that_took_its_reference(project, tmp_path):
    drawn = blinker()
    del drawn["parts"][3], drawn["nets"][4]
    drawn["nets"][2] |= {"pins": ["U1.5"], "stub": True}
    drawn["noConnect"].append("D1.2")
    draw_by_hand(project, drawn, tmp_path)
    edit(project.schematic, '"R2"', '"R1"')
    intent = stated()
    intent["parts"][3]["note"], intent["parts"][4]["note"] = "limits the current", "pull-up"
    project.intent.write_text(json.dumps(intent))
    assert run(project, *UPDATE).exit_code == 0
    parts = json.loads(project.intent.read_text())["parts"]
    assert [(each["ref"], each["note"]) for each in parts if each["libId"] == "Device:R"] == [
        ("R1", "pull-up")
    ]


def test_the_agent_takes_changes_in_with_a_tool(project):
    edit(project.schematic, '"Red"', '"Green"')
    answer = importing.update_intent.run(ToolContext(project, "schematic"), Arguments())
    assert answer.wrote and '"Green"' in project.intent.read_text()


def test_a_symbol_that_was_taken_from_another_library_in_kicad_is_a_change(project):
    edit(project.schematic, '"Device:LED"', '"Device_stock:LED"')
    assert "Device_stock:LED" in faults(project)["hand-edited"]
    assert run(project, *UPDATE).exit_code == 0
    assert '"Device_stock:LED"' in project.intent.read_text()


def test_a_new_part_needs_no_box_on_a_sheet_that_has_none(imported):
    imported.schematic.write_text(re.sub(r"\n\t\(rectangle .*", "", imported.schematic.read_text()))
    intent = json.loads(imported.intent.read_text())
    intent["parts"].append(intent["parts"][-1] | {"ref": "X9"})
    intent["noConnect"] = [*intent.get("noConnect", ()), "X9.*"]
    imported.intent.write_text(json.dumps(intent))
    said = run(imported, *DRAFT).output
    assert "legibility: 0 new errors; the sheets had" in said and "ungrouped" not in said
