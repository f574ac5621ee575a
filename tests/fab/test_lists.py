import re
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.bare_boards import HOLE, ORIGIN, SOT_23, board, footprint, leads, rows, smd, text_of

from copperhead.design.analysis.parts.sourcing import Sourcing, read_sourcing
from copperhead.fab import jlcpcb
from copperhead.fab.note import (
    build_order_form,
    format_ordering_note,
    list_board_cautions,
    list_part_cautions,
    list_paste_cautions,
    measure_board,
)
from copperhead.fab.parts import pair_parts, select_parts
from copperhead.fab.suppliers import SUPPLIERS, describe_omissions, select_placed
from copperhead.fab.tables import Batch
from copperhead.kicad.netlist import Netlist, NetlistPart
from copperhead.kicad.pcb.reader import build_board
from copperhead.kicad.sexpr import parse

ONE = Batch()


def parts_of(*footprints):
    return select_parts(pair_parts(board(*footprints), None), {})[0]


def placement(*footprints):
    return rows(jlcpcb.format_placement(parts_of(*footprints)))


def test_dnp_parts_holes_and_test_points_are_in_no_list():
    parts = parts_of(
        footprint("R1"),
        footprint("H2", "Header", "Mine:Pins", leads((0, 0), (0, 2.54))),
        footprint("R2", attr="dnp"),
        footprint("R3", "10k (DNP)"),
        footprint("R4", DNP="x"),
        footprint("R5", attr="exclude_from_bom"),
        footprint("H1", "M3", "Mine:M3", HOLE),
        footprint("MH1", "M3", "Mine:M3_plated", leads((0, 0))),
        footprint("P9", "M3", "MountingHole:MountingHole_3.2mm_M3_Pad", leads((0, 0))),
        footprint("TP1", "5V", "Mine:Dot", smd((0, 0))),
        footprint("J7", "5V", "TestPoint:TestPoint_Pad_D1.0mm", smd((0, 0))),
        footprint("JP1", "Open", "Jumper:SolderJumper-2_P1.3mm_Open_Pad1.0x1.5mm"),
        footprint("G1", "Logo", "Mine:Art", []),
    )
    assert [part.ref for part in parts] == ["H2", "R1"]
    assert [row["Designator"] for row in rows(jlcpcb.format_placement(parts))] == ["H2", "R1"]


def test_a_part_that_is_not_placed_is_bought_and_named_for_fitting_by_hand():
    parts = parts_of(
        footprint("R1"),
        footprint("J1", attr="exclude_from_pos_files"),
        footprint("HS1", "Sink", "Mine:Sink", [], MPN="577202B00000G"),
    )
    assert ([part.ref for part in parts], [part.ref for part in select_placed(parts)]) == (
        ["HS1", "J1", "R1"],
        ["R1"],
    )
    assert any("Fit by hand" in caution and "HS1, J1" in caution for caution in list_part_cautions(parts))


def test_the_schematic_outranks_the_board_and_may_have_parts_that_are_not_on_it():
    symbols = [
        NetlistPart("R1", "2k", "A:B", fields={"MPN": "NEW-1"}),
        NetlistPart("R2", "1k", "A:B", dnp=True),
        NetlistPart("BT1", "CR2032", "", on_board=False),
    ]
    drawn = board(footprint("R1", MPN="OLD-1"), footprint("R2"), footprint("R9"))
    parts, left_out = select_parts(
        pair_parts(drawn, Netlist({symbol.ref: symbol for symbol in symbols}, ())), {}
    )
    assert list(describe_omissions(left_out)) == [
        "Left out, as not fitted (DNP): R2.",
        "Left out, as on the board, but not in the schematic: R9.",
    ]
    assert [(part.ref, part.sourcing.mpn, bool(part.position)) for part in parts] == [
        ("BT1", "", False),
        ("R1", "NEW-1", True),
    ]


