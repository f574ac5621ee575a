import json

import pytest
from support.projects import EXAMPLES, blinker, drafted, edit, resistors, with_board, write_project

from copperhead.errors import SetupError
from copperhead.gates.stages.contracts import STAGES, find_unmet, list_remarks
from copperhead.gates.stages.outputs import compute_fingerprint
from copperhead.operations.schematic.draft import draft_schematic
from copperhead.project.project import Project
from copperhead.project.storage import files

DOCS = {
    "spec-seed": "SPEC.md",
    "architecture": "SUBSYSTEMS.md",
    "part-selection": "BOM.md",
    "devplan": "DEVPLAN.md",
}
BOM = "| Refdes | Value | Footprint |\n|-|-|-|\n"
HEADER = "#define PIN_RESET PB5 /* U1.1 ~{RESET} */\n#define PIN_LED 0 // U1.5 LED\n"


def conditions(project, stage):
    return {item.condition: item for item in find_unmet(project, stage)}


def test_an_empty_folder_meets_no_contract_and_each_has_a_next_step(tmp_path):
    assert len(STAGES) == 8
    for stage in STAGES:
        found = find_unmet(Project(tmp_path), stage)
        assert found and all(item.detail and item.hint for item in found)


@pytest.mark.parametrize(
    "folder", sorted(path for path in EXAMPLES.iterdir() if path.is_dir()), ids=lambda path: path.name
)
def test_the_examples_docs_meet_their_contracts(folder):
    assert [item for stage in DOCS for item in find_unmet(Project(folder), stage)] == []


@pytest.mark.parametrize(
    ("stage", "text", "complete"),
    [
        ("spec-seed", "## 3. Electrical budgets\n### Current\n- 25 µA asleep\n", True),
        ("spec-seed", "# POWER BUDGET\n| Rail | mA |\n|-|-|\n| 5 V | 20 |\n", True),
        ("spec-seed", "## Budgets\n<!-- fill in -->\nTBD\n## Size\n5 mm\n", False),
        ("spec-seed", "## Budgets\n| Item | Figure |\n|-|-|\n| Supply | TBD |\n", False),
        ("spec-seed", "# Budget headphone amplifier\nIts budgets come later.\n", False),
        ("spec-seed", "```\n## Budgets\n5 V\n```\n", False),
        ("architecture", "# Lamp\n## Power\n### Input\nUSB.\n## Light\n- One LED.\n", True),
        ("architecture", "# Lamp\n## Power\nUSB.\n## Light\nTODO: describe\n", False),
        ("architecture", "# Lamp\nIt has a supply and a light.\n", False),
        ("part-selection", BOM + "| R1 | 1k | `Resistor_SMD:R_0603_1608Metric` |", True),
        ("part-selection", BOM, False),
        ("part-selection", BOM + "| R1 | 1k | Resistor_SMD:R_0603 |", False),
        ("part-selection", BOM + "| R1 | 1k | |", False),
        ("devplan", "## 2. Board bring up\n1. Measure the rails.\n", True),
        ("devplan", "## Bring-up\n\n## Risks\nNone.\n", False),
    ],
)
def test_a_document_needs_real_content(tmp_path, stage, text, complete):
    project = Project(tmp_path)
    project.docs_dir.mkdir()
    project.doc(DOCS[stage]).write_text(text, encoding="utf-8")
    assert (find_unmet(project, stage) == []) is complete


def test_an_unverified_mpn_is_reported_and_does_not_block(tmp_path):
    project = write_project(tmp_path, resistors())
    assert find_unmet(project, "part-selection") == []
    assert list_remarks(project, "part-selection") == ["The MPN is UNVERIFIED for R1, R2."]


def test_the_schematic_stage_needs_symbols_agreeing_docs_and_a_fresh_draft(tmp_path):
    project = write_project(tmp_path)
    project.schematic.write_text("(kicad_sch (version 20231120))")
    assert conditions(project, "schematic")["symbols"].detail == "board.kicad_sch has no symbols."
    draft_schematic(project)
    assert find_unmet(project, "schematic") == []
    edit(project.intent, "Red", "Blue")
    edit(project.doc("BOM.md"), "Red", "Blue")
    found = conditions(project, "schematic")
    assert list(found) == ["freshness", "drift"]
    assert "stale" in found["freshness"].detail and "Re-draft" in found["freshness"].hint


