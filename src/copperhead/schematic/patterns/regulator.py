"""A regulator or a rectifier whose symbol takes its supply from above or below."""

from __future__ import annotations

from collections.abc import Set

from copperhead.geometry import LEFT
from copperhead.schematic.figures.cells import plus
from copperhead.schematic.figures.figure import Figure
from copperhead.schematic.figures.shape import DrawingContext, Port, Shape
from copperhead.schematic.figures.units import Unit, UnitTerminal
from copperhead.schematic.patterns.single import Single

_MOST_RISE = 12  # steps, past the text and other pins' symbols


class Regulator(Single):
    def __init__(self, unit: Unit, entries: Set[UnitTerminal]) -> None:
        super().__init__(unit)
        self.entries = entries

    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Leads its entries past the body, so that the supply line comes from the left."""
        found = []
        for shape in super().draw_shapes(context):
            figure = Figure().add(shape.figure)
            ports = [
                p if self.entries.isdisjoint(p.terminals) else _lead_left(figure, p) for p in shape.ports
            ]
            found.append(Shape(figure, ports, shape.cost))
        return found


def _lead_left(figure: Figure, port: Port) -> Port:
    net = port.net.name
    for rise in range(_MOST_RISE):
        x, y = corner = plus(port.at, port.outward, rise)
        lane = Figure().wire(net, port.at, corner)
        for row in (y, y - port.outward[1]):
            lane.wire(net, (x, row), (figure.bounds[0], row))
        if lane.is_clear_of(figure, net):
            end = (min(figure.boxes[0][0], x - 2), y)
            figure.wire(net, port.at, corner, end)
            return port._replace(at=end, outward=LEFT)
    return port
