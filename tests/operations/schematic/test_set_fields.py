import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.demos import demo
from support.projects import R_0603, drafted

from copperhead.errors import CopperheadError
from copperhead.kicad.schematic.fields import with_fields
from copperhead.kicad.sexpr import parse
from copperhead.operations.schematic.set_fields import set_fields
from copperhead.project.documents import docs
from copperhead.project.documents.bom_editing import set_bom_cells
from copperhead.project.documents.markdown import parse_tables, strip_markup
from copperhead.project.loading import kicad_cache
from copperhead.project.project import Project

KICAD_6 = """(kicad_sch (version 20211123) (generator eeschema)
  (uuid 00000000-0000-0000-0000-000000000001)
  (paper "A4")
  (lib_symbols (symbol "Device:R" (property "Reference" "R" (id 0)) (property "Value" "R" (id 1))))
  (text "(property \\"Value\\" \\"1k\\")" (at 10 10 0) (effects (font (size 1.27 1.27))))
  (symbol (lib_id "Device:R") (at 50.8 25.4 0) (unit 1)
    (in_bom yes) (on_board yes)
    (uuid 00000000-0000-0000-0000-000000000002)
    (property "Reference" "R1" (id 0) (at 53 24 0))
    (property "Value" "1k" (id 1) (at 53 27 0))
    (property "Footprint" "" (id 2) (at 49 25 90)
      (effects (font (size 1.27 1.27)) hide)
    )
  )
  (sheet_instances (path "/" (page "1")))
  (symbol_instances
    (path "/00000000-0000-0000-0000-000000000002"
      (reference "R1") (unit 1) (value "1k") (footprint "")
    )
  )
)
"""
BOM = (
    "# Parts\n\n| Ref | Qty | Value | Package | Part number | Why |\n|-|-|-|-|-|-|\n"
    "| R1-R3 | 3 | 1k | a:b | RC1K | Pull-ups \\| straps |\n| **C1** | 1 | 1u | a:c |"
)


def adopted(folder, name):
    shutil.copytree(demo(name).parent, folder, dirs_exist_ok=True)
    project = Project(folder)
    project.update_config(schematic=demo(name).name)
    return project


@pytest.fixture
def valves(tmp_path):
    return adopted(tmp_path, "ecc83/ecc83-pp")


def test_every_unit_changes_and_no_other_byte_of_a_file_from_windows(valves):
    saved = valves.schematic.read_bytes().replace(b"\n", b"\r\n")
    valves.schematic.write_bytes(saved)
    set_fields(valves, ["U1"], {"value": "12AX7", "MPN": 'say "${X}" \\ µ'})
    now, added = re.subn(rb'\r\n\t\t\(property "MPN" .*\(hide yes\)\)\)', b"", valves.schematic.read_bytes())
    head, _, placed = saved.partition(b"(lib_id ")
    assert now == head + b"(lib_id " + placed.replace(b'"Value" "ECC83"', b'"Value" "12AX7"')
    assert added == now.count(b"12AX7") == 3
    part = kicad_cache.get_netlist(valves.schematic).parts["U1"]
    assert (part.value, part.fields["MPN"]) == ("12AX7", 'say "${X}" \\ µ')


def test_a_sheet_of_kicad_6_stays_one_and_its_list_of_instances_follows(tmp_path):
    project = Project(tmp_path)
    project.schematic.write_text(KICAD_6)
    set_fields(project, ["R1"], {"Value": "2k2", "Footprint": R_0603, "LCSC": "C4190"})
    expected = (
        KICAD_6.replace('"1k"', '"2k2"')
        .replace('print" ""', f'print" "{R_0603}"')
        .replace('print "")', f'print "{R_0603}")')
        .replace(
            "hide)\n    )",
            'hide)\n    )\n    (property "LCSC" "C4190" (id 4) (at 50.8 25.4 0) '
            "(effects (font (size 1.27 1.27)) hide))",
        )
    )
    assert project.schematic.read_text() == expected
    part = kicad_cache.get_netlist(project.schematic).parts["R1"]
    assert (part.value, part.footprint, part.fields["LCSC"]) == ("2k2", R_0603, "C4190")


