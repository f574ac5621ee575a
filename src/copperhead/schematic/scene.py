"""A cluster while it grows: its figure, the room that is taken, and each net's pieces of wire."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from copperhead.geometry import Direction, opposite
from copperhead.schematic.canvas import BOX, FENCE, Canvas
from copperhead.schematic.figure import Cell, Figure, Rect, around, grown, heading, plus, spanning
from copperhead.schematic.junctions import arms
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.routing import corners
from copperhead.schematic.shape import Port, Shape


@dataclass(eq=False)
class Piece:
    """Wire that hangs together. `port` is where it began."""

    port: Port
    cells: dict[Cell, set[Direction]]
    tagged: bool = False  # it has a label or a power symbol


@dataclass
class Scene:
    figure: Figure = field(default_factory=Figure)
    canvas: Canvas = field(default_factory=lambda: Canvas((-96, -96, 96, 96)))
    pieces: dict[DrawnNet, list[Piece]] = field(default_factory=lambda: defaultdict(list))
    bounds: Rect | None = None
    _shut: set[Cell] = field(default_factory=set)  # pin tips and crossings, where no branch may start
    _used: set[Cell] = field(default_factory=set)

    def draw(self, figure: Figure) -> None:
        bounds = figure.bounds
        self.bounds = around([bounds, self.bounds or bounds])
        self.canvas.reserve(grown(bounds, 2))
        self.canvas.paint(figure)
        self.figure.add(figure)

    def put(self, shape: Shape, at: Cell) -> list[Piece]:
        """Draws the shape. Each port begins a piece of its own."""
        figure = shape.figure.moved(at)
        self.draw(figure)
        made = []
        for port in (port.moved(at) for port in shape.ports):
            own = arms(wire for wire in figure.wires if wire.net == port.net.name)
            cells = _reachable(port.at, own)
            self._shut |= {
                cell for cell, ways in cells.items() if len(ways) == 1 and cell not in shape_ends(shape, at)
            }
            self._used.update(cells)
            made.append(Piece(port, cells))
            self.pieces[port.net].append(made[-1])
        return made

    def connect(self, net: DrawnNet, path: list[Cell]) -> None:
        """Draws a wire between two pieces, which become one."""
        self.draw(Figure().wire(net.name, *corners(path)))
        first, second = (p for p in self.pieces[net] if path[0] in p.cells or path[-1] in p.cells)
        self.pieces[net].remove(second)
        first.cells |= second.cells
        first.tagged |= second.tagged
        self._shut |= self._used.intersection(path[1:-1])
        self._used.update(path)
        for a, b in pairwise(path):
            first.cells.setdefault(a, set()).add(heading(a, b))
            first.cells.setdefault(b, set()).add(opposite(heading(a, b)))

    def sources(self, pieces: list[Piece]) -> dict[Cell, set[Direction]]:
        """The cells at which a branch may start."""
        return {
            cell: ways
            for piece in pieces
            for cell, ways in piece.cells.items()
            if cell not in self._shut and not self.canvas.at(cell) & (BOX | FENCE)
        }


def shape_ends(shape: Shape, at: Cell) -> set[Cell]:
    return {plus(cell, at) for cell in [*(port.at for port in shape.ports), *shape.open_ends]}


def extent(pieces: list[Piece]) -> Rect:
    return around(spanning(cell, cell) for piece in pieces for cell in piece.cells)


def _reachable(start: Cell, cells: dict[Cell, set[Direction]]) -> dict[Cell, set[Direction]]:
    found, waiting = {start: cells[start]}, [start]
    while waiting:
        cell = waiting.pop()
        for onward in (plus(cell, way) for way in sorted(cells[cell])):
            if onward not in found:
                found[onward] = cells[onward]
                waiting.append(onward)
    return found
