"""Finds the best shape and place for one more element, with the wires that join it to what is there.

Every position of every shape is priced at once from arrays. Only the cheapest few are really wired.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from copperhead.geometry import DOWN, LEFT, RIGHT, UP, reverse_direction
from copperhead.schematic.figures.cells import (
    Cell,
    Rect,
    enclose,
    inflate,
    measure,
    overlaps,
    plus,
    span,
)
from copperhead.schematic.figures.figure import Figure, Wire
from copperhead.schematic.figures.occupancy import (
    BOX,
    BY_BOX,
    BY_HORIZONTAL,
    BY_VERTICAL,
    FENCE,
    HORIZONTAL,
    NEAR_BOX,
    VERTICAL,
    Costs,
    Lane,
    build_cost_table,
    rasterise,
)
from copperhead.schematic.figures.shape import Port, Shape
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.place_route.routing import BLOCKED, CostField, doubles_back, find_corners
from copperhead.schematic.place_route.state import LayoutState, WireIsland, find_main_line, measure_extent
from copperhead.schematic.weights import SchematicWeights

Numbers = NDArray[np.signedinteger[Any]]
CostFunction = Callable[
    [Shape, Numbers, Numbers], Numbers
]  # a shape and places for it -> what each costs besides

_LANE_AHEAD = 12
_WIRES = HORIZONTAL | VERTICAL


@lru_cache(maxsize=4)
def _build_planes(weights: SchematicWeights) -> tuple[Costs, ...]:
    """What a cell costs the new shape's boxes, lines and fences, and the lane before an open port."""
    by_wire = BY_HORIZONTAL | BY_VERTICAL
    prices = (
        {BY_BOX | FENCE | _WIRES: BLOCKED, NEAR_BOX: weights.box_by_box, by_wire: weights.box_by_wire},
        {BOX | FENCE | _WIRES: BLOCKED, BY_BOX: weights.stub_by_box},
        {BOX | _WIRES: BLOCKED},
        {BOX | FENCE | _WIRES: weights.blocked_exit, BY_BOX: weights.exit_by_box},
    )
    return tuple(map(build_cost_table, prices))


@dataclass(frozen=True)
class PlacementRequest:
    shapes: list[Shape]
    joins: dict[DrawnNet, list[WireIsland]]  # what is there already of the element's nets
    opens: frozenset[DrawnNet]  # nets on which more will follow
    lanes: list[Lane]
    extra_cost: CostFunction
    max_wire: dict[DrawnNet, int]  # the dearest wire that is still better than a label
    branch_penalty: int  # what it costs to branch from anywhere but a net's main line
    room: int = 0  # how far off it may want to stand


class ElementPlacement(NamedTuple):
    cost: int
    shape: Shape
    at: Cell
    paths: dict[DrawnNet, list[Cell]]


def place(state: LayoutState, request: PlacementRequest) -> ElementPlacement | None:
    """Finds the cheapest shape, place and wires; None if no wire can reach it."""
    ports = (islands[0].port for islands in request.joins.values())
    beyond = (_find_clearing(state, port) for port in ports if port.outward[0])
    reach = enclose([*map(measure_extent, request.joins.values()), *(span(at, at) for at in beyond)])
    wide, high = (max(measure(shape.bounds)[axis] for shape in request.shapes) for axis in (0, 1))
    best = None
    for rounds, margin in enumerate(state.weights.search_margins, 2):
        across, down = wide + margin + request.room, high + margin * 2 // 3
        rect = (reach[0] - across, reach[1] - down, reach[2] + across, reach[3] + down)
        found = _PlacementSearch(state, request, rect, rounds).best()
        best = min(filter(None, (best, found)), key=lambda each: each.cost, default=None)
        if best and best.cost < state.weights.fair_place + state.weights.fair_wire * len(request.joins):
            break
    return best


def _find_clearing(state: LayoutState, port: Port) -> Cell:
    """Where the port's line has passed all that stands beside it, so that a part can move out to there."""
    ahead = (plus(port.at, port.outward, steps) for steps in range(state.weights.max_room, 0, -4))
    beside = (span((x - 2, y - _LANE_AHEAD), (x + 2, y + _LANE_AHEAD)) for x, y in ahead)
    return next(((rect[0] + 2, port.at[1]) for rect in beside if state.grid.any(rect, BOX)), port.at)


