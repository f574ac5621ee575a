import pytest
from support.demos import demo
from support.projects import EXAMPLES, blinker, run, run_json, write_project

from copperhead.agent.tools.registry import toolbox_for
from copperhead.design.advice import advise
from copperhead.design.from_netlist import circuit_from
from copperhead.design.intent import parse_intent
from copperhead.design.validation import build_circuit
from copperhead.gates import readings
from copperhead.kicad.libraries import Libraries


def test_a_finding_reaches_the_author_fails_nothing_and_stays_waived_after_a_new_draft(tmp_path):
    intent = blinker()
    intent["parts"][2]["dnp"] = True
    project = write_project(tmp_path, intent)
    tools = toolbox_for(project, "schematic")
    for name in ("draft_schematic", "check_design"):
        answer = tools.call(name, {})
        assert not answer.failed
        assert "warning missing-bypass: +5V supplies U1.8" in answer.text

    status, report = run_json(project, "check")
    (finding,) = report["design"]["findings"]
    assert (status, finding["severity"], finding["refs"]) == (0, "warning", ["U1"])
    assert f"[{finding['id']}]" in run(project, "check").stdout
    assert run(project, "waive", finding["id"], "--reason", "Fitted by hand").exit_code == 0

    intent["parts"][1]["group"] = "Brain"
    write_project(tmp_path, intent)
    (finding,) = run_json(project, "draft", "schematic")[1]["design"]["findings"]
    assert (finding["severity"], finding["reason"]) == ("waived", "Fitted by hand")

    (tmp_path / "brief.md").write_text("# Blinker\nIt blinks a light.\n")
    summary = tmp_path / run_json(project, "create", "--brief", tmp_path / "brief.md")[1]["summary"]
    assert "## Design checks\n\n- waived missing-bypass" in summary.read_text()


@pytest.mark.parametrize(
    "path", sorted(EXAMPLES.glob("*/schematic.intent.json")), ids=lambda path: path.parent.name
)
def test_the_examples_have_no_findings(path):
    assert advise(build_circuit(parse_intent(path.read_text(encoding="utf-8")), Libraries(), title="t")) == []


def test_a_persons_sheet_with_its_own_libraries_is_judged():
    root = demo("sonde xilinx/sonde xilinx")
    (found,) = advise(circuit_from(readings.netlist(root), readings.sheets(root)))
    assert (found.kind, found.subject, found.refs) == ("missing-bypass", "VCC", ("U1", "U2"))
