import json
import shutil

import pytest
from support.block_rigs import flat_example
from support.demos import demo
from support.projects import EXAMPLES, blinker, drafted, edit, part, run, run_json, write_project

from copperhead.agent.tools.registry import build_stage_toolbox
from copperhead.design.electrical_rules.engine import NOT_CHECKED, check_electrical_rules
from copperhead.design.electrical_rules.packages import Catalogue
from copperhead.design.electrical_rules.stand_ins import check_stand_ins
from copperhead.design.intent.schematic_parser import parse_intent
from copperhead.design.intent.validation import build_circuit
from copperhead.findings import derive_finding_id
from copperhead.gates.schematic.electrical import judge_design
from copperhead.kicad.library.libraries import Libraries
from copperhead.project.loading.statement import load_operating_points
from copperhead.project.project import Project


def faults(gate):
    return [finding for finding in gate["findings"] if finding["kind"] != NOT_CHECKED]


def test_a_finding_reaches_the_author_fails_nothing_and_stays_waived_after_a_new_draft(tmp_path):
    intent = blinker()
    intent["parts"][2]["dnp"] = True
    project = write_project(tmp_path, intent)
    tools = build_stage_toolbox(project, "schematic")
    for name in ("draft_schematic", "check_design"):
        answer = tools.call(name, {})
        assert not answer.failed
        assert "warning missing-bypass: +5V supplies U1.8" in answer.text

    status, report = run_json(project, "check")
    (finding,) = faults(report["design"])
    assert (status, finding["severity"], finding["refs"]) == (0, "warning", ["U1"])
    assert f"[{finding['id']}]" in run(project, "check").stdout
    assert run(project, "waive", finding["id"], "--reason", "Fitted by hand").exit_code == 0

    intent["parts"][1]["group"] = "Brain"
    write_project(tmp_path, intent)
    (finding,) = faults(run_json(project, "draft", "schematic")[1]["design"])
    assert (finding["severity"], finding["reason"]) == ("waived", "Fitted by hand")

    (tmp_path / "brief.md").write_text("# Blinker\nIt blinks a light.\n")
    summary = tmp_path / run_json(project, "create", "--brief", tmp_path / "brief.md")[1]["summary"]
    assert "0 not checked.\n\n- waived missing-bypass" in summary.read_text()


@pytest.mark.parametrize("name", sorted(path.parent.name for path in EXAMPLES.glob("*/brief.md")))
def test_the_examples_have_no_fault_under_their_conditions(name, tmp_path):
    project = Project(shutil.copytree(EXAMPLES / name, tmp_path / name))
    design = run_json(project, "draft", "schematic")[1]["design"]
    # At its full surge current, motor-driver's TVS does clamp just above its regulator's limit.
    true_notes = [("note", "suppressor-clamp")] * (name == "motor-driver")
    assert [(found["severity"], found["kind"]) for found in faults(design)] == true_notes
    assert design["coverage"]["checked"] > 3 * design["coverage"]["notChecked"]


@pytest.mark.parametrize("name", sorted(path.parent.name for path in EXAMPLES.glob("*/brief.md")))
def test_the_examples_have_no_stand_ins(name):
    text = json.dumps(flat_example(name))
    circuit = build_circuit(parse_intent(text), Libraries(), title="t")
    mpns = {one.ref: [one.mpn] for one in circuit.parts}
    assert list(check_stand_ins(circuit, Catalogue(Libraries()), mpns)) == []


def test_a_symbol_on_a_package_with_another_pinout_fails_check_until_it_is_waived(tmp_path):
    intent = blinker()
    intent["parts"].append(part("U2", "Sensor_Energy:INA219AxD", "INA219", "Package_TO_SOT_SMD:SOT-23-8"))
    intent["nets"][0]["pins"].append("U2.VS")
    intent["nets"][1]["pins"].append("U2.GND")
    intent["noConnect"].append("U2.*")
    project = write_project(tmp_path, intent)
    assert "Use Sensor_Energy:INA219AxDCN." in run(project, "draft", "schematic").stdout

    status, report = run_json(project, "check")
    (error,) = (one for one in report["design"]["findings"] if one["severity"] == "error")
    assert (status, error["kind"], error["refs"]) == (1, "wrong-pinout", ["U2"])
    assert run(project, "waive", error["id"], "--reason", "On an adapter").exit_code == 0
    assert run(project, "check").exit_code == 0


def test_the_mpn_in_the_bom_and_a_footprint_that_only_the_board_has_are_judged(tmp_path):
    intent = blinker()
    intent["parts"][3]["footprint"] = "Gone:Three"
    project = drafted(tmp_path, intent)
    edit(project.doc("BOM.md"), "DIP-8_W7.62mm | UNVERIFIED", "DIP-8_W7.62mm | NE555P")
    pads = "".join(f'(pad "{n}" smd rect (at {n} 0) (size 0.5 0.5) (layers "F.Cu"))' for n in (1, 2, 3))
    project.board.write_text(f'(kicad_pcb (version 20240108) (footprint "Gone:Three" {pads}))')
    found = {(one.kind, *one.refs) for one in judge_design(project).findings if one.kind != NOT_CHECKED}
    assert found == {("pad-without-pin", "R1"), ("wrong-pinout", "U1")}


def test_a_persons_sheet_with_its_own_libraries_is_judged():
    root = demo("sonde xilinx/sonde xilinx")
    report = check_electrical_rules(load_operating_points(Project(root.parent), root))
    (found,) = (finding for finding in report.findings if finding.kind != NOT_CHECKED)
    assert (found.id, found.refs) == (derive_finding_id("design", "missing-bypass", "VCC"), ("U1", "U2"))
