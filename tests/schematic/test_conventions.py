"""What an engineer expects to see on a sheet. Lengths are in mm."""

import math
from copy import deepcopy
from functools import cache
from itertools import combinations, pairwise

import pytest
from support.breadboard import Breadboard
from support.drawings import EXAMPLE_NAMES, draw, example_intent

from copperhead.geometry import LEFT, RIGHT, snap

NEAR = 40
ATTINY = "MCU_Microchip_ATtiny:ATtiny85-20P"


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return cache(lambda name: draw(tmp_path_factory.mktemp(name), example_intent(name)))


def places(drawing, refs):
    return [drawing.units(ref)[0].at for ref in refs]


def spread(figures):
    figures = list(figures)
    return max(figures) - min(figures)


def steps(figures):
    return [round(second - first, 2) for first, second in pairwise(figures)]


def small_pin_distances(drawing):
    """For each signal pin of a part with two or three, the wire to the nearest other part of its group."""
    part = drawing.circuit.part
    return {
        str(pin): drawing.wire_length(pin, *others)
        for net in drawing.circuit.nets
        if net.kind == "signal"
        for pin in net.pins
        if len(part[pin.ref].symbol.pins) <= 3
        if (others := [p for p in net.pins if p.ref != pin.ref and part[p.ref].group == part[pin.ref].group])
    }


def wired_pairs(drawing):
    return {
        pair
        for net in drawing.circuit.nets
        if net.kind == "signal"
        for pair in combinations(net.pins, 2)
        if drawing.wire_length(*pair) < math.inf
    }


def assert_column(drawing, upper, lower):
    """Both resistors run from pin 1 down to pin 2."""
    xs, ys = zip(*(drawing.at(f"{ref}.{pin}") for ref in (upper, lower) for pin in "12"), strict=True)
    assert spread(xs) == 0
    assert list(ys) == sorted(ys)
    assert drawing.wire_length(f"{upper}.2", f"{lower}.1") <= 20


def assert_level_row(drawing, capacitors):
    """Pin 1 is on the rail, and pin 2 on ground."""
    xs, ys = zip(*places(drawing, capacitors), strict=True)
    assert spread(ys) == 0
    assert max(steps(sorted(xs))) <= 20
    for ref in capacitors:
        assert drawing.at(f"{ref}.1")[1] < drawing.at(f"{ref}.2")[1]


def assert_identical(drawing, branches):
    shapes = set()
    for refs in branches:
        units = [drawing.units(ref)[0] for ref in refs]
        x, y = units[0].at
        shapes.add(tuple((unit.orientation, snap((unit.at[0] - x, unit.at[1] - y))) for unit in units))
    assert len(shapes) == 1


def assert_matrix(drawing, rows):
    """`rows` hold each key's switch and diode, whose pins 1 go to the column and the row."""
    grid = [places(drawing, [switch for switch, _ in row]) for row in rows]
    xs, ys = [x for x, _ in grid[0]], [row[0][1] for row in grid]
    assert grid == [[(x, y) for x in xs] for y in ys]
    for pitches in (steps(xs), steps(ys)):
        assert len(set(pitches)) == 1
        assert 0 < pitches[0] <= NEAR
    assert_identical(drawing, [key for row in rows for key in row])
    for lines, member in ((rows, 1), (zip(*rows, strict=True), 0)):
        for one, other in (pair for line in lines for pair in pairwise(line)):
            assert drawing.wire_length(f"{one[member]}.1", f"{other[member]}.1") <= 1.5 * NEAR


def assert_amplifier(drawing, minus, output, feedback):
    assert (drawing.outward(minus), drawing.outward(output)) == (LEFT, RIGHT)
    for ref in feedback:
        for pin in (minus, output):
            assert drawing.wire_length(pin, f"{ref}.1", f"{ref}.2") <= NEAR


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_an_example_is_legible_and_keeps_to_its_boxes(example, name):
    drawing = example(name)
    assert drawing.legibility_errors() == []
    assert drawing.misplaced_units() == drawing.wires_out_of_their_box() == []


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_an_examples_small_parts_are_wired_to_what_they_serve(example, name):
    distances = small_pin_distances(example(name))
    assert max(distances.values()) <= 1.5 * NEAR
    assert sum(length > NEAR for length in distances.values()) <= 2  # moved outward, to stay in line


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_naming_every_net_cuts_no_wire(example, tmp_path, name):
    intent = deepcopy(example_intent(name))
    for number, net in enumerate(intent["nets"]):
        if net.get("name", "Net-(").startswith("Net-("):
            net["name"] = f"NODE_{number}"
    assert wired_pairs(example(name)) - wired_pairs(draw(tmp_path, intent)) == set()


def test_the_buck_examples_supply_runs_level_from_the_connector_through_its_protection(example):
    drawing = example("buck-5v")
    xs, ys = zip(*map(drawing.at, ["J1.1", "F1.1", "F1.2", "Q1.2", "Q1.3"]), strict=True)
    assert list(xs) == sorted(xs)
    assert spread(ys) <= 2.54


def test_a_buck_converter_in_one_group_has_one_level_line_from_the_connector_to_the_regulator(tmp_path):
    board = Breadboard()
    board.add("Connector:Screw_Terminal_01x02", "In", "?raw", "GND")
    board.add("Fuse", "2A", "?raw", "?fused")
    board.add("D_Schottky", "SS34", "VIN", "?fused")
    board.add("C_Polarized", "100u", "VIN", "GND")
    board.add("Regulator_Switching:LM2596S-5", "LM2596", "VIN", "?switch", "GND", "+5V", "GND")
    board.add("D_Schottky", "SS34", "?switch", "GND")
    board.add("L", "33u", "?switch", "+5V")
    board.add("C_Polarized", "220u", "+5V", "GND")
    drawing = draw(tmp_path, board.intent())

    hops = [("J1.1", "F1.1"), ("F1.2", "D1.2"), ("D1.1", "U1.1")]
    xs, ys = zip(*(drawing.at(pin) for hop in hops for pin in hop), strict=True)
    assert list(xs) == sorted(xs)
    assert spread(ys) <= 2.54
    assert max(drawing.wire_length(*hop) for hop in hops) <= 1.5 * NEAR


