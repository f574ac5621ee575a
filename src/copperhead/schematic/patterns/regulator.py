"""A regulator whose symbol takes its supply from above."""

from __future__ import annotations

from copperhead.geometry import LEFT, UP
from copperhead.schematic.figures.cells import plus
from copperhead.schematic.figures.figure import Figure
from copperhead.schematic.figures.shape import DrawingContext, Port, Shape
from copperhead.schematic.patterns.single import Single

_MOST_RISE = 12  # steps, over the text and other pins' symbols


class TopFedRegulator(Single):
    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Leads the input over the body, so that the supply line comes from the left."""
        shapes = super().draw_shapes(context)
        for shape in shapes:
            for index, port in enumerate(shape.ports):
                if port.outward == UP and not context.carriers.isdisjoint(port.terminals):
                    shape.ports[index] = _lead_left(shape.figure, port)
        return [Shape(shape.figure, shape.ports, shape.cost) for shape in shapes]


def _lead_left(figure: Figure, port: Port) -> Port:
    for rise in range(_MOST_RISE):
        corner = plus(port.at, UP, rise)
        end = (min(figure.boxes[0][0], corner[0] - 2), corner[1])
        lanes = (
            Figure().wire(port.net.name, plus(corner, UP, -dy), (figure.bounds[0], end[1] + dy))
            for dy in (0, 1)
        )
        if all(lane.is_clear_of(figure, port.net.name) for lane in lanes):
            figure.wire(port.net.name, port.at, corner, end)
            return port._replace(at=end, outward=LEFT)
    return port
