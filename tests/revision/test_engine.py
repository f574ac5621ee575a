"""What a colleague would do with each kind of change."""

import json
import re

import pytest
from support.projects import R_0603, blinker, part, resistors
from support.random_edits import CAPACITOR, MEMORY
from support.revisions import (
    RESISTOR,
    Editor,
    count_collisions,
    count_loose_ends,
    count_lost_lines,
    edit_demo,
    edit_draft,
)

from copperhead.kicad.schematic.dialect import convert_item
from copperhead.kicad.sexpr import Quoted, dump, node
from copperhead.legibility.spatial import measure_manhattan
from copperhead.operations.schematic.revise import RevisionRefusedError

AMPLIFIERS = "complex_hierarchy/complex_hierarchy"


def find_part(editor, ref):
    return next((sheet, each) for sheet in editor.sheets for each in sheet.parts if each.ref == ref)


def locate(editor, pin):
    ref, number = pin.split(".")
    return next(each.at for each in find_part(editor, ref)[1].pins if each.pin.number == number)


def test_an_intent_that_agrees_changes_no_file(tmp_path):
    assert edit_demo("sonde xilinx/sonde xilinx", tmp_path).apply().writes == {}


def test_a_new_led_is_wired_to_its_pin_in_the_sheets_habits_and_line_ends(tmp_path):
    editor = edit_demo("ecc83/ecc83-pp", tmp_path)
    root = editor.project.schematic
    root.write_bytes(root.read_bytes().replace(b"\n", b"\r\n"))
    before = editor.sheets[0]
    resistor, led = editor.add_led("C2.2", editor.net("GND")["pins"][0])
    editor.apply()
    after = editor.sheets[0]
    assert after.labels == before.labels
    assert measure_manhattan(locate(editor, f"{resistor}.1"), locate(editor, "C2.2")) < 20
    assert locate(editor, f"{resistor}.2")[0] == locate(editor, f"{led}.2")[0]
    grounds = [{each.lib_id for each in sheet.symbols if each.value == "GND"} for sheet in (before, after)]
    assert grounds[0] == grounds[1]
    assert len(after.symbols) == len(before.symbols) + 3
    assert not re.search(rb"[^\r]\n", root.read_bytes())


def test_a_removed_part_takes_only_its_own_wires_and_power_symbol(tmp_path):
    editor = edit_demo("ecc83/ecc83-pp", tmp_path)
    before, loose = editor.sheets[0], count_loose_ends(editor)
    editor.remove("R3")
    editor.apply()
    after = editor.sheets[0]
    assert len(after.symbols) == len(before.symbols) - 2
    assert set(after.wires) < set(before.wires)
    assert len(after.junctions) == len(before.junctions) - 1
    assert not count_loose_ends(editor) - loose


def test_a_bypass_capacitor_goes_into_its_groups_box_or_gets_a_box(tmp_path):
    editor = edit_draft(blinker(), tmp_path)
    editor.add("C", CAPACITOR, "Main", {"1": "U1.8", "2": "U1.4"})
    editor.add(
        "U",
        MEMORY,
        "Storage",
        dict.fromkeys("1234", "U1.4") | {"5": "U1.2", "6": "U1.3", "7": None, "8": "U1.8"},
    )
    assert editor.apply().assessment.by_kind["error"] == {}
    assert "Storage" in [text.text for text in editor.sheets[0].texts]


def test_a_full_page_grows_and_says_so(tmp_path):
    editor = edit_draft(resistors() | {"hints": {"paper": "A5"}}, tmp_path)
    large = {"libId": "Connector_Generic:Conn_01x60", "value": "Bus", "footprint": ""}
    editor.add("J", large, "Main", dict.fromkeys(map(str, range(2, 61))) | {"1": "R1.1"})
    assert "its paper is now A4" in editor.apply().warnings[0].detail
    assert editor.sheets[0].paper == "A4"
    assert not count_collisions(editor).total()


def test_two_nets_exchange_their_names_in_place(tmp_path):
    editor = edit_draft(resistors(), tmp_path)
    before, (first, second) = editor.sheets[0], editor.intent["nets"]
    first["name"], second["name"] = second["name"], first["name"]
    editor.apply()
    assert editor.netlist.net_at["R1", "1"].local_name == "B"
    assert editor.sheets[0].wires == before.wires


def test_a_new_rail_gets_a_power_symbol_and_a_flag(tmp_path):
    editor = edit_draft(blinker(), tmp_path)
    bead = editor.add("R", RESISTOR, "Main", {"1": "J1.1", "2": None})
    editor.move("U1.8", f"{bead}.2")
    editor.net_of("U1.8").update(name="+3V3", kind="power")
    flags = sum(each.value == "PWR_FLAG" for each in editor.sheets[0].symbols)
    editor.apply()
    assert "power:+3V3" in {each.lib_id for each in editor.sheets[0].symbols}
    assert sum(each.value == "PWR_FLAG" for each in editor.sheets[0].symbols) == flags + 1