def test_sixteen_equal_capacitors_are_one_line_with_every_designator():
    parts = parts_of(*(footprint(f"C{n}", "100n", "C:C_0603", LCSC="C14663") for n in range(16, 0, -1)))
    spelled = ",".join(f"C{n}" for n in range(1, 17))
    assert (
        jlcpcb.format_bom(parts, ONE)
        == f'Comment,Designator,Footprint,LCSC Part #\n100n,"{spelled}",C_0603,C14663\n'
    )
    assert ",".join(row["Designator"] for row in rows(jlcpcb.format_placement(parts))) == spelled


def lines_of(*footprints):
    lines = rows(jlcpcb.format_bom(parts_of(*footprints), ONE))
    return {row["Designator"]: row["Comment"] for row in lines}


@pytest.mark.parametrize(
    ("field", "first", "second", "shown"),
    [
        ("Voltage", "6.3V", "35V", "35V"),
        ("Rated voltage (V)", "6.3", "35", "Rated voltage (V) 35"),
        ("tol.", "0.1%", "5%", "5%"),
        ("Power Rating", "1/10W", "1/4W", "1/4W"),
        ("Dielectric", "X7R", "C0G", "C0G"),
        ("Isat", "1A", "2A", "Isat 2A"),
        ("Colour", "", "Red", "Colour Red"),
    ],
)
def test_a_rating_divides_a_line_and_shows_in_it(field, first, second, shown):
    texts = enumerate((first, second, second), 1)
    parts = parts_of(*(footprint(f"C{n}", "10u", **{field: text}) for n, text in texts))
    for supplier in SUPPLIERS.values():
        [_, line] = supplier.format_bom(parts, ONE).splitlines()[1:]
        assert f"10u {shown}" in line
        assert "C2,C3" in line


def test_spellings_and_remarks_divide_no_line():
    assert lines_of(
        footprint("C1", "100n", Voltage="50V", Purpose="Bypass"),
        footprint("C2", "0.1uF", **{"Voltage rating": "50 V"}),
        footprint("C3", "1u", LCSC="C15849", Voltage="50V"),
        footprint("C4", "1u", LCSC="C15849"),
    ) == {"C1,C2": "100n / 0.1uF 50V", "C3,C4": "1u 50V"}


def test_one_number_for_several_ratings_is_not_ordered():
    parts = parts_of(footprint("C1", "10u 6.3V", MPN="GRM21"), footprint("C2", "10u", MPN="GRM21", V="35V"))
    assert (
        next(list_part_cautions(parts))
        == "For C1, C2, GRM21 is given for several ratings, so it is not used."
    )


def test_a_part_that_contradicts_itself_is_reported_and_keeps_its_number():
    parts = parts_of(*(footprint(ref, "22u 10V", MPN="GRM18", Voltage="16V") for ref in ("C1", "C2")))
    assert [part.sourcing.mpn for part in parts] == ["GRM18", "GRM18"]
    assert next(list_part_cautions(parts)).startswith(
        "For C1, C2, the voltage is given both as 10V and as 16V."
    )


def test_a_label_divides_no_line_but_a_part_number_or_a_colour_does():
    assert list(
        lines_of(
            *(footprint(f"J{n}", f"PROBE {n}", "Mine:Terminal") for n in range(1, 5)),
            *(footprint(f"SW{n}", value, "Mine:Key") for n, value in enumerate(("B3F-1000", "B3F-1020"), 1)),
            *(footprint(f"D{n}", value, "Connector_JST:PH") for n, value in enumerate(("A", "B"), 1)),
            *(footprint(f"P{n}", f"{n}k", "Potentiometer_THT:Trimmer") for n in (1, 2)),
        )
    ) == ["D1", "D2", "J1,J2,J3,J4", "P1", "P2", "SW1", "SW2"]


def test_paste_is_named_for_a_part_that_is_dnp_by_its_value():
    pasted = [pad.replace('"SIDE.Mask"', '"SIDE.Mask" "SIDE.Paste"') for pad in smd((0, 0), (1, 0))]
    drawn = board(
        footprint("R1", "0R DNP", pads=pasted), footprint("R2", pads=pasted), footprint("R3", "DNP")
    )
    [caution] = list_paste_cautions(select_parts(pair_parts(drawn, None), {})[1])
    assert caution.endswith("not fitted: R1.")


