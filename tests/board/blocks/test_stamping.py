from dataclasses import replace

import pytest
from support.stamped import dividers, layout, track
from support.stock_boards import R0402, R0805, RULES, part, rectangle
from support.unplaced import constraints_of

from copperhead.board.blocks.extraction import extract_layout
from copperhead.board.blocks.notes import explain_instances
from copperhead.board.blocks.stamping import number_joined_pads, update_stamps, with_stamps
from copperhead.board.blocks.stamps import list_stamps
from copperhead.board.geometry.connectivity import find_open_connections
from copperhead.design.blocks.layout import BlockLayout
from copperhead.design.demands.model import Demands
from copperhead.kicad.pcb.items import Pose, Track
from copperhead.kicad.pcb.reader import build_board
from copperhead.kicad.pcb.writer import write_board
from copperhead.kicad.project.rules import Limits, NetClass, Rules
from copperhead.kicad.sexpr import parse
from copperhead.operations.board.settings import plan_settings
from copperhead.project.project import Project
from copperhead.project.state.board_record import BoardRecord

POUR = {"net": "R2.2", "layer": "F.Cu", "outline": rectangle(5.4, 1, 8, 3), "contact": "solid"}


def locate(board, circuit):
    return [each.locate(board) for each in list_stamps(board, circuit, constraints_of(), RULES)]


def explain(board, circuit, rules=RULES, **constraints):
    refs = {one.ref for one in board.footprints}
    return list(explain_instances(board, circuit, constraints_of(**constraints), rules, refs))


def test_the_copper_follows_each_quarter_turn():
    poses = Pose((5, 5)), Pose((20, 12), 90), Pose((35, 20), 180), Pose((10, 18), 270)
    board, circuit = dividers(*poses, laid=layout(pours=[POUR]))
    stamped = with_stamps(board, locate(board, circuit), RULES)
    assert not find_open_connections(stamped)
    assert Track((20, 11.0875), (20, 9.9125), 0.4, "F.Cu", "M2") in stamped.tracks
    assert [(zone.net, zone.priority) for zone in stamped.zones] == [(f"O{n}", n) for n in (1, 2, 3, 4)]
    assert explain(stamped, circuit) == ["Stamped the block's layout for CH1, CH2, CH3 and CH4."]
    joined = number_joined_pads(board, locate(board, circuit))
    assert joined["M1", (5.9125, 5)] == joined["M1", (9.0875, 7)] != joined["I1", (4.0875, 5)]


def test_a_track_that_meets_another_part_is_left_out_and_named():
    intruder = part("R9", R0402, (8, 5.8), "X Y")
    board, circuit = dividers(Pose((5, 5)), Pose((5, 15)), laid=layout(), others=[intruder])
    stamped = with_stamps(board, locate(board, circuit), RULES)
    assert {one.net for one in stamped.tracks} == {"M2"}
    assert "CH1 has its block's layout, but not all its copper of M1" in explain(stamped, circuit)[0]


def parts(**second):
    return {"R1": {"footprint": R0805, "at": (0, 0)}, "R2": {"footprint": R0805, "at": (5, 2), **second}}


@pytest.mark.parametrize(
    ("laid", "rules", "constraints", "reason"),
    [
        (layout(parts=parts(footprint=R0402)), RULES, {}, f"made for {R0402}, and R102 is {R0805}"),
        (layout(layers=4), RULES, {}, "it needs 4 layers, and the board has 2"),
        (layout(), Rules(Limits(min_track_width=0.5)), {}, "a track of 0.4 mm, and the rules ask for 0.5"),
        (layout(), Rules(default=NetClass(clearance=1.3)), {}, "nearer to other copper than the rules allow"),
        (
            layout(tracks=[track((1, 0), (1, 15))]),
            RULES,
            {"nets": {"M1": {"width": 1}}},
            "tracks of M1 are thinner",
        ),
        (
            layout(parts=parts(side="back")),
            RULES,
            {},
            'R102 on the back, where it may not be without "sides"',
        ),
        (layout(parts=parts(at=(1, 1)), tracks=[]), RULES, {}, "courtyards of R101 and R102 overlap"),
        (layout(tracks=[track((0, 0), (1, 1), "NONE")]), RULES, {}, "the block's net NONE"),
        (layout(parts=parts(at=(6, 2)), tracks=[]), RULES, {}, "room, edges or constraints"),
    ],
)
def test_a_layout_that_does_not_suit_the_board_is_explained(laid, rules, constraints, reason):
    (note,) = explain(*dividers(Pose((5, 5)), laid=laid), rules, **constraints)
    assert note.startswith("The block's layout was not used for CH1: ")
    assert reason in note


def test_copper_on_a_layer_beyond_its_count_is_refused():
    with pytest.raises(ValueError, match="which 2 layers lack"):
        BlockLayout.model_validate(layout(tracks=[track((0, 0), (1, 0), layer="In1.Cu")]))


def test_a_pour_goes_along_with_a_moved_instance_and_stays_otherwise():
    board, circuit = dividers(Pose((5, 5)), laid=layout(pours=[POUR]))
    before = build_board(parse(write_board(with_stamps(board, locate(board, circuit), RULES))))
    assert update_stamps(before, before, locate(before, circuit), RULES) == before
    moved = replace(before, footprints=dividers(Pose((5, 15)))[0].footprints)
    (zone,) = update_stamps(before, moved, locate(moved, circuit), RULES).zones
    assert zone.rings[0][0] == (10.4, 16)
    assert not update_stamps(before, replace(before, footprints=()), [], RULES).zones


def test_a_saved_layout_has_no_track_that_leads_to_other_parts():
    board, circuit = dividers(
        Pose((5, 5)), laid=layout(pours=[POUR]), others=[part("R9", R0805, (5, 12), "I1")]
    )
    stamped = with_stamps(board, locate(board, circuit), RULES)
    leaving = (Track((4.0875, a), (4.0875, b), 0.3, "F.Cu", "I1") for a, b in ((5, 6.5), (6.5, 12)))
    stamped = replace(stamped, tracks=(*stamped.tracks, *leaving))
    saved = extract_layout(stamped, {"R101": "R1", "R102": "R2"}, {"I1": "IN", "M1": "MID", "O1": "OUT"})
    assert [(one.net, one.width) for one in saved.tracks] == [("MID", 0.4)] * 2
    assert [(one.net, one.contact) for one in saved.pours] == [("OUT", "solid")]
    assert saved.tracks[0].start == (saved.parts["R1"].at[0] + 0.9125, saved.parts["R1"].at[1])


@pytest.mark.parametrize(("y", "clearance"), [(0.97, 0.15), (1.2, 0.25)])
def test_the_standard_rules_widen_only_if_the_layout_allows(tmp_path, y, clearance):
    board, circuit = dividers(Pose((5, 5)), laid=layout(tracks=[track((-1, y), (1, y), width=0.2)]))
    settings = plan_settings(
        Project(tmp_path), board, circuit, constraints_of(), BoardRecord(), Demands(), new=True
    )
    assert settings.rules.default.clearance == clearance
