"""Routes the links within one instance of a block, and copies them to its twins.

Needs: placed parts, with the planes and the pours.
Ensures: nothing that is added breaks a rule. What could not be copied is left to the router.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence, Set

import shapely

from copperhead.board.blocks.twins import Twins, find_alike, iter_outermost, list_twins, map_nets
from copperhead.board.blocks.wiring import Wire, keep_legal, list_wires, move_wire, with_wires
from copperhead.board.geometry.ball_grids import find_ball_grid
from copperhead.board.geometry.measures import measure_box
from copperhead.board.geometry.shapes import build_area, build_track_line
from copperhead.board.routing.model.corridors import Corridor
from copperhead.board.zones.planes import is_plane
from copperhead.design.circuit import Circuit
from copperhead.geometry import merge_boxes
from copperhead.kicad.pcb.items import Board, PlacedFootprint, Track
from copperhead.kicad.project.rules import Rules

# Joins the pads of these parts to each other, and keeps out of the corridors.
Router = Callable[[Board, Sequence[PlacedFootprint], Sequence[Corridor]], Board]

_MARGIN = 0.8  # mm round an instance's parts, within which its tracks should stay
_BEYOND = 5.0  # mm: the width of the corridor that keeps them there


def with_shared_routing(
    board: Board, circuit: Circuit, rules: Rules, stamped: Set[str], special: Set[str], route: Router
) -> Board:
    """Leaves alone the `stamped` parts, and the `special` nets, which have routers of their own."""
    parts, taken = {part.ref: part for part in board.footprints}, {*stamped}
    for twins in iter_outermost(list_twins(circuit, parts), taken):
        board, shared = _share(board, twins, rules, special, route)
        taken |= shared
    return board


def _share(
    board: Board, twins: Twins, rules: Rules, special: Set[str], route: Router
) -> tuple[Board, set[str]]:
    parts = {part.ref: part for part in board.footprints}
    lead, found = find_alike(twins, parts)
    alike = {path: each for path, each in found.items() if 2 * len(each.places) > len(twins[lead])}
    places = sorted(frozenset.intersection(*(each.places for each in alike.values())))
    own = {path: [parts[twins[path][place]] for place in places] for path in alike}
    if len(alike) < 2 or len(places) < 2 or any(map(find_ball_grid, own[lead])):  # balls are fanned out first
        return board, set()
    fellows = {path: map_nets(own[lead], own[path]) for path in alike}
    routed = route(board, own[lead], [*_fence(own[lead], board)])
    there = {*list_wires(board)}
    wires = [wire for wire in list_wires(routed) if wire not in there and wire.net not in special]
    routed = with_wires(board, wires)
    copies = {
        move_wire(wire, alike[path].move, net): wire
        for path in alike
        for wire in (wires if path != lead else ())
        if (net := fellows[path].get(wire.net)) and net not in special
    }
    cutting = _find_cutting(board, [*wires, *copies])
    barred = [copy for copy, wire in copies.items() if copy in cutting and wire not in cutting]
    shared = {part.ref for each in own.values() for part in each}
    return with_wires(routed, keep_legal(routed, [*copies], rules, barred)), shared


def _fence(parts: Sequence[PlacedFootprint], board: Board) -> Iterator[Corridor]:
    """A track that strays would meet its own copy, or what only another instance has beside it."""
    inside = merge_boxes([*map(measure_box, parts)]).grown(_MARGIN)
    ring = shapely.box(*inside.grown(_BEYOND)).difference(shapely.box(*inside))
    middle = inside.centre[0]
    for half in (inside.left - _BEYOND, middle), (middle, inside.right + _BEYOND):  # a corridor has no hole
        area = ring.intersection(shapely.box(half[0], ring.bounds[1], half[1], ring.bounds[3]))
        yield from (Corridor(area, layer, frozenset()) for layer in board.copper_layers)


def _find_cutting(board: Board, wires: Sequence[Wire]) -> set[Wire]:
    """Those that run through a local pour of another net."""
    pours = [(z, build_area(z.rings)) for z in board.zones if z.forbids is None and not is_plane(z, board)]
    return {
        wire
        for wire in wires
        for zone, area in pours
        if zone.net != wire.net and (not isinstance(wire, Track) or wire.layer in zone.layers)
        if area.intersects(build_track_line(wire) if isinstance(wire, Track) else shapely.Point(wire.at))
    }
