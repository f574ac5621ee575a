import json
import shutil
from dataclasses import replace

import pytest
from support.projects import blinker, drafted, edit, part, resistors, run, run_json, snapshot, write_project

from copperhead.errors import CopperheadError
from copperhead.kicad.library import tables
from copperhead.kicad.library.libraries import Libraries
from copperhead.kicad.library.symbol_syntax import dump_library
from copperhead.kicad.schematic.reader import load_sheets
from copperhead.operations.schematic.draft import draft_schematic
from copperhead.project.loading import kicad_cache
from copperhead.schematic import engine

DRAFT = ("draft", "schematic")


def warnings(report):
    return {warning["kind"]: warning["detail"] for warning in report["warnings"]}


def nicknames(project, table="sym-lib-table"):
    return {row.nickname for row in tables.read(project.root / table)}


def scribble(project):
    edit(project.schematic, "(sheet_instances", '(text "mine" (at 20 20 0)) (sheet_instances')
    return project.schematic.read_bytes()


def test_the_report_describes_the_drawing(tmp_path):
    status, report = run_json(write_project(tmp_path), *DRAFT)
    assert status == 0
    assert [(group["name"], len(group["parts"])) for group in report["groups"]] == [("Main", 6)]
    classes = {net["name"]: net["class"] for net in report["nets"]}
    assert (classes["+5V"], classes["GND"], classes["LED"]) == ("power", "ground", "signal")
    assert report["powerFlags"] == ["+5V", "GND"]
    assert report["wires"] == (tmp_path / "board.kicad_sch").read_text().count("(wire")
    assert report["warnings"] == report["unfedRails"] == []
    assert report["legibility"]["score"]["composite"] > 40
    assert {"board.kicad_sch", "board.kicad_pro", "sym-lib-table", "fp-lib-table"} <= set(report["written"])


def test_drafting_again_changes_nothing_and_another_folder_gets_the_same_bytes(tmp_path):
    first, second = drafted(tmp_path / "one"), drafted(tmp_path / "two")
    assert run_json(first, *DRAFT)[1]["written"] == []
    assert snapshot(first.root) == snapshot(second.root)


