from dataclasses import replace

import pytest
from pytest import approx
from support.copper import circuit_of, examine, faults, figures, pads, path, pin, pour, run, vias
from support.stock_boards import board

from copperhead.board.report.physics import report_physics
from copperhead.design.demands.model import Barrier, HeatSource, HotLoop, SenseTap
from copperhead.design.facts.figure import Figure

A, B = (3, 10), (27, 10)
ENDS = pads("J1", ("N", A)), pads("J2", ("N", B))


def linked(width):
    return board(*ENDS, tracks=run("N", width, A, B))


@pytest.mark.parametrize(
    ("width", "wanted", "found"),
    [
        (2, path("J1.1", "J2.1", 5), []),
        (0.5, path("J1.1", "J2.1", 5), [("error", "narrow-path")]),
        (0.5, path("J1.1", "J2.1", 5, confirmed=False), [("warning", "narrow-path")]),
        (0.5, replace(path("J1.1", "J2.1", 5), amps=Figure(1, 5)), [("warning", "narrow-path")]),
        (0.5, path("J1.1", "J2.1", 1.5, volts=1), [("warning", "voltage-drop")]),
    ],
)
def test_only_a_proven_current_makes_a_narrow_path_an_error(width, wanted, found):
    assert faults(examine(linked(width), paths=(wanted,))) == found


@pytest.mark.parametrize(("width", "found"), [(0.25, [("warning", "pinched-path")]), (0.5, [])])
def test_a_short_neck_is_no_error_but_a_pinch_warns(width, found):
    zones = (pour("N", "F.Cu", (1, 5, 15, 15), (15.4, 5, 29, 15)),)
    laid = board(*ENDS, zones=zones, tracks=run("N", width, (14, 10), (16, 10)))
    assert faults(examine(laid, paths=(path("J1.1", "J2.1", 2),))) == found


def test_one_neck_is_reported_once_and_keeps_its_id_as_the_copper_changes():
    laid = board(*ENDS, pads("J3", ("N", (27, 14))), tracks=(*run("N", 0.5, A, B), *run("N", 2, B, (27, 14))))
    report = examine(laid, paths=(path("J1.1", "J2.1", 5), path("J1.1", "J3.1", 4)))
    assert [each.as_json()["ok"] for each in report.measurements] == [False, False]
    (error,) = (found for found in report.findings if found.severity == "error")
    assert (error.refs, error.at[1]) == (("J1", "J2"), approx(10, abs=0.3))
    assert error.id == examine(linked(0.3), paths=(path("J1.1", "J2.1", 6),)).findings[0].id


def test_a_stated_current_is_proven_only_where_no_third_part_could_take_it():
    nets, thin = {"N": {"current": 5}}, linked(0.5)
    assert faults(examine(thin, nets=nets)) == [("error", "narrow-path")]
    third = replace(thin, footprints=(*ENDS, pads("U1", ("N", (15, 10)), size=(1, 1))))
    assert faults(examine(third, nets=nets)) == [("warning", "narrow-path")]


def test_an_open_path_and_an_unknown_current_are_not_checked():
    assert examine(board(*ENDS), paths=(path("J1.1", "J2.1", 5),)).findings[0].detail == (
        "Current of J1.1 to J2.1: it is not routed."
    )
    assert "none is known to carry 0.2 A" in examine(linked(1)).findings[0].detail


@pytest.mark.parametrize(
    ("watts", "limit", "found"),
    [
        (0.1, Figure(125, 125), []),
        (6, Figure(125, 125), [("error", "hot-junction")]),
        (6, None, [("warning", "hot-junction")]),
    ],
)
def test_a_junction_is_held_to_its_limit(watts, limit, found):
    source = HeatSource("J1", Figure(watts, watts), limit, Figure(5, 5))
    assert faults(examine(linked(1), heat=(source,))) == found


def test_a_sensor_beside_a_hot_part_is_misled():
    def judge(x):
        laid = board(pads("U1", ("N", A)), pads("U2", ("S", (x, 10))), size=(80, 40))
        return faults(
            examine(
                laid,
                heat=(HeatSource("U1", Figure(0.2, 0.2), Figure(250, 250)),),
                temperature_sensors=("U2",),
            )
        )

    assert (judge(6), judge(75)) == ([("warning", "warm-sensor")], [])


def test_a_sensor_feels_losses_that_need_no_copper():
    laid = board(pads("U1", ("N", A)), pads("U2", ("S", (25, 10))))
    report = examine(laid, warmth=(HeatSource("U1", Figure(0.05, 0.05)),), temperature_sensors=("U2",))
    assert 0.1 < figures(report, "self-heating")["rise"] < 5
    assert [each.topic for each in report.measurements] == ["self-heating"]


