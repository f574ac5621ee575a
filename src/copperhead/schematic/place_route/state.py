"""A cluster while it grows: its figure, the room that is taken, and each net's islands of wire."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from copperhead.geometry import Direction, reverse_direction
from copperhead.schematic.figures.cells import (
    Cell,
    Rect,
    enclose,
    find_heading,
    inflate,
    overlaps,
    plus,
    span,
)
from copperhead.schematic.figures.figure import Figure, Wire
from copperhead.schematic.figures.junctions import find_arms, find_connected
from copperhead.schematic.figures.occupancy import BOX, FENCE, OccupancyGrid
from copperhead.schematic.figures.shape import Port, Shape
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.place_route.routing import find_corners
from copperhead.schematic.weights import SchematicWeights


@dataclass(eq=False)
class WireIsland:
    """Wire that hangs together. `port` is where it began."""

    port: Port
    cells: dict[Cell, set[Direction]]
    terminals: set[UnitTerminal]
    sense: int  # 1 if the drawing is going to the right here, -1 if to the left
    tagged: bool = False  # it has a label or a power symbol
    is_lane: bool = False  # it runs straight to its label, and shunts have to stand before that


@dataclass
class LayoutState:
    weights: SchematicWeights
    figure: Figure = field(default_factory=Figure)
    grid: OccupancyGrid = field(default_factory=lambda: OccupancyGrid((-96, -96, 96, 96)))
    islands: dict[DrawnNet, list[WireIsland]] = field(default_factory=lambda: defaultdict(list))
    rigid: list[Figure] = field(default_factory=list)
    routed: list[Wire] = field(default_factory=list)
    tips: dict[DrawnNet, list[Cell]] = field(default_factory=lambda: defaultdict(list))  # of the pins
    work: int = 0  # cells searched so far
    bounds: Rect | None = None
    _blocked: set[Cell] = field(default_factory=set)  # pin tips and crossings, where no branch may start
    _used: set[Cell] = field(default_factory=set)

    def draw(self, figure: Figure, routed: bool = False) -> None:
        """Adds a rigid figure, or routed wires."""
        bounds = figure.bounds
        self.bounds = enclose([bounds, self.bounds or bounds])
        self.grid.reserve(inflate(bounds, 2))
        self.grid.paint(figure)
        self.figure.add(figure)
        self.routed += figure.wires if routed else []
        self.rigid += [] if routed else [figure]

    def put(self, shape: Shape, at: Cell, sense: int) -> None:
        """Draws the shape. Each port begins an island of its own, an output before an input."""
        figure = shape.figure.moved(at)
        self.draw(figure)
        ends = {plus(cell, at) for cell in [*(port.at for port in shape.ports), *shape.open_ends]}
        ports = [port.moved(at) for port in shape.ports if not port.spare]
        for port in sorted(ports, key=lambda port: -port.outward[0]):
            cells = find_connected(
                port.at, find_arms(wire for wire in figure.wires if wire.net == port.net.name)
            )
            foreign = [wire.rect for wire in figure.wires if wire.net != port.net.name]
            self._blocked |= {cell for cell, ways in cells.items() if len(ways) == 1 and cell not in ends}
            self._blocked |= {cell for cell in cells if overlaps([(*cell, *cell)], foreign)}
            self._used.update(cells)
            self.islands[port.net].append(
                WireIsland(port, cells, set(port.terminals), port.outward[0] or sense)
            )
        for net in {port.net for port in ports}:
            own = (
                cell
                for island in self.islands[net][-sum(port.net is net for port in ports) :]
                for cell in island.cells.items()
            )
            self.tips[net] += [cell for cell, ways in own if len(ways) == 1 and cell not in ends]

    def lead_from(self, port: Port) -> None:
        """Makes the net's main line go on from this port."""
        for island in self.islands[port.net]:
            if port.at in island.cells:
                island.port, island.sense = port, port.outward[0] or island.sense

    def block_under(self, name: Figure) -> None:
        """Lets nothing branch off under a local label."""
        left, top, right, _ = name.boxes[0]
        self._blocked |= {(x, top + 1) for x in range(left, right + 1)}

    def block_behind(self, island: WireIsland, name: Shape, at: Cell) -> None:
        """Lets nothing branch off before the end of a name's run, which would then hang loose."""
        end = plus(name.open_ends[0], at)
        way = find_heading(at, end)
        self._blocked |= {
            cell for cell in island.cells if cell[1] == end[1] and (end[0] - cell[0]) * way[0] > 0
        }

    def connect(self, net: DrawnNet, path: list[Cell]) -> None:
        """Draws a wire between two islands, which become one."""
        self.draw(Figure().wire(net.name, *find_corners(path)), routed=True)
        first, second = (p for p in self.islands[net] if path[0] in p.cells or path[-1] in p.cells)
        self.islands[net].remove(second)
        first.cells |= second.cells
        first.terminals |= second.terminals
        first.tagged |= second.tagged
        self._blocked |= self._used.intersection(path[1:-1])
        self._used.update(path)
        for a, b in pairwise(path):
            first.cells.setdefault(a, set()).add(find_heading(a, b))
            first.cells.setdefault(b, set()).add(reverse_direction(find_heading(a, b)))

    def sources(self, islands: list[WireIsland]) -> dict[Cell, set[Direction]]:
        """Finds the cells at which a branch may start."""
        return {
            cell: ways
            for island in islands
            for cell, ways in island.cells.items()
            if cell not in self._blocked and not self.grid.at(cell) & (BOX | FENCE)
        }


def find_main_line(island: WireIsland) -> set[Cell]:
    """Finds the straight run from the first port and, if that is vertical, the runs that leave it."""
    cells = trace_straight(island, island.port.at, island.port.outward) + trace_straight(
        island, island.port.at, reverse_direction(island.port.outward)
    )
    if not island.port.outward[0]:
        cells += [each for cell in cells for each in trace_straight(island, cell, (island.sense, 0))]
    return set(cells)


def trace_straight(island: WireIsland, start: Cell, way: Direction) -> list[Cell]:
    """Lists the island's cells from `start` for as long as it goes this way."""
    cells = [start]
    while way in island.cells[cells[-1]]:
        cells.append(plus(cells[-1], way))
    return cells


def measure_extent(islands: list[WireIsland]) -> Rect:
    """Gives the islands' bounding box."""
    return enclose(span(cell, cell) for island in islands for cell in island.cells)
