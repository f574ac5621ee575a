"""Lines of stages keep their loops whole, and read from left to right."""

import math

import pytest
from support.breadboard import Breadboard
from support.drawings import draw

OPAMP = "Amplifier_Operational:MCP6001-OT"  # output, V-, +, -, V+
ATTINY = "MCU_Microchip_ATtiny:ATtiny85-20P"


@pytest.fixture
def sheet(tmp_path):
    def drawn(board):
        drawing = draw(tmp_path, board.intent())
        assert drawing.legibility_errors() == []
        return drawing

    return drawn


def is_wired(drawing, first, *others):
    return all(drawing.wire_length(first, other) < math.inf for other in others)


def add_filter(board, source, output, value="10k"):
    middle, node = board.node(), board.node()
    board.add("R", value, source, middle)
    board.add("R", value, middle, node)
    board.add("C", "1n", node, "GND")
    board.add("C", "2n2", middle, output)
    board.add(OPAMP, "MCP6001", output, "GND", node, output, "+5V")


def test_a_sallen_key_filter_has_its_feedback_above_and_its_shunt_below(sheet):
    board = Breadboard()
    board.header("IN", "GND")
    add_filter(board, "IN", "OUT")
    board.header("OUT", "GND")
    drawing = sheet(board)
    y = {pin: drawing.at(pin)[1] for pin in ("C2.1", "R2.1", "R2.2", "U1.3", "C1.1", "C1.2")}
    assert y["C2.1"] < y["R2.1"] == y["R2.2"] == y["U1.3"] < y["C1.1"] < y["C1.2"]
    assert is_wired(drawing, "U1.1", "U1.4", "C2.2", "J2.1")


def test_a_line_too_wide_for_a4_goes_on_in_a_second_row_from_an_output(sheet):
    board = Breadboard()
    board.header("S0", "GND")
    for stage in range(4):
        add_filter(board, f"S{stage}", f"S{stage + 1}", "10k 0.1% thin film")
    board.header("S4", "GND")
    drawing = sheet(board)
    assert [is_wired(drawing, f"U{n}.1", f"R{2 * n + 1}.1") for n in (1, 2, 3)] == [True, False, True]
    assert all(is_wired(drawing, f"U{n}.1", f"U{n}.4", f"C{2 * n}.2") for n in (1, 2, 3, 4))
    assert drawing.at("U3.1")[1] > drawing.at("U2.1")[1]


def test_a_follower_that_makes_a_rail_has_its_loop_wired(sheet):
    board, tap = Breadboard(), "TAP"
    board.kinds["VMID"] = "power"
    board.add("R", "10k", "+5V", tap)
    board.add("R", "10k", tap, "GND")
    board.add(OPAMP, "MCP6001", "VMID", "GND", tap, "VMID", "+5V")
    board.header("+5V", "VMID", "GND")
    assert is_wired(sheet(board), "U1.1", "U1.4")


def test_the_resistor_before_a_pair_of_clamps_lies_in_the_line(sheet):
    board = Breadboard("Inlet")
    board.header("IN", "GND")
    board.group, node = "Buffer", board.node()
    board.add("R", "10k", "IN", node)
    board.add("R", "10k", "IN", "GND")
    board.add("D", "BAT43", "+5V", node)
    board.add("D", "BAT43", node, "GND")
    board.add(OPAMP, "MCP6001", "OUT", "GND", node, "OUT", "+5V")
    drawing = sheet(board)
    assert drawing.at("R1.1")[1] == drawing.at("R1.2")[1]


def test_a_stage_meets_twin_connectors_by_labels(sheet):
    board, node = Breadboard(), "NODE"
    board.header("A", "B", "C", "GND")
    board.header("C", "A", "B", "GND")
    board.add("R", "100", "A", node)
    board.add(OPAMP, "MCP6001", node, "GND", "B", node, "+5V")
    drawing = sheet(board)
    assert is_wired(drawing, "U1.1", "R1.2")
    assert not any(is_wired(drawing, "R1.1", pin) for pin in ("J1.1", "J2.2"))


def add_reset(board):
    board.header("RESET", "DTR", "GND")
    board.group = "Controller"
    board.add(ATTINY, "ATtiny85", pins={1: "RESET", 4: "GND", 8: "+5V"})
    board.add("Switch:SW_Push", "Reset", "RESET", "GND")


def test_a_button_ends_a_labelled_line(sheet):
    add_reset(board := Breadboard("Header"))
    board.add("C", "100n", "RESET", "GND")
    drawing = sheet(board)
    assert drawing.at("U1.1")[1] == drawing.at("SW1.1")[1] == drawing.at("SW1.2")[1]
    assert is_wired(drawing, "U1.1", "SW1.1", "C1.1")


def test_a_line_passes_its_pull_up_and_button_before_a_part_in_series(sheet):
    add_reset(board := Breadboard("Header"))
    board.add("R", "10k", "+5V", "RESET")
    board.add("C", "100n", "RESET", "DTR")
    drawing = sheet(board)
    assert drawing.at("U1.1")[0] < drawing.at("R1.2")[0] < drawing.at("C1.1")[0]
    assert drawing.at("U1.1")[1] == drawing.at("C1.1")[1]
