import json

import pytest
from support.indicator import intent
from support.projects import drafted, edit, run, run_json, snapshot

from copperhead.project.loading import kicad_cache


@pytest.fixture
def project(tmp_path):
    return drafted(tmp_path, intent())


def values(project):
    return {ref: part.value for ref, part in kicad_cache.get_netlist(project.schematic).parts.items()}


def design(project):
    return {name: it for name, it in snapshot(project.root).items() if "/local/" not in name}


def test_a_dry_run_and_a_refusal_leave_every_file_as_it_was(project):
    edit(project.doc("BOM.md"), "Metric | UNVERIFIED", "Metric | RC0603")
    before = design(project)
    status, answer = run_json(project, "edit", "R1.value=2k2")
    assert (status, answer["applied"]) == (1, False) and 'MPN "RC0603"' in answer["error"]
    status, answer = run_json(project, "edit", "R1.footprint=No:Such", "R1.mpn=")
    assert (status, [each["condition"] for each in answer["unmet"]]) == (1, ["footprints"])
    status, answer = run_json(project, "edit", '{"parts": [{"ref": "R1", "mpn": null}]}', "--dry-run")
    assert (status, answer["applied"], answer["files"]) == (0, False, ["docs/BOM.md"])
    assert run(project, "edit", "R1").exit_code == 2
    assert design(project) == before


def test_a_persons_part_number_replaces_the_mark_in_the_bom(project):
    assert run(project, "edit", "R1.mpn=RC0603FR-071KL").exit_code == 0
    row = next(line for line in project.read_doc("BOM.md").splitlines() if line.startswith("| R1 "))
    assert "RC0603FR-071KL" in row and "UNVERIFIED" not in row


def test_a_change_that_was_made_in_kicad_stays(project):
    edit(project.schematic, '"Value" "Green"', '"Value" "Amber"')
    sheet = project.schematic.read_text()
    (patch := project.root / "patch.json").write_text('{"parts": [{"ref": "R1", "value": "2k2"}]}')
    status, answer = run_json(project, "edit", patch)
    assert (status, answer["changes"]) == (0, ['R1: value changed from "1k" to "2k2"'])
    assert not any("part number" in note for note in answer["notes"])  # it never had one
    assert project.schematic.read_text() == sheet.replace('"Value" "1k"', '"Value" "2k2"')
    assert {part["ref"]: part["value"] for part in json.loads(project.intent.read_text())["parts"]} == values(
        project
    )
    assert "| R1 | 2k2 |" in project.read_doc("BOM.md") and "| D1 | Amber |" in project.read_doc("BOM.md")


def test_a_circuit_with_no_footprints_takes_a_new_part_with_none(tmp_path):
    bare = intent()
    for part in bare["parts"]:
        part["footprint"] = ""
    project = drafted(tmp_path, bare)
    assert run(project, "edit", "add:R2=R1", "R2.1=+5V", "R2.2=GND").exit_code == 0
    assert values(project)["R2"] == "1k"
