"""A person's pour, as KiCad has filled it, under small changes."""

from dataclasses import replace

import pytest
import shapely
from support.stock_boards import HEADER, R0805, RULES, board, copper_faults, copper_of, drc_of, part, zone

from copperhead.board.geometry.connectivity import find_open_connections
from copperhead.board.geometry.shapes import build_pad_shape
from copperhead.board.physics.narrowing import find_narrowings
from copperhead.board.sync.stale_fills import has_stale_fills
from copperhead.board.zones.foreign_fills import list_refilled_pours, with_foreign_fills
from copperhead.board.zones.refill import refill_zones
from copperhead.kicad.cli.zone_filling import find_filler
from copperhead.kicad.pcb.items import Fill, Text, Track
from copperhead.kicad.pcb.reader import build_board
from copperhead.kicad.pcb.writer import write_board
from copperhead.kicad.sexpr import Node, node, parse

TIE = "NetTie:NetTie-2_SMD_Pad2.0mm"
SIGNAL = Track((3, 17), (9, 17), 0.3, "F.Cu", "A")
NEW = Track((10, 13), (10, 16), 0.3, "F.Cu", "A")


def saved(items):
    return build_board(parse(write_board(items)))


def changes(before, after, net="GND"):
    return copper_of(before, net).symmetric_difference(copper_of(after, net)).buffer(-1e-4)


@pytest.fixture(scope="module")
def bare():
    return board(
        part("J1", HEADER, (3, 3), "GND GND"),
        part("J2", HEADER, (27, 3), "V V"),
        part("NT1", TIE, (20, 10), "GND V"),
        part("R1", R0805, (14, 16), "GND -"),
        tracks=(SIGNAL,),
        texts=(Text("Rev. j", "F.Cu", (10, 6), angle=20),),
        zones=(
            zone("GND", (0, 0, 20, 20), contact="thermal_if_drilled"),
            zone("V", (20.5, 0, 30, 20), contact="thermal_if_drilled", priority=1),
        ),
    )


@pytest.fixture(scope="module")
def proven(bare):
    fills = {one.net: one.fills for one in find_filler().fill(write_board(bare), {})}
    return saved(replace(bare, zones=tuple(replace(one, fills=fills[one.net]) for one in bare.zones)))


def test_with_nothing_changed_no_fill_changes(proven):
    assert not has_stale_fills(proven, RULES)
    assert refill_zones(proven, RULES).zones == proven.zones


def test_a_new_track_takes_only_its_own_room(proven, tmp_path):
    done = refill_zones(replace(proven, tracks=(SIGNAL, NEW)), RULES)
    assert done.zones[1] == proven.zones[1]
    assert shapely.box(9, 12, 11, 17).contains(changes(proven, done))
    assert copper_faults(drc_of(tmp_path, done)[0]) == []


def test_the_place_of_what_is_gone_is_filled_and_nothing_is_lost(proven):
    done = refill_zones(replace(proven, tracks=(), footprints=proven.footprints[:3]), RULES)
    assert copper_of(done, "GND").covers(shapely.box(3, 15, 16, 18))
    assert shapely.box(2, 14, 17, 19).contains(changes(proven, done))


def test_a_renamed_net_changes_no_copper(proven):
    done = refill_zones(replace(proven, tracks=(replace(SIGNAL, net="B"),)), RULES)
    assert done.zones == proven.zones


@pytest.mark.parametrize(
    "edit",
    [
        lambda old: {"footprints": (*old.footprints, part("J3", HEADER, (6, 10), "GND A"))},
        lambda old: {"texts": (*old.texts, Text("MINE", "F.Cu", (6, 11)))},
    ],
)
def test_an_edit_that_was_saved_without_a_refill_is_patched_once(proven, edit):
    edited = saved(replace(proven, **edit(proven)))
    assert has_stale_fills(edited, RULES)
    done = saved(refill_zones(edited, RULES))
    assert not has_stale_fills(done, RULES)
    assert shapely.box(2, 8, 10, 15).contains(changes(proven, done))
    assert not any(copper_of(done, "GND").covers(build_pad_shape(pad)) for pad in done.pads if pad.drill)


