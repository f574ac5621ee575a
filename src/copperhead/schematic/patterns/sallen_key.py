"""A Sallen-Key filter: the feedback over its amplifier, the follower's loop under it, the shunt hanging."""

from __future__ import annotations

from dataclasses import replace

from copperhead.geometry import DOWN, LEFT, RIGHT
from copperhead.schematic.figures.cells import plus
from copperhead.schematic.figures.fields import place_fields
from copperhead.schematic.figures.marks import measure_label
from copperhead.schematic.figures.shape import Shape, TextSide
from copperhead.schematic.figures.symbol_stubs import draw_stubs
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element, Members
from copperhead.schematic.patterns.single import ORIENTATIONS, Single
from copperhead.schematic.patterns.template import Canvas, NoRoomError, Template, list_rails


class SallenKey(Template):
    """`links` are the part in series with the input `pin`, the shunt on that pin, and the feedback."""

    spacings = range(3, 16, 2)

    def __init__(self, follower: Single, pin: UnitTerminal, links: list[Element], members: Members) -> None:
        self.follower, self.pin, self.links = follower, pin, links
        self.entry = links[0].far_net(pin.net)
        parts = [follower, *links]
        super().__init__(parts, members, list_rails(parts))

    @property
    def is_stage(self) -> bool:
        return True

    def listens_at(self, terminal: UnitTerminal) -> bool:
        """The signal comes in where the feedback meets it."""
        return terminal.net is self.entry

    def set_out(self, canvas: Canvas, spacing: int) -> None:
        """The signal comes in on row 0, and reaches the amplifier in column 0."""
        (series, shunt, feedback), node = self.links, self.pin.net
        output = feedback.far_net(self.entry)
        body = self._draw_follower(canvas, output)
        body = canvas.put(body, body.port(node).at, (0, 0))
        back, out = body.port(output, LEFT).at, body.port(output, RIGHT).at
        _, top, right, bottom = body.bounds
        corner = (max(right, out[0]) + 1, out[1])
        canvas.wire(output, back, (back[0], bottom + 2), (corner[0], bottom + 2), corner, out)
        tap = (-spacing - (measure_label(node) if node.named else 0), 0)
        canvas.name(node, tap, RIGHT)
        hanging = canvas.draw(shunt, shunt.pole_on(node), DOWN, TextSide.LEFT, hanging=True)
        canvas.put(hanging, hanging.port(node).at, plus(tap, DOWN, 2))
        line = canvas.draw(series, series.pole_on(self.entry), RIGHT, TextSide.ABOVE)
        line = canvas.put(line, line.port(node).at, plus(tap, LEFT, 2))
        canvas.wire(node, line.port(node).at, (0, 0))
        canvas.wire(node, tap, plus(tap, DOWN, 2))
        fork = (line.bounds[0] - 2, 0)
        over = canvas.draw(feedback, feedback.pole_on(self.entry), RIGHT, TextSide.ABOVE)
        row = min(top - 2, line.bounds[1] - 4)
        over = canvas.put(over, over.port(self.entry).at, (tap[0], row))
        canvas.wire(self.entry, line.port(self.entry).at, fork, (fork[0], row), over.port(self.entry).at)
        canvas.wire(output, over.port(output).at, (corner[0], row), corner)
        canvas.end(self.entry, fork, LEFT)
        canvas.end(output, corner, RIGHT)

    def _draw_follower(self, canvas: Canvas, output: DrawnNet) -> Shape:
        """With the input that the signal reaches on top."""
        unit, signals = self.follower.unit, (self.pin.net, output)
        context = replace(canvas.context, wired={t for t in unit.terminals if t.net in signals})
        turn = ORIENTATIONS[0 if all(self.pin.at[1] <= t.at[1] for t in self.follower.loop) else 2]
        sides = (TextSide.ABOVE, TextSide.TOP_CORNER, TextSide.BOTTOM_CORNER)
        if not (shape := place_fields(unit, turn, draw_stubs(unit, turn, context), context.weights, *sides)):
            raise NoRoomError
        return shape