def test_equal_values_with_other_part_numbers_stay_apart():
    parts = parts_of(footprint("R1", MPN="A-1"), footprint("R2", MPN="B-1"), footprint("R3"))
    for supplier in SUPPLIERS.values():
        assert len(rows(supplier.format_bom(parts, ONE))) == 3


def test_one_number_for_several_values_is_not_ordered_unless_the_values_are_only_names():
    parts = parts_of(
        footprint("R1", "1k", MPN="RC-1K"),
        footprint("R2", "2k2", MPN="RC-1K"),
        footprint("R3", "4k7", MPN="RC-4K7"),
        footprint("R4", "4.7 kΩ", MPN="RC-4K7"),
        footprint("SW1", "UP", MPN="B3F-1000"),
        footprint("SW2", "DOWN", MPN="B3F-1000"),
    )
    lines = [(row["Comment"], row["Designator"]) for row in rows(jlcpcb.format_bom(parts, ONE))]
    assert lines == [("1k", "R1"), ("2k2", "R2"), ("RC-4K7", "R3,R4"), ("B3F-1000", "SW1,SW2")]
    assert (
        next(list_part_cautions(parts)) == "For R1, R2, RC-1K is given for several values, so it is not used."
    )


@pytest.mark.parametrize(
    ("angle", "centre"), [(0, ("16.31", "17.44")), (90, ("16.31", "25.06")), (180, ("8.69", "25.06"))]
)
def test_a_position_is_the_parts_centre_from_the_gerbers_origin_and_not_its_pin_1(angle, centre):
    dip = leads((0, 0), (0, 7.62), (7.62, 7.62), (7.62, 0))
    [row] = placement(footprint("U1", "555", "Package_DIP:DIP-8", dip, angle=angle))
    assert (row["Mid X"], row["Mid Y"], row["Rotation"], row["Layer"]) == (*centre, str(angle), "Top")


def test_a_negative_position_stays_a_number_and_the_back_is_not_mirrored():
    [row] = placement(footprint("R1", at=(ORIGIN[0] - 2, ORIGIN[1] + 3), side="B"))
    assert (row["Mid X"], row["Mid Y"], row["Layer"]) == ("-2", "-3", "Bottom")


@pytest.mark.parametrize(
    ("package", "angle", "side", "rotation"),
    [
        ("SOT-23", 0, "F", 180),
        ("SOT-23", 90, "B", 270),
        ("SOT-23-6", 0, "F", 270),
        ("QFN-56-1EP_7x7mm_P0.4mm", 90, "F", 0),
        ("QFN-56-1EP_7x7mm_P0.4mm", 30, "B", 60),
        ("CP_Elec_6.3x7.7", -90, "F", 90),
        ("TSOT-23-5", 0, "F", 180),
        ("JST_PH_S2B-PH-K_1x02_P2.00mm_Horizontal", 0, "F", 180),
        ("JST_PH_B2B-PH-K_1x02_P2.00mm_Vertical", 0, "F", 0),
        ("SOP-44_12.6x28.5mm", 0, "F", 270),
        ("SOP-4_3.8x4.1mm_P2.54mm", 0, "F", 0),
        ("VQFN-20-1EP_3x3mm", 0, "F", 270),
        ("R_Array_Convex_4x0603", 0, "F", 90),
        ("D_SMA", 0, "B", 180),
        ("Unheard_Of", 45, "F", 45),
    ],
)
def test_rotations_are_in_the_assemblers_convention(package, angle, side, rotation):
    [row] = placement(footprint("U1", "x", f"Lib:{package}", SOT_23, angle=angle, side=side))
    assert row["Rotation"] == str(rotation)