def test_an_island_that_was_kept_stays_and_a_new_one_goes(proven):
    island = Fill("F.Cu", ((4, 17.5), (5, 17.5), (5, 18), (4, 18)))
    ground = proven.zones[0]
    sparse = replace(ground, fills=(island,))
    kept = saved(replace(proven, zones=(sparse, proven.zones[1])))
    assert refill_zones(kept, RULES).zones[0].fills == (island,)
    fence = Track((0, 10), (10, 20), 0.3, "F.Cu", "A")
    fenced = refill_zones(replace(proven, tracks=(SIGNAL, fence)), RULES)
    assert not copper_of(fenced, "GND").intersects(shapely.box(1, 16, 2, 19))


def test_a_lower_pour_gives_way_to_a_new_one(proven):
    new = replace(zone("V", (12, 1, 22, 4), priority=2), uuid="")
    done = refill_zones(replace(proven, zones=(*proven.zones, new)), RULES)
    assert 0.2 <= copper_of(done, "GND").distance(copper_of(done, "V")) < 0.22
    assert shapely.box(11, 0, 21, 5).contains(changes(proven, done))


def test_the_patch_is_kicads_where_it_offers_one(proven):
    ours = refill_zones(replace(proven, tracks=(SIGNAL, NEW)), RULES)
    filled = find_filler().fill(write_board(ours), {})
    done = with_foreign_fills(ours, RULES, filled)
    assert [one.net for one in list_refilled_pours(done)] == ["GND"]
    assert changes(replace(proven, zones=filled), done).area < 0.002 < changes(ours, done).area


def test_our_copper_stays_where_the_other_fill_would_leave_a_connection_open(bare):
    ours = refill_zones(saved(bare), RULES)
    slot = zone("", (11, -1, 12, 21), forbids=frozenset({"copperpour"}))
    split = refill_zones(replace(bare, zones=(*bare.zones, slot)), RULES)
    assert find_open_connections(split)
    assert not find_open_connections(with_foreign_fills(ours, RULES, split.zones))


def test_our_filler_runs_into_a_net_tie_as_kicads_does(bare, proven, tmp_path):
    done = refill_zones(bare, RULES)
    violations, unconnected = drc_of(tmp_path, done)
    assert (copper_faults(violations), unconnected) == ([], 0)
    around = shapely.box(16, 8, 24, 12)
    assert all(changes(proven, done, net).intersection(around).area < 0.1 for net in ("GND", "V"))


def test_our_filler_gives_a_pad_the_spokes_that_it_states():
    plug = part("J1", HEADER, (15, 8), "- GND")
    stated = node("thermal_bridge_angle", 90), node("thermal_bridge_width", 0.8)
    source = plug.source.map_children(lambda it: Node([*it, *stated]) if it.atom(0) == "pad" else it)
    lone = board(replace(plug, source=source), part("J2", HEADER, (3, 3), "GND"), zones=(zone("GND"),))
    pour = copper_of(refill_zones(lone, RULES), "GND")
    assert pour.intersection(shapely.LineString([(16, 10), (16, 11.1)])).length == pytest.approx(
        0.8, abs=0.001
    )


def test_a_connection_that_got_narrower_is_found_and_one_that_is_only_nicked_is_not(proven):
    def narrowed(track):
        return find_narrowings(proven, refill_zones(replace(proven, tracks=(SIGNAL, track)), RULES)).found

    assert narrowed(NEW) == ()
    (neck, *_) = narrowed(Track((15, 1.35), (11, 20), 0.3, "F.Cu", "A"))
    assert (neck.net, neck.after) == ("GND", pytest.approx(0.5, abs=0.1))
    assert neck.before == pytest.approx(4 * 0.3, abs=0.05) and shapely.box(14, 0, 16, 2).covers(
        shapely.Point(neck.at)
    )
