"""Matrices, ladders and repeated circuits: alike, in order, at one pitch, and wired as the intent says."""

import json
import math
from itertools import pairwise

import pytest
from support import repeated_circuits as circuits
from support.breadboard import Breadboard
from support.drawings import draw, draw_project


def place(drawing, ref, unit=0):
    return drawing.units(ref)[unit].at


def list_steps(points):
    return [(round(b[0] - a[0], 2), round(b[1] - a[1], 2)) for a, b in pairwise(points)]


def assert_grid(drawing, keys):
    for (row, column), ref in keys.items():
        for (other_row, other_column), other in keys.items():
            across, down = list_steps([place(drawing, ref), place(drawing, other)])[0]
            assert (across > 0, down > 0) == (other_column > column, other_row > row)


def assert_array(drawing, copies):
    """Each part is at one step from its twin in the copy before, along a row or a column."""
    steps = {
        step for twins in zip(*copies, strict=True) for step in list_steps([place(drawing, r) for r in twins])
    }
    assert len(steps) == 1
    assert min(steps.pop()) == 0


@pytest.mark.parametrize("diode", ["to row", "from row", "at column", None])
@pytest.mark.parametrize("symbol", circuits.KEYS)
def test_keys_form_a_grid_whatever_their_symbol(tmp_path, symbol, diode):
    board = Breadboard()
    keys = circuits.add_keys(board, 2, 3, gaps={(0, 1)}, symbol=symbol, diode=diode)
    board.group = "Host"
    board.header("ROW0", "ROW1", "COL0", "COL1", "COL2")
    assert_grid(draw(tmp_path, board.intent()), keys)


def test_odd_keys_leave_a_matrix_a_grid(tmp_path):
    board, keys, pad = circuits.build_odd_keyboard()
    drawing = draw_project(tmp_path, board.intent())
    assert_grid(drawing, keys)
    assert_grid(drawing, pad)


def test_repeats_on_scattered_pins_are_copies_in_the_order_of_their_signals(tmp_path):
    board = Breadboard()
    found = circuits.add_lamps(board, 4), circuits.add_jumpers(board, 3)
    circuits.add_host(board)
    drawing = draw_project(tmp_path, board.intent())
    for copies in found:
        assert_array(drawing, copies)


def test_the_gates_of_one_package_are_parts_of_repeats(tmp_path):
    board, pins, copies = Breadboard(), {7: "GND", 14: "+5V"}, []
    for index, (enable, entry, exit_) in enumerate([(1, 2, 3), (4, 5, 6), (10, 9, 8)]):
        pins |= {enable: "ENABLE", entry: board.node(), exit_: board.node()}
        copies.append(
            (
                board.add("R", "100", f"IN{index}", pins[entry]),
                board.add("C", "100p", pins[exit_], "GND"),
                board.add("R", "47", pins[exit_], f"OUT{index}"),
            )
        )
    board.add("74xx:74LS125", "74HC125", pins=pins)
    board.header("IN2", "ENABLE", "IN0", "IN1")
    board.header("OUT1", "OUT0", "GND", "OUT2")
    drawing = draw(tmp_path, board.intent())
    assert_array(drawing, copies)
    gates = [place(drawing, "U1", unit) for unit in range(3)]
    assert list_steps(gates) == list_steps([place(drawing, refs[0]) for refs in copies])


def test_a_part_that_one_copy_alone_has_is_wired_to_it(tmp_path):
    board = Breadboard()
    copies = circuits.add_drivers(board, 3)
    gate = next(net for net, pins in board.nets.items() if f"{copies[1][0]}.1" in pins)
    extra = board.add("C", "1n", gate, "GND")
    board.group = "Host"
    board.header("DRIVE1", "DRIVE2", "DRIVE3")
    drawing = draw(tmp_path, board.intent())
    assert drawing.wire_length(f"{extra}.1", f"{copies[1][0]}.1") < 40
    assert_array(drawing, [copies[0], copies[2]])
    assert_array(drawing, [refs[:1] for refs in copies])


def test_a_ladder_over_cells_has_even_rows_with_the_highest_on_top(tmp_path):
    board = Breadboard()
    arms, rungs = circuits.add_cell_ladder(board, 4)
    circuits.add_host(board)
    drawing = draw_project(tmp_path, board.intent())
    assert_array(drawing, list(zip(arms, rungs, strict=False))[::-1])
    assert place(drawing, arms[1])[1] < place(drawing, rungs[0])[1] < place(drawing, arms[0])[1]


