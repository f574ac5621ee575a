"""Lets the router reach copper that is drawn with a net, which KiCad wants connected like a pad."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from shapely.ops import polylabel

from copperhead.board.geometry.connectivity import find_stranded_copper, list_conductors, list_fill_conductors
from copperhead.board.geometry.shapes import list_polygons
from copperhead.kicad.pcb.items import Board, BoardPad, Graphic, PlacedFootprint, Pose

_PRECISION = 0.01  # mm


def list_landings(board: Board) -> list[BoardPad]:
    """Lists a pad within each drawing that is apart from the pads of its net. Joined drawings share one."""
    nets = {item.net for item in board.graphics if item.net and item.layer in board.copper_layers}
    if not nets:
        return []
    copper = [one for one in (*list_fill_conductors(board), *list_conductors(board)) if one.net in nets]
    wanted = {one.net for one in copper if isinstance(one.item, BoardPad)}
    landings: list[BoardPad] = []
    for group in find_stranded_copper(copper):
        drawn = (one for one in group if isinstance(one.item, Graphic) and one.net in wanted)
        pieces = [(one, piece) for one in drawn for piece in list_polygons(one.shape)]
        for one, piece in pieces[:1]:
            spot = polylabel(piece, _PRECISION)
            at, width = (round(spot.x, 4), round(spot.y, 4)), round(piece.boundary.distance(spot), 4)
            name = str(len(landings) + 1)
            landings.append(BoardPad(name, name, "smd", "circle", at, 0, (width, width), one.layers, one.net))
    return landings


def route_to_drawings(board: Board, route: Callable[[Board], Board]) -> Board:
    """Routes the board with the landings on it, and takes them off again."""
    if not (landings := list_landings(board)):
        return route(board)
    holders = (PlacedFootprint("", "", "", "", Pose(pad.at), (pad,)) for pad in landings)
    routed = route(replace(board, footprints=(*board.footprints, *holders)))
    return replace(routed, footprints=routed.footprints[: len(board.footprints)])
