"""Two supplies that feed one rail: by a diode each, or by a diode and a transistor."""

from __future__ import annotations

from collections.abc import Set

from copperhead.geometry import DOWN, LEFT, RIGHT, UP
from copperhead.schematic.figures.fields import place_fields
from copperhead.schematic.figures.shape import Shape, TextSide
from copperhead.schematic.figures.symbol_stubs import draw_stubs
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element, Members
from copperhead.schematic.patterns.single import ORIENTATIONS
from copperhead.schematic.patterns.template import Canvas, NoRoomError, Template


class PowerPath(Template):
    spacings = (10, 12, 14, 16)

    def __init__(
        self,
        diode: Element,
        other: Element,
        pull: Element | None,
        output: DrawnNet,
        members: Members,
        labelled: Set[DrawnNet],
    ) -> None:
        """`pull` turns the transistor on when the first supply is gone."""
        self.diode, self.other, self.pull, self.output = diode, other, pull, output
        self.first = diode.far_net(output)
        self.second = next(net for net in other.nets if net not in (output, self.first))
        super().__init__([diode, other, *filter(None, [pull])], members, labelled)

    def set_out(self, canvas: Canvas, spacing: int) -> None:
        """The diode lies in the line, and the other way comes up to it from below."""
        lower = self._draw_lower(canvas)
        lower = canvas.put(lower, lower.port(self.output).at, (0, spacing))
        gates = [port.at for port in lower.ports if port.net is self.first]
        upper = canvas.draw(self.diode, self.diode.pole_on(self.first), RIGHT, TextSide.ABOVE)
        if gates:
            upper = canvas.put(upper, upper.port(self.first).at, (gates[0][0] + 2, 0))
            canvas.wire(self.first, gates[0], (gates[0][0], 0))
        else:
            upper = canvas.put(upper, upper.port(self.output).at, (0, 0))
        left, _, right, _ = canvas.bounds
        canvas.wire(
            self.output, upper.port(self.output).at, (right + 1, 0), (right + 1, spacing), (0, spacing)
        )
        canvas.end(self.output, (right + 1, 0), RIGHT, 3)
        start = lower.port(self.second).at
        canvas.end(self.second, start, LEFT, start[0] - left + 2)
        if self.pull:
            shape = canvas.draw(self.pull, self.pull.pole_on(self.first), DOWN, TextSide.LEFT, hanging=True)
            left = canvas.put(shape, shape.port(self.first).at, (canvas.bounds[0] - 4, 0)).bounds[0]
        start = upper.port(self.first).at
        canvas.end(self.first, start, LEFT, start[0] - left + 2)

    def _draw_lower(self, canvas: Canvas) -> Shape:
        if self.other.poles:
            return canvas.draw(self.other, self.other.pole_on(self.second), RIGHT, TextSide.ABOVE)
        unit, context = self.other.units[0], canvas.context.with_wired(*self.other.terminals)
        wanted = {self.first: UP, self.second: LEFT, self.output: RIGHT}
        for turn in ORIENTATIONS:
            if all(turn.apply(each.pin.outward) == wanted[each.net] for each in unit.terminals):
                bare = draw_stubs(unit, turn, context)
                if shape := place_fields(unit, turn, bare, context.weights, TextSide.BELOW):
                    return shape
        raise NoRoomError