def test_a_pair_is_not_half_wired_because_one_line_has_a_pull_up(tmp_path):
    board = Breadboard()
    lines = ["USB_D+", "USB_D-", "TX", "RX", "CTS", "RTS", "DTR", "DSR"]
    board.header(*lines[:2])
    first, second = board.header(*lines, "GND"), board.header(*lines[:2], "GND", "+5V")
    board.parts[0]["group"] = "Elsewhere"
    board.add("R", "1k5", "USB_D+", "+3V3")
    board.header("+3V3", *lines[2:])
    drawing = draw(tmp_path, board.intent())
    wired = {drawing.wire_length(f"{first}.{pin}", f"{second}.{pin}") < math.inf for pin in (1, 2)}
    assert len(wired) == 1


def test_instances_of_a_block_are_alike_whatever_their_values(tmp_path):
    parts = [("R1", "Device:R", "${top}"), ("R2", "Device:R", "10k"), ("C1", "Device:C", "1n")]
    nets = {"IN": ["R1.1"], "OUT": ["R1.2", "R2.1", "C1.1"], "GND": ["R2.2", "C1.2"]}
    block = {
        "version": 1,
        "ports": list(nets),
        "parameters": {"top": "10k"},
        "parts": [{"ref": ref, "libId": symbol, "value": value} for ref, symbol, value in parts],
        "nets": [{"name": name, "pins": pins} for name, pins in nets.items()],
    }
    (tmp_path / "divider.block.json").write_text(json.dumps(block))
    board = Breadboard()
    board.header("IN1", "IN2", "OUT2", "OUT1", "GND")
    intent = board.intent()
    intent["nets"] = [{"name": name, "pins": pins} for name, pins in board.nets.items()]
    intent["instances"] = [
        {
            "name": f"CH{n}",
            "block": "divider.block.json",
            "group": "Main",
            "with": {"top": top},
            "nets": {"IN": f"IN{n}", "OUT": f"OUT{n}", "GND": "GND"},
        }
        for n, top in ((1, "1M"), (2, "22.1k 0.1%"))
    ]
    drawing = draw_project(tmp_path, intent)
    assert_array(drawing, [sorted(use.parts.values()) for use in drawing.circuit.instances])


def test_a_long_daisy_chain_runs_in_even_rows(tmp_path):
    board = Breadboard()
    nets = ["DATA", "SECOND", *(board.node() for _ in range(20))]
    chips = [board.add("LED:WS2812B", "WS2812B", "+5V", out, "GND", entry) for entry, out in pairwise(nets)]
    board.header("+5V", "DATA", "GND")
    drawing = draw(tmp_path, board.intent())
    assert_grid(drawing, {divmod(index, 7): chip for index, chip in enumerate(chips)})
    assert drawing.wire_length(f"{chips[1]}.2", f"{chips[2]}.4") < 20


@pytest.mark.parametrize("seed", [4, 10, 21])
def test_kicad_reads_copies_of_any_circuit_as_they_were_meant(tmp_path, seed):
    drawing = draw_project(tmp_path, circuits.build_random_repeats(seed).intent())
    assert drawing.legibility_errors() == []


def test_a_part_between_two_copies_is_drawn_once(tmp_path):
    board = Breadboard()
    for index in range(3):
        board.header("+5V", f"?data{index}", f"?id{index}", "GND")
        board.add("R", "22", f"DATA{index}", f"?data{index}")
    link = board.add("C", "1n", "?id0", "?id1")
    board.group = "Host"
    board.header("DATA0", "DATA1", "DATA2")
    assert len(draw(tmp_path, board.intent()).units(link)) == 1


def test_like_bands_in_a_feedback_loop_stay_wired(tmp_path):
    board = Breadboard()
    board.header("?in", "GND")
    amplifier = board.add("Amplifier_Operational:LM321", "LM321", "GND", "-12V", "?sum", "?out", "+12V")
    board.header("?out", "GND")
    paths = []
    for kind, value in (("R", "10k"), ("C", "22n"), ("C_Small", "4n7")):
        left, wiper, right = (board.node() for _ in range(3))
        pot = board.add("R_Potentiometer", "100k", left, wiper, right)
        board.add("R", "10k", "?in", left)
        arm, tail = board.add("R", "10k", right, "?out"), board.add(kind, value, wiper, "?sum")
        paths += [(f"{pot}.2", f"{tail}.1"), (f"{tail}.2", f"{amplifier}.3"), (f"{arm}.2", f"{amplifier}.4")]
    drawing = draw(tmp_path, board.intent())
    assert all(drawing.wire_length(*path) < math.inf for path in paths)
