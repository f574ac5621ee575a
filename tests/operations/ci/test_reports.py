"""What a CI service is told by `check --junit` and `--sarif`."""

import json
import shutil
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from support.indicator import git
from support.projects import edit, run, run_json, with_board, write_files

from copperhead.errors import SetupError
from copperhead.findings import Finding, Severity
from copperhead.gates.result import GateResult
from copperhead.kicad.pcb.reader import read_board
from copperhead.kicad.schematic.reader import load_sheets
from copperhead.operations.ci.junit import format_junit
from copperhead.operations.ci.sarif import format_sarif
from copperhead.project.project import Project

# Without a uuid KiCad would make one up, and name two tracks in either order.
STUB = (
    '\n(segment (start 10 12) (end 11.3 12) (width 0.25) (layer "F.Cu") (net 1) '
    '(uuid "00000000-0000-4000-8000-000000000099"))'
)
GATES = {
    "erc": GateResult("ERC", (Finding("odd", "Odd.", Severity.WARNING), Finding("met", "", Severity.NOTE))),
    "drc": GateResult("DRC", skipped="there is no board"),
    "simulation": GateResult("simulation", failure=SetupError("No ngspice.")),
    "design": GateResult(
        "design",
        (
            Finding("hot", "Too hot.", id="design-1"),
            Finding("hot", "Hot.", Severity.WAIVED, "design-2", "It has a fan"),
            Finding("hot", "Always was.", Severity.BASELINE, "design-3"),
            *[Finding("not-checked", "No rating.", Severity.NOTE)] * 2,
        ),
    ),
}


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """In a subfolder of its repository, with a stray track and a wrong row."""
    top = tmp_path_factory.mktemp("repository")
    git(top, "init")
    project = with_board(top / "rev #1", extra=STUB)
    edit(project.doc("BOM.md"), "| R2 | 1k |", "| R2 | 2k |")
    return project


def sarif_run(project, gates):
    return json.loads(format_sarif(project, gates))["runs"][0]


def pointed_at(project, result):
    place = result["locations"][0]["physicalLocation"]
    uri = place["artifactLocation"]["uri"]
    lines = (project.root.parent / unquote(uri)).read_text().split("\n")
    return uri, lines[place["region"]["startLine"] - 1]