def test_parts_of_a_sheet_that_is_used_twice_change_together_or_not_at_all(tmp_path):
    project = adopted(tmp_path, "complex_hierarchy/complex_hierarchy")

    def twins():
        return [
            next(part for part in sheet.parts if part.ref[0] == "R")
            for sheet in kicad_cache.get_sheets(project.schematic)[1:]
        ]

    refs = [part.ref for part in twins()]
    with pytest.raises(CopperheadError, match=f"used more than once, so .*{refs[1]}"):
        set_fields(project, refs[:1], {"Value": "33"})
    assert [path.name for path in set_fields(project, refs, {"Value": "33"})] == ["ampli_ht.kicad_sch"]
    assert [part.value for part in twins()] == ["33", "33"]


@pytest.mark.parametrize(
    ("ref", "fields", "message"),
    [
        ("R99", {"Value": "1k"}, "no part R99.*draft_schematic a patch"),
        ("#PWR01", {"Value": "+5V"}, "no part #PWR01"),
        ("R1", {"Reference": "R9"}, "no field.*draft_schematic a patch"),
        ("R1", {"DNP": "yes"}, "no field"),
        ("R1", {"Value": " "}, "cannot be empty"),
        ("R1", {"Value": "1k\n2k"}, "one line"),
        ("R1", {"Footprint": "No:Such"}, "no library has"),
        ("U1", {"Footprint": R_0603}, "no pad for pin 3"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(valves, ref, fields, message):
    with pytest.raises(CopperheadError, match=message):
        set_fields(valves, [ref], fields)
    assert valves.schematic.read_bytes() == demo("ecc83/ecc83-pp").read_bytes()


def test_a_drafted_sheet_is_changed_through_its_intent(tmp_path):
    with pytest.raises(CopperheadError, match="drawn from the intent"):
        set_fields(drafted(tmp_path), ["R1"], {"Value": "1k"})


def test_a_new_value_cannot_keep_the_old_order_number_unawares(valves):
    valves.write(valves.doc("BOM.md"), BOM)
    with pytest.raises(CopperheadError, match='R1 has MPN "RC1K"'):
        set_fields(valves, ["R1"], {"Value": "2k2"})
    set_fields(valves, ["R1"], {"Value": "2k2", "MPN": "RC2K2"})
    rows = [(row.refs, row.value.text, row.mpn.text) for row in docs.read_bom(valves)]
    assert rows[:2] == [(("R2", "R3"), "1k", "RC1K"), (("R1",), "2k2", "RC2K2")]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_part_leaves_a_shared_row_and_the_rest_of_the_bom_stays_as_typed(newline):
    bom = BOM.replace("\n", newline)
    split = f"| R1, R3 | 2 | 1k | a:b | RC1K | Pull-ups \\| straps |{newline}| R2 | 1 | 2k |"
    assert set_bom_cells(bom, ["R2"], {"Value": "2k"}) == bom.replace("| R1-R3 | 3 | 1k |", split)
    assert set_bom_cells(bom, ["C1"], {"MPN": "GRM1"}) == bom + " GRM1 |"
    assert set_bom_cells(bom, ["R2"], {"Datasheet": "x"}) == bom


@given(st.text('ab1 |\\"()*_`[]<>&;#µ', min_size=1).map(lambda text: " ".join(text.split())).filter(bool))
def test_any_text_is_read_back_from_the_sheet_and_the_bom(text):
    symbol = parse(with_fields(KICAD_6, {0: {"Value": text, "Note": text}})).child("symbol")
    assert symbol.properties() == {"Reference": "R1", "Value": text, "Footprint": "", "Note": text}
    row = parse_tables(set_bom_cells(BOM, ["C1"], {"Value": text}))[0].rows[1]
    assert [*map(strip_markup, row.typed)] == ["C1", "1", text, "a:c", "", ""]
