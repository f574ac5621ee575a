import json
import re
import shutil

import pytest
from support.projects import (
    blinker,
    drafted,
    edit,
    example,
    resistors,
    run,
    run_json,
    snapshot,
    write_project,
)

from copperhead.gates.check import check
from copperhead.kicad.cli import kicad_cli
from copperhead.operations.schematic.draft import draft_schematic
from copperhead.schematic import engine

CHILD = (
    '(sheet (at 20 20) (size 20 20) (uuid "00000000-0000-4000-8000-000000000001") '
    '(property "Sheetname" "Child" (at 20 19 0)) (property "Sheetfile" "child.kicad_sch" (at 20 41 0)))'
)


def kinds(report, gate):
    return [finding["kind"] for finding in report[gate]["findings"] if finding["severity"] == "error"]


def kept(project):
    draft_schematic(project, keep=True)
    return project


def test_a_sound_example_passes_and_no_file_changes(tmp_path):
    project = example(tmp_path, "buck-5v")
    draft_schematic(project)
    before = snapshot(project.root)
    status, report = run_json(project, "check")
    assert (status, report["ok"], report["erc"]["findings"]) == (0, True, [])
    assert report["drc"]["status"] == "skipped"
    assert set(report) == {
        *("drc", "layout", "physics", "constraints", "config", "legibility", "variants"),
        *("ok", "erc", "rails", "drift", "parts", "design", "simulation", "freshness"),
    }
    assert set(report["legibility"]) == {"findings", "counts", "skipped", "disabled", "suppressed", "score"}
    assert run(project, "verify").stdout.endswith("Passed.\n")
    assert snapshot(project.root) == before


def test_legibility_is_shown_and_never_changes_the_exit_status(tmp_path):
    project = kept(drafted(tmp_path))
    edit(project.schematic, '(title "ATtiny85 board")', "")
    result = run(project, "check")
    assert result.exit_code == 0
    assert "error empty-title-block" in result.stdout


def test_an_erc_error_fails_until_a_person_waives_that_one(tmp_path):
    project = kept(drafted(tmp_path))
    text = project.schematic.read_text()
    project.schematic.write_text(
        re.sub(r'\(no_connect\s+\(at [^)]*\)\s+\(uuid "[^"]*"\)\s*\)', "", text, count=2)
    )
    first, second = re.findall(r"error pin_not_connected: .* \[(erc-\w+)\]", run(project, "check").stdout)

    assert run(project, "waive", first, "--reason", " ").exit_code == 2
    assert "No finding has the id" in run(project, "waive", "erc-0", "--reason", "Spare").stderr
    assert run(project, "waive", first, "--reason", "Spare pin").exit_code == 0
    assert run(project, "check").exit_code == 1
    run(project, "waive", second, "--reason", "Spare too")
    result = run(project, "check")
    assert result.exit_code == 0
    assert "(reason: Spare pin)" in result.stdout


def test_a_rail_that_nothing_feeds_fails_though_erc_passes(tmp_path):
    intent = blinker()
    intent["nets"][0]["pins"] = ["U1.8", "C1.1"]
    intent["nets"].append({"name": "VIN", "pins": ["J1.1", "R2.1"]})
    status, report = run_json(drafted(tmp_path, intent), "check")
    assert (status, report["erc"]["ok"], kinds(report, "rails")) == (1, True, ["unfed-rail"])
    assert "+5V" in report["rails"]["findings"][0]["detail"]
    run(tmp_path, "waive", report["rails"]["findings"][0]["id"], "--reason", "Fed by a clip")
    assert run(tmp_path, "check").exit_code == 0


def test_the_draft_and_check_both_name_a_rail_that_only_the_intent_declares(tmp_path):
    intent = resistors()
    intent["nets"][0]["kind"], intent["nets"][1]["kind"] = "power", "ground"
    assert run_json(write_project(tmp_path, intent), "draft", "schematic")[1]["unfedRails"] == ["A"]
    assert kinds(run_json(tmp_path, "check")[1], "rails") == ["unfed-rail"]


def test_two_parts_with_one_reference_fail(tmp_path):
    project = kept(drafted(tmp_path))
    edit(project.schematic, '"R2"', '"R1"')
    assert "duplicate_reference" in kinds(run_json(project, "check")[1], "erc")


def test_a_deleted_schematic_is_named(tmp_path):
    project = drafted(tmp_path)
    project.schematic.unlink()
    result = run(project, "check")
    assert result.exit_code == 1
    assert "board.kicad_sch does not exist" in result.stdout