def test_in_junit_only_a_gate_that_ran_and_passed_is_a_pass():
    top = ElementTree.fromstring(format_junit(GATES))
    assert {suite.get("name"): [case[0].tag for case in suite] for suite in top} == {
        "erc": ["system-out"],
        "drc": ["skipped"],
        "simulation": ["error"],
        "design": ["failure", "failure", *["skipped"] * 4],
    }
    assert [top.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["9", "2", "1", "5"]
    assert len({case.get("name") for case in top.iter("testcase")}) == 9
    assert top[3][2][0].get("message") == "waived: It has a fan"


def test_sarif_suppresses_what_was_accepted_and_tells_what_did_not_run(tmp_path):
    found = sarif_run(Project(tmp_path), GATES)
    assert [(it["ruleId"], it["level"], len(it["suppressions"])) for it in found["results"]] == [
        ("erc/odd", "warning", 0),
        ("simulation/not-run", "error", 0),
        ("design/hot", "error", 0),
        ("design/hot", "warning", 1),
        ("design/hot", "error", 1),
        *[("design/not-checked", "note", 0)] * 2,
    ]
    assert len({str(it["partialFingerprints"]) for it in found["results"]}) == 7
    (invocation,) = found["invocations"]
    assert not invocation["executionSuccessful"]
    assert [it["level"] for it in invocation["toolExecutionNotifications"]] == ["note", "error"]


def test_any_text_stays_text(tmp_path):
    text = '<a b="c">&amp; ]]> Ω😀 \0\x1b\udc80\uffff {0} [a](b)'
    gates = {"erc": GateResult("ERC", (Finding(text, text),))}
    failure = ElementTree.fromstring(format_junit(gates).encode())[0][1][0]
    assert failure.get("message") == r'<a b="c">&amp; ]]> Ω😀 \x00\x1b\udc80\uffff {0} [a](b)'
    assert sarif_run(Project(tmp_path), gates)["results"][0]["message"]["text"].endswith("{{0}} [a] (b)")


def test_the_reports_change_no_answer_and_point_at_lines_in_the_repository(faulty, tmp_path):
    junit, sarif = tmp_path / "new" / "check.xml", tmp_path / "check.sarif"
    status, answer = run_json(faulty, "verify", "--junit", junit, "--sarif", sarif)
    assert (status, answer) == (1, run_json(faulty, "check")[1])
    suites = ElementTree.parse(junit).getroot()
    assert {suite.get("name") for suite in suites if suite.get("failures") != "0"} == {"drift", "drc"}
    results = {it["ruleId"]: it for it in json.loads(sarif.read_text())["runs"][0]["results"]}
    uri, line = pointed_at(faulty, results["drift/bom"])
    assert (uri, line[:11]) == ("rev%20%231/docs/BOM.md", "| R2 | 2k |")
    uri, line = pointed_at(faulty, results["drc/track_dangling"])
    assert uri == "rev%20%231/board.kicad_pcb"
    assert "(start 10 12)" in line


def test_a_part_is_found_on_the_sheet_and_on_the_board(faulty):
    gate = GateResult("gate", (Finding("hot", "Hot.", refs=("R2",)),))
    results = sarif_run(faulty, {"design": gate, "physics": gate})["results"]
    (sheet, symbol), (board, footprint) = (pointed_at(faulty, result) for result in results)
    assert (sheet, board) == ("rev%20%231/board.kicad_sch", "rev%20%231/board.kicad_pcb")
    assert next(it.uuid for it in load_sheets(faulty.schematic)[0].symbols if it.ref == "R2") in symbol
    assert next(it.uuid for it in read_board(faulty.board).footprints if it.ref == "R2") in footprint


def test_a_fingerprint_outlasts_a_change_of_line(tmp_path):
    gate = [GateResult("drift", (Finding("bom", f"BOM.md line {line} is odd."),)) for line in (3, 9)]
    before, after = (sarif_run(Project(tmp_path), {"drift": it})["results"][0] for it in gate)
    assert before["partialFingerprints"] == after["partialFingerprints"]


@pytest.mark.parametrize("config", ["{}", "{"])
def test_a_check_that_cannot_start_leaves_no_earlier_pass(tmp_path, config):
    write_files(tmp_path, {".copperhead/config.json": config, "a.xml": "<testsuites/>"})
    done = run(tmp_path, "check", "--junit", tmp_path / "a.xml", "--sarif", tmp_path / "a.sarif")
    assert done.exit_code == 2
    assert ElementTree.parse(tmp_path / "a.xml").getroot().get("errors") == "1"
    assert json.loads((tmp_path / "a.sarif").read_text())["runs"][0]["results"][0]["level"] == "error"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--sarif intent.json", "left as it is"),
        ("--junit .", "cannot hold a report"),
        ("--junit --all", "cannot hold a report"),
        ("--junit a --sarif ./a", "a file of its own"),
        ("--junit intent.json/a.xml", "cannot be written"),
    ],
)
def test_a_report_replaces_no_other_file(tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, {"intent.json": "{}"})
    done = run(tmp_path, "check", *words.split())
    assert done.exit_code == 2
    assert message in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"intent.json": "{}"}


def test_several_findings_are_waived_together_or_not_at_all(faulty, tmp_path):
    project = Project(shutil.copytree(faulty.root, tmp_path / "project"))
    checked = run_json(project, "check")[1]
    ids = [
        it["id"] for key in ("drift", "drc") for it in checked[key]["findings"] if it["severity"] == "error"
    ]
    status, answer = run_json(project, "waive", *ids, "drc-0", "--reason", "Meant")
    assert (status, "drc-0" in answer["error"]) == (2, True)
    assert not (project.state_dir / "waivers.json").exists()
    answer = run_json(project, "waive", *ids, f"[{ids[0]}]", "--reason", "Meant")[1]
    assert answer == {"ok": True, "id": ids[0], "ids": ids, "reason": "Meant"}
    assert run(project, "check", "--sarif", tmp_path / "a.sarif").exit_code == 0
    results = json.loads((tmp_path / "a.sarif").read_text())["runs"][0]["results"]
    assert [it["partialFingerprints"]["copperheadFinding/v1"] for it in results if it["suppressions"]] == ids
