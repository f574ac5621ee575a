"""A larger block that is used several times is one sheet. The circuits are model-written."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from support.blocks import write_project
from support.breadboard import Breadboard
from support.drawings import Drawing, circuit_of

from copperhead.design.comparison import find_differences
from copperhead.design.intent.layout_schema import find_nets
from copperhead.geometry import RIGHT
from copperhead.operations.schematic.draft import draft_schematic
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.circuit import load_circuit
from copperhead.project.project import Project
from copperhead.schematic.engine import draft
from copperhead.schematic.figures.figure import Figure
from copperhead.schematic.figures.marks import draw_global_label
from copperhead.schematic.output.local_labels import localise_labels
from copperhead.schematic.weights import DEFAULT_WEIGHTS


def add_amplifier(board, source, out, top="100k", inner=lambda name: name):
    """Two stages on a filtered supply of their own."""
    supply, mid, tap, back, last = inner("VA"), inner("MID"), board.node(), board.node(), board.node()
    board.kinds[supply] = "power"
    board.add("R", "1k", source, tap)
    board.add("C", "1n", tap, "GND")
    board.add("Amplifier_Operational:LM358", "LM358", mid, back, tap, "GND", mid, last, last, supply)
    board.add("R", top, mid, back)
    board.add("R", "10k", back, "GND")
    board.add("R", "100", last, out)
    board.add("R", "10", "VCC", supply)
    board.add("C", "100n", supply, "GND")


def amplifier():
    board = Breadboard()
    add_amplifier(board, "IN", "OUT", "${top}")
    nets = [
        {"pins": pins}
        | ({} if name[0] == "?" else {"name": name})
        | ({"kind": "power"} if name == "VA" else {})
        for name, pins in board.nets.items()
    ]
    parts = [{key: value for key, value in part.items() if key != "group"} for part in board.parts]
    ports = ["IN", "OUT", "VCC", "GND"]
    return {"version": 1, "ports": ports, "parameters": {"top": "100k"}, "parts": parts, "nets": nets}


def use(number, nets=None, **parameters):
    own = {"IN": f"PROBE{number}", "OUT": f"AIN{number}", "VCC": "+12V", "GND": "GND"} | (nets or {})
    block = {"block": "blocks/amp.block.json", "group": "Amplifiers", "with": parameters}
    return {"name": f"CH{number}", **block, "nets": own}


def design(*uses, inputs=("PROBE1", "PROBE2", "PROBE3"), outputs=("AIN1", "AIN2", "AIN3"), **hints):
    board = Breadboard("Inputs")
    board.header(*inputs, "GND")
    board.group = "Outputs"
    board.header(*outputs, "+12V", "+12V", "+5V", "+5V", "GND")
    nets = [{"name": name, "pins": pins} for name, pins in board.nets.items()]
    hints = {"groupOrder": ["Inputs", "Amplifiers", "Outputs"], **hints}
    return board.intent(**hints) | {"nets": nets, "instances": list(uses)}


def drafted(folder, intent):
    """Raises unless KiCad's netlist is the intent."""
    report = draft_schematic(write_project(folder, intent, amp=amplifier()))
    return Drawing(Project(folder).schematic, report.drawing.circuit)


def find_links(drawing):
    return {(unit.ref, unit.unit): (sheet.name, unit.uuid) for unit, sheet in drawing.sheet_of.items()}


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    """The third has another gain and another supply."""
    folder = tmp_path_factory.mktemp("three")
    return folder, drafted(folder, design(use(1), use(2), use(3, {"VCC": "+5V"}, top="4.99MEG")))


def test_uses_share_a_file_unless_their_values_differ_and_all_are_drawn_alike(three):
    root, *uses = three[1].sheets
    assert [sheet.name for sheet in uses] == ["/CH1/", "/CH2/", "/CH3/"]
    assert uses[0].file == uses[1].file != uses[2].file
    assert uses[0].wires == uses[2].wires
    assert {part.ref for part in root.parts} == {"J1", "J2"}
    assert {part.uuid for part in uses[0].symbols}.isdisjoint(part.uuid for part in uses[2].symbols)


def test_sheets_stand_in_order_with_inputs_left_and_a_pin_for_a_rail_that_differs(three):
    boxes = three[1].sheets[0].sheet_symbols
    assert [box.name for box in sorted(boxes, key=lambda box: box.box.top)] == ["CH1", "CH2", "CH3"]
    for box in boxes:
        sides = {pin.text.text: pin.text.at[0] > box.box.centre[0] for pin in box.pins}
        assert sides == {"IN": False, "VCC": False, "OUT": True}


def test_the_drawing_is_sound_and_every_use_has_power_references_of_its_own(three):
    drawing = three[1]
    assert not drawing.erc_findings() and not drawing.legibility_errors()
    refs = [each.ref for sheet in drawing.sheets for each in sheet.symbols if each.is_power]
    assert len(refs) == len(set(refs))


