from dataclasses import replace
from pathlib import Path

import pytest
from support.breadboard import stock
from support.stock_boards import SOIC, board

from copperhead.board.sync.geometry import has_geometry_of
from copperhead.board.sync.parts import with_parts
from copperhead.kicad.pcb.footprint_extracting import extract_footprint
from copperhead.kicad.pcb.footprint_placing import move_footprint
from copperhead.kicad.pcb.items import Pose
from copperhead.kicad.pcb.netlist import Component, PadConnection
from copperhead.kicad.pcb.reader import build_board
from copperhead.kicad.pcb.writer import write_board
from copperhead.kicad.sexpr import parse
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.project import Project

GONE = "gone:SO8"
FIRST = Component("U1", "A", GONE, ("/1",), fields={"MPN": "A-1"}, dnp=True, pins={"1": PadConnection("N")})


def saved(items):
    return build_board(parse(write_board(items)))


def with_first(pose):
    made, _ = with_parts(saved(board()), (FIRST,), {GONE: stock().footprint(SOIC)})
    return saved(replace(made, footprints=(move_footprint(made.footprints[0], pose),)))


@pytest.mark.parametrize("pose", [Pose((9, 9), 90), Pose((9, 9), 45, True)])
def test_a_new_part_gets_the_shape_of_one_on_the_board_and_nothing_else_of_it(pose):
    before = with_first(pose)
    library = {GONE: extract_footprint(before, GONE, Path("board"))}
    after = saved(with_parts(before, (FIRST, Component("U2", "B", GONE, ("/2",))), library)[0])
    first, new = after.footprints
    assert has_geometry_of(new, stock().footprint(SOIC), after)
    assert (new.ref, new.pose, new.attributes, new.path) == ("U2", Pose(), {"smd"}, "/2")
    assert ({pad.net for pad in new.pads}, "MPN" in new.source.properties()) == ({""}, False)
    assert {pad.uuid for pad in new.pads}.isdisjoint(pad.uuid for pad in first.pads)


def test_a_projects_libraries_fall_back_on_its_board(tmp_path):
    project = Project(tmp_path)
    assert ProjectLibraries(project).footprint(GONE) is None
    project.board.write_text(write_board(with_first(Pose())))
    libraries = ProjectLibraries(project)
    assert (len(libraries.footprint(GONE).pad_numbers), libraries.footprint_origin(GONE)) == (8, None)
