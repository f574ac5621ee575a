"""Each case adds to a row of terminals that was placed by hand, each with a filter behind it."""

import json
import math
from dataclasses import replace

import pytest
from support.breadboard import stock
from support.stock_boards import RULES
from support.unplaced import Kit, build_footprint, constraints_of, parts_of

from copperhead.board.placement.incremental.fitting import Fitter, without
from copperhead.board.placement.incremental.misfits import Ties, find_overlapped
from copperhead.board.placement.incremental.outlines import draw_box
from copperhead.board.placement.incremental.rearrange import rearrange
from copperhead.board.report.order import explain_broken_rows, find_strays
from copperhead.board.sync.moves import find_moves, find_outline_change
from copperhead.design.circuit import BlockInstance, Endpoint
from copperhead.design.demands.model import Barrier, Demands
from copperhead.design.facts.figure import Figure
from copperhead.design.intent.schematic_parser import parse_intent
from copperhead.design.intent.validation import build_circuit
from copperhead.geometry import Box
from copperhead.kicad.pcb.footprint_placing import move_footprint
from copperhead.kicad.pcb.items import Board, Pose

HEADER = "Connector_PinHeader_2.54mm:PinHeader_1x04_P2.54mm_Vertical"


def in_row(number, bare=False):
    x = 5 + 12 * number
    filtered = {f"R{number}": Pose((x, 14), 90), f"C{number}": Pose((x + 3, 10))}
    return {f"J{number}": Pose((x, 24.4))} | ({} if bare else filtered)


def add(numbers, width=64, spare=(4, 4), bare=False, held=(), flipped=0, mains=False, layout=None, **stated):
    """The board after, what has moved, how the outline grew, and the parts that are out of their row."""
    kit, poses = Kit(), {}
    for number in range(1, 5):
        kit.terminal(f"IN {number}", f"IN{number}")
        if not bare:
            kit.resistor(*(f"IN{number}", f"OUT{number}")[:: -1 if number == flipped else 1])
            kit.capacitor(f"OUT{number}")
        poses |= {} if number in numbers else in_row(number, bare)
    kit.fit("Connector_Generic:Conn_01x04", HEADER, *(f"{'IN' if bare else 'OUT'}{n}" for n in range(1, 5)))
    poses |= {"J5": Pose((20, 2.5), 90), kit.fit("D", "Diode_SMD:D_SOD-323", "GND", None): Pose(spare)}
    circuit = build_circuit(parse_intent(json.dumps(kit.intent())), stock(), title="kit")
    if layout:
        block = {
            "parts": {
                own: {"footprint": circuit.part[f"{own[0]}4"].footprint, "at": at}
                for own, at in layout.items()
            }
        }
        last = BlockInstance("CH4", "filter", "", {"R1": "R4", "C1": "C4"}, {}, {}, block)
        circuit = replace(circuit, instances=(last,))
    live = Barrier(frozenset(), Figure(230, 230), "mains", frozenset(Endpoint("D1", pin) for pin in "12"))
    demands = Demands(barriers=(live,) if mains else ())
    parts = (move_footprint(build_footprint(it, circuit), poses.get(it.ref, Pose())) for it in circuit.parts)
    board = Board(footprints=tuple(parts), graphics=draw_box(Box(0, 0, width, 30)))
    new, constraints = frozenset(circuit.part.keys() - poses), constraints_of(**stated)
    fitter = Fitter(Ties(board, circuit, constraints, RULES, held), circuit, constraints, RULES, demands)
    after, parked = rearrange(board, new, new, fitter, obey=False, own_outline="size" in stated)
    assert not parked and not any(find_overlapped(after, {ref}, RULES) for ref in new)
    moved, grown = find_moves(without(board, new), after), find_outline_change(board, after)
    strays = find_strays(after, new, circuit, constraints)
    return after, [move.ref for move in moved], grown and [*grown.sides], strays


def is_in_row(board, bare=False):
    return all(
        parts_of(board)[ref].pose == pose for n in range(1, 5) for ref, pose in in_row(n, bare).items()
    )


@pytest.mark.parametrize("numbers", [[4], [1], [2], [3, 4]], ids=str)
@pytest.mark.parametrize("bare", [False, True])
def test_a_new_channel_or_connector_stands_where_its_number_belongs(numbers, bare):
    after, *rest = add(numbers, bare=bare)
    assert (is_in_row(after, bare), rest) == (True, [[], None, []])


def test_a_resistor_that_is_wired_the_other_way_round_is_turned():
    assert parts_of(add([4], flipped=4)[0])["R4"].pose == Pose((53, 14), 270)


def test_a_small_part_makes_way_for_a_channel():
    after, *rest = add([4], spare=(53, 14))
    assert (is_in_row(after), rest) == (True, [["D1"], None, []])


def test_the_outline_grows_at_the_end_of_the_row():
    after, *rest = add([4], width=51, size=[70, 30])
    assert (is_in_row(after), rest) == (True, [[], ["right"], []])


@pytest.mark.parametrize(
    "obstacle",
    [{"width": 51}, {"spare": (53, 14), "held": ["D1"]}, {"keepOuts": [{"at": [50, 8], "size": [9, 9]}]}],
    ids=str,
)
def test_a_channel_with_no_room_in_its_row_goes_elsewhere_and_a_new_layout_is_advised(obstacle):
    after, moved, grown, strays = add([4], **obstacle)
    assert (moved, grown, "R4" in strays) == ([], None, True)
    assert "`copperhead draft pcb --force`" in next(explain_broken_rows(after, {"J4"}, strays))


@pytest.mark.parametrize("mains", [False, True])
def test_a_copy_is_not_put_within_the_creepage_distance_of_mains(mains):
    assert is_in_row(add([4], spare=(56, 7), held=["D1"], mains=mains)[0]) != mains


def test_a_saved_layout_goes_before_the_neighbours():
    parts = parts_of(add([4], layout={"R1": [0, 0], "C1": [7, 0]})[0])
    assert math.dist(parts["R4"].pose.at, parts["C4"].pose.at) == pytest.approx(7)


def test_a_channel_that_is_asked_to_another_edge_goes_there_without_advice():
    after, _, _, strays = add([4], edges={"J4": "left"})
    assert (parts_of(after)["J4"].pose.at[0] < 8, strays) == (True, [])