def test_an_inner_net_keeps_the_intents_name_and_kind(three):
    net = load_circuit(Project(three[0])).net["CH2/VA"]
    assert (net.kind, net.kind_stated) == ("power", True)
    assert find_nets("CH2/VA", ["/CH1/VA", "/CH2/VA", "/XCH2/VA"]) == ["/CH2/VA"]


def test_a_boards_links_survive_the_removal_of_the_first_use(tmp_path):
    before = find_links(drafted(tmp_path, design(use(1), use(2), use(3))))
    fewer = design(use(3), use(2), inputs=("PROBE2", "PROBE3"), outputs=("AIN2", "AIN3"))
    after = find_links(drafted(tmp_path, fewer))
    assert len(after) < len(before) and after.items() <= before.items()


def test_a_cascade_is_a_row_with_straight_wires(tmp_path):
    uses = use(1), use(2, {"IN": "AIN1"}), use(3, {"IN": "AIN2", "OUT": ""})
    drawing = drafted(tmp_path, design(*uses, inputs=["PROBE1"], outputs=[]))
    root = drawing.sheets[0]
    pins = {(box.name, pin.text.text): pin.text.at for box in root.sheet_symbols for pin in box.pins}
    assert (pins["CH1", "OUT"], pins["CH2", "IN"]) in root.wires
    assert not drawing.erc_findings() and not drawing.legibility_errors()


@pytest.mark.parametrize("rails", [["+9V", "+9V", "+9V"], ["+12V", "+9V", "+9V"]])
def test_sheet_symbols_stay_on_the_root_of_a_design_of_several_pages(tmp_path, rails):
    """Only the sheets have a part on +9V."""
    intent = design(*(use(n, {"VCC": rail}) for n, rail in enumerate(rails, 1)), paper="A5")
    intent["nets"].append({"name": "+9V", "pins": [], "kind": "power"})
    intent["notes"] = [{"group": group, "text": "Keep it short.\n" * 22} for group in ("Inputs", "Outputs")]
    intent["notes"] *= 4
    drawing = drafted(tmp_path, intent)
    names = [sheet.name for sheet in drawing.sheets]
    assert not drawing.sheets[0].parts and {"/CH1/", "/CH2/", "/CH3/"} < set(names)
    assert not drawing.erc_findings() and not drawing.legibility_errors()


def copies(inner):
    board = Breadboard("Mixer")
    board.kinds["VCC"] = "power"
    board.header("VCC", "GND", "SUM", "A1", "A2")
    for number in (1, 2):
        board.group = f"CH{number}"
        add_amplifier(board, f"A{number}", "SUM", inner=lambda name, n=number: inner.format(n, name))
    circuit = circuit_of(board.intent())
    return circuit, draft(
        circuit, "board", replace(DEFAULT_WEIGHTS, min_hierarchy_parts=0, min_copied_parts=8)
    )


def test_groups_that_are_copies_share_a_sheet_if_no_net_is_renamed_by_that(tmp_path):
    circuit, drawn = copies("CH{}/{}")
    assert list(drawn.sheets) == ["board.kicad_sch", "board-channel.kicad_sch"]
    for name, text in drawn.sheets.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert not find_differences(circuit, kicad_cache.get_netlist(tmp_path / "board.kicad_sch"))
    root = kicad_cache.get_sheets(tmp_path / "board.kicad_sch")[0]
    assert [label.text.text for label in root.labels].count(
        "SUM"
    ) == 2  # the header's, and one for both sheets
    assert list(copies("{1}_{0}")[1].sheets) == ["board.kicad_sch"]


def test_a_new_use_is_drawn_beside_sheets_that_a_person_has_edited(tmp_path):
    shared = drafted(tmp_path, design(use(1), use(2), inputs=["PROBE1", "PROBE2"], outputs=["AIN1", "AIN2"]))
    file = shared.sheets[1].file
    file.write_text(edited := file.read_text().replace('(text "amp"', '(text "Mine"'))
    third = use(3, {"IN": "PROBE2", "OUT": "AIN2"})
    more = design(use(1), use(2), third, inputs=["PROBE1", "PROBE2"], outputs=["AIN1", "AIN2"])
    draft_schematic(write_project(tmp_path, more, amp=amplifier()))
    assert file.read_text() == edited
    assert "U301" in {part.ref for part in kicad_cache.get_sheets(shared.root)[0].parts}


def test_an_inner_label_keeps_clear_of_what_hangs_down_from_the_text_above_it():
    nets = {name: SimpleNamespace(name=name, text=name) for name in ("R/W", "A", "B", "C", "D")}
    rows = {"R/W": 0, "A": 2, "B": 4, "C": 8, "D": 12}
    figure = Figure(boxes=[(0, 10, 9, 10)])  # a part's note
    for name, y in rows.items():
        figure.add(draw_global_label(nets[name], (0, y), RIGHT, "passive"))
    found = {mark.net: (mark.at[1], mark.shape) for mark in localise_labels(figure, nets, ["R/W"]).marks}
    assert found == {"R/W": (0, "passive"), "A": (3, ""), "B": (5, ""), "C": (8, ""), "D": (13, "")}
