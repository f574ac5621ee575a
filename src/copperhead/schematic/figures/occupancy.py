"""What a growing cluster already covers, as an array that can be asked about many places at once."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from copperhead.geometry import Direction
from copperhead.schematic.figures.cells import Cell, Rect, enclose, inflate, measure, plus, span, translate
from copperhead.schematic.figures.figure import Figure, LabelMark
from copperhead.schematic.figures.shape import Shape

Costs = NDArray[np.int32]

# A cell with both HORIZONTAL and VERTICAL is a corner, an end, a pin or a crossing, and no wire may enter it.
BOX, FENCE, HORIZONTAL, VERTICAL, BY_BOX, BY_HORIZONTAL, BY_VERTICAL, NEAR_BOX = (
    1 << bit for bit in range(8)
)
_SLACK = 96


class Lane(NamedTuple):
    """Room that is kept, at a price, for wires and parts still to come."""

    net: str
    rect: Rect
    direction: Direction
    price: int  # of each cell that a part takes from it


class OccupancyGrid:
    def __init__(self, rect: Rect, cover: NDArray[np.uint8] | None = None) -> None:
        self.rect = rect
        width, height = measure(rect)
        self.cover = np.zeros((height + 1, width + 1), np.uint8) if cover is None else cover

    def span(self, rect: Rect) -> tuple[slice, slice]:
        """Gives the array's slices for a rectangle."""
        left, top = rect[0] - self.rect[0], rect[1] - self.rect[1]
        right, bottom = rect[2] - self.rect[0] + 1, rect[3] - self.rect[1] + 1
        if left < 0 or top < 0:
            return slice(max(top, 0), max(bottom, 0)), slice(max(left, 0), max(right, 0))
        return slice(top, bottom), slice(left, right)

    def index(self, cell: Cell) -> Cell:
        """Gives a cell's row and column."""
        return cell[1] - self.rect[1], cell[0] - self.rect[0]

    def holds(self, cell: Cell) -> bool:
        """Tells whether the array includes the cell."""
        return self.rect[0] <= cell[0] <= self.rect[2] and self.rect[1] <= cell[1] <= self.rect[3]

    def at(self, cell: Cell) -> int:
        """Gives the cell's bits."""
        return int(self.cover[self.index(cell)]) if self.holds(cell) else 0

    def any(self, rect: Rect, bits: int) -> bool:
        """Tells whether any of the bits is set in the rectangle."""
        return bool((self.cover[self.span(rect)] & bits).any())

    def free_run(self, cell: Cell, way: Direction, steps: int, bits: int) -> int:
        """Counts how many cells on from `cell` have none of the bits, up to `steps`."""
        rect = span(plus(cell, way), plus(cell, way, steps))
        self.reserve(rect)
        taken = (self.cover[self.span(rect)].ravel()[:: sum(way)] & bits).nonzero()[0]
        return int(taken[0]) if len(taken) else steps

    def reserve(self, rect: Rect) -> None:
        """Grows the array until it includes `rect`."""
        if not (self.holds(rect[:2]) and self.holds(rect[2:])):
            larger = OccupancyGrid(enclose([inflate(rect, _SLACK), self.rect]))
            larger.cover[larger.span(self.rect)] = self.cover
            self.rect, self.cover = larger.rect, larger.cover

    def window(self, rect: Rect) -> OccupancyGrid:
        """Makes a copy of one part, to try things on."""
        self.reserve(rect)
        return OccupancyGrid(rect, self.cover[self.span(rect)].copy())

    def paint(self, figure: Figure) -> None:
        """Marks what the figure covers, and the margins round it."""
        for box in figure.boxes:
            self._mark(inflate(box, 3), NEAR_BOX)
            self._mark(inflate(box, 1), BY_BOX)
            self._mark(box, BOX)
        for fence in figure.fences:
            self._mark(fence, FENCE)
        for post in figure.posts:
            self._mark(post, HORIZONTAL | VERTICAL)
        for wire in figure.wires:
            left, top, right, bottom = rect = wire.rect
            self._mark(rect, HORIZONTAL if top == bottom else VERTICAL)
            if top == bottom:
                self._mark((left, top - 1, right, bottom + 1), BY_HORIZONTAL)
            else:
                self._mark((left - 1, top, right + 1, bottom), BY_VERTICAL)
        # A label's anchor counts as an end: on a crossing it would join the two wires.
        ends = {end for wire in figure.wires for end in (wire.a, wire.b)}
        for cell in filter(self.holds, ends.union(m.at for m in figure.marks if isinstance(m, LabelMark))):
            self.cover[self.index(cell)] |= HORIZONTAL | VERTICAL

    def stamp(self, other: OccupancyGrid, at: Cell) -> None:
        """Adds all that is painted on another canvas, moved."""
        moved = OccupancyGrid(translate(other.rect, at), other.cover)
        self.cover[self.span(moved.rect)] |= moved.cover[moved.span(self.rect)]

    def _mark(self, rect: Rect, bits: int) -> None:
        part = self.cover[self.span(rect)]
        part |= bits


@lru_cache(maxsize=256)
def rasterise(shape: Shape) -> OccupancyGrid:
    """Paints a shape on a grid of its own. The result is shared: do not change it."""
    grid = OccupancyGrid(inflate(shape.bounds, 2))
    grid.paint(shape.figure)
    return grid


def build_cost_table(prices: dict[int, int], base: int = 0) -> Costs:
    """Tabulates, for each combination of bits, the highest price among those that are set."""
    return np.array(
        [
            base + max((price for bits, price in prices.items() if value & bits), default=0)
            for value in range(256)
        ],
        np.int32,
    )
