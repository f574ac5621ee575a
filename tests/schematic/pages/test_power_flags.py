from copperhead.schematic.figures.figure import Block, BlockKind, Figure
from copperhead.schematic.figures.marks import FLAG, draw_lone_flag
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.pages.power_flags import seat_flags
from copperhead.schematic.weights import DEFAULT_WEIGHTS

RAIL = DrawnNet("+5V", "+5V", True, True, False, False, False, 1, frozenset("G"), frozenset(), "G")
LONE = Block(draw_lone_flag(RAIL), BlockKind.FLAG)


def line(*boxes):
    return Block(Figure(boxes=list(boxes)).wire(RAIL.name, (0, 0), (40, 0)), "line")


def test_a_flag_stands_on_its_rail_clear_of_what_is_there():
    (seated,) = seat_flags([line((0, -8, 15, -1), (0, 1, 40, 8)), LONE], [RAIL], DEFAULT_WEIGHTS)
    ((x, y),) = (mark.at for mark in seated.figure.marks if mark.glyph == FLAG)
    assert 15 < x < 30 and y == -1
    assert (RAIL.name, (x, 0), (x, y)) in seated.figure.wires


def test_a_flag_with_no_room_stays_apart():
    blocks = [line((-20, -8, 60, -1), (-20, 1, 60, 8)), LONE]
    assert seat_flags(blocks, [RAIL], DEFAULT_WEIGHTS) == blocks


def test_twins_get_no_flag():
    blocks = [line(), line(), LONE]
    assert seat_flags(blocks, [RAIL], DEFAULT_WEIGHTS) == blocks