def test_every_part_with_a_way_round_is_flagged_until_a_person_records_its_offset():
    parts = parts_of(
        footprint("R1"),
        footprint("R2", name="Mine:Upright", pads=smd((0, -1), (0, 1))),
        footprint("C1", "1u", "Capacitor_SMD:C_0603_1608Metric"),
        footprint("C2", "10u", "Capacitor_Tantalum_SMD:CP_EIA-3216-18_Kemet-A"),
        footprint("D1", "Red", "LED_SMD:LED_0603_1608Metric"),
        footprint("Q1", "NPN", "Package_TO_SOT_SMD:SOT-23", SOT_23),
        footprint("Q2", "NPN", "Package_TO_SOT_SMD:SOT-23", SOT_23, **{"JLCPCB Rotation Offset": "-90"}),
    )
    assert any(
        "rotation is unchecked for C2, D1, Q1, R2." in caution for caution in list_part_cautions(parts)
    )
    assert {row["Designator"]: row["Rotation"] for row in rows(jlcpcb.format_placement(parts))}["Q2"] == "270"


@pytest.mark.parametrize("value", ["=1+1", "+5V", "-12V", "@SUM(A1)", " \t=cmd|x", '<b>"µ",\nΩ'])
def test_a_value_stays_text_in_a_spreadsheet(value):
    parts = parts_of(footprint("R1", value, MPN="=X1", Manufacturer=value))
    for supplier in SUPPLIERS.values():
        [row] = rows(supplier.format_bom(parts, ONE))
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row.values())
    assert rows(SUPPLIERS["mouser"].format_bom(parts, ONE))[0]["Manufacturer Name"].lstrip("'") == " ".join(
        value.split()
    )


def test_the_form_has_the_stackups_copper_and_finish_or_else_kicads_defaults():
    stackup = '(stackup (layer "F.Cu" (type "copper") (thickness 0.07)) (copper_finish "ENIG"))'
    heavy = build_board(parse(text_of().replace("(setup ", f"(setup {stackup}")))
    forms = [build_order_form(each, measure_board(each, None), []) for each in (heavy, board())]
    assert [(each["outer copper"], each["finish"]) for each in forms] == [
        ("70 µm (2 oz)", "ENIG"),
        ("35 µm (1 oz)", "not stated"),
    ]


@pytest.mark.parametrize(("right", "dearer"), [(200, False), (201, True)])
def test_a_board_over_100_mm_is_said_to_cost_more(right, dearer):
    long = build_board(parse(text_of().replace("(end 140 130)", f"(end {right} 130)")))
    assert ("lowest price" in " ".join(list_board_cautions(long, measure_board(long, None)))) == dearer


def test_a_mask_layer_that_is_switched_off_is_named():
    bare = build_board(parse(re.sub(r'\(\d+ "B.Mask"[^)]*\)', "", text_of())))
    assert "lack the solder mask B.Mask. " in " ".join(list_board_cautions(bare, measure_board(bare, None)))


def test_through_hole_parts_are_named_for_their_price():
    parts = parts_of(footprint("R1"), footprint("J1", pads=leads((0, 0), (2.54, 0))))
    assert "through-hole soldering, which J1 would need" in " ".join(list_part_cautions(parts))


def test_one_part_under_two_values_is_described_by_both():
    parts = parts_of(*(footprint(f"SW{n}", use, "Mine:Key", MPN="PTS810") for n, use in enumerate("AB", 1)))
    assert [row["Description"] for row in rows(SUPPLIERS["mouser"].format_bom(parts, ONE))] == ["A / B Key"]


def test_a_field_stays_text_in_the_ordering_note():
    parts = parts_of(footprint("R1", MPN="<b>1</b> [x](y) UNVERIFIED"))
    note = format_ordering_note("a", {}, [], [*list_part_cautions(parts)])
    assert r"\<b>1\</b> \[x](y)" in note


