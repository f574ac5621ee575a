import json
import math
from dataclasses import replace

import pytest
from support.breadboard import stock
from support.stock_boards import HEADER, R0805, RULES, board, part
from support.unplaced import Kit, constraints_of, parts_of

from copperhead.board.geometry.measures import measure_edge_gaps
from copperhead.board.placement.incremental.fitting import Fitter
from copperhead.board.placement.incremental.misfits import Ties, find_overlapped
from copperhead.board.placement.incremental.reseating import reseat
from copperhead.design.demands.model import Demands
from copperhead.design.intent.schematic_parser import parse_intent
from copperhead.design.intent.validation import build_circuit

JST = "Connector_JST:JST_PH_S2B-PH-K_1x02_P2.00mm_Horizontal"  # it opens downward
UPRIGHT_JST = "Connector_JST:JST_XH_B2B-XH-A_1x02_P2.50mm_Vertical"  # its pins run across
JACK = "Connector_BarrelJack:BarrelJack_Horizontal"  # it opens to the left


def swap(old, new, at, angle=0, back=False, neighbour=(35, 3)):
    """The old part, the board with the new one, and whether that has found a seat."""
    kit = Kit()
    kit.fit("Connector_Generic:Conn_01x02", new, "A", "GND")
    kit.resistor("A", "GND")
    circuit = build_circuit(parse_intent(json.dumps(kit.intent())), stock(), title="kit")
    was, now = (part("J1", each, at, "A GND", angle, back) for each in (old, new))
    before = board(was, part("R1", R0805, neighbour, "A GND"), size=(40, 30))
    swapped, stated = replace(before, footprints=(now, before.footprints[1])), constraints_of()
    fitter = Fitter(Ties(swapped, circuit, stated, RULES, ()), circuit, stated, RULES, Demands())
    after, seated = reseat(before, swapped, frozenset({"J1"}), fitter)
    return was, after, bool(seated)


@pytest.mark.parametrize("back", [False, True])
def test_an_upright_connector_keeps_its_first_pin_and_the_way_that_its_pins_run(back):
    old, after, seated = swap(HEADER, UPRIGHT_JST, (20, 15), 90, back)
    new = parts_of(after)["J1"]
    assert (seated, new.pose.back) == (True, back)
    assert [math.dist(a.at, b.at) for a, b in zip(old.pads, new.pads, strict=True)] == pytest.approx(
        [0, 0.04]
    )


@pytest.mark.parametrize("old", [JST, HEADER])
def test_a_connector_at_an_edge_opens_over_that_edge(old):
    _, after, seated = swap(old, JACK, (20, 23.5))
    new = parts_of(after)["J1"]
    assert (seated, new.pose.angle) == (True, 90)
    assert abs(measure_edge_gaps(new, after)["bottom"]) < 1
    assert abs(new.pads[0].at[0] - 20) <= 1


def test_a_connector_that_has_grown_slides_along_its_edge_to_clear_a_neighbour():
    _, after, seated = swap(JST, JACK, (20, 23.5), neighbour=(17, 19))
    assert (seated, find_overlapped(after, {"J1"}, RULES)) == (True, frozenset())
    assert 21 < parts_of(after)["J1"].pose.at[0] < 25
