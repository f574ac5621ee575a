"""The cost of a wire from a net's drawn part to every cell around it, and the wire itself.

A straight run of any length is one array sweep, so a few sweeps find every route with a few bends.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set
from functools import lru_cache
from itertools import pairwise

import numpy as np

from copperhead.geometry import DOWN, LEFT, RIGHT, UP, Direction, reverse_direction
from copperhead.schematic.figures.cells import Cell, get_cross_axis, minus
from copperhead.schematic.figures.occupancy import (
    BOX,
    BY_BOX,
    BY_HORIZONTAL,
    BY_VERTICAL,
    FENCE,
    HORIZONTAL,
    VERTICAL,
    Costs,
    Lane,
    OccupancyGrid,
    build_cost_table,
)
from copperhead.schematic.weights import SchematicWeights

BLOCKED = 100_000
Arms = Mapping[Cell, Set[Direction]]


@lru_cache(maxsize=4)
def _build_step_costs(weights: SchematicWeights) -> list[Costs]:
    """What a step into a cell costs a horizontal wire, and a vertical one."""
    solid = {BOX | FENCE: BLOCKED, BY_BOX: weights.wire_by_box}
    prices = (
        {HORIZONTAL: BLOCKED, VERTICAL: weights.crossing, BY_HORIZONTAL: weights.wire_by_wire},
        {VERTICAL: BLOCKED, HORIZONTAL: weights.crossing, BY_VERTICAL: weights.wire_by_wire},
    )
    return [build_cost_table(solid | each, weights.wire) for each in prices]


def score_junction(arms: Set[Direction], axis: int, weights: SchematicWeights) -> int:
    """Prices one more wire at a cell, horizontal (axis 0) or vertical (axis 1)."""
    in_line = any(arm[axis] for arm in arms)
    if len(arms) == 1:
        return 0 if in_line else weights.bend
    return weights.four_way if len(arms) == 3 else 0 if in_line else weights.tee


class CostField:
    def __init__(
        self,
        weights: SchematicWeights,
        window: OccupancyGrid,
        net: str,
        sources: Arms,
        lanes: Iterable[Lane],
        targets: Iterable[Cell] = (),
        penalties: Mapping[Cell, int] | None = None,
        rounds: int = 3,
    ) -> None:
        """`targets` are drawn cells that the wire may end on. `penalties` make some sources dearer.

        Each round allows for two more bends.
        """
        self.window, self.weights = window, weights
        self.steps = [costs.take(window.cover) for costs in _build_step_costs(weights)]
        for lane in lanes:
            if lane.net != net:
                along = 0 if lane.direction[0] else 1
                self.steps[along][window.span(lane.rect)] += lane.price
                self.steps[1 - along][window.span(lane.rect)] += min(weights.crossing, 4 * lane.price)
        self.starts = [np.full_like(steps, BLOCKED) for steps in self.steps]
        for cell, arms in sources.items():
            if window.holds(cell):
                at = window.index(cell)
                crowded = len(arms) == 2 and any(len(sources.get(minus(cell, arm), ())) > 2 for arm in arms)
                for axis in (0, 1):
                    self.starts[axis][at] = (
                        score_junction(arms, axis, weights)
                        + (weights.close_tee if crowded else 0)
                        + (penalties or {}).get(cell, 0)
                    )
                    self.steps[axis][at] = BLOCKED
        for cell in filter(window.holds, targets):
            self.steps[0][window.index(cell)] = self.steps[1][window.index(cell)] = weights.wire
        self.moving = self._spread(rounds)
        self._arrivals: dict[Direction, Costs] = {}

    def _spread(self, rounds: int) -> dict[Direction, Costs]:
        """For each direction, the cost of entering each cell while moving that way."""
        views: dict[Direction, Callable[[Costs], Costs]] = {
            RIGHT: lambda array: array.T,
            LEFT: lambda array: array.T[::-1],
            DOWN: lambda array: array,
            UP: lambda array: array[::-1],
        }
        moving = {way: np.full_like(self.steps[0], BLOCKED) for way in views}
        sums = {
            way: np.cumsum(view(self.steps[abs(way[1])]), axis=0, dtype=np.int32)
            for way, view in views.items()
        }
        for ways in [(RIGHT, LEFT), (DOWN, UP)] * rounds:
            turn = get_cross_axis(ways[0])
            ready = np.minimum(
                self.starts[abs(ways[0][1])],
                np.minimum(moving[turn], moving[reverse_direction(turn)]) + self.weights.bend,
            )
            for way in ways:
                best = np.minimum.accumulate(views[way](ready) - sums[way], axis=0)
                np.add(best[:-1], sums[way][1:], out=views[way](moving[way])[1:])
        return moving

    def arrival(self, outward: Direction, head_on: bool) -> Costs:
        """Gives the cost of reaching a port that stands at each cell and points `outward`."""
        if head_on:
            return self.moving[reverse_direction(outward)] + self.weights.four_way
        if outward not in self._arrivals:
            turn = get_cross_axis(outward)
            sideways = np.minimum(self.moving[turn], self.moving[reverse_direction(turn)]) + self.weights.bend
            self._arrivals[outward] = np.minimum(self.moving[reverse_direction(outward)], sideways)
        return self._arrivals[outward]

    def route(self, end: Cell, arms: Set[Direction]) -> tuple[int, list[Cell]]:
        """Finds the cheapest wire to a cell that has these arms: its cost, and its cells from `end` back."""
        cost, way = self.cheapest(end, arms)
        if cost >= BLOCKED:
            return cost, []
        cells, left = [end], int(self.moving[way][self.window.index(end)])
        while True:
            axis = abs(way[1])
            left -= int(self.steps[axis][self.window.index(cells[-1])])
            cells.append(minus(cells[-1], way))
            at = self.window.index(cells[-1])
            if self.starts[axis][at] <= left:
                return cost, cells
            if self.moving[way][at] > left:
                way = min(
                    get_cross_axis(way),
                    reverse_direction(get_cross_axis(way)),
                    key=lambda turn: int(self.moving[turn][at]),
                )
            left = int(self.moving[way][at])

    def cheapest(self, end: Cell, arms: Set[Direction]) -> tuple[int, Direction]:
        """Gives the least cost of a wire to a cell that has these arms, and its last direction."""
        at = self.window.index(end)
        ways = (way for way in self.moving if reverse_direction(way) not in arms)
        return min(
            (
                (int(self.moving[way][at]) + score_junction(arms, abs(way[1]), self.weights), way)
                for way in ways
            ),
            default=(BLOCKED, UP),
        )


def doubles_back(path: list[Cell]) -> bool:
    """Tells whether a path makes a U-turn."""
    ways = {minus(b, a) for a, b in pairwise(path)}
    return any(reverse_direction(way) in ways for way in ways)


def find_corners(cells: list[Cell]) -> list[Cell]:
    """Keeps a path's ends and bends."""
    inner = (b for a, b, c in zip(cells, cells[1:], cells[2:], strict=False) if minus(b, a) != minus(c, b))
    return [cells[0], *inner, cells[-1]]
