"""Sockets and levers at a curved edge."""

from dataclasses import replace

import pytest
from support.unplaced import USB_C, Kit, parts_of

from copperhead.board.geometry.shapes import build_outline_shape, build_pad_shape
from copperhead.board.placement.flush import find_set_back_sockets
from copperhead.kicad.pcb.footprint_placing import move_footprint

MOUTH = 3.65  # mm from the socket's origin


def place_socket(**constraints):
    kit = Kit()
    kit.fit("Connector:USB_C_Receptacle_USB2.0_16P", USB_C, pins={"VBUS": "+5V", "GND": "GND"})
    kit.capacitor("+5V")
    return kit.placed(outline={"diameter": 40}, **constraints)


@pytest.mark.parametrize(("edge", "face"), [("bottom", "front"), ("left", "front"), ("right", "back")])
def test_a_socket_on_a_disc_opens_at_the_edge(edge, face):
    board = place_socket(edges={"J1": edge}, faces={"J1": face})
    outline, (x, y) = build_outline_shape(board), parts_of(board)["J1"].pose.at
    left, _, right, bottom = outline.bounds
    assert 0 <= {"left": x - left, "right": right - x, "bottom": bottom - y}[edge] - MOUTH < 0.35
    assert all(outline.buffer(-0.29).contains(build_pad_shape(pad)) for pad in board.pads)
    assert not list(find_set_back_sockets(board))


def test_a_socket_that_is_set_back_gets_a_warning_unless_it_is_at_no_edge():
    board = place_socket(edges={"J1": "bottom"})
    socket, bottom = parts_of(board)["J1"], build_outline_shape(board).bounds[3]

    def warn(by):
        moved = move_footprint(socket, socket.pose._replace(at=(socket.pose.at[0], bottom - MOUTH - by)))
        return [each.detail[:20] for each in find_set_back_sockets(replace(board, footprints=(moved,)))]

    assert (warn(0.3), warn(1), warn(10)) == ([], ["J1 opens 1.0 mm behi"], [])