def test_a_swapped_connector_stays_on_its_wires_and_keeps_its_uuid(tmp_path):
    editor = edit_draft(blinker(), tmp_path)
    tips, uuid = [locate(editor, pin) for pin in ("J1.1", "J1.2")], find_part(editor, "J1")[1].uuid
    editor.part("J1")["libId"] = "Connector:Screw_Terminal_01x02"
    assert not editor.apply().warnings
    assert [locate(editor, pin) for pin in ("J1.1", "J1.2")] == tips
    assert (find_part(editor, "J1")[1].uuid, editor.netlist.parts["J1"].lib_id) == (
        uuid,
        editor.part("J1")["libId"],
    )


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda editor: editor.remove("R202"), "R202 is removed and R302 is not"),
        (lambda editor: editor.part("R202").update(value="1k"), "R202 and R302 would differ in their Value"),
        (lambda editor: editor.move("R202.1", "R203.1"), "only R202.1 is rewired"),
        (lambda editor: editor.add_led("R202.1", "C202.2"), "not every use gets a part like D900 and R900"),
    ],
)
def test_a_change_to_one_use_of_a_sheet_is_refused(change, reason, tmp_path):
    editor = edit_demo(AMPLIFIERS, tmp_path)
    change(editor)
    with pytest.raises(RevisionRefusedError, match=f"ampli_ht.kicad_sch is one drawing.*{reason}"):
        editor.apply()


def test_a_change_to_every_use_is_drawn_once(tmp_path):
    editor = edit_demo(AMPLIFIERS, tmp_path)
    added = [editor.add_led(pin, "C202.2") for pin in ("R202.1", "R302.1")]
    for pin, other in (("R203.1", "R201.1"), ("R303.1", "R301.1")):
        editor.move(pin, other)
    assert [path.name for path in editor.apply().writes] == ["ampli_ht.kicad_sch"]
    first, second = (find_part(editor, resistor) for resistor, _ in added)
    assert first[1].uuid == second[1].uuid
    assert first[0].name != second[0].name


def test_a_net_leaves_each_use_of_a_sheet_by_a_sheet_pin(tmp_path):
    editor = edit_demo(AMPLIFIERS, tmp_path)
    loose, group = count_loose_ends(editor), editor.part("U102")["group"]
    for pin in ("R202.1", "R302.1"):
        editor.add("R", RESISTOR, group, {"1": pin, "2": "C202.2"})
    editor.apply()
    assert [len(box.pins) for box in editor.sheets[0].sheet_symbols] == [1, 1]
    assert not any(label.kind == "global_label" for sheet in editor.sheets for label in sheet.labels)
    assert not count_loose_ends(editor) - loose


def test_a_pin_moves_between_a_buss_members_by_its_label_alone(tmp_path):
    editor = edit_demo("interf_u/interf_u", tmp_path)
    pin = next(pin for pin in editor.net("MD3")["pins"] if pin.startswith("U5."))
    other = next(pin for pin in editor.net("MD4")["pins"] if pin.startswith("U5."))
    before = editor.read()
    for net, old, new in ((editor.net("MD3"), pin, other), (editor.net("MD4"), other, pin)):
        net["pins"] = [new if each == old else each for each in net["pins"]]
    editor.apply()
    assert count_lost_lines(before, editor.read()) == 0  # the two labels have exchanged their lines
    assert editor.netlist.net_at[tuple(pin.split("."))].local_name == "MD4"


def save_as_kicad_6(sheet):
    listed = (
        node("path", Quoted(f"/{each.uuid}"), node("reference", Quoted(each.ref)), node("unit", each.unit),
             node("value", Quoted(each.value)), node("footprint", Quoted(each.footprint)))
        for each in sheet.symbols
    )  # fmt: skip
    top = convert_item(sheet.source, 20211123).without("rectangle").with_child(node("version", 20211123))
    sheet.file.write_text(dump(top.with_child(node("symbol_instances", *listed))))


def test_a_sheet_of_kicad_6_stays_one(tmp_path):
    intent = resistors()
    intent["parts"].append(part("R3", "Device:R", "1k", R_0603))
    intent["nets"] = [net | {"pins": [*net["pins"], f"R3.{n}"]} for n, net in enumerate(intent["nets"], 1)]
    save_as_kicad_6(edit_draft(intent, tmp_path).sheets[0])
    editor = Editor(tmp_path / "board.kicad_sch")
    editor.remove("R3")
    editor.part("R1")["value"] = "2k2"
    led = editor.add_led("R1.1", "R1.2")[1]
    editor.move(f"{led}.1", None)
    editor.intent["noConnect"].remove(f"{led}.1")
    editor.intent["nets"].append({"name": "AGND", "kind": "ground", "pins": [f"{led}.1"], "stub": True})
    editor.apply()
    text = editor.project.schematic.read_text()
    assert not re.search(r"\((instances|dnp|exclude_from_sim|hide) ", text)
    assert {"R1", "R2", "R900", "D900"} == set(re.findall(r'\(reference "(\w+)"', text))
    editor.part("R1")["dnp"] = True
    with pytest.raises(RevisionRefusedError, match="KiCad 6"):
        editor.apply()


def test_a_part_that_is_renumbered_in_one_use_changes_only_its_reference(tmp_path):
    editor = edit_demo(AMPLIFIERS, tmp_path)
    before = editor.read()
    editor.intent = json.loads(json.dumps(editor.intent).replace('"R203', '"R250'))
    assert [*map(str, editor.apply().changes)] == ["R203 renumbered R250"]
    assert editor.read() == {path: text.replace(b'"R203"', b'"R250"') for path, text in before.items()}


def test_a_rail_is_renamed_whose_old_symbol_is_not_marked_as_power(tmp_path):
    editor = edit_demo("pic_programmer/pic_programmer", tmp_path)
    editor.net("VPP")["name"] = "VPROG"
    assert [*map(str, editor.apply().changes)] == ["Net VPP renamed VPROG"]
