import json
import shutil
from dataclasses import replace

import pytest
from support.dxf_files import draw_plate, write_dxf
from support.projects import drafted, part, resistors, run, run_json, snapshot
from support.stock_boards import HEADER, HOLE

from copperhead.board.geometry.connectivity import find_open_connections
from copperhead.board.sync.moves import find_moves
from copperhead.errors import CopperheadError
from copperhead.gates.board.layout import judge_layout
from copperhead.kicad.pcb.footprint_placing import move_footprint
from copperhead.kicad.pcb.reader import read_board
from copperhead.kicad.pcb.writer import write_board
from copperhead.operations.board.draft import draft_pcb
from copperhead.operations.board.plan import Planner
from copperhead.operations.schematic.draft import draft_schematic
from copperhead.project.project import Project

STATED = {"outline": {"dxf": "case.dxf"}, "edges": {"J1": "left"}}


def circuit():
    intent = resistors()
    intent["parts"] += [
        part("J1", "Connector_Generic:Conn_01x02", "Supply", HEADER),
        part("H1", "Mechanical:MountingHole", "M3", HOLE),
    ]
    intent["nets"][0]["pins"].append("J1.1")
    intent["nets"][1].update(name="GND", pins=["R1.2", "R2.2", "J1.2"])
    return intent


def draw_case(project, width=24):
    def draw(space):
        draw_plate(space, width, 20)
        space.add_circle((104, 216), 1.6)
        space.add_circle((104, 203), 1.6)

    write_dxf(project.root / "case.dxf", draw)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = drafted(tmp_path_factory.mktemp("original"), circuit())
    draw_case(project)
    assert draft_pcb(project, constraints_text=json.dumps(STATED)).ok
    return project


@pytest.fixture
def project(original, tmp_path):
    return Project(shutil.copytree(original.root, tmp_path / "project"))


def plan(project, **stated):
    return Planner(project, json.dumps(STATED | stated), lambda line: None).plan(read_board(project.board))


def test_a_drawing_gives_the_outline_a_hole_its_place_and_a_spare_hole_is_cut(original):
    board, text = read_board(original.board), original.board.read_text()
    (hole,) = (each.pose.at for each in board.footprints if each.ref == "H1")
    assert (hole[0] - board.extent.left, hole[1] - board.extent.top) == pytest.approx((4, 4))
    assert [text.count(f"(gr_{shape}") for shape in ("line", "arc", "circle")] == [4, 1, 1]
    with pytest.raises(CopperheadError, match=r"outline.dxf: ../case.dxf lies outside the project"):
        plan(original, outline={"dxf": "../case.dxf"})


def test_the_answer_says_what_a_changed_edge_has_moved(project):
    project.layout_intent.write_text(json.dumps(STATED | {"edges": {"J1": "right"}}))
    status, answer = run_json(project, "draft", "pcb")
    (move,) = answer["moved"]
    assert (status, move["ref"], answer["outlineChange"], len(answer["backups"])) == (0, "J1", None, 1)
    assert move["distance"] > 15


@pytest.mark.parametrize("stated", [{"layers": 4}, {"rules": "coarse"}], ids=str)
def test_other_layers_or_rules_keep_the_placement(original, stated):
    before, after = read_board(original.board), plan(original, **stated)
    assert (find_moves(before, after.board), find_open_connections(after.board)) == ([], [])
    filled = {fill.layer for zone in after.board.zones for fill in zone.fills}
    assert len(filled) == len(after.board.copper_layers) == stated.get("layers", 2)
    assert min(via.drill for via in after.board.vias) >= after.job.rules.limits.min_through_hole_diameter


def test_on_an_edited_board_only_what_the_engine_placed_moves(project):
    board = read_board(project.board)
    nudged = (
        move_footprint(each, each.pose._replace(at=(each.pose.at[0] + 0.1, each.pose.at[1])))
        if each.ref == "J1"
        else each
        for each in board.footprints
    )
    project.board.write_text(write_board(replace(board, footprints=tuple(nudged))))
    after = plan(project, edges={"J1": "right"}, faces={"R1": "back"})
    assert [move.ref for move in find_moves(read_board(project.board), after.board)] == ["R1"]
    assert after.notes[0].startswith("Not moved: J1 (placed by hand).")


def test_a_dry_run_tells_what_a_sync_then_does_and_a_draft_finishes_it(project):
    intent = circuit()
    intent["parts"].append(intent["parts"][0] | {"ref": "R3"})
    intent["parts"][1]["value"] = "47k"
    intent["nets"][0]["pins"].append("R3.1")
    intent["nets"][1]["pins"].append("R3.2")
    project.intent.write_text(json.dumps(intent))
    draft_schematic(project)
    before, files = read_board(project.board), snapshot(project.root)
    _, told = run_json(project, "draft", "pcb", "--sync-only", "--dry-run")
    assert (snapshot(project.root), told["written"], told["dryRun"]) == (files, [], True)
    assert (told["changes"]["added"], told["differences"]["values"]["R2"]["to"]) == (["R3"], "47k")

    status, done = run_json(project, "draft", "pcb", "--sync-only")
    assert done | {"written": [], "wouldWrite": done["written"], "dryRun": True} == told
    after = read_board(project.board)
    assert (after.zones, set(after.tracks) - set(before.tracks)) == (before.zones, set())
    assert status == 1
    assert any("R3.1" in link["ends"] for link in done["open"])
    assert draft_pcb(project).ok


def test_a_part_is_parked_until_a_changed_drawing_has_room_for_it(project):
    intent = circuit()
    intent["parts"].append(part("R3", "Device:R", "1", "Resistor_THT:R_Axial_Power_L25.0mm_W9.0mm_P27.94mm"))
    intent["nets"][0]["pins"].append("R3.1")
    intent["nets"][1]["pins"].append("R3.2")
    project.intent.write_text(json.dumps(intent))
    draft_schematic(project)
    result = run(project, "draft", "pcb")
    assert result.exit_code == 1
    assert 'R3 found no room, and is parked beside the board. Allow a larger "outline"' in result.output
    assert "Every other connection is routed." in result.output
    files = snapshot(project.root)
    assert (draft_pcb(project).parked, snapshot(project.root)) == (("R3",), files)

    draw_case(project, 60)
    assert [found.kind for found in judge_layout(project).errors] == ["parked", "outline"]
    report = draft_pcb(project)
    assert (report.ok, report.unparked, report.moves) == (True, ("R3",), ())
    assert "The outline went from 24 x 20 to 60 x 20 mm: right side 36 mm out." in report.as_text()
    assert judge_layout(project).ok
