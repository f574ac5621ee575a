from dataclasses import replace

from support.breadboard import stock
from support.stock_boards import R0402, R0805, board, part, zone

from copperhead.board.sync.parts import with_parts
from copperhead.kicad.pcb.items import Track
from copperhead.kicad.pcb.netlist import Component, PadConnection
from copperhead.kicad.pcb.reader import build_board
from copperhead.kicad.pcb.writer import write_board
from copperhead.kicad.sexpr import parse


def test_each_symbol_gets_one_linked_footprint_and_nothing_else_moves():
    parts = part("R1", R0805, (5, 10), "A B"), part("R2", R0805, (15, 10), "A B")
    before = board(*parts, tracks=(Track((1, 1), (5, 1), 0.2, "F.Cu", "A"),), zones=(zone("B"),))
    before = build_board(parse(write_board(before)))
    pins = {"1": PadConnection("X"), "2": PadConnection("Y")}
    wanted = {"R1": R0805, "R2": R0402, "R3": R0402}
    netlist = tuple(Component(ref, "1k", fp_id, (f"/{ref}",), pins=pins) for ref, fp_id in wanted.items())
    after, changes = with_parts(before, netlist, {R0402: stock().footprint(R0402)})
    assert (changes.added, changes.replaced, changes.removed) == (["R3"], ["R2"], [])
    assert [(one.path, one.fp_id, one.pose.at) for one in after.footprints] == [
        ("/R1", R0805, (5, 10)),
        ("/R2", R0402, (15, 10)),
        ("/R3", R0402, (0, 0)),
    ]
    assert [pad.net for pad in after.pads] == ["X", "Y"] * 3
    assert (after.tracks, after.zones) == (before.tracks, before.zones)


def test_on_a_persons_board_only_a_part_that_has_changed_is_written_again():
    first = [Component(ref, "1k", R0805, (f"/{ref}",), "Root", fields={"MPN": "A"}) for ref in ("R1", "R2")]
    made, _ = with_parts(
        build_board(parse(write_board(board()))), tuple(first), {R0805: stock().footprint(R0805)}
    )
    before = build_board(parse(write_board(made)))
    same, other = (replace(one, sheet_name="/", filters="R_*") for one in first)
    after, _ = with_parts(before, (same, replace(other, fields={"MPN": "B"})), {}, persons=True)
    assert after.footprints[0].source is before.footprints[0].source
    assert after.footprints[1].source.properties()["MPN"] == "B"
