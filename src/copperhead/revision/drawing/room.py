"""The free space in one part of a page, on a grid through a given point."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from copperhead.geometry import (
    RIGHT,
    Box,
    Direction,
    Orientation,
    Point,
    Segment,
    merge_boxes,
    reverse_direction,
    snap,
)
from copperhead.kicad.schematic.connectivity import is_on_segment
from copperhead.legibility.page import measure_frame
from copperhead.legibility.spatial import list_edges
from copperhead.revision.drawing.ink import Ink, find_pointing, measure_fixtures, measure_item, merge_ink
from copperhead.revision.model.document import Document
from copperhead.revision.model.page import Item, Page
from copperhead.revision.model.pieces import Piece
from copperhead.schematic.figures.cells import STEP, Cell, Rect, plus, snap_to_grid, walk
from copperhead.schematic.figures.figure import Figure, Wire
from copperhead.schematic.figures.junctions import find_arms
from copperhead.schematic.figures.occupancy import BOX, HORIZONTAL, VERTICAL, OccupancyGrid
from copperhead.schematic.place_route.routing import CostField, find_corners

Mask = NDArray[np.bool_]
_STUB = 2  # steps
_EXACT = 1e-3  # mm

_fixtures: WeakKeyDictionary[Page, Ink] = WeakKeyDictionary()


def measure_page(document: Document, page: Page, without: Collection[Item[Any]] = ()) -> Ink:
    """Gathers all that is on a page, with its frame and its title block."""
    if page not in _fixtures:
        _fixtures[page] = measure_fixtures(page.uses[0], document.display)
    frame, title_block = measure_frame(page.size)
    items = (measure_item(page, each, document.display) for each in page.list_items() if each not in without)
    return merge_ink([Ink([title_block], list_edges(frame)), _fixtures[page], *items])


def count_overlaps(boxes: Iterable[Box], ink: Ink, clearance: float) -> int:
    """Counts the pairs of a box and something of `ink` that come nearer than the clearance."""
    others = np.array(ink.extents).reshape(-1, 4)
    return sum(int(_find_touching(others, box.grown(clearance - _EXACT)).sum()) for box in boxes)


def _find_touching(others: NDArray[np.float64], box: Box) -> Mask:
    return np.asarray(((others[:, :2] <= box[2:]) & (others[:, 2:] >= box[:2])).all(axis=1))


class Room:
    """Arrays have a row for each y and a column for each x of the window's cells."""

    def __init__(self, document: Document, page: Page, window: Box, origin: Point) -> None:
        self.weights, self.origin, self.frame = document.weights, origin, measure_frame(page.size)[0]
        self._ink = measure_page(document, page).moved((-origin[0], -origin[1]))
        self._window = window.moved(-origin[0], -origin[1])
        left, top, right, bottom = (round(edge / STEP) for edge in self._window)
        self.rect: Rect = left, top, right, bottom
        self.xs = np.arange(left, right + 1)[None, :] * STEP + origin[0]
        self.ys = np.arange(top, bottom + 1)[:, None] * STEP + origin[1]
        self._extents = np.array(self._ink.extents)

    def find_cell(self, point: Point) -> Cell | None:
        """Gives the cell at a point, if the point is on the grid and in the window."""
        cell = round((point[0] - self.origin[0]) / STEP), round((point[1] - self.origin[1]) / STEP)
        return cell if self.get_point(cell) == point and self.grid.holds(cell) else None

    def get_point(self, cell: Cell) -> Point:
        """Gives a cell's place on the sheet."""
        return snap((self.origin[0] + cell[0] * STEP, self.origin[1] + cell[1] * STEP))

    def find_cheapest(self, costs: NDArray[Any]) -> tuple[float, Cell]:
        """Finds the least of an array's costs, and its cell."""
        row, column = np.unravel_index(int(costs.argmin()), costs.shape)
        return float(costs[row, column]), (int(column) + self.rect[0], int(row) + self.rect[1])

    def find_inside(self, bounds: Box, outer: Box) -> Mask:
        """Finds the cells at which a drawing with these bounds lies in `outer`."""
        across = (self.xs + bounds.left > outer.left) & (self.xs + bounds.right < outer.right)
        return across & (self.ys + bounds.top > outer.top) & (self.ys + bounds.bottom < outer.bottom)

    def find_free(self, boxes: Collection[Box], clearance: float) -> Mask:
        """Finds the cells at which a drawing of these boxes keeps its clearance, inside the frame."""
        rows, columns = self.ys.size, self.xs.size
        if not boxes:
            return np.ones((rows, columns), bool)
        own, others = np.array(list(boxes))[:, None], self._extents
        low = np.ceil((others[:, :2] - own[..., 2:] - clearance + _EXACT) / STEP) - self.rect[:2]
        high = np.floor((others[:, 2:] - own[..., :2] + clearance - _EXACT) / STEP) - self.rect[:2] + 1
        (x0, y0), (x1, y1) = (
            each.reshape(-1, 2).clip(0, (columns, rows)).astype(int).T for each in (low, high)
        )
        # Each collision is a rectangle of cells. Its corners are counted, and two sums fill it in.
        corners = [
            np.bincount(ys * (columns + 1) + xs, minlength=(rows + 1) * (columns + 1))
            for ys, xs in ((y0, x0), (y1, x1), (y0, x1), (y1, x0))
        ]
        edges = (corners[0] + corners[1] - corners[2] - corners[3]).reshape(rows + 1, columns + 1)
        free: Mask = edges.cumsum(axis=0).cumsum(axis=1)[:-1, :-1] == 0
        return free & self.find_inside(merge_boxes(boxes), self.frame)

    @cached_property
    def grid(self) -> OccupancyGrid:
        """What a wire has to go round or cross."""
        near = _find_touching(self._extents, self._window.grown(2 * STEP))
        ink, figure = self._ink, Figure()
        for index in near.nonzero()[0].tolist():
            extent = Box(*self._extents[index].tolist())
            is_line = index >= len(ink.boxes) + len(ink.posts)
            if index < len(ink.boxes):
                figure.boxes.append(snap_to_grid(extent))
            elif is_line and min(extent.width, extent.height) < _EXACT:
                left, top, right, bottom = _cover(extent)
                if extent.width > extent.height:
                    figure.wires += (Wire("", (left, y), (right, y)) for y in range(top, bottom + 1))
                else:
                    figure.wires += (Wire("", (x, top), (x, bottom)) for x in range(left, right + 1))
            else:
                figure.posts.append(_cover(extent))
        grid = OccupancyGrid(self.rect)
        grid.paint(figure)
        return grid

    def is_empty(self, cell: Cell) -> bool:
        """Tells whether nothing is at a cell."""
        return self.grid.holds(cell) and not self.grid.at(cell) & (BOX | HORIZONTAL | VERTICAL)

    def find_empty(self) -> Mask:
        """Finds all such cells."""
        empty: Mask = self.grid.cover & (BOX | HORIZONTAL | VERTICAL) == 0
        return empty


