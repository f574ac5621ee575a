"""Tone controls: potentiometers between two signals, each with a link at either end."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from copperhead.design.analysis.parts.roles import Role
from copperhead.geometry import DOWN, LEFT, RIGHT, Direction, reverse_direction
from copperhead.schematic.figures.cells import measure, minus, plus
from copperhead.schematic.figures.fields import place_fields
from copperhead.schematic.figures.figure import Figure, Wire
from copperhead.schematic.figures.shape import DrawingContext, Shape, TextSide
from copperhead.schematic.figures.symbol_stubs import draw_stubs
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.patterns.parallel import Parallel
from copperhead.schematic.patterns.series import Series, Step
from copperhead.schematic.patterns.single import ORIENTATIONS


class PotTrack(Element):
    """A potentiometer seen as a link from end to end."""

    def __init__(self, pot: Element, wiper: UnitTerminal) -> None:
        super().__init__(pot.units, pot.terminals)
        self.pot, self.wiper = pot, wiper

    @cached_property
    def poles(self) -> tuple[UnitTerminal, UnitTerminal]:
        first, last = (terminal for terminal in self.terminals if terminal is not self.wiper)
        return first, last

    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Draws the potentiometer on its own."""
        return self.pot.draw_shapes(context)

    def draw_along(
        self, first: UnitTerminal, direction: Direction, text: TextSide, context: DrawingContext
    ) -> Shape | None:
        """Draws it with its wiper below or, if it stands, away from the text."""
        beside = LEFT if text == TextSide.RIGHT else RIGHT
        wanted = (reverse_direction(direction), DOWN if direction[0] else beside)
        turn = next(
            t for t in ORIENTATIONS if (t.apply(first.pin.outward), t.apply(self.wiper.pin.outward)) == wanted
        )
        return place_fields(
            self.units[0], turn, draw_stubs(self.units[0], turn, context), context.weights, text
        )


def match_track(element: Element) -> PotTrack | None:
    """Sees a potentiometer with its wiper on a net of its own as a track; None for anything else."""
    if element.roles != {Role.POTENTIOMETER} or len(element.terminals) != 3 or len(element.nets) != 3:
        return None
    for wiper in element.terminals:
        first, last = (terminal for terminal in element.terminals if terminal is not wiper)
        in_line = first.at[0] == last.at[0] or first.at[1] == last.at[1]
        across = wiper.pin.outward not in (first.pin.outward, last.pin.outward)
        if in_line and across and first.pin.outward == reverse_direction(last.pin.outward):
            return PotTrack(element, wiper)
    return None


class Band(Series):
    """One control: a track between its two arms. Its wiper leaves horizontally, under the second arm."""

    def __init__(self, steps: Sequence[Step], wiper: UnitTerminal, tail: Element | None) -> None:
        """`tail` is a link that only this wiper feeds."""
        super().__init__(steps)
        self.wiper, self.tail = wiper, tail
        if tail:
            self.units += tail.units
            self.terminals = [each for each in self.terminals + tail.terminals if each.net is not wiper.net]

    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Draws it from either end."""
        return [
            shape for pole in self.poles if (shape := self.draw_along(pole, RIGHT, TextSide.ABOVE, context))
        ]

    def draw_along(
        self, first: UnitTerminal, direction: Direction, text: TextSide, context: DrawingContext
    ) -> Shape | None:
        """Draws the arms and the track in one line, and the wiper's tail under them."""
        net = self.wiper.net
        context = context.with_wired(self.wiper, *(self.tail.terminals if self.tail else ()))
        line = self.draw(self.steps_from(first), direction, TextSide.ABOVE, context, RIGHT)
        tail = (
            self.tail.draw_along(self.tail.pole_on(net), direction, TextSide.BELOW, context)
            if self.tail
            else None
        )
        if not line or (self.tail and not tail):
            return None
        start = line.port(net)
        corner = (start.at[0], max(start.at[1], line.bounds[3]) + 2)
        at = plus(corner, direction, 2 + (measure(tail.bounds)[0] // 4 if tail else 0))
        line.figure.wire(net.name, start.at, corner, at)
        onward = [start._replace(at=at, outward=direction)]
        if tail:
            shift = minus(at, tail.port(net).at)
            line.figure.add(tail.figure, shift)
            onward = [port.moved(shift) for port in tail.ports if port.net is not net]
        return Shape(line.figure, [port for port in line.ports if port is not start] + onward, line.cost)


class ToneNetwork(Element):
    """Bands between the same two nets, one above the other, with their wipers led out past the far side."""

    def __init__(self, bands: list[Band]) -> None:
        self.bands = bands
        self.frame = Parallel(list(bands)) if len(bands) > 1 else bands[0]
        super().__init__(self.frame.units, self.frame.terminals)

    @property
    def is_passive(self) -> bool:
        return False

    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Draws it from either end."""
        assert self.frame.poles
        ends = [pole.net for pole in self.frame.poles]
        drawn = (
            self.frame.draw_along(pole, RIGHT, TextSide.ABOVE, context.with_wired(*self.terminals))
            for pole in self.frame.poles
        )
        return [led for shape in drawn if shape and (led := _lead_out(shape, ends))]

    @cached_property
    def joined(self) -> list[UnitTerminal]:
        return [terminal for terminal in self.terminals if terminal.net.is_wired]


def _lead_out(shape: Shape, ends: list[DrawnNet]) -> Shape | None:
    edge = shape.bounds[2] + 2
    leads = [Wire(port.net.name, port.at, (edge, port.at[1])) for port in shape.ports if port.net not in ends]
    if not all(map(shape.figure.lets_through, leads)):
        return None
    ports = [port if port.net in ends else port._replace(at=(edge, port.at[1])) for port in shape.ports]
    return Shape(Figure(wires=leads).add(shape.figure), ports, shape.cost)
