from dataclasses import replace

import pytest
from support.power_stages import load_kit
from support.stock_boards import RULES, SOIC
from support.unplaced import Kit, constraints_of, parts_of

from copperhead.board.geometry.measures import find_occupied_area, measure_edge_gaps
from copperhead.board.placement.incremental import fitting
from copperhead.board.placement.incremental.fitting import Fitter
from copperhead.board.placement.incremental.misfits import Ties
from copperhead.board.placement.incremental.outlines import draw_box
from copperhead.board.placement.incremental.rearrange import rearrange
from copperhead.board.placement.placer import place
from copperhead.board.placement.weights import DEFAULT_WEIGHTS
from copperhead.board.rules.sensor_islands import with_sensor_islands
from copperhead.geometry import Box
from copperhead.kicad.pcb.footprint_placing import move_footprint
from copperhead.kicad.pcb.items import Pose

SHT4X = "Sensor_Humidity:Sensirion_DFN-4_1.5x1.5mm_P0.8mm_SHT4x_NoCentralPad"


@pytest.mark.parametrize("is_named", [False, True])
def test_a_sensor_stands_at_an_edge_with_only_its_capacitor_near(is_named):
    kit = Kit()
    sensor = kit.fit("Sensor_Humidity:SHT4x", SHT4X, "SDA", "SCL", "+3V3", "GND", value="SHT40")
    capacitor, terminal = kit.capacitor("+3V3", "100n"), kit.terminal("IN", "+3V3")
    pull_ups = [kit.resistor(net, "+3V3") for net in ("SDA", "SCL")]
    board, circuit, demands = load_kit(kit)
    refs, quick = frozenset(parts_of(board)), replace(DEFAULT_WEIGHTS, starts=4)
    apart = [{"parts": [sensor, terminal], "distance": 8}] * is_named
    placed = place(board, refs, circuit, constraints_of(apart=apart), RULES, weights=quick, demands=demands)
    areas = {ref: find_occupied_area(one) for ref, one in parts_of(placed).items()}
    gaps = {ref: area.distance(areas[sensor]) for ref, area in areas.items()}
    assert min(measure_edge_gaps(parts_of(placed)[sensor], placed).values()) < 2.5
    assert gaps[capacitor] < 0.5 and gaps[terminal] > 8 and all(gaps[ref] > 2.9 for ref in pull_ups)


def add_beside_a_sensor(footprint, size):
    """Gives the new part's distance from the sensor, or None if it is parked."""
    kit = Kit()
    sensor = kit.fit("Sensor_Humidity:SHT4x", SHT4X, "SDA", "SCL", "+3V3", "GND", value="SHT40")
    poses = {sensor: Pose((size[0] / 2, 3)), kit.capacitor("+3V3", "100n"): Pose((size[0] / 2, 5.5))}
    new = frozenset({kit.fit("R", footprint, "SDA", "SCL")})
    board, circuit, demands = load_kit(kit)
    parts = tuple(move_footprint(one, poses.get(one.ref, Pose((-50, 0)))) for one in board.footprints)
    board = replace(board, footprints=parts, graphics=draw_box(Box(0, 0, *size)))
    board = with_sensor_islands(board, [sensor], frozenset({sensor}), True)
    asked = constraints_of(outline={"size": size})
    fitter = Fitter(Ties(board, circuit, asked, RULES, poses), circuit, asked, RULES, demands)
    placed, parked = rearrange(board, new, new, fitter, obey=False, own_outline=True)
    areas = {ref: find_occupied_area(one) for ref, one in parts_of(placed).items()}
    return None if parked else areas[min(new)].distance(areas[sensor])


def test_a_new_part_keeps_clear_of_a_sensor_that_is_placed():
    assert add_beside_a_sensor("Resistor_SMD:R_0603_1608Metric", (30, 20)) > 2.9


def test_a_slot_gives_way_before_a_new_part_is_parked(monkeypatch):
    monkeypatch.setattr(fitting, "_WEIGHTS", replace(fitting._PROBE, starts=1))  # failing tries are slow
    assert add_beside_a_sensor(SOIC, (18, 10)) < 2
