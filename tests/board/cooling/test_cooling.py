"""The copper and the vias that hot parts get."""

from dataclasses import replace

import pytest
import shapely
from support.stock_boards import HEADER, R0805, RULES, board, copper_faults, copper_of, drc_of, part, zone

from copperhead.board import copper
from copperhead.board.cooling.pours import (
    cools_on_the_far_side,
    list_cooling_corridors,
    update_cooling,
    with_cooling,
)
from copperhead.board.geometry.shapes import build_pad_shape
from copperhead.board.job import BoardJob
from copperhead.board.physics.thermal import estimate_temperatures
from copperhead.board.power.job import PowerJob
from copperhead.board.routing.router import route
from copperhead.board.zones.planes import with_planes
from copperhead.board.zones.refill import refill_zones
from copperhead.design.circuit import Circuit, Endpoint, TitleBlock
from copperhead.design.demands.model import Demands, HeatSource, HotLoop
from copperhead.design.facts.figure import Figure
from copperhead.design.intent.layout_schema import LayoutIntent
from copperhead.kicad.pcb.footprint_placing import move_footprint
from copperhead.kicad.pcb.items import BACK, FRONT, Pose
from copperhead.kicad.pcb.reader import build_board
from copperhead.kicad.pcb.writer import write_board
from copperhead.kicad.sexpr import parse

SOT223 = "Package_TO_SOT_SMD:SOT-223-3_TabPin2"


def job_of(watts, ref="U1", **more):
    return PowerJob(Demands(heat=(HeatSource(ref, Figure(watts, watts)),), **more), {"SW": "SW"}, RULES)


def build(hot):
    others = part("J1", HEADER, (4, 10), "IN GND"), part("J2", HEADER, (41, 5), "OUT GND")
    return with_planes(
        board(hot, *others, part("R1", R0805, (30, 21), "IN GND"), size=(45, 30)), RULES, "GND"
    )


def regulator():
    return build(part("U1", SOT223, (18, 15), "GND OUT IN"))


def test_a_hot_tab_gets_copper_on_both_sides_and_runs_cooler(tmp_path):
    job = job_of(1.3)
    poured = with_cooling(regulator(), job)
    cooled = route(poured, RULES, corridors=list_cooling_corridors(poured, job))
    assert min(copper_of(cooled, "OUT", layer).area for layer in (FRONT, BACK)) > 250
    vias = shapely.MultiPoint([via.at for via in poured.vias if via.net == "OUT"])
    assert len(vias.geoms) == 16
    assert min(build_pad_shape(pad).distance(vias) for pad in cooled.pads) >= 0.5
    hot, cool = (
        estimate_temperatures(each, job.demands)["U1"].junction.mid
        for each in (route(regulator(), RULES), cooled)
    )
    assert cool < 100 < hot
    violations, missing = drc_of(tmp_path, cooled)
    assert (copper_faults(violations), missing) == ([], 0)


def test_a_warm_tab_leaves_the_far_side_to_ground():
    cooled = refill_zones(with_cooling(regulator(), job_of(0.4)), RULES)
    assert 40 < copper_of(cooled, "OUT").area < 100
    assert copper_of(cooled, "OUT", BACK).is_empty


def test_a_tab_that_one_side_can_cool_keeps_the_plane_whole_and_fences_in_no_ground_pad():
    bare = build(part("U1", SOT223, (18, 15), "GND OUT IN"))
    bare = replace(bare, footprints=(*bare.footprints, part("C1", R0805, (24, 10), "OUT GND")))
    cooled = refill_zones(with_cooling(bare, job_of(1.0)), RULES)
    assert copper_of(cooled, "OUT").area > 250
    assert copper_of(cooled, "OUT", BACK).is_empty
    plane = max(shapely.get_parts(copper_of(cooled, "GND")), key=lambda piece: piece.area)
    assert all(
        plane.intersects(build_pad_shape(pad)) for pad in cooled.pads if pad.net == "GND" and not pad.drill
    )


def test_the_ground_of_a_clamp_is_solid_and_has_vias():
    job = PowerJob(Demands(clamps=(Endpoint("D1", "2"),)), {}, RULES)
    tied = with_cooling(build(part("D1", "Diode_SMD:D_SMB", (18, 15), "IN GND")), job)
    (pad,) = (pad for pad in tied.pads if pad.contact == "solid")
    assert pad.net == "GND"
    assert sum(build_pad_shape(pad).dwithin(shapely.Point(via.at), 2) for via in tied.vias) == 4


def test_the_ground_lead_of_a_small_package_is_solid_and_has_vias():
    cooled = with_cooling(
        build(part("U1", "Package_TO_SOT_SMD:SOT-23-5", (18, 15), "A GND OUT IN B")), job_of(0.5)
    )
    assert {pad.contact for pad in cooled.footprints[0].pads if pad.net == "GND"} == {"solid"}
    assert sum(shapely.Point(via.at).dwithin(shapely.Point(16.9, 15), 3.5) for via in cooled.vias) == 6


def test_a_rectifier_is_cooled_at_the_end_that_does_not_switch():
    job = job_of(1.5, "D1", hot_loops=(HotLoop("buck", "SW", (), "IN", "GND", ()),))
    cooled = with_cooling(build(part("D1", "Diode_SMD:D_SMC", (18, 15), "SW GND")), job)
    assert {item.net for item in (*cooled.zones, *cooled.vias)} == {"GND"}
    assert len(cooled.vias) == 18


def test_a_pour_follows_its_part_and_goes_with_it_unless_a_person_has_edited_it():
    job = job_of(0.4)
    stored = build_board(parse(write_board(with_cooling(regulator(), job))))
    assert update_cooling(stored, stored, job) == stored
    chip, others = (
        next(one for one in stored.footprints if one.ref == "U1"),
        [one for one in stored.footprints if one.ref != "U1"],
    )
    moved = replace(stored, footprints=(move_footprint(chip, Pose((32, 10))), *others))
    assert copper_of(refill_zones(update_cooling(stored, moved, job), RULES), "OUT").bounds[0] > 26
    gone = replace(stored, footprints=tuple(others))
    assert {zone.net for zone in update_cooling(stored, gone, job).zones} == {"GND"}
    edited = replace(moved, zones=tuple(replace(zone, clearance=0.5) for zone in moved.zones))
    assert update_cooling(stored, edited, job).zones == edited.zones


def test_a_tab_that_a_person_has_poured_is_left_to_them():
    bare = regulator()
    poured = replace(bare, zones=(*bare.zones, zone("OUT", (19, 10, 28, 20), priority=1)))
    assert with_cooling(poured, job_of(1.3)) == poured


@pytest.mark.parametrize("is_in_the_way", [True, False])
def test_the_far_side_goes_back_to_ground_if_its_pour_leaves_a_path_too_narrow(monkeypatch, is_in_the_way):
    monkeypatch.setattr(
        copper, "count_faults", lambda it, _: (0, not is_in_the_way or cools_on_the_far_side(it))
    )
    circuit, demands = Circuit((), (), (), TitleBlock("x")), job_of(1.3).demands
    laid = copper.lay_copper(regulator(), BoardJob(circuit, LayoutIntent(), RULES, print, demands=demands))
    assert copper_of(laid, "OUT").area > 250
    assert (copper_of(laid, "OUT", BACK).area < 50) == is_in_the_way
