"""Finds the axis of each link's pour, by the router's search with a cost for each place that is too narrow.

Needs: links, on a board whose copper stays.
Ensures: the trunks of different nets do not cross, and keep to the outer layers. Switch nodes and hot loops
choose first. A link that finds no way has no trunk, and is left to the router.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry
from shapely.ops import substring

from copperhead.board.geometry.shapes import build_ring_shape
from copperhead.board.physics.ampacity import compute_via_count
from copperhead.board.power.arches import lower_arches
from copperhead.board.power.job import PowerJob
from copperhead.board.power.links import Link
from copperhead.board.power.local_signals import list_gate_drives, list_local_signals
from copperhead.board.power.terminals import OUTER, Terminal
from copperhead.board.routing.model.capsules import FLAGS, NET, NO_NET, STOPS_OWN_VIAS, Array
from copperhead.board.routing.model.grid import RoutingGrid
from copperhead.board.routing.model.obstacles import COPPER, RoutingObstacle, collect_obstacles, to_capsules
from copperhead.board.routing.model.routing_rules import RoutingRule
from copperhead.board.routing.model.search_maps import ANY_HEADING, HARD, NEVER, Window
from copperhead.board.routing.search.astar import SearchCosts, find_path, trace_back
from copperhead.board.rules.clearance import ClearanceItem, ItemKind
from copperhead.board.zones.planes import list_plane_layers
from copperhead.board.zones.power_zones import recognise_power_zone
from copperhead.geometry import Box, Point
from copperhead.kicad.pcb.items import BACK, FRONT, Board

CORE = 0.6  # mm of a trunk that no other net's may take

_PROBE = 0.25  # mm: the narrowest neck, as at a fine pin
_ARRAY = 1.6  # mm of room that a change of layer needs for its vias
_LEAST_MARGIN = 3.0  # mm of window around a short, thin link
_ROOM_STEP = 0.1  # mm per step of the map of room
_GRID_TRACK = 1.3  # mm; the grid takes a pitch of about 0.25 mm for tracks so wide


@dataclass(frozen=True)
class Trunk:
    link: Link
    runs: tuple[tuple[str, tuple[Point, ...]], ...]  # a layer and its corners; none where a plane serves

    @property
    def vias(self) -> list[Point]:
        return [points[0] for _, points in self.runs[1:]]


def route_trunks(
    board: Board, links: Sequence[Link], taken: Mapping[tuple[str, str], BaseGeometry], job: PowerJob
) -> list[Trunk]:
    """Routes the links. `taken` has the pours that stay, by net and layer."""
    heaviest = {link.net: link.amps for link in sorted(links, key=lambda link: link.amps)}
    planes = {net: list_plane_layers(board, net) for net in heaviest}

    def rank(link: Link) -> tuple[object, ...]:
        is_return = bool(planes[link.net])
        return (
            not link.is_switched,
            not link.in_loop,
            not link.amps,
            link.in_loop and not is_return and any(end.is_reservoir for end in link.ends),
            is_return,
            -heaviest[link.net],
            link.span,
        )

    search, trunks = _Search(board, links, taken, job), []
    for link in sorted(links, key=rank):
        has_inner_plane = not set(planes[link.net]) <= set(OUTER)
        if has_inner_plane and not link.in_loop and link.amps < job.weights.plane_amps:
            trunks.append(Trunk(link, ()))
        elif trunk := search.route(link, is_return=not set(planes[link.net]).isdisjoint(OUTER)):
            trunks.append(trunk)
    return trunks


class _Search:
    def __init__(
        self,
        board: Board,
        links: Sequence[Link],
        taken: Mapping[tuple[str, str], BaseGeometry],
        job: PowerJob,
    ) -> None:
        self._job, self._weights, self._taken = job, job.weights, taken
        self._numbers = {net: number for number, net in enumerate(sorted({link.net for link in links}))}
        self._fixed = to_capsules(
            collect_obstacles(replace(board, copper_layers=OUTER), job.rules, self._numbers)
        )
        self._fixed = np.vstack([self._fixed, to_capsules(self._list_pours(board))])
        ends = {end: link.width for link in sorted(links, key=lambda link: link.width) for end in link.ends}
        box = Box.around(end.centre for end in ends).grown(self._weights.margin)
        if board.extent:
            box = Box(*shapely.box(*box).intersection(shapely.box(*board.extent.grown(1))).bounds)
        coarse = replace(self._build_rule(links[0].net), width=_GRID_TRACK)
        self._grid = RoutingGrid(box, 2, [end.centre for end in ends], [coarse], job.routing_weights)
        # Other nets' trunks, and the room that they and the heavy pads would like.
        self._cores, self._wished = self._fixed[:0], self._fixed[:0]
        planed = {net for net in self._numbers if list_plane_layers(board, net)}
        for end, width in ends.items():
            # The pad of a plane has vias.
            for layer in OUTER if end.net in planed else end.layers:
                wish = self._to_capsules(end.net, layer, [end.centre] * 2, end.breadth + min(width, 2.0))
                self._wished = np.vstack([self._wished, wish])
        self._signals = self._fixed[:0]
        for layer, line in list_local_signals(board, self._numbers, self._weights.local_signal):
            ends_of = [(x, y) for x, y in line.coords]
            self._signals = np.vstack([self._signals, self._to_capsules("", layer, ends_of, _PROBE)])
        # A supply that crossed these would be cut by them. A hot loop has no choice.
        drives, width = list(list_gate_drives(board, job)), self._weights.drive_lane
        # A lane is thin at its lead, so that the pins beside it can be reached.
        broad = [(substring(line, width, line.length), width) for line in drives if line.length > width]
        lanes = (
            self._to_capsules("", on, [(x, y) for x, y in line.coords], across)
            for line, across in (*((line, _PROBE) for line in drives), *broad)
            for on in OUTER
        )
        self._drives = np.vstack([self._fixed[:0], *lanes])
        surface = [pad.copper_layers for pad in board.pads if pad.type == "smd"]
        self._near_side = BACK if surface.count((BACK,)) > surface.count((FRONT,)) else FRONT

    def route(self, link: Link, is_return: bool) -> Trunk | None:
        grid, rule = self._grid, self._build_rule(link.net)
        margin = min(self._weights.margin, _LEAST_MARGIN + link.span / 2 + 2 * link.width)
        window = grid.to_window(Box.around(end.centre for end in link.ends).grown(margin))
        self._map_room(link, rule, window)
        maps, costs = grid.get_maps(rule), self._build_costs(link, is_return)
        sources, targets = (self._list_entries(end) for end in link.ends)
        goal = grid.to_window(Box(*link.ends[1].shape.bounds))
        most_work = grid.weights.search_work
        reached, _ = find_path(maps, costs, sources, targets, window, goal, np.zeros(2), most_work)
        corners = trace_back(maps, int(targets[reached, 0])) if reached >= 0 else []
        grid.wipe(grid.everything)
        places = [grid.locate(node) for node, _ in corners]
        runs = tuple(
            (OUTER[layer], self._lower([at for _, at in run], layer, link))
            for layer, run in groupby(places, lambda each: each[0])
        )
        # A spur is not worth a cut in the ground, unless it takes surges.
        if not runs or (len(runs) > 1 and not (link.amps or link.in_loop or link.is_surge)):
            return None
        for layer, points in runs:
            self._cores = np.vstack([self._cores, self._to_capsules(link.net, layer, points, CORE)])
            self._wished = np.vstack([self._wished, self._to_capsules(link.net, layer, points, link.width)])
        return Trunk(link, runs)

    def _lower(self, corners: list[Point], layer: int, link: Link) -> tuple[Point, ...]:
        def has_room(points: Array) -> bool:
            room = self._grid.pour.ravel()[self._grid.to_nodes(layer, points)]
            return bool(room.min() * _ROOM_STEP >= link.width)

        return lower_arches(corners, self._grid.pitch, has_room)

    def _list_pours(self, board: Board) -> Iterator[RoutingObstacle]:
        """The fills of the power zones that stay."""
        for zone in board.zones:
            if (known := recognise_power_zone(zone)) and known.purpose != "return":
                item, net = ClearanceItem(ItemKind.ZONE, zone.net), self._numbers.get(zone.net, NO_NET)
                for layer, ring in zone.fills:
                    shape = build_ring_shape(ring).simplify(_ROOM_STEP / 2)
                    yield RoutingObstacle(shape, item, 0.0, zone.clearance, net, OUTER.index(layer))

    def _build_rule(self, net: str) -> RoutingRule:
        gap = self._job.get_clearance(net)
        return RoutingRule(net, _PROBE, _PROBE, _PROBE, gap, _ARRAY, _ARRAY / 2, gap, 0.0)

    def _to_capsules(self, net: str, layer: str, points: Iterable[Point], width: float) -> Array:
        figures = (
            width / 2,
            self._job.get_clearance(net),
            self._numbers.get(net, NO_NET),
            OUTER.index(layer),
            COPPER,
            0,
        )
        rows = [(*a, *b, *figures) for a, b in pairwise(points)]
        return np.array(rows, float).reshape(-1, self._fixed.shape[1])

    def _map_room(self, link: Link, rule: RoutingRule, window: Window) -> None:
        """Paints what is in the net's way, and notes in the grid's map of pours how wide each place is."""
        grid, number = self._grid, self._numbers[link.net]
        grid.admit(rule)
        maps, part = grid.get_maps(rule), np.s_[:, window[1] : window[3] + 1, window[0] : window[2] + 1]
        steps = maps.wide.reshape(*grid.shape, 4)
        maps.wide[:], maps.vias[:] = 0, 0
        hard = np.vstack([self._fixed, self._cores])
        is_own = hard[:, NET] == number
        grid.paint(hard[~is_own], HARD, rule.probes)
        grid.paint(hard[is_own & (hard[:, FLAGS].astype(int) & STOPS_OWN_VIAS > 0)], HARD, [rule.via])
        legal = steps[part].copy()
        grid.paint(self._signals, 1, [rule.wide])
        if not link.in_loop:
            grid.paint(self._drives, 1, [rule.wide])
        blocked = _find_enclosed(steps[part])
        grid.paint(self._wished[self._wished[:, NET] != number], 1, [rule.wide])
        for (net, layer), area in self._taken.items():
            if net != link.net:
                rows, columns, inside = grid.find_covered(area)
                steps[OUTER.index(layer), rows, columns][inside] = 1
        crowded = _find_enclosed(steps[part])
        steps[part] = legal
        # A fine pin need not lie on the grid, and the pour will find its way out.
        for end in link.ends:
            rows, columns, inside = grid.find_covered(end.shape.buffer(0.8 * grid.pitch))
            for layer in end.layers:
                steps[OUTER.index(layer), rows, columns][inside] = 0
        free, spare = (np.array([*map(self._measure_room, masks)]) for masks in (blocked, crowded))
        grid.pour[part] = np.minimum(np.maximum(spare, self._weights.crowded * free) / _ROOM_STEP, 255)

    def _measure_room(self, blocked: Array) -> Array:
        from scipy.ndimage import distance_transform_edt  # slow to load, and most boards have no trunk

        if not blocked.any():
            return np.full(blocked.shape, 255 * _ROOM_STEP)
        return np.asarray(2 * self._grid.pitch * distance_transform_edt(~blocked))

    def _build_costs(self, link: Link, is_return: bool) -> SearchCosts:
        weights = self._weights
        room = np.maximum(np.arange(256) * _ROOM_STEP, max(_PROBE, link.width / 8))
        narrowing = weights.narrowing * np.maximum((link.width / room) ** 2 - 1, 0)
        prefers_far = is_return and not link.in_loop
        shunned = [(layer == self._near_side) == prefers_far for layer in OUTER]
        via = weights.via + weights.via_each * compute_via_count(
            link.amps, self._job.rules.class_of(link.net).via_drill
        )
        if link.in_loop or link.is_switched:
            via += weights.loop_via
        elif is_return:
            via = weights.via / 2  # its pads have vias anyway
        # Between two leads, a side could take the other layer with no via, and would leave its loop.
        far_side = weights.loop_far_side if link.in_loop else weights.far_side
        bend = 1 + link.width / 2
        return SearchCosts(
            step=1 + far_side * np.array(shunned)[:, None] + weights.diagonal * (np.arange(8) % 2),
            pour=narrowing,
            bend=bend * np.array([0.0, 1.0, 1.5, 9.0, 9.0, 9.0, 1.5, 1.0]),
            via=float(via),
            neck=float(NEVER),
            present_cost=float(NEVER),
            history_weight=0.0,
            heuristic_weight=1.0,
            patience=self._grid.weights.search_work,
            speedup=1.0,
            necks_in_conflict=False,
        )

    def _list_entries(self, end: Terminal) -> Array:
        """The nodes in a terminal, as the search takes them. Those near its middle cost least."""
        grid = self._grid
        rows, columns, inside = grid.find_covered(end.shape)
        points = grid.to_points(np.argwhere(inside)[:, ::-1] + (columns.start, rows.start))
        points = points if len(points) else np.array([end.pads[0].at])
        costs = 2 * np.hypot(*(points - end.centre).T)
        tables = [
            np.column_stack(
                [grid.to_nodes(OUTER.index(layer), points), costs, np.full(len(points), ANY_HEADING)]
            )
            for layer in end.layers
        ]
        return np.vstack(tables)


def _find_enclosed(steps: Array) -> Array:
    """The nodes from which no step is free."""
    return np.asarray((steps[..., 0] > 0) & (steps[..., 1] > 0) & (steps[..., 2] > 0) & (steps[..., 3] > 0))
