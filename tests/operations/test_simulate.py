import json
from xml.etree import ElementTree

import pytest
from support.block_rigs import flat_example
from support.projects import EXAMPLES, drafted, part, run, run_json, snapshot, write_project

from copperhead.agent.tools.registry import build_stage_toolbox
from copperhead.design.intent.conditions_schema import Statement
from copperhead.design.intent.schematic_parser import parse_intent
from copperhead.design.intent.validation import build_circuit
from copperhead.design.operating.point import OperatingPoint
from copperhead.gates.stages.contracts import find_unmet
from copperhead.kicad.library.libraries import Libraries
from copperhead.simulation.judge import judge_expectations

HEADER = "Connector_PinHeader_2.54mm:PinHeader_1x02_P2.54mm_Vertical"


def clamp(*expect, **diode):
    return {
        "version": 1,
        "parts": [
            part("J1", "Connector_Generic:Conn_01x02", "In", HEADER),
            part("R1", "Device:R", "1k", "Resistor_SMD:R_0603_1608Metric"),
            part("D1", "Device:D", "D", "Diode_SMD:D_SOD-123", **diode),
        ],
        "nets": [
            {"name": "IN", "pins": ["J1.1", "R1.1"]},
            {"name": "OUT", "pins": ["R1.2", "D1.2"]},
            {"name": "GND", "pins": ["J1.2", "D1.1"]},
        ],
        "conditions": {"sources": [{"pin": "J1.1", "volts": [5, 9]}]},
        "expect": list(expect),
    }


def test_simulate_writes_plots_and_decks_and_replaces_only_its_own_files(tmp_path):
    level = {"name": "<level> & ../more", "pin": "D1.2", "volts": [0.5, 0.9]}
    ripple = {"name": "ripple", "from": "J1.1", "pin": "D1.2", "at": 100, "gainDb": [-60, -30]}
    project = drafted(tmp_path, clamp(level, ripple))
    (tmp_path / "simulation").mkdir()
    (tmp_path / "simulation/02-ripple.svg").write_text("mine")
    status, report = run_json(project, "simulate")
    assert (status, [each["verdict"] for each in report["expectations"]]) == (0, ["met", "met"])
    for each in report["expectations"]:
        assert each["name"] in "".join(ElementTree.parse(tmp_path / each["plot"]).getroot().itertext())
        assert [case["conditions"] for case in each["cases"]] == ["J1.1 at 5 V", "J1.1 at 9 V"]
        assert all((tmp_path / case["deck"]).read_text().endswith(".end\n") for case in each["cases"])

    write_project(tmp_path, clamp())
    assert "skipped" in run(project, "simulate").stdout
    assert [path.read_text() for path in (tmp_path / "simulation").iterdir()] == ["mine"]


def test_a_miss_fails_check_and_the_stage_until_it_is_waived(tmp_path):
    project = drafted(tmp_path, clamp({"name": "current", "part": "R1", "amps": [0.1, 0.2]}))
    before = snapshot(tmp_path)
    status, report = run_json(project, "check")
    (finding,) = report["simulation"]["findings"]
    assert (status, finding["kind"], snapshot(tmp_path)) == (1, "expectation", before)
    assert "simulation" in [each.condition for each in find_unmet(project, "schematic")]
    assert run(project, "simulate").exit_code == 1
    assert "error expectation" in build_stage_toolbox(project, "schematic").call("simulate", {}).text
    assert run(project, "waive", finding["id"], "--reason", "A trial").exit_code == 0
    assert run_json(project, "check")[1]["simulation"]["status"] == "passed"


def test_a_missing_library_matters_only_where_something_is_expected(tmp_path, monkeypatch):
    monkeypatch.setenv("COPPERHEAD_NGSPICE", str(tmp_path / "none.so"))
    project = drafted(tmp_path, clamp())
    assert run_json(project, "check")[1]["simulation"]["status"] == "skipped"
    write_project(tmp_path, clamp({"name": "current", "part": "R1", "amps": [0, 1]}))
    status, report = run_json(project, "check")
    assert (status, report["simulation"]["status"]) == (2, "not-run")
    assert "COPPERHEAD_NGSPICE" in report["simulation"]["reason"]
    assert "libngspice cannot be loaded" in run(project, "doctor").stdout


def test_kicads_fields_name_a_model_which_is_read_again_when_it_changes_and_never_from_outside(tmp_path):
    fields = {"Sim.Library": "${KIPRJMOD}/d.lib", "Sim.Name": "mine", "Sim.Pins": "1=K 2=A"}
    project = drafted(
        tmp_path / "project", clamp({"name": "level", "pin": "D1.2", "volts": [1.5, 2.5]}, fields=fields)
    )
    (tmp_path / "outside.lib").write_text(".model mine D(N=3)")
    for text, verdict in (
        (".model mine D(N=3)", "met"),
        (".model mine D(N=1)", "missed"),
        (".include ../outside.lib", "not-checked"),
    ):
        (project.schematic.parent / "d.lib").write_text(text)
        report = run_json(project, "simulate")[1]
        assert report["expectations"][0]["verdict"] == verdict
    assert "outside the project" in report["findings"][0]["detail"]


@pytest.mark.parametrize(
    "path", sorted(EXAMPLES.glob("*/schematic.intent.json")), ids=lambda path: path.parent.name
)
def test_the_examples_meet_their_expectations(path):
    text = json.dumps(flat_example(path.parent.name))
    circuit, stated = build_circuit(parse_intent(text), Libraries(), title="t"), json.loads(text)
    facts = {each["ref"]: each["facts"] for each in stated["parts"] if "facts" in each}
    statement = Statement.model_validate(
        {"conditions": stated["conditions"], "expect": stated["expect"], "facts": facts}
    )
    points = {
        mode: OperatingPoint(circuit, statement, mode=mode) for mode in ("", *statement.conditions.modes)
    }
    findings = [outcome.finding for outcome in judge_expectations(statement.expect, points, str)]
    assert findings and [each.detail for each in findings if each.kind != "met"] == []