class _PlacementSearch:
    def __init__(self, state: LayoutState, request: PlacementRequest, rect: Rect, rounds: int) -> None:
        self.state, self.request, self.weights = state, request, state.weights
        self.lanes = [lane for lane in request.lanes if overlaps([lane.rect], [rect])]
        self.window = state.grid.window(rect)
        self.sources = {net: state.sources(islands) for net, islands in request.joins.items()}
        self.penalties = {
            net: dict.fromkeys(self.sources[net].keys() - find_main_line(islands[0]), request.branch_penalty)
            for net, islands in request.joins.items()
        }
        self.fields = {
            net: CostField(
                state.weights, self.window, net.name, cells, self.lanes, (), self.penalties[net], rounds
            )
            for net, cells in self.sources.items()
        }
        height, width = self.window.cover.shape
        tables = _build_planes(state.weights)
        planes = np.zeros((len(tables), height + 1, width + 1), np.int64)
        kept = np.zeros((2, height, width), np.int32)
        state.work += height * width * (2 + len(self.fields))
        for lane in self.lanes:
            kept[0][self.window.span(lane.rect)] += lane.price
            if all(lane.net != net.name for net in request.joins):
                kept[1][self.window.span(lane.rect)] += lane.price
        for plane, prices, extra in zip(
            planes, tables, (kept[0], kept[0] + kept[1], 0, kept[1] // 3), strict=True
        ):
            plane[1:, 1:] = prices.take(self.window.cover) + extra
        self.stride = width + 1
        self.sums = planes.cumsum(1).cumsum(2)

    def best(self) -> ElementPlacement | None:
        waiting = list(self._candidates())
        heapq.heapify(waiting)
        best: ElementPlacement | None = None
        for _ in range(self.weights.routed_places):
            if not waiting or (best and best.cost <= waiting[0][0]):
                break
            estimate, wire_costs, index, at = heapq.heappop(waiting)
            shape = self.request.shapes[index]
            if wired := self._wire(shape, at):
                cost = estimate - wire_costs + wired[0]
                best = ElementPlacement(cost, shape, at, wired[1]) if not best or cost < best.cost else best
        return best

    def _candidates(self) -> Iterator[tuple[int, int, int, Cell]]:
        """The few cheapest places of each shape, as (whole cost, of which wires, shape, place)."""
        weights = self.weights
        bound = BLOCKED - 1 - weights.estimate_error
        for index, shape in sorted(enumerate(self.request.shapes), key=lambda item: item[1].cost):
            if shape.cost > bound + weights.estimate_error:
                break
            ahead = self._lanes_ahead(shape)
            area = enclose([shape.bounds, *ahead])
            wire_costs = self._estimate_wires(shape, area)
            places = self._likely_places(shape, area, wire_costs, bound - shape.cost)
            rows, columns = np.divmod(places, max(wire_costs.shape[1], 1))
            xs, ys = columns + (self.window.rect[0] - area[0]), rows + (self.window.rect[1] - area[1])
            wires = wire_costs.take(places)
            costs = self._room_costs(shape, ahead, xs, ys) + wires + shape.cost
            good = (costs < bound + weights.estimate_error).nonzero()[0]
            if good.size:
                xs, ys, wires = xs[good], ys[good], wires[good]
                costs = costs[good] + self.request.extra_cost(shape, xs, ys)
                for best in costs.argsort(kind="stable")[:3].tolist():
                    yield int(costs[best]), int(wires[best]), index, (int(xs[best]), int(ys[best]))
                bound = min(bound, int(costs.min()) + weights.estimate_error)

    def _likely_places(self, shape: Shape, area: Rect, wire_costs: NDArray[np.int32], most: int) -> Numbers:
        """Those with the cheapest wires, among the places where the shape's larger boxes are free."""
        rows, columns = wire_costs.shape
        rough = wire_costs.astype(np.int64)
        for left, top, right, bottom in shape.largest_boxes:
            x, y, sums = left - area[0], top - area[1], self.sums[0]
            upper, lower = sums[y : y + rows], sums[y + bottom - top + 1 :][:rows]
            band, wide = lower - upper, right - left + 1
            rough += band[:, x + wide : x + wide + columns] - band[:, x : x + columns]
        places = (rough.ravel() <= most).nonzero()[0]
        if places.size > self.weights.max_places:
            # The conventions mostly choose a row, which need not be one with short wires.
            ys = np.arange(rows) + (self.window.rect[1] - area[1])
            xs = np.full_like(ys, rough.argmin() % columns + (self.window.rect[0] - area[0]))
            costs = rough.take(places) + self.request.extra_cost(shape, xs, ys).take(places // columns)
            places = places[costs <= np.partition(costs, self.weights.max_places)[self.weights.max_places]]
        return places

    def _estimate_wires(self, shape: Shape, area: Rect) -> NDArray[np.int32]:
        """For each place at which `area` lies inside the window."""
        height, width = self.window.cover.shape
        rows, columns = max(0, height - measure(area)[1]), max(0, width - measure(area)[0])
        total = np.zeros((rows, columns), np.int32)
        nearest = np.full_like(total, BLOCKED)
        for net, field in self.fields.items():
            cheapest = np.full_like(total, BLOCKED)
            for port in (port for port in shape.ports if port.net is net):
                y, x = port.at[1] - area[1], port.at[0] - area[0]
                np.minimum(
                    cheapest,
                    field.arrival(port.outward, port.spare)[y : y + rows, x : x + columns],
                    out=cheapest,
                )
            if len(self.fields) == 1:
                return cheapest
            total += np.minimum(cheapest, self.request.max_wire[net])
            np.minimum(nearest, cheapest - self.request.max_wire[net], out=nearest)
        return total + np.maximum(nearest, 0)

    def _lanes_ahead(self, shape: Shape) -> list[Rect]:
        ports = (
            port
            for port in shape.ports
            if port.net in self.request.opens and port.net not in self.fields and not port.spare
        )
        return [
            span(plus(at, way), plus(at, way, _LANE_AHEAD if way[0] else _LANE_AHEAD // 2))
            for _, at, way, *_ in ports
        ]

    def _room_costs(self, shape: Shape, ahead: list[Rect], xs: Numbers, ys: Numbers) -> Numbers:
        ports = (port for port in shape.ports if port.net not in self.fields and not port.spare)
        exits = [span(plus(at, way), plus(at, way)) for _, at, way, *_ in ports]
        added, taken = [], []
        for plane, rects in enumerate((shape.figure.boxes, shape.lines + exits, shape.figure.fences, ahead)):
            base = plane * self.sums[0].size
            for left, top, right, bottom in rects:
                upper, lower = base + top * self.stride, base + (bottom + 1) * self.stride
                added += [upper + left, lower + right + 1]
                taken += [upper + right + 1, lower + left]
        origins = (ys - self.window.rect[1]) * self.stride + xs - self.window.rect[0]
        values = self.sums.take(np.array([added, taken])[:, :, None] + origins, mode="clip").sum(1)
        costs: Numbers = values[0] - values[1]
        return costs

    def _wire(self, shape: Shape, at: Cell) -> tuple[int, dict[DrawnNet, list[Cell]]] | None:
        """The real wires for a place. The estimate did not know the shape itself, nor other new wires."""
        figure = shape.figure.moved(at)
        ports = [port.moved(at) for port in shape.ports]
        routes = {net: _route_to_nearest(field, ports, net) for net, field in self.fields.items()}
        total = 0
        paths: dict[DrawnNet, list[Cell]] = {}
        for net, (cost, path) in sorted(routes.items(), key=lambda item: item[1][0]):
            waiting = (port for port in ports if port.net not in (net, *paths) and not port.spare)
            lanes = [
                Lane(port.net.name, _find_lane(port), port.outward, self.weights.lane) for port in waiting
            ]
            if path and _is_disturbed(path, figure, lanes):
                cost, path = self._reroute(
                    net, path, (shape, at), figure.wires[len(shape.figure.wires) :], lanes
                )
            if cost > self.request.max_wire[net] and (paths or not path):
                total += self.request.max_wire[net]
            else:
                total, paths[net] = total + cost + self.weights.hook * doubles_back(path), path
                figure.wire(net.name, *find_corners(path))
        return (total, paths) if paths else None

    def _reroute(
        self,
        net: DrawnNet,
        path: list[Cell],
        placed: tuple[Shape, Cell],
        wires: list[Wire],
        lanes: list[Lane],
    ) -> tuple[int, list[Cell]]:
        ports = [port.moved(placed[1]) for port in placed[0].ports if port.net is net]
        ends = [port.at for port in ports]
        area = enclose(_list_segments(path) + [span(end, end) for end in ends])
        window = self.state.grid.window(inflate(area, self.weights.detour_margin))
        window.stamp(rasterise(placed[0]), placed[1])
        window.paint(Figure(wires=wires))
        self.state.work += window.cover.size * 2
        field = CostField(
            self.weights, window, net.name, self.sources[net], self.lanes + lanes, ends, self.penalties[net]
        )
        return _route_to_nearest(field, ports, net)


def _is_disturbed(path: list[Cell], figure: Figure, lanes: list[Lane]) -> bool:
    """Whether the path runs into the figure or, further from its port, close along it."""
    obstacles = figure.boxes + figure.fences + figure.lines
    if overlaps(_list_segments(path[1:]), obstacles + [lane.rect for lane in lanes]):
        return True
    return overlaps(_list_segments(path[3:]), [inflate(box, 1) for box in figure.boxes])


def _list_segments(path: list[Cell]) -> list[Rect]:
    return [span(a, b) for a, b in pairwise(find_corners(path))] if path else []


def _find_lane(port: Port) -> Rect:
    return span(plus(port.at, port.outward), plus(port.at, port.outward, 4))


def _route_to_nearest(field: CostField, ports: list[Port], net: DrawnNet) -> tuple[int, list[Cell]]:
    ends = [
        (
            port.at,
            {LEFT, RIGHT, UP, DOWN} - {port.outward} if port.spare else {reverse_direction(port.outward)},
        )
        for port in ports
        if port.net is net
    ]
    return field.route(*min(ends, key=lambda end: field.cheapest(*end)[0]))


def join(state: LayoutState, net: DrawnNet, island: WireIsland, lanes: list[Lane], max_wire: int) -> int:
    """Wires an island to the nearest other one of its net, if that is better than a label. Gives the cost."""
    others = [other for other in state.islands[net] if other is not island]
    window = state.grid.window(inflate(measure_extent(state.islands[net]), 30))
    ends = state.sources([island])
    field = CostField(state.weights, window, net.name, state.sources(others), lanes, ends)
    end = min(ends, key=lambda cell: field.cheapest(cell, ends[cell])[0], default=None)
    cost, path = field.route(end, ends[end]) if end else (BLOCKED, [])
    if cost > max_wire:
        return 0
    first = max(index for index, cell in enumerate(path) if cell in ends)
    state.connect(net, path[first:])
    return cost