@pytest.mark.parametrize(("watts", "ok"), [(0.005, True), (0.1, None)])
def test_a_sensors_error_passes_only_if_it_is_negligible(watts, ok):
    laid = board(pads("U1", ("N", A)), pads("U2", ("S", (25, 10))))
    report = examine(laid, warmth=(HeatSource("U1", Figure(watts, watts)),), temperature_sensors=("U2",))
    assert [each.as_json()["ok"] for each in report.measurements] == [ok]
    assert any(each.topic == "self-heating" for each in report.unmeasured) == (ok is None)


def loop_board(depth, returns=None, **more):
    """The copper of the loop is a rectangle of 4 mm by `depth`."""
    low, size = 5 + depth, (0.5, 0.5)
    parts = (
        pads("C1", ("VIN", (5, 5)), ("GND", (5, low)), size=size),
        pads("U1", ("VIN", (9, 5)), ("SW", (9, 6)), size=size),
        pads("D1", ("SW", (9, low - 1)), ("GND", (9, low)), size=size),
    )
    tracks = (*run("VIN", 0.2, (5, 5), (9, 5)), *run("SW", 0.2, (9, 6), (9, low - 1)))
    laid = board(*parts, tracks=(*tracks, *(returns or run("GND", 0.2, (9, low), (5, low)))), **more)
    legs = (pin("U1.1"), pin("U1.2")), (pin("D1.1"), pin("D1.2"))
    return examine(laid, circuit_of(laid), hot_loops=(HotLoop("buck", "SW", ("C1",), "VIN", "GND", legs),))


def test_a_hot_loop_is_measured_along_its_copper():
    assert (figures(loop_board(4), "hot loop")["area"], faults(loop_board(4))) == (approx(16, rel=0.1), [])
    detour = loop_board(4, run("GND", 0.2, (9, 9), (9, 17), (5, 17), (5, 9)))
    assert figures(detour, "hot loop")["area"] == approx(48, rel=0.1)
    assert faults(detour) == [("warning", "large-hot-loop")]


def test_vias_in_a_hot_loop_and_in_the_switch_node_are_found():
    under = run("GND", 0.2, (9, 9), (5, 9), layer="B.Cu")
    report = loop_board(4, under, vias=(*vias("GND", (9, 9), (5, 9)), *vias("SW", (9, 7))))
    assert faults(report) == [("warning", "hot-loop-vias"), ("warning", "switch-node-via")]


@pytest.mark.parametrize(("joins", "found"), [(B, []), ((10, 10), [("warning", "shared-sense-track")])])
def test_a_tap_that_shares_loaded_track_senses_its_drop(joins, found):
    tracks = *run("N", 1, A, B), *run("N", 0.2, joins, (joins[0], 16), (20, 16))
    laid = board(*ENDS, pads("R1", ("N", (20, 16)), size=(1, 1)), tracks=tracks)
    tap = SenseTap("feedback", "N", pin("R1.1"), *pin("J2.1"))
    report = examine(laid, paths=(path("J1.1", "J2.1", 2),), taps=(tap,), volts={"N": Figure(3.3, 3.3)})
    assert faults(report) == found
    assert figures(report, "sensing")["error"] == approx(0.0158 * len(found), abs=0.001)


def test_copper_keeps_its_distance_from_a_high_voltage():
    def judge(gap, **demands):
        laid = board(*ENDS, pads("R1", ("GND", (15, 2))), tracks=run("N", 1, A, B))
        laid = replace(laid, zones=(pour("GND", "F.Cu", (10, 0, 20, 9.5 - gap)),))
        return faults(examine(laid, circuit_of(laid), **demands))

    high, mains = (
        {"N": Figure(400, 400), "GND": Figure(0, 0)},
        Barrier(frozenset("N"), Figure(230, 230), "mains"),
    )
    assert (judge(0.2, volts=high), judge(3, volts=high)) == ([("error", "spacing")], [])
    assert (judge(3, barriers=(mains,)), judge(6, barriers=(mains,))) == ([("warning", "creepage")], [])


@pytest.mark.parametrize(("width", "found"), [(0.3, [("warning", "thin-surge-path")]), (2, [])])
def test_a_suppressor_on_a_long_thin_track_warns(width, found):
    assert faults(examine(linked(width), surges=(path("J1.1", "J2.1", 1),))) == found


@pytest.mark.parametrize(("watts", "is_fine"), [(0.001, True), (0.05, False)])
def test_a_rise_beyond_a_good_sensors_accuracy_is_stated_and_not_called_fine(watts, is_fine):
    laid = board(pads("U1", ("N", A)), pads("U2", ("S", (25, 10))))
    report = examine(laid, warmth=(HeatSource("U1", Figure(watts, watts)),), temperature_sensors=("U2",))
    notes = report_physics(report.findings, report.measurements)
    (note,) = (each for each in notes if "K too high" in each.detail)
    assert (note.severity == "note", faults(report)) == (is_fine, [])
