"""The clamps and capacitors of a supply line, hanging level from one stretch of it."""

from __future__ import annotations

from copperhead.geometry import DOWN, LEFT, RIGHT
from copperhead.schematic.figures.cells import minus, plus
from copperhead.schematic.figures.figure import Figure
from copperhead.schematic.figures.shape import DrawingContext, Port, Shape, TextSide
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element


class ShuntRow(Element):
    in_line = True

    def __init__(self, rail: DrawnNet, shunts: list[Element]) -> None:
        super().__init__(
            (unit for each in shunts for unit in each.units),
            (terminal for each in shunts for terminal in each.terminals),
        )
        self.rail, self.shunts = rail, shunts

    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Draws the row, entered from either end. The line may go on from the other."""
        rail, own = self.rail, tuple(each.pole_on(self.rail) for each in self.shunts)
        shapes = [
            each.draw_along(pole, DOWN, TextSide.RIGHT, context.with_wired(pole))
            for each, pole in zip(self.shunts, own, strict=True)
        ]
        drawn = [shape for shape in shapes if shape]
        if len(drawn) < len(shapes) or not context.wired >= {*own}:
            return []
        pitch = max(shape.bounds[2] for shape in drawn) - min(shape.bounds[0] for shape in drawn) + 2
        depths = [shape.bounds[3] - shape.port(rail).at[1] for shape in drawn]
        figure = Figure()
        for index, (shape, depth) in enumerate(zip(drawn, depths, strict=True)):
            top = (index * pitch, max(depths) - depth)
            figure.add(shape.figure, minus(top, shape.port(rail).at)).wire(rail.name, (top[0], 0), top)
        first, last = (0, 0), ((len(drawn) - 1) * pitch, 0)
        return [
            Shape(
                Figure().add(figure).wire(rail.name, far, plus(near, way)),
                [Port(rail, plus(near, way), way, own), Port(rail, far, back, spare=True)],
            )
            for near, far, way, back in ((first, last, LEFT, RIGHT), (last, first, RIGHT, LEFT))
        ]
