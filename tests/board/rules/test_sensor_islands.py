from dataclasses import replace

import pytest
import shapely
from support.stock_boards import R0402, RULES, board, copper_faults, drc_of, part

from copperhead.board.geometry.shapes import build_area, build_outline_shape
from copperhead.board.report.parts import report_slots
from copperhead.board.rules.sensor_islands import list_air_sensors, with_sensor_islands, with_thin_leads
from copperhead.board.zones.thermal_vias import with_thermal_vias
from copperhead.board.zones.weights import ZONE_WEIGHTS
from copperhead.design.demands.model import Demands
from copperhead.design.intent.layout_schema import LayoutIntent
from copperhead.kicad.pcb.footprint_placing import move_footprint
from copperhead.kicad.pcb.items import Pose, Track
from copperhead.kicad.pcb.reader import read_board
from copperhead.kicad.pcb.writer import write_board

SHT4X = "Sensor_Humidity:Sensirion_DFN-4_1.5x1.5mm_P0.8mm_SHT4x_NoCentralPad"
SENSOR, NONE = frozenset({"U1"}), frozenset()


def isolate(*others, own_outline=True):
    return with_sensor_islands(
        board(part("U1", SHT4X, (15, 3), "SDA SCL VDD GND"), *others), SENSOR, SENSOR, own_outline
    )


def slots_of(done):
    return [shapely.Polygon(ring) for ring in build_outline_shape(done).interiors]


def test_a_sensor_has_no_pour_and_a_slot_on_each_side(tmp_path):
    done = isolate()
    (area,) = done.zones
    assert (area.layers, area.forbids) == (done.copper_layers, {"copperpour"})
    assert build_area(area.rings).contains(shapely.Point(15, 3).buffer(3.5))
    left, right = sorted(slot.bounds for slot in slots_of(done))
    assert left[2] < 14 and right[0] > 16
    assert all(x1 - x0 >= 1 and 1.49 < y0 < 2 and y1 > 5 for x0, y0, x1, y1 in (left, right))
    assert not copper_faults(drc_of(tmp_path, done)[0])


def test_the_slots_follow_the_sensor_and_go_with_it(tmp_path):
    (path := tmp_path / "saved.kicad_pcb").write_text(write_board(isolate()), encoding="utf-8")
    saved = read_board(path)
    assert with_sensor_islands(saved, SENSOR, NONE, True) == saved
    moved = replace(saved, footprints=(move_footprint(saved.footprints[0], Pose((27, 10))),))
    slots = slots_of(with_sensor_islands(moved, SENSOR, NONE, True))
    assert len(slots) == 2 and all(slot.distance(shapely.Point(27, 10)) < 2 for slot in slots)
    gone = with_sensor_islands(replace(saved, footprints=()), NONE, NONE, True)
    assert not gone.zones and len(gone.graphics) == 4


def test_only_the_tracks_within_the_area_are_thinned():
    done = isolate()
    x, y = done.footprints[0].pads[2].at
    tracks = Track((x, y), (x, 7), 0.5, "F.Cu", "VDD"), Track((x, 7), (x, 15), 0.5, "F.Cu", "VDD")
    thin = with_thin_leads(replace(done, tracks=tracks), 0.2, LayoutIntent.model_validate({"version": 1}))
    assert [track.width for track in thin.tracks] == [0.2, 0.5]


def test_no_slot_is_cut_under_a_part_or_in_a_persons_outline():
    assert len(slots_of(isolate(part("R1", R0402, (17.4, 3.6), angle=90)))) == 1
    assert not slots_of(theirs := isolate(own_outline=False)) and theirs.zones


@pytest.mark.parametrize(("near", "pin", "left"), [("U1", "Q1.2", []), ("C1", "U1.3", ["U1"])])
def test_a_sensor_that_watches_a_part_is_not_isolated(near, pin, left):
    constraints = LayoutIntent.model_validate(
        {"version": 1, "near": [{"part": near, "pin": pin, "within": 3}]}
    )
    assert list_air_sensors(Demands(temperature_sensors=("U1",)), constraints) == left


def test_the_slots_are_reported():
    (note,) = report_slots(isolate())
    assert "2 slots and no pour at U1" in note.detail
    assert not [*report_slots(isolate(own_outline=False))]


def test_a_sensors_exposed_pad_gets_no_via_where_there_is_no_pour_to_reach():
    sht3x = "Sensor_Humidity:Sensirion_DFN-8-1EP_2.5x2.5mm_P0.5mm_EP1.1x1.7mm"
    plain = board(part("U1", sht3x, (15, 5), "A B C D E F G GND GND"))
    boards = plain, with_sensor_islands(plain, SENSOR, SENSOR, True)
    assert [len(with_thermal_vias(one, RULES, one.pads, ZONE_WEIGHTS).vias) for one in boards] == [1, 0]
