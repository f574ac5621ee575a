"""Which copper a second draft takes out."""

from dataclasses import replace
from itertools import pairwise

import pytest
from support.stock_boards import R0805, RULES, board, part, rectangle, zone

from copperhead.board.sync.nets import with_copper_carried
from copperhead.board.sync.ripup import rip_up_conflicts, with_ripped_widths, without_new_stubs
from copperhead.board.sync.stale_fills import has_stale_fills
from copperhead.board.zones.refill import refill_zones
from copperhead.kicad.pcb.items import EDGE, Graphic, Text, Track, Via
from copperhead.kicad.pcb.reader import build_board
from copperhead.kicad.pcb.writer import is_drafted, write_board
from copperhead.kicad.project.rules import NetClass
from copperhead.kicad.sexpr import parse


def saved(items):
    return build_board(parse(write_board(items)))


def pair(nets="A -", second=(20, 10)):
    return part("R1", R0805, (5, 10), nets, angle=180), part("R2", R0805, second, nets)


@pytest.fixture(scope="module")
def routed():
    first, second = pair()
    return saved(board(first, second, tracks=(Track(first.pads[0].at, second.pads[0].at, 0.2, "F.Cu", "A"),)))


CUT_OUT = rectangle(11, 8, 13, 12)
EDITS = {
    "a part on it": lambda old: {"footprints": (*old.footprints, part("R3", R0805, (12, 10), "B C"))},
    "its part moved": lambda old: {"footprints": pair(second=(20, 15))},
    "a via beside it": lambda old: {"vias": (Via((12, 10.5), 0.6, 0.3, "B"),)},
    "a rule area": lambda old: {"zones": (zone("", (11, 0, 13, 20), forbids=frozenset({"tracks"})),)},
    "lettering": lambda old: {"texts": (Text("MINE", "F.Cu", (12, 10)),)},
    "a cut-out": lambda old: {"graphics": (*old.graphics, Graphic(EDGE, (*CUT_OUT, CUT_OUT[0]), 0.05))},
}


@pytest.mark.parametrize("change", EDITS)
def test_a_drafted_track_gives_way_to_an_edit_and_a_persons_does_not(routed, change):
    edited = replace(routed, **EDITS[change](routed))
    after = rip_up_conflicts(edited, edited, RULES, (), edited=True)
    assert (after.tracks, after.vias) == ((), edited.vias)
    (track,) = routed.tracks
    for own in (replace(track, locked=True), replace(track, width=0.25), replace(track, uuid="1")):
        edited = replace(edited, tracks=(own,))
        assert rip_up_conflicts(edited, edited, RULES, (), edited=True) == edited


def test_a_board_that_was_only_saved_keeps_everything(routed):
    assert rip_up_conflicts(routed, routed, RULES, (), edited=True) == routed


def test_a_track_that_is_routed_again_where_it_was_is_still_drafted(routed):
    again = saved(replace(routed, tracks=(replace(routed.tracks[0], uuid=""),)))
    assert [is_drafted(track) for track in again.tracks] == [True]


def test_a_renamed_net_keeps_its_copper_and_a_split_one_loses_the_link(routed):
    renamed = saved(with_copper_carried(routed, replace(routed, footprints=pair("B -")), RULES))
    assert [(track.net, is_drafted(track)) for track in renamed.tracks] == [("B", True)]
    split = replace(routed, footprints=(pair()[0], pair("B -")[1]))
    assert with_copper_carried(routed, split, RULES).tracks == ()


def by_hand(*points):
    return tuple(Track(a, b, 0.2, "F.Cu", "A", uuid=f"{a}{b}") for a, b in pairwise(points))


def test_a_removed_part_takes_its_tracks_and_teardrop_but_no_branch_or_older_stub():
    first, second = pair()
    third = part("R3", R0805, (12, 15), "A -")
    (a, b, c), (x, y) = (each.pads[0].at for each in (first, second, third)), second.pads[0].at
    trunk, branch, stub = by_hand(a, b), by_hand((c[0], 10), c), by_hand(a, (a[0], 4))
    drops = (
        zone("A", (x - 1.2, y - 0.3, x, y + 0.3), priority=30000),
        zone("A", (a[0], 9.7, 7, 10.3), priority=30001),
    )
    before = board(first, second, third, tracks=(*trunk, *branch, *stub), zones=drops)
    after = rip_up_conflicts(before, replace(before, footprints=(first, third)), RULES, (), edited=False)
    assert after.tracks == (replace(trunk[0], end=(c[0], 10)), *branch, *stub)
    assert after.zones == drops[1:]


def test_a_persons_cut_track_waits_for_the_router_and_what_is_not_joined_then_goes():
    first, second = pair()
    ends = first.pads[0].at, second.pads[0].at
    tracks = by_hand(ends[0], (8, 5), (10, 5), (14, 5), (17, 5), ends[1])
    before = board(first, second, tracks=tracks)
    blocked = replace(before, footprints=(first, second, part("R3", R0805, (12, 5), "B C")))
    cut = rip_up_conflicts(before, blocked, RULES, (), edited=False, stubs=True)
    assert cut.tracks == (*tracks[:2], *tracks[3:])
    assert without_new_stubs(before, cut).tracks == ()
    fine = replace(RULES, default=NetClass(track_width=0.1))
    assert [with_ripped_widths(fine, before, cut).class_of(net).track_width for net in "AB"] == [0.2, 0.1]
    bridge = (Track((8, 5), (8, 2), 0.2, "F.Cu", "A"), Track((8, 2), (17, 5), 0.2, "F.Cu", "A"))
    joined = without_new_stubs(before, replace(cut, tracks=(*cut.tracks, *bridge)))
    assert (joined.tracks[0], joined.tracks[-3:]) == (tracks[0], (tracks[4], *bridge))
    assert tracks[1] not in joined.tracks


def test_a_fill_is_stale_once_a_rule_or_a_keep_out_overtakes_it(routed):
    poured = refill_zones(replace(routed, footprints=pair("A GND"), zones=(zone("GND"),)), RULES)
    assert not has_stale_fills(poured, RULES)
    assert has_stale_fills(poured, replace(RULES, classes={"A": NetClass(clearance=0.5)}))
    barred = zone("", (1, 1, 4, 4), forbids=frozenset({"copperpour"}))
    assert has_stale_fills(replace(poured, zones=(*poured.zones, barred)), RULES)