@pytest.mark.parametrize(
    ("fields", "wanted"),
    [
        ({"MPN": "SC0914(13)", "LCSC Part #": "c2040"}, Sourcing("SC0914(13)", "C2040")),
        ({"Mfr. No": "BAT54S,215 (Nexperia)", "MFG": "NXP"}, Sourcing("BAT54S,215", manufacturer="NXP")),
        ({"manf#": " NE555P ", "Digi-Key_PN": "296-1411-5-ND"}, Sourcing("NE555P", digikey="296-1411-5-ND")),
        ({"Mouser Part Number": "595-NE555P", "Datasheet": "x1"}, Sourcing(mouser="595-NE555P")),
        ({"MPN": "UNVERIFIED", "LCSC": "n/a", "Rotation offset": "90°"}, Sourcing(rotation_offset=90)),
        ({"MPN": "TBD", "Part Number": "~", "Rotation offset": "–"}, Sourcing()),
    ],
)
def test_fields_are_read_as_people_name_and_fill_them(fields, wanted):
    assert read_sourcing(fields) == wanted


@pytest.mark.parametrize(
    ("sources", "doubt"),
    [
        ([{"MPN": "AP2112K (UNVERIFIED)"}], "the MPN AP2112K is UNVERIFIED"),
        ([{"MPN": "unverified: AP2112K"}], "the MPN AP2112K is UNVERIFIED"),
        ([{"MPN": "AP2112K"}, {"MPN": "UNVERIFIED"}], "the MPN AP2112K is UNVERIFIED"),
        ([{"LCSC": "C1"}, {"LCSC": "C2"}], "the LCSC number is given both as C1 and as C2"),
        ([{"MPN": "BC547 or BC548"}], 'the MPN "BC547 or BC548" is not one part number'),
        ([{"LCSC": "0603"}], 'the LCSC number "0603" is not a C and digits'),
        ([{"Rotation offset": "left"}], "the rotation offset (left) is not one angle in degrees"),
    ],
)
def test_a_doubtful_number_is_reported_and_not_ordered(sources, doubt):
    assert read_sourcing(*sources) == Sourcing(doubts=(doubt,))


@pytest.mark.parametrize(
    ("per_board", "boards", "spares", "quantity"),
    [(1, 1, 0, 1), (10, 10, 10, 110), (3, 5, 10, 17), (1, 1, "0.5", 2)],
)
def test_spares_are_rounded_up_exactly(per_board, boards, spares, quantity):
    assert Batch(boards, Decimal(spares)).count_to_buy(per_board) == quantity


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from(["1k", "=2"]), st.sampled_from(["", "dnp", "exclude_from_pos_files"])))
)
def test_jlcpcbs_two_files_hold_the_same_parts_in_any_order_of_the_board(kinds):
    footprints = [footprint(f"R{n}", value, attr=attr) for n, (value, attr) in enumerate(kinds, 1)]
    parts = parts_of(*footprints)
    listed = [
        ref
        for row in rows(jlcpcb.format_bom(select_placed(parts), ONE))
        for ref in row["Designator"].split(",")
    ]
    assert sorted(listed) == sorted(row["Designator"] for row in rows(jlcpcb.format_placement(parts)))
    assert len(listed) == sum(not attr for _, attr in kinds)
    assert parts == parts_of(*reversed(footprints))


def test_jlcpcb_gets_at_most_200_designators_on_a_line():
    refs = [f"D{number}" for number in range(1, 257)]
    lines = [
        row["Designator"].split(",") for row in rows(jlcpcb.format_bom(parts_of(*map(footprint, refs)), ONE))
    ]
    assert lines == [refs[:200], refs[200:]]


@pytest.mark.parametrize(("fields", "comment"), [({"MPN": "KF128-2P"}, "KF128-2P"), ({}, "Screws")])
def test_captions_that_differ_give_way_to_what_the_part_is(fields, comment):
    uses = enumerate(("24V IN", "VALVE 1"), 1)
    parts = parts_of(*(footprint(f"J{n}", use, "Mine:Screws", LCSC="C1234", **fields) for n, use in uses))
    assert [row["Comment"] for row in rows(jlcpcb.format_bom(parts, ONE))] == [comment]