def test_legibility_errors_are_counted_by_kind_unless_the_config_demotes_them(tmp_path):
    project = drafted(tmp_path)
    edit(project.schematic, '(title "ATtiny85 board")', "")
    found = conditions(project, "schematic")
    assert "1 empty-title-block" in found["legibility"].detail
    assert list(found) == ["legibility"] and "KiCad" in found["legibility"].hint
    project.update_config(legibility={"severity": {"empty-title-block": "advisory"}})
    assert find_unmet(project, "schematic") == []


def test_an_erc_error_and_a_pin_without_a_pad_point_to_the_intent(tmp_path):
    intent = blinker()
    intent["parts"][1]["footprint"] = "Package_DIP:DIP-6_W7.62mm"
    intent["nets"][0]["pins"].remove("U1.8")
    intent["parts"].append(intent["parts"][1] | {"ref": "U2", "libId": "74xGxx:74LVC2G04"})
    intent["nets"].append({"name": "FIGHT", "pins": ["U2.4", "U2.6"]})
    intent["noConnect"].append("U2.*")
    found = conditions(drafted(tmp_path, intent), "schematic")
    assert "pin_to_pin" in found["erc"].detail
    assert "U1: Package_DIP:DIP-6_W7.62mm has no pad for pin 7, 8" in found["footprints"].detail
    assert "Revise the intent" in found["erc"].hint and "draft_schematic" in found["erc"].hint


def test_a_missing_kicad_is_a_missing_prerequisite(tmp_path, monkeypatch):
    project = drafted(tmp_path)
    monkeypatch.setenv("COPPERHEAD_KICAD_CLI", str(tmp_path / "none"))
    with pytest.raises(SetupError, match="is no program"):
        find_unmet(project, "schematic")


def test_the_layout_needs_a_footprint_and_its_quality_note(tmp_path):
    project = with_board(tmp_path)
    project.doc("LAYOUT.md").write_text("# Layout\nThe draft quality is good.\n")
    assert list(conditions(project, "layout-draft")) == ["draft-quality"]
    project.doc("LAYOUT.md").write_text("## Draft quality\nThe tracks are fine. Redo the outline.\n")
    assert find_unmet(project, "layout-draft") == []
    project.board.write_text("(kicad_pcb (version 20240108))")
    assert conditions(project, "layout-draft")["board"].detail == "board.kicad_pcb has no footprint."


def test_the_outputs_belong_to_this_very_board(tmp_path):
    project = with_board(tmp_path)
    assert list(conditions(project, "outputs")) == ["package"]
    manifest = {
        "version": 1,
        **compute_fingerprint(project),
        "files": {"a.gbr": files.hash_content("G")},
    }
    project.write("outputs/manifest.json", json.dumps(manifest))
    assert "a.gbr changed or went missing" in conditions(project, "outputs")["package"].detail
    project.write("outputs/a.gbr", "G")
    assert find_unmet(project, "outputs") == []
    edit(project.board, "(end 10 15)", "(end 10 12)")
    found = conditions(project, "outputs")
    assert "unconnected_items" in found["drc"].detail
    assert "not made from board.kicad_pcb as it is now" in found["package"].detail


def test_a_design_with_nothing_to_program_says_so_and_is_complete(tmp_path):
    project = drafted(tmp_path, resistors())
    assert find_unmet(project, "firmware") == []
    assert "nothing to program" in list_remarks(project, "firmware")[0]


def test_the_pin_header_has_to_match_the_schematic(tmp_path):
    project = drafted(tmp_path)
    assert list(conditions(project, "firmware")) == ["pin-header", "firmware-start"]
    project.write("firmware/main.c", "int main(void) {}\n")
    project.write("firmware/pins.h", HEADER)
    assert find_unmet(project, "firmware") == []
    for old, new, words in (
        ("U1.5 LED", "U1.5 BUZZER", "line 2: U1.5 is on LED, not on BUZZER"),
        ("LED 0", "LED 1", "not 1"),
        ("U1.5", "U1.50", "no pin U1.50"),
        ("#define PIN_LED", "// PIN_LED", "no line for U1.5"),
    ):
        project.write("firmware/pins.h", HEADER.replace(old, new))
        assert words in conditions(project, "firmware")["pin-header"].detail