def _cover(extent: Box) -> Rect:
    left, top = (math.floor(edge / STEP + _EXACT) for edge in extent[:2])
    right, bottom = (math.ceil(edge / STEP - _EXACT) for edge in extent[2:])
    return left, top, right, bottom


class Exits:
    """The cells at which a wire may leave some pieces. A bare pin is given a stub first."""

    def __init__(self, room: Room, pieces: Collection[Piece]) -> None:
        self.room = room
        self.penalties: dict[Cell, int] = {}
        self.stubs: dict[Cell, Cell] = {}  # the end of a stub that is not drawn yet -> its pin
        wires = [wire.value for piece in pieces for wire in piece.wires]
        ends = {end for wire in wires for end in wire}
        self.arms: dict[Cell, set[Direction]] = defaultdict(set)
        for cell, arms in find_arms(filter(None, map(self._to_wire, wires))).items():
            crossed = room.grid.at(cell) & HORIZONTAL and room.grid.at(cell) & VERTICAL
            if room.grid.holds(cell) and (room.get_point(cell) in ends or not crossed):
                self.arms[cell] = arms
        for cell, arms in self.arms.items():
            if any(len(self.arms.get(plus(cell, arm), ())) > 2 for arm in arms):
                self.penalties[cell] = room.weights.drafting.close_tee
        for piece in pieces:
            self._add_tips(piece)

    def _to_wire(self, wire: Segment) -> Wire | None:
        origin = self.room.origin
        a, b = ((round((x - origin[0]) / STEP), round((y - origin[1]) / STEP)) for x, y in wire)
        on_grid = all(is_on_segment(self.room.get_point(cell), wire) for cell in (a, b))
        return Wire("", a, b) if on_grid and a != b and (a[0] == b[0] or a[1] == b[1]) else None

    def _add_tips(self, piece: Piece) -> None:
        room = self.room
        tips = [(pin.at, pin.outward) for _, pin in piece.pins if not pin.pin.hidden]
        tips += [(pin.text.at, Orientation(pin.text.angle).apply(RIGHT)) for pin in piece.sheet_pins]
        for item in piece.power_symbols:
            tips.append((item.value[0].pins[0].at, reverse_direction(find_pointing(item.value[0]))))
        for at, outward in tips:
            if (cell := room.find_cell(at)) is None:
                continue
            self.arms[cell].add(reverse_direction(outward))
            self.penalties[cell] = room.weights.at_pin_tip
            free = 0
            while not piece.wires and free < _STUB and room.is_empty(plus(cell, outward, free + 1)):
                free += 1
            if free:
                self.arms[plus(cell, outward, free)] = {reverse_direction(outward)}
                self.stubs[plus(cell, outward, free)] = cell

    def spread(self, targets: Iterable[Cell] = ()) -> CostField:
        """Works out the cost of a wire from here to every cell."""
        room = self.room
        return CostField(room.weights.drafting, room.grid, "", self.arms, (), targets, self.penalties)

    def complete(self, cells: list[Cell]) -> list[Cell]:
        """Continues a path that ends at one of these exits to the piece itself."""
        if (pin := self.stubs.get(cells[-1])) is None:
            return cells
        return [*cells, *list(walk(cells[-1], pin))[1:]]

    def to_corners(self, cells: list[Cell]) -> list[Point]:
        """Gives a path's corners on the sheet, or nothing for a path of no length."""
        return [*map(self.room.get_point, find_corners(cells))] if len(cells) > 1 else []