@pytest.mark.parametrize("damaged", ["board.kicad_sch", "child.kicad_sch"])
def test_a_sheet_that_is_cut_off_after_a_good_check_cannot_be_loaded(tmp_path, damaged):
    project = kept(drafted(tmp_path))
    edit(project.schematic, "(sheet_instances", f"{CHILD} (sheet_instances")
    (tmp_path / "child.kicad_sch").write_text('(kicad_sch (version 20231120) (paper "A4"))')
    assert run(project, "check").exit_code == 0

    whole = (tmp_path / damaged).read_bytes()
    (tmp_path / damaged).write_bytes(whole[: len(whole) // 2])
    status, report = run_json(project, "check")
    assert (status, report["erc"]["status"], report["legibility"]) == (1, "not-run", None)
    assert f"{damaged} cannot be loaded" in report["erc"]["reason"]


def test_a_deleted_child_sheet_is_named(tmp_path):
    project = kept(drafted(tmp_path))
    edit(project.schematic, "(sheet_instances", f"{CHILD} (sheet_instances")
    result = run(project, "check")
    assert result.exit_code == 1
    assert "child.kicad_sch cannot be loaded: it does not exist" in result.stdout
    (tmp_path / "child.kicad_sch").write_text("(kicad_sch (version 20231120))", encoding="utf-8-sig")
    assert "child.kicad_sch cannot be loaded by KiCad, since it starts with a byte-order mark" in (
        run(project, "check").stdout
    )


@pytest.mark.parametrize(
    ("script", "status", "words"),
    [
        (None, 2, "is no program"),
        ("kill -SEGV $$", 1, "signal 11"),
        ("exit 0", 1, "no readable report"),
        ("sleep 60", 1, "did not finish"),
    ],
)
def test_a_gate_that_could_not_run_has_not_passed(tmp_path, monkeypatch, script, status, words):
    project = drafted(tmp_path / "project")
    assert check(project).ok
    if script:
        (tmp_path / "kicad-cli").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "kicad-cli").chmod(0o755)
    monkeypatch.setenv("COPPERHEAD_KICAD_CLI", str(tmp_path / "kicad-cli"))
    monkeypatch.setenv("COPPERHEAD_KICAD_TIMEOUT", "0.2" if "sleep" in str(script) else "")
    found, report = run_json(project, "check")
    assert (found, report["ok"], report["erc"]["status"]) == (status, False, "not-run")
    assert words in report["erc"]["reason"]


def test_kicad_is_asked_again_only_when_something_changed(tmp_path, monkeypatch):
    project, calls, erc = drafted(tmp_path), [], kicad_cli.run_erc
    check(project)
    monkeypatch.setattr(kicad_cli, "run_erc", lambda root: calls.append(root) or erc(root))
    check(project)
    assert not calls
    (tmp_path / "copperhead-libraries/Device.kicad_sym").unlink()
    assert "lib_symbol_issues" in {found.kind for found in check(project).gates["erc"].warnings}


def test_a_changed_intent_is_stale_and_a_changed_sheet_is_hand_edited(tmp_path):
    project = drafted(tmp_path)
    edit(project.intent, "Red", "Blue")
    status, report = run_json(project, "check")
    assert (status, kinds(report, "freshness")) == (1, ["stale"])
    edit(project.schematic, "100n", "220n")
    assert check(project).gates["freshness"].errors[0].kind == "hand-edited"


def test_a_changed_symbol_of_the_projects_makes_the_draft_stale(tmp_path):
    project = drafted(tmp_path)
    edit(tmp_path / "copperhead-libraries/Device.kicad_sym", '"Resistor"', '"Mine"')
    assert "Device.kicad_sym changed" in check(project).gates["freshness"].errors[0].detail


def test_an_intent_that_draws_the_same_sheet_is_not_stale(tmp_path):
    project = drafted(tmp_path)
    edit(project.intent, '"U1.8"', '"U1.VCC"')
    assert check(project).ok


def test_neither_a_new_engine_nor_a_windows_checkout_makes_a_draft_stale(tmp_path, monkeypatch):
    project = drafted(tmp_path)
    project.intent.write_text("\ufeff" + json.dumps(blinker(), indent=4, sort_keys=True), encoding="utf-8")
    for name, content in snapshot(tmp_path).items():
        (tmp_path / name).write_bytes(content.replace(b"\n", b"\r\n"))
    assert run_json(project, "draft", "schematic")[1]["written"] == []
    monkeypatch.setattr(engine, "draft", lambda *_: pytest.fail("a fresh draft is not drawn again"))
    assert check(project).ok


def test_a_folder_without_a_design_is_wrong_usage(tmp_path):
    assert run(tmp_path, "check").exit_code == 2
    shutil.rmtree(write_project(tmp_path).state_dir)
    assert "copperhead draft schematic" in run(tmp_path, "check").stdout