@pytest.mark.parametrize(
    ("name", "upper", "lower"), [("buck-5v", "R5", "R6"), ("buck-5v", "R2", "R3"), ("mic-preamp", "R3", "R4")]
)
def test_an_examples_divider_is_one_upright_column(example, name, upper, lower):
    assert_column(example(name), upper, lower)


@pytest.mark.parametrize("group", ["Main", "Elsewhere"])
def test_a_divider_is_one_upright_column_beside_its_reader_or_away_from_it(tmp_path, group):
    board = Breadboard()
    upper, lower = board.add("R", "100k", "+12V", "SENSE"), board.add("R", "10k", "SENSE", "GND")
    board.group = group
    board.header("+12V", "+5V", "GND")
    board.add(ATTINY, "ATtiny85", pins={8: "+5V", 4: "GND", 3: "SENSE"})
    assert_column(draw(tmp_path, board.intent()), upper, lower)


def test_bypass_capacitors_stand_in_a_level_row(example, tmp_path):
    assert_level_row(example("macropad"), ["C2", "C3", "C4", "C5"])
    assert_level_row(example("buck-5v"), ["C2", "C3"])
    board = Breadboard()
    board.add(ATTINY, "ATtiny85", pins={8: "+5V", 4: "GND"})
    capacitors = [board.add("C", value, "+5V", "GND") for value in ("100n", "100n", "1u", "10u")]
    assert_level_row(draw(tmp_path, board.intent()), capacitors)


@pytest.mark.parametrize(("small", "large"), [("4,7nF", "1u"), ("4u", "4u7"), ("0.1", "10uF_25V")])
def test_a_regulator_keeps_the_larger_capacitor_and_its_load_the_smaller(tmp_path, small, large):
    board = Breadboard()
    board.header("+12V", "GND")
    board.add("Regulator_Linear:AMS1117-5.0", "AMS1117", "GND", "+5V", "+12V")
    board.add(ATTINY, "ATtiny85", pins={8: "+5V", 4: "GND"})
    capacitors = [board.add("C", value, "+5V", "GND") for value in (small, large)]
    drawing = draw(tmp_path, board.intent())
    assert [drawing.wire_length(f"{ref}.1", "U1.2") <= NEAR for ref in capacitors] == [False, True]


def test_the_led_branches_of_the_blinker_are_identical(example):
    assert_identical(example("blinker-555"), [(f"R{number}", f"D{number}") for number in range(1, 11)])


def test_led_branches_on_a_chips_outputs_are_identical_but_for_the_run_of_wire(tmp_path):
    board = Breadboard()
    outputs = {pin: board.node() for pin in (15, 1, 2, 3, 4, 5, 6, 7)}
    board.add("74xx:74HC595", "74HC595", pins={16: "+5V", 8: "GND"} | outputs)
    branches = []
    for net in outputs.values():
        anode = board.node()
        branches.append((board.add("R", "1k", net, anode), board.add("LED", "Red", "GND", anode)))
    assert_identical(draw(tmp_path, board.intent()), branches)


def test_the_keys_of_the_macropad_form_a_matrix(example):
    keys = [(f"SW{number}", f"D{number}") for number in range(1, 17)]
    assert_matrix(example("macropad"), [keys[start : start + 4] for start in range(0, 16, 4)])


def test_keys_form_a_matrix_whatever_their_nets_are_called(tmp_path):
    def key(row, column):
        anode = board.node()
        return board.add("Switch:SW_Push", "Key", column, anode), board.add("D", "1N4148", row, anode)

    board = Breadboard("Keys")
    rows = [[key(row, column) for column in ("PB0", "PB1", "PB2")] for row in ("PD0", "PD1")]
    board.group = "Host"
    board.header("PB0", "PB1", "PB2", "PD0", "PD1")
    assert_matrix(draw(tmp_path, board.intent()), rows)


def test_the_preamps_amplifiers_point_right_and_follow_the_signal(example):
    drawing = example("mic-preamp")
    assert_amplifier(drawing, "U1.2", "U1.1", ["C8"])
    assert_amplifier(drawing, "U1.6", "U1.7", [])
    assert drawing.wire_length("U1.6", "U1.7") <= NEAR
    assert drawing.at("U1.1")[0] < drawing.at("U1.5")[0]


@pytest.mark.parametrize(("plus", "source"), [("GND", "IN"), ("IN", "GND")], ids=["inverting", "straight"])
def test_an_op_amp_points_right_with_its_feedback_close(tmp_path, plus, source):
    board = Breadboard("Connector")
    board.header("IN", "OUT", "+12V", "-12V", "GND")
    board.group = "Amplifier"
    board.add("Amplifier_Operational:TL071", "TL071", None, "?sum", plus, "-12V", None, "OUT", "+12V")
    board.add("R", "10k", source, "?sum")
    feedback = [board.add("R", "100k", "?sum", "OUT"), board.add("C", "22p", "?sum", "OUT")]
    drawing = draw(tmp_path, board.intent())

    assert_amplifier(drawing, "U1.2", "U1.6", feedback)
    for x, _ in places(drawing, feedback):
        assert drawing.at("U1.2")[0] - 5.08 <= x <= drawing.at("U1.6")[0] + 5.08
