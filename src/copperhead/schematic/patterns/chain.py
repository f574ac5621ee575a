"""A daisy chain of like chips, in rows at one pitch. A label carries it on from each row to the next."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from copperhead.geometry import LEFT, RIGHT
from copperhead.schematic.figures.cells import enclose, plus
from copperhead.schematic.figures.figure import Figure, UnitMark
from copperhead.schematic.figures.marks import draw_local_label, measure_label
from copperhead.schematic.figures.shape import DrawingContext, Shape
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.patterns.single import ORIENTATIONS


class Chain(Element):
    """It labels its own ends, so it has no ports."""

    def __init__(self, rows: list[list[Element]]) -> None:
        self.rows = rows
        super().__init__((unit for row in rows for chip in row for unit in chip.units), [])

    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Draws the rows, each from left to right."""
        pairs = [pair for row in self.rows for pair in pairwise(row)]
        links = {t.net for a, _ in pairs for t in a.terminals if t.pin.outward == RIGHT and not t.net.is_rail}
        chips = [chip for row in self.rows for chip in row]
        context = replace(context, wired={t for chip in chips for t in chip.terminals if t.net in links})
        drawn = {chip: shape for chip in chips if (shape := _draw_unturned(chip, context))}
        if len(drawn) < len(chips):
            return []
        names = max((measure_label(net) + 1 for net in links if net.named), default=0)
        edge = max(drawn[a].bounds[2] for a, _ in pairs) + 1
        across = edge + names + 2 - min(drawn[b].bounds[0] for _, b in pairs)
        _, top, _, bottom = enclose(shape.bounds for shape in drawn.values())
        figure = Figure()
        for row, own in enumerate(self.rows):
            for column, chip in enumerate(own):
                at = (column * across, row * (bottom - top + 4))
                figure.add(drawn[chip].figure, at)
                for port in (port for port in drawn[chip].ports if port.outward == RIGHT):
                    end = drawn[own[column + 1]].port(port.net, LEFT).at
                    figure.wire(port.net.name, plus(port.at, at), plus(plus(end, at), RIGHT, across))
                    if port.net.named:
                        figure.add(draw_local_label(port.net, plus((edge, port.at[1]), at), RIGHT))
        return [Shape(figure)]


def _draw_unturned(chip: Element, context: DrawingContext) -> Shape | None:
    shapes = (
        shape
        for shape in chip.draw_shapes(context)
        if any(isinstance(m, UnitMark) and m.orientation == ORIENTATIONS[0] for m in shape.figure.marks)
    )
    return min(shapes, key=lambda shape: shape.cost, default=None)
