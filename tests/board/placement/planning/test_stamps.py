import json
from dataclasses import replace

import pytest
from support.breadboard import stock
from support.stock_boards import R0805, RULES
from support.unplaced import TERMINAL, Kit, build_footprint, constraints_of, parts_of

from copperhead.board.blocks.stamps import list_stamps
from copperhead.board.blocks.twins import compare
from copperhead.board.geometry.measures import measure_box
from copperhead.board.placement.placer import place
from copperhead.design.circuit import BlockInstance
from copperhead.design.intent.schematic_parser import parse_intent
from copperhead.design.intent.validation import build_circuit
from copperhead.kicad.pcb.items import Board

LAYOUT = {
    "parts": {
        "J1": {"footprint": TERMINAL, "at": (0, 0)},
        "R1": {"footprint": R0805, "at": (0, -9), "angle": 45},
        "R2": {"footprint": R0805, "at": (4, -20)},
    }
}


def place_inputs(count, layout, **stated):
    """Their values differ, so that nothing but the instances says that they are alike."""
    kit, instances = Kit(), []
    for n in range(1, count + 1):
        refs = [kit.terminal(f"IN{n}", f"I{n}")]
        refs += [kit.fit("R", R0805, *nets, value=f"{n}k") for nets in ((f"I{n}", f"D{n}"), (f"D{n}", "GND"))]
        parts = dict(zip(("J1", "R1", "R2"), refs, strict=True))
        instances.append(BlockInstance(f"CH{n}", "input", str(n), parts, {}, {}, layout))
    circuit = build_circuit(parse_intent(json.dumps(kit.intent())), stock(), title="")
    circuit, constraints = replace(circuit, instances=tuple(instances)), constraints_of(**stated)
    board = Board(footprints=tuple(build_footprint(one, circuit) for one in circuit.parts))
    placed = place(board, frozenset(circuit.part), circuit, constraints, RULES)
    stamps = [each.locate(placed) for each in list_stamps(placed, circuit, constraints, RULES)]
    return placed, [[parts_of(placed)[ref] for ref in each.parts.values()] for each in instances], stamps


def test_instances_are_placed_alike_whatever_their_values():
    _, (one, other), _ = place_inputs(2, None)
    assert compare(one, other).places == {0, 1, 2}


def test_stamps_stand_in_order_with_their_terminals_at_the_edge():
    board, (one, other), stamps = place_inputs(2, LAYOUT)
    assert len(stamps) == 2
    assert all(stamps)
    assert one[0].pose.angle == other[0].pose.angle
    assert one[0].pose.at < other[0].pose.at
    assert min(abs(a - b) for a, b in zip(measure_box(one[0]), board.extent, strict=True)) < 1


def test_a_fixed_part_takes_its_layout_along():
    fixed = {"J1": {"at": (8, 20), "angle": 270}}
    board, ((_, _, far),), (stamp,) = place_inputs(1, LAYOUT, fixed=fixed, outline={"size": (40, 40)})
    assert stamp
    assert far.pose.at == pytest.approx((board.extent.left + 28, board.extent.top + 24))


def test_a_fixed_part_takes_nothing_off_the_board():
    fixed = {"J1": {"at": (30, 20), "angle": 270}}
    board, (parts,), (stamp,) = place_inputs(1, LAYOUT, fixed=fixed, outline={"size": (40, 40)})
    assert stamp is None
    assert all(board.extent.holds(one.pose.at) for one in parts)


def test_a_layout_gives_way_to_a_board_that_is_too_small():
    _, _, (stamp,) = place_inputs(1, LAYOUT, outline={"size": (20, 20)})
    assert stamp is None