def test_the_project_drafts_alike_and_passes_erc_where_no_library_is_installed(tmp_path, monkeypatch):
    intent = blinker()
    intent["parts"].append(part("J2", "Connector:TestPoint", "TP", "TestPoint:TestPoint_Pad_D1.0mm"))
    intent["nets"][2]["pins"].append("J2.1")
    project = drafted(tmp_path / "project", intent)
    (tmp_path / "bare").mkdir()
    for variable in ("COPPERHEAD_KICAD_SHARE", "KICAD_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "bare"))
    for name in (f"KICAD{major}_{kind}_DIR" for major in (8, 9, 10) for kind in ("SYMBOL", "FOOTPRINT")):
        monkeypatch.setenv(name, str(tmp_path / "bare"))
    status, report = run_json(project, *DRAFT)
    assert (status, report["written"], report["warnings"]) == (0, [], [])
    assert run_json(project, "check")[1]["erc"]["findings"] == []


def test_a_faulty_intent_leaves_every_file_as_it_was(tmp_path):
    intent = blinker()
    intent["parts"][2]["libId"] = "Device:Cap"
    intent["nets"][2]["pins"][0] = "U1.55"
    project = write_project(tmp_path, intent)
    before = snapshot(tmp_path)
    result = run(project, *DRAFT)
    assert result.exit_code == 1
    assert '"Cap"' in result.stderr and "55" in result.stderr
    assert snapshot(tmp_path) == before


def test_a_drawing_whose_netlist_differs_is_not_accepted(tmp_path, monkeypatch):
    project, draw = drafted(tmp_path), engine.draft
    monkeypatch.setattr(
        engine, "draft", lambda circuit, name: draw(replace(circuit, nets=circuit.nets[1:]), name)
    )
    before = snapshot(tmp_path)
    with pytest.raises(CopperheadError, match=r"not the circuit of the intent(.|\n)*Net \+5V"):
        draft_schematic(project, intent_text=json.dumps(blinker(), indent=1))
    assert snapshot(tmp_path) == before


def test_footprints_docs_inline_symbols_and_unfed_rails_are_warnings(tmp_path):
    intent = blinker()
    intent["parts"][1]["footprint"] = "Package_TO_SOT_SMD:SOT-23"
    intent["parts"][2]["footprint"] = "Capacitor_SMD.pretty:C_0603_1608Metric"
    intent["parts"].append(part("U2", "XY1", "XY1", "Resistor_SMD:R_0603_1608Metric"))
    pins = [
        {"number": "1", "name": "VDD", "type": "power_in"},
        {"number": "2", "name": "GND", "type": "power_in"},
    ]
    intent["symbols"] = [{"name": "XY1", "pins": pins}]
    intent["nets"][0]["pins"].remove("C1.1")
    intent["nets"][1]["pins"].append("U2.2")
    intent["nets"].append({"name": "+1V8", "pins": ["U2.1", "C1.1"]})
    project = write_project(tmp_path, intent)
    edit(project.doc("BOM.md"), "Red", "Green")
    status, report = run_json(project, *DRAFT)
    found = warnings(report)
    assert status == 0
    assert "U1: Package_TO_SOT_SMD:SOT-23 has no pad for pin 4, 5, 6, 7, 8" in found["missing-pad"]
    assert "write Capacitor_SMD:C_0603_1608Metric, without .pretty" in found["missing-footprint"]
    assert 'D1 the value "Green"' in found["bom"]
    assert (report["unverifiedSymbols"], report["unfedRails"]) == (["U2"], ["+1V8"])
    assert "+1V8" in found["unfed-rail"] and "datasheet" in found["unverified-symbol"]


def test_only_force_replaces_a_hand_edit_and_keeps_a_copy(tmp_path):
    project = drafted(tmp_path)
    original, mine = project.schematic.read_bytes(), scribble(project)
    assert "--force would redraw it whole" in run(project, *DRAFT).stdout
    assert project.schematic.read_bytes() == mine

    (copy,) = run_json(project, *DRAFT, "--force")[1]["backups"]
    assert (tmp_path / copy).read_bytes() == mine
    assert project.schematic.read_bytes() == original


def test_keep_makes_the_sheet_a_persons(tmp_path):
    project = drafted(tmp_path)
    mine = scribble(project)
    edit(project.intent, "Red", "Blue")
    assert run(project, *DRAFT, "--keep").exit_code == 0
    assert run_json(project, "check")[1]["freshness"]["status"] == "skipped"
    assert "a person's drawing" in run(project, *DRAFT).stderr
    assert run(project, *DRAFT, "--keep", "--force").exit_code == 2
    assert project.schematic.read_bytes() == mine


def test_a_sheet_that_no_draft_made_is_replaced_only_if_it_is_blank(tmp_path):
    project = write_project(tmp_path / "project")
    shutil.copy(drafted(tmp_path / "other", resistors()).schematic, project.schematic)
    assert "a person's drawing" in run(project, *DRAFT).stderr
    project.schematic.write_text('(kicad_sch (version 20231120) (text "a note" (at 20 20 0)))')
    (copy,) = run_json(project, *DRAFT)[1]["backups"]
    assert "a note" in (project.root / copy).read_text()


def test_another_intent_is_drawn_without_replacing_the_projects(tmp_path):
    project = write_project(tmp_path)
    (tmp_path / "other.json").write_text(json.dumps(resistors()))
    _, report = run_json(project, *DRAFT, "--intent", "other.json")
    assert "stale" in warnings(report)["other-intent"]
    assert json.loads(project.intent.read_text()) == blinker()


def test_an_empty_folder_becomes_a_project(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "circuit.json").write_text(json.dumps(resistors()))
    assert run(tmp_path / "project", *DRAFT).exit_code == 2
    assert run(tmp_path / "project", *DRAFT, "--intent", tmp_path / "circuit.json").exit_code == 0
    assert run_json(tmp_path / "project", "check")[1]["freshness"]["status"] == "passed"


def test_what_only_the_earlier_draft_needed_is_removed(tmp_path):
    big = resistors()
    big["parts"] += [
        part(f"J{n}", "Connector_Generic:Conn_01x30", "Port", "", f"Port {n}") for n in range(1, 13)
    ]
    big["parts"][-1]["footprint"] = "Package_DIP:DIP-8_W7.62mm"
    big |= {"noConnect": [f"J{n}.*" for n in range(1, 13)], "hints": {"paper": "A5"}}
    project = drafted(tmp_path / "shrunk", big)
    assert len(list(project.root.glob("*.kicad_sch"))) > 2
    (project.root / "board-mine.kicad_sch").write_text("mine")
    fresh = drafted(tmp_path / "fresh", resistors())

    draft_schematic(project, intent_text=json.dumps(resistors()))
    (copy,) = project.state_dir.glob("backups/*/schematic.intent.json")
    assert json.loads(copy.read_text()) == big
    left = snapshot(project.root).keys() - snapshot(fresh.root).keys()
    assert left == {"board-mine.kicad_sch", project.relative(copy)}
    assert all(nicknames(project, name) == nicknames(fresh, name) for name in tables.FILE_NAME.values())


def test_the_users_tables_libraries_and_settings_are_kept(tmp_path):
    intent = resistors()
    intent["parts"][1]["libId"] = "Mine:R"
    project = write_project(tmp_path, intent)
    row = '(lib (name Mine)(type KiCad)(uri "${KIPRJMOD}/mine.kicad_sym")(options "")(descr "a (b)"))'
    own = {
        "mine.kicad_sym": dump_library(map(Libraries().symbol, ["Device:R", "Device:L"])),
        "board.kicad_pro": '{"text_variables": {"A": "b"}}',
    }
    for name, text in (own | {"sym-lib-table": f"(sym_lib_table\n {row}\n)\n"}).items():
        (tmp_path / name).write_text(text)
    draft_schematic(project)
    assert {name: (tmp_path / name).read_text() for name in own} == own
    assert row in (tmp_path / "sym-lib-table").read_text()
    assert nicknames(project) >= {"Mine", "Device", "Device_stock"}
    assert Libraries(tmp_path).symbol("Device_stock:Crystal")
    found = run_json(project, "check")[1]["erc"]
    assert found["ok"] and not [
        each for each in found["findings"] if each["kind"].startswith(("lib_", "footprint_"))
    ]


def test_a_symbol_that_a_person_added_to_a_copy_is_saved(tmp_path):
    project = drafted(tmp_path, resistors())
    mine = dump_library(map(Libraries().symbol, ["Device:R", "Device:L"]))
    (tmp_path / "copperhead-libraries/Device.kicad_sym").write_text(mine)
    (copy,) = draft_schematic(project).backups
    assert (tmp_path / copy).read_text() == mine


def test_the_original_of_a_repaired_symbol_is_copied_too(tmp_path):
    intent = resistors()
    intent["parts"].append(part("U1", "Amplifier_Operational:LM741", "LM741", "Package_DIP:DIP-8_W7.62mm"))
    intent["nets"][0]["pins"].append("U1.8")  # of the type no_connect, which KiCad joins to nothing
    project = drafted(tmp_path, intent | {"noConnect": ["U1.*"]})
    assert '"Amplifier_Operational:LM741"' not in project.schematic.read_text()
    assert Libraries(tmp_path).symbol_origin("Amplifier_Operational:LM741").scope == "project"


def test_an_unnamed_net_of_stacked_pins_reaches_kicads_netlist(tmp_path):
    intent = blinker()
    socket = {"ref": "J2", "libId": "Connector:USB_C_Receptacle_USB2.0_16P", "value": "USB", "group": "Main"}
    intent["parts"].append(socket | {"footprint": ""})
    intent["nets"].append({"pins": ["J2.A4", "J2.A9"]})
    intent["noConnect"].append("J2.*")
    net = kicad_cache.get_netlist(drafted(tmp_path, intent).schematic).net_at["J2", "A4"]
    assert (net.name, {pin.number for pin in net.pins}) == ("J2_VBUS", {"A4", "A9", "B4", "B9"})


def test_a_draft_parses_its_sheets_once_and_knows_them_in_the_project(tmp_path, monkeypatch):
    loaded = []
    monkeypatch.setattr(kicad_cache, "_last_loaded", [])
    monkeypatch.setattr(kicad_cache, "load_sheets", lambda root: loaded.append(root) or load_sheets(root))
    project = drafted(tmp_path)
    assert [sheet.file for sheet in kicad_cache.get_sheets(project.schematic)] == [project.schematic]
    assert len(loaded) == 1
