from dataclasses import replace

import pytest

from copperhead.board.changes import list_board_changes
from copperhead.kicad.pcb.items import Board, Fill, PlacedFootprint, Pose, Text, Track, Zone

SQUARE = ((0, 0), (10, 0), (10, 10), (0, 10))
TRACK = Track((1, 1), (4, 1), 0.2, "F.Cu", "/A", uuid="1")
POUR = Zone("2", "GND", ("B.Cu",), (SQUARE,), fills=(Fill("B.Cu", SQUARE),))
HOLES = tuple(PlacedFootprint(str(x), "Hole", "H", "", Pose((x, 0))) for x in (0, 9))
BOARD = Board(footprints=HOLES, tracks=(TRACK,), zones=(POUR,))


@pytest.mark.parametrize(
    ("edit", "lines"),
    [
        ({"tracks": (Track((4, 1), (1, 1), 0.2, "F.Cu", "/Renamed"),), "footprints": HOLES[::-1]}, []),
        (
            {"tracks": (replace(TRACK, width=0.5),)},
            ["Copper of A: 1 track (3.0 mm) removed; 1 track (3.0 mm) added"],
        ),
        ({"zones": ()}, ["Copper of GND: 1 zone removed"]),
        ({"zones": (replace(POUR, fills=()),)}, ["Copper of GND: the zone on B.Cu fills 0 mm², was 100"]),
        ({"texts": (Text("B", "F.SilkS", (1, 1)),)}, ["Layer F.SilkS: 1 text added"]),
        ({"copper_layers": ("F.Cu", "In1.Cu", "In2.Cu", "B.Cu")}, ["Board: 4 copper layers, was 2"]),
        (
            {"footprints": (replace(HOLES[0], pose=Pose((3, 4), 270)), HOLES[1])},
            ["H moved 5 mm and turned 90° on the board"],
        ),
    ],
)
def test_a_board_is_compared_by_what_would_be_made(edit, lines):
    assert [*map(str, list_board_changes(BOARD, replace(BOARD, **edit)))] == lines
