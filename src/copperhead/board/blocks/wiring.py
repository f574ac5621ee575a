"""Carries tracks and vias to another place, and finds those that may not lie there."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import shapely

from copperhead.board.geometry.connectivity import find_islands
from copperhead.board.geometry.shapes import build_track_line
from copperhead.board.routing.clearance_check import find_violating_paths
from copperhead.board.routing.model.capsules import STOPS_OWN_VIAS
from copperhead.board.routing.model.obstacles import HOLE, collect_obstacles
from copperhead.board.routing.model.paths import LayerRun, RoutedPath, RouteTerminal
from copperhead.board.routing.model.routing_rules import RoutingRule, build_routing_rule
from copperhead.board.rules.subjects import with_survey
from copperhead.kicad.pcb.footprint_placing import Move
from copperhead.kicad.pcb.items import Board, Track, Via
from copperhead.kicad.project.rules import Rules

Wire = Track | Via


def move_wire(wire: Wire, move: Move, net: str) -> Wire:
    """Copies a track or a via to another place and net."""
    if isinstance(wire, Via):
        return Via(move.point(wire.at), wire.diameter, wire.drill, net)
    mid = move.point(wire.mid) if wire.mid else None
    return Track(move.point(wire.start), move.point(wire.end), wire.width, wire.layer, net, mid)


def list_wires(board: Board) -> list[Wire]:
    """Lists the tracks, then the vias."""
    return [*board.tracks, *board.vias]


def with_wires(board: Board, wires: Collection[Wire]) -> Board:
    """Adds tracks and vias."""
    tracks = (wire for wire in wires if isinstance(wire, Track))
    vias = (wire for wire in wires if isinstance(wire, Via))
    return replace(board, tracks=(*board.tracks, *tracks), vias=(*board.vias, *vias))


def keep_legal(board: Board, wires: Sequence[Wire], rules: Rules, barred: Iterable[Wire] = ()) -> list[Wire]:
    """Keeps those that may be added. One that may not, or is `barred`, takes along all that it touches."""
    bad = {*barred, *find_illegal(board, wires, rules)}
    alone = find_islands(with_wires(Board(board.copper_layers), wires))
    pieces = [{*island.tracks, *island.vias} for islands in alone.values() for island in islands]
    gone = {wire for piece in pieces if not bad.isdisjoint(piece) for wire in piece}
    return [wire for wire in wires if wire not in gone]


def find_illegal(board: Board, wires: Sequence[Wire], rules: Rules) -> list[Wire]:
    """Finds those that the router's last check would refuse, but allows a via in a pad of its net."""
    if not wires:
        return []
    rules = with_survey(rules, board)
    numbers = {net: number for number, net in enumerate(sorted({wire.net for wire in wires}))}
    net_rules = {net: build_routing_rule(net, rules) for net in numbers}
    fixed = [
        one._replace(flags=one.flags & ~STOPS_OWN_VIAS) if one.flags != HOLE else one
        for one in collect_obstacles(board, rules, numbers)
    ]
    paths = [_as_path(at, wire, board, numbers, net_rules[wire.net]) for at, wire in enumerate(wires, 1)]
    return [wires[at - 1] for at in sorted(find_violating_paths(paths, fixed, rules, board.copper_layers))]


def _as_path(
    number: int, wire: Wire, board: Board, numbers: Mapping[str, int], rule: RoutingRule
) -> RoutedPath:
    runs: tuple[LayerRun, ...]
    if isinstance(wire, Via):
        rule = replace(rule, via_diameter=wire.diameter, via_drill=wire.drill)
        runs = LayerRun(0, (wire.at,), ()), LayerRun(1, (wire.at,), ())
    else:
        points = tuple((x, y) for x, y in build_track_line(wire).coords)
        runs = (LayerRun(board.copper_layers.index(wire.layer), points, (wire.width,) * (len(points) - 1)),)
    nowhere = RouteTerminal(shapely.Point(), ())
    return RoutedPath(number, numbers[wire.net], rule, runs, (nowhere, nowhere))
