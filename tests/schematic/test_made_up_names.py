"""An unnamed net is named after what it carries, and its label points the way that it runs."""

import pytest
from support.breadboard import Breadboard
from support.drawings import circuit_of

from copperhead.design.analysis.analysis import analyse
from copperhead.design.circuit import Endpoint
from copperhead.schematic.nets.net_styles import classify_nets
from copperhead.schematic.recognition.group import recognise_group
from copperhead.schematic.weights import DEFAULT_WEIGHTS


def read_text(board, ref, pin):
    return classify_nets(circuit_of(board.intent()), DEFAULT_WEIGHTS)[Endpoint(ref, str(pin))].text


@pytest.mark.parametrize(
    ("part", "name"), [("R", "TXD_R"), ("Jumper:Jumper_2_Open", "TXD_JP"), ("74xx:74HC04", "TXD_BUF")]
)
def test_a_net_is_named_after_the_one_that_it_continues(part, name):
    board = Breadboard()
    plug = board.header("TXD", "?far")
    board.add(part, "x", "TXD", "?far")
    assert read_text(board, plug, 2) == name


def test_two_that_continue_one_net_are_told_apart_by_their_parts():
    board = Breadboard()
    plug = board.header("CLK", "?a", "?b")
    board.add("R", "33", "CLK", "?a")
    board.add("R", "33", "CLK", "?b")
    assert [read_text(board, plug, pin) for pin in (2, 3)] == ["CLK_R1", "CLK_R2"]


def test_a_function_beats_a_numbered_output_and_a_rail_gives_no_name():
    board = Breadboard()
    register = board.add("74xx:74HC595", "74HC595", "?a", "?b")
    board.add("Timer:NE555P", "NE555", pins={2: "?a", 8: "+5V"})
    board.add("R", "10k", "+5V", "?b")
    assert [read_text(board, register, pin) for pin in (1, 2)] == ["U2_TRIG", "U1_QC"]


def test_a_net_that_an_output_drives_through_a_resistor_leaves_its_group():
    board = Breadboard("Port")
    board.header("SENSE", "IN")
    board.group = "Sense"
    board.add("Amplifier_Operational:LM358", "LM358", "?out", "?out", "IN")
    board.add("R", "1k", "?out", "SENSE")
    circuit = circuit_of(board.intent())
    net_at = classify_nets(circuit, DEFAULT_WEIGHTS)
    group = recognise_group(circuit, "Sense", net_at, ["Port", "Sense"], DEFAULT_WEIGHTS)
    assert {net.name for net in group.context.outputs} == {"SENSE"}


def test_one_net_of_several_channels_is_no_bus():
    board = Breadboard()
    nets = [name for n in range(1, 5) for name in (f"CH{n}/BUF", f"D{n}")]
    board.header(*nets)
    board.header(*nets)
    assert analyse(circuit_of(board.intent())).buses == [["D1", "D2", "D3", "D4"]]
