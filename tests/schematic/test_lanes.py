"""Wires leave a chip's pins in straight lanes, and one that would tangle is a label. Lengths are in steps."""

import pytest
from support.breadboard import Breadboard
from support.drawings import circuit_of

from copperhead.schematic.figures.figure import LabelMark, PowerMark, UnitMark
from copperhead.schematic.figures.junctions import find_arms, is_corner
from copperhead.schematic.nets.net_styles import classify_nets
from copperhead.schematic.place_route.drafter import plan_jobs
from copperhead.schematic.recognition.group import recognise_group
from copperhead.schematic.weights import DEFAULT_WEIGHTS

PORT_D = (2, 3, 4, 5, 6, 11)  # neighbours on the right side


def add_chip(board, pins):
    return board.add("MCU_Microchip_ATmega:ATmega328P-P", "ATmega328P", pins={8: "GND", 7: "+5V"} | pins)


def draw_figure(board, ref):
    """The cluster of the first group that holds the part."""
    circuit = circuit_of(board.intent())
    net_at = classify_nets(circuit, DEFAULT_WEIGHTS)
    group = recognise_group(circuit, "Main", net_at, list(circuit.groups), DEFAULT_WEIGHTS)
    figures = (block.figure for job in plan_jobs(group, (400, 400)) for block in job.draw())
    return next(figure for figure in figures if ref in locate_units(figure))


def locate_units(figure):
    return {mark.ref: mark.at for mark in figure.marks if isinstance(mark, UnitMark)}


def list_labels(figure, nets):
    return [mark for mark in figure.marks if isinstance(mark, LabelMark) and mark.shape and mark.net in nets]


def count_bends(figure, net):
    return sum(map(is_corner, find_arms(wire for wire in figure.wires if wire.net == net).values()))


@pytest.mark.parametrize("rail", ["+5V", "GND"])
@pytest.mark.parametrize("count", [2, 3, 6])
def test_resistors_on_neighbouring_labelled_pins_form_a_level_comb(count, rail):
    board, nets = Breadboard(), [f"IRQ{index}" for index in range(count)]
    chip = add_chip(board, dict(zip(PORT_D, nets, strict=False)))
    resistors = [board.add("R", "10k", rail, net) for net in nets]
    board.group = "Port"
    board.header(*nets)
    figure = draw_figure(board, chip)
    labels = list_labels(figure, nets)
    assert len({locate_units(figure)[ref][1] for ref in resistors}) == 1
    assert [count_bends(figure, net) for net in nets] == [0] * count
    assert len(labels) == count and len({label.direction for label in labels}) == 1
    assert len({label.at[0] for label in labels}) == (1 if count <= DEFAULT_WEIGHTS.max_comb else count)


def test_a_reset_button_moves_out_past_the_crystal_to_stay_in_line():
    board = Breadboard()
    chip = add_chip(board, {9: "XI", 10: "XO", 1: "RESET"})
    board.add("Crystal", "16MHz", "XI", "XO")
    for net in ("XI", "XO"):
        board.add("C", "22pF", net, "GND")
    board.add("R", "10k", "+5V", "RESET")
    button = board.add("Switch:SW_Push", "Reset", "RESET", "GND")
    figure = draw_figure(board, chip)
    assert button in locate_units(figure) and count_bends(figure, "RESET") == 0


def test_a_wire_that_would_circle_a_chip_is_a_label_and_the_pull_up_stays_wired():
    board = Breadboard()
    chip = add_chip(board, {21: "REF", 2: "SENSE"})
    board.add("R", "1k", "REF", "SENSE")
    pull_up = board.add("R", "10k", "+5V", "SENSE")
    figure = draw_figure(board, chip)
    assert len(list_labels(figure, {"REF", "SENSE"})) == 2
    assert pull_up in locate_units(figure)


def test_a_gates_pins_on_a_rail_each_have_its_symbol():
    board = Breadboard()
    gate = board.add("74xx:74LS125", "74LS125", pins={1: "GND", 2: "GND", 3: "Y", 7: "GND", 14: "+5V"})
    board.add("R", "1k", "Y", "+5V")
    figure = draw_figure(board, "R1")
    assert gate in locate_units(figure)
    assert sum(isinstance(mark, PowerMark) and mark.net == "GND" for mark in figure.marks) == 2


def test_a_capacitor_on_a_top_supply_pin_is_joined_by_symbols():
    board = Breadboard()
    chip = add_chip(board, {20: "AVDD_F"})
    board.add("C", "100nF", "AVDD_F", "GND")
    assert set(locate_units(draw_figure(board, chip))) == {chip}


def test_a_capacitor_on_a_top_signal_pin_needs_no_loop():
    board = Breadboard()
    chip = board.add("Timer:NE555P", "NE555P", pins={1: "GND", 8: "+5V", 5: "CV"})
    capacitor = board.add("C", "10nF", "CV", "GND")
    figure = draw_figure(board, chip)
    assert capacitor in locate_units(figure)
    assert count_bends(figure, "CV") == 1


def test_an_op_amp_with_open_offset_pins_keeps_its_feedback_wired():
    board = Breadboard()
    amplifier = board.add("Amplifier_Operational:LM741", "LM741", pins={2: "FB", 3: "GND", 6: "OUT"})
    board.add("R", "10k", "FB", "OUT")
    board.add("R", "1k", "FB", "GND")
    assert list_labels(draw_figure(board, amplifier), {"FB", "OUT"}) == []


def test_a_filter_on_a_top_pin_stands_apart_in_one_piece_without_its_pull_ups():
    board = Breadboard()
    board.kinds["FILTERED"] = "signal"
    chip = add_chip(board, {20: "FILTERED", 2: "SENSE"})
    parts = {board.add("C", value, "FILTERED", "GND") for value in ("100nF", "10uF")}
    parts.add(board.add("L", "10uH", "+5V", "FILTERED"))
    pull_up = board.add("R", "10k", "FILTERED", "SENSE")
    assert set(locate_units(draw_figure(board, chip))) == {chip, pull_up}
    assert set(locate_units(draw_figure(board, "L1"))) == parts


def test_no_branch_may_start_under_text_that_lies_on_a_stub():
    board = Breadboard()
    resistors = [board.add("R", "220K", f"A{n}", f"B{n}") for n in range(4)]
    add_chip(board, {pin: f"A{n}" for n, pin in enumerate(PORT_D[:4])})
    board.group = "Port"
    board.header(*(f"B{n}" for n in range(4)))
    figure = draw_figure(board, resistors[0])
    for mark in (mark for mark in figure.marks if isinstance(mark, UnitMark) and mark.ref in resistors):
        assert mark.value.offset[1] == -1
        x, y = mark.at[0] + round(mark.value.offset[0]) + 1, mark.at[1]
        assert any(left <= x <= right and top == y == bottom for left, top, right, bottom in figure.fences)
