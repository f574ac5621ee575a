"""Circuits that engineers know by their shape are drawn in it."""

import math

import pytest
from support import textbook_circuits as textbook
from support.breadboard import Breadboard
from support.drawings import draw, draw_project


@pytest.fixture
def sheet(tmp_path):
    def drawn(add, *arguments):
        add(board := Breadboard(), *arguments)
        drawing = draw(tmp_path, board.intent())
        assert drawing.legibility_errors() == []
        return drawing

    return drawn


def xs(drawing, *pins):
    return [drawing.at(pin)[0] for pin in pins]


def ys(drawing, *pins):
    return [drawing.at(pin)[1] for pin in pins]


def rises(figures):
    return figures == sorted(set(figures))


def is_even(figures):
    return len(set(figures)) == 1


def is_wired(drawing, first, *others):
    return all(drawing.wire_length(first, other) < math.inf for other in others)


@pytest.mark.parametrize("has_feedback", [False, True])
def test_an_amplifiers_stages_stand_on_one_baseline_under_one_rail(sheet, has_feedback):
    drawing = sheet(textbook.add_amplifier, has_feedback)
    assert is_even(ys(drawing, "Q1.2", "Q2.2", "Q3.2"))
    assert rises(xs(drawing, "J1.1", "Q1.2", "Q2.2", "Q3.2", "J2.1"))
    assert is_wired(drawing, "R1.1", "R4.1", "R8.1", "Q3.3")


@pytest.mark.parametrize("far_end", ["SW1.1", "J1.1"])
def test_a_fuzz_pedal_runs_left_to_right_with_no_wire_round_it(sheet, far_end):
    drawing = sheet(textbook.add_fuzz_pedal, far_end == "SW1.1")
    assert rises(xs(drawing, "C1.1", "Q1.2", "Q2.2", "RV2.2"))
    assert not is_wired(drawing, "C1.1", far_end)
    assert is_wired(drawing, "R1.1", "R3.1")


def test_triodes_stand_anode_up_one_on_the_other(sheet):
    assert rises(ys(sheet(textbook.add_stacked_triodes), "U1.6", "U1.8", "U1.1", "U1.3"))


@pytest.mark.parametrize("polarity", "NP")
def test_a_differential_pair_is_symmetric_between_its_tail_and_its_mirror(sheet, polarity):
    drawing = sheet(textbook.add_differential_pair, polarity)
    assert rises(xs(drawing, "Q2.2", "Q2.1", "Q4.2", "Q5.3", "Q3.2", "Q1.1", "Q1.2"))
    assert is_even(ys(drawing, "Q1.2", "Q2.2"))
    assert is_even(ys(drawing, "Q3.2", "Q4.2"))
    assert rises(ys(drawing, "Q3.2", "Q1.2", "Q5.2")[:: 1 if polarity == "N" else -1])


def test_a_half_bridge_stands_in_one_column_after_its_driver_and_bootstrap(sheet):
    drawing = sheet(textbook.add_half_bridge)
    column = ("Q1.2", "Q1.3", "Q2.2", "Q2.3", "R1.1")
    assert is_even(xs(drawing, *column))
    assert rises(ys(drawing, *column))
    assert rises(xs(drawing, "U1.8", "C1.1", "R2.1", "R3.1", "Q1.1", "J2.1"))
    assert is_even(xs(drawing, "D1.1", "C1.1", "C1.2"))
    assert is_even(ys(drawing, "U1.7", "R2.1", "Q1.1"))


def test_a_full_bridge_is_an_h_round_its_load(sheet):
    drawing = sheet(textbook.add_full_bridge)
    assert rises(xs(drawing, "Q1.1", "Q1.2", "D1.1", "M1.1", "R1.1", "M1.2", "D3.1", "Q3.2", "Q3.1"))
    assert ys(drawing, "Q1.1", "Q2.1") == ys(drawing, "Q3.1", "Q4.1")
    assert rises(ys(drawing, "Q1.1", "M1.1", "Q2.1", "R1.1"))


def test_a_boost_runs_from_its_inlet_and_clamp_to_its_output_with_level_capacitors(sheet):
    drawing = sheet(textbook.add_boost)
    assert rises(xs(drawing, "J1.1", "D1.1", "C1.1", "C2.1", "U1.5", "D2.2", "C3.1", "C4.1", "J2.1"))
    assert is_even(ys(drawing, "C1.1", "C2.1", "C3.1", "C4.1"))
    assert is_even(xs(drawing, "R1.1", "RV1.1", "RV1.3", "R2.2"))
    assert is_wired(drawing, "D2.1", "R1.1", "C3.1", "J2.1")


def test_a_rectifier_and_a_buck_run_from_the_inlet_to_the_output_capacitor(sheet):
    drawing = sheet(textbook.add_mains_supply)
    assert rises(xs(drawing, "J1.1", "D1.1", "C1.1", "U1.1", "D2.1", "L1.1", "L1.2", "C2.1"))
    assert is_even(ys(drawing, "U1.2", "L1.1", "L1.2"))
    assert is_wired(drawing, "D1.1", "C1.1", "U1.1")


def test_a_charger_has_its_capacitors_on_its_wires_and_its_power_path_leads_to_the_regulator(sheet):
    drawing = sheet(textbook.add_charger)
    assert rises(xs(drawing, "C1.1", "U1.4", "C2.1", "J2.1"))
    assert is_wired(drawing, "U1.4", "C1.1")
    assert rises(xs(drawing, "R2.1", "Q1.1", "D1.2", "C3.1", "U2.3"))
    assert is_wired(drawing, "D1.2", "Q1.1", "R2.1")
    assert is_wired(drawing, "D1.1", "Q1.3", "U2.3")


def test_kicad_reads_the_shapes_as_intended_when_every_net_is_named_and_probed(tmp_path):
    board = Breadboard()
    for add in (textbook.add_half_bridge, textbook.add_full_bridge, textbook.add_differential_pair):
        board.group = add.__name__
        add(board)
    board.nets = type(board.nets)(list, {net.replace("?", "N"): pins for net, pins in board.nets.items()})
    board.group = "Probes"
    for net in list(board.nets)[::4]:
        board.add("Connector:TestPoint", "TP", net)
    assert draw_project(tmp_path, board.intent()).legibility_errors() == []
