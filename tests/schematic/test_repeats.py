"""Matrices, ladders and repeated circuits: alike, in order, at one pitch, and wired as the intent says."""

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
