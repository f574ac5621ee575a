import json
from dataclasses import replace

import numpy as np
import pytest
from support.breadboard import stock
from support.stock_boards import RULES, board, part
from support.unplaced import Kit

from copperhead.board.geometry.shapes import build_text_shape
from copperhead.board.report.order import explain_broken_rows
from copperhead.board.silkscreen.candidates import build_label
from copperhead.board.silkscreen.free_space import build_body_shape
from copperhead.board.silkscreen.lettering import letter_board, update_lettering
from copperhead.board.silkscreen.references import find_printed_value
from copperhead.design.analysis.analysis import analyse
from copperhead.design.analysis.markings import Marking, find_markings
from copperhead.design.intent.schematic_parser import parse_intent
from copperhead.design.intent.validation import build_circuit
from copperhead.kicad.pcb.footprint_placing import with_field

HEADER = "Connector_PinHeader_2.54mm:PinHeader_1x04_P2.54mm_Vertical"
DOUBLE = "Connector_PinHeader_2.54mm:PinHeader_2x03_P2.54mm_Vertical"
LED = "LED_SMD:LED_0805_2012Metric"
NAMES = Marking((("1", "VCC"), ("2", "TXD"), ("3", "RXD"), ("4", "GND")))


def legends(one, side="F"):
    return {text.text: text for text in one.texts if text.stamp and text.layer == f"{side}.SilkS"}


def marking_of(symbol, footprint, *nets, note=""):
    kit = Kit()
    ref = kit.fit(symbol, footprint, *nets, value="X")
    for net in sorted({*nets} - {"GND"}):
        kit.resistor(net, "GND")
    intent = kit.intent()
    next(each for each in intent["parts"] if each["ref"] == ref)["note"] = note
    circuit = build_circuit(parse_intent(json.dumps(intent)), stock(), title="kit")
    return find_markings(analyse(circuit), set()).get(ref, Marking())


@pytest.mark.parametrize(("note", "caption"), [("VOLUME", "VOLUME"), ("Turn it up for more", "LEVEL")])
def test_a_potentiometer_is_named_by_a_short_note_or_by_its_wiper(note, caption):
    footprint = "Potentiometer_THT:Potentiometer_Bourns_3386P_Vertical"
    assert marking_of("Device:R_Potentiometer", footprint, "GND", "LEVEL", "IN", note=note).caption == caption


@pytest.mark.parametrize(
    ("nets", "caption"), [(("+9V", "GND"), "CENTER POS"), (("GND", "+9V"), "CENTER NEG")]
)
def test_a_barrel_jack_shows_its_polarity(nets, caption):
    footprint = "Connector_BarrelJack:BarrelJack_Horizontal"
    assert marking_of("Connector:Barrel_Jack", footprint, *nets).caption == caption


def test_a_buzzer_shows_its_polarity():
    found = marking_of("Device:Buzzer", "Buzzer_Beeper:Buzzer_12x9.5RM7.6", "BEEP", "GND")
    assert found.pins == (("1", "+"), ("2", "-"))


def test_an_leds_meaning_keeps_clear_of_pin_names():
    parts = part("J1", HEADER, (28, 6)), part("D1", LED, (22, 10), angle=90)
    header, led = letter_board(board(*parts), {"J1": NAMES, "D1": Marking(caption="+3V3")}, RULES).footprints
    ink = build_text_shape(legends(led)["+3V3"])
    nearest = min(ink.distance(build_text_shape(text)) for text in legends(header).values())
    assert nearest > ink.distance(build_body_shape(led)) + 0.8


@pytest.mark.parametrize(
    ("side", "names"), [("F", {"P1|P2", "P3|P4", "P5|P6"}), ("B", {"P2|P1", "P4|P3", "P6|P5"})]
)
def test_two_rows_at_an_edge_are_named_in_pairs_as_they_lie(side, names):
    marking = Marking(tuple((pin, f"P{pin}") for pin in "123456"))
    (done,) = letter_board(board(part("J1", DOUBLE, (25.5, 8))), {"J1": marking}, RULES).footprints
    assert legends(done, side).keys() == names


def test_a_reference_makes_way_for_the_pin_names_of_a_connector_that_arrives():
    led = part("D1", LED, (20, 9))
    label = next(text for text in led.texts if text.name == "Reference")
    before = board(part("J1", HEADER, (28, 6)), with_field(led, replace(label, at=(24.5, 9.8), angle=90)))
    header, led = update_lettering(before, frozenset({"J1"}), frozenset(), {"J1": NAMES}, RULES).footprints
    assert len(legends(header)) == 4
    ink = build_text_shape(next(text for text in led.texts if text.name == "Reference"))
    assert not any(ink.intersects(build_text_shape(text)) for text in legends(header).values())


TERMINAL = "TerminalBlock_Phoenix:TerminalBlock_Phoenix_MKDS-1,5-2-5.08_1x02_P5.08mm_Horizontal"
POLES = {f"J{number}": Marking((("1", "VM"), ("2", f"OUT{number}"))) for number in (1, 2, 3)}


def terminal(number, x):
    one = part(f"J{number}", TERMINAL, (x, 19.5))
    value = next(text for text in one.texts if text.name == "Value")
    return replace(with_field(one, replace(value, text=f"VALVE {number}")), value=f"VALVE {number}")


def assert_each_value_is_plainly_its_own(parts):
    for own in parts:
        ink = build_text_shape(find_printed_value(own))
        left, _, right, _ = build_body_shape(own).bounds
        for other in (each for each in parts if each is not own):
            assert ink.centroid.x < right if other.pose.at[0] > own.pose.at[0] else ink.centroid.x > left


def test_no_value_stands_between_two_terminals_of_a_row():
    row = board(terminal(1, 8), terminal(2, 20), terminal(3, 32), size=(50, 25))
    assert_each_value_is_plainly_its_own(letter_board(row, POLES, RULES).footprints)


def test_a_new_terminal_gets_its_value_and_never_its_neighbours():
    first = terminal(1, 22)
    beside = build_label("VALVE 1", np.array([18.0, 16.5, 19.0, 22.5]), "F", 90, (1, 1))
    before = board(with_field(first, replace(beside, name="Value")), terminal(2, 9.5), size=(50, 25))
    after = update_lettering(before, frozenset({"J2"}), frozenset(), POLES, RULES)
    assert_each_value_is_plainly_its_own(after.footprints)


@pytest.mark.parametrize(("x", "reads"), [(8, "VALVE 3, VALVE 1, VALVE 2"), (44, None)])
def test_a_new_terminal_at_the_wrong_end_of_its_row_is_named(x, reads):
    row = board(terminal(1, 20), terminal(2, 32), terminal(3, x), size=(60, 25))
    notes = list(explain_broken_rows(row, {"J3"}))
    assert [reads in note for note in notes] == ([True] if reads else [])
    assert not list(explain_broken_rows(row, {"R1"}))
